/* Seeded random numbers that are the same on every machine. */
#ifndef HPGC_TESTS_RANDOM_H
#define HPGC_TESTS_RANDOM_H

#include <stdint.h>

typedef struct generator {
    uint64_t state;
} generator;

uint64_t random_bits(generator *from);

/* From `low` to `high`, both included. */
int64_t random_between(generator *from, int64_t low, int64_t high);

#endif
