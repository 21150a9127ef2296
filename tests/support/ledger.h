/* An allocator that counts, misaligns its blocks, and fails on request. */
#ifndef HPGC_TESTS_LEDGER_H
#define HPGC_TESTS_LEDGER_H

#include <hpgc/options.h>
#include <stdint.h>

typedef struct ledger {
    int64_t calls;
    int64_t failing; /* the call that fails, counted from 1; 0 for none */
    size_t held, peak;
} ledger;

hpgc_allocator allocator_of(ledger *books);

#endif
