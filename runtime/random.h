#ifndef HPGC_RUNTIME_RANDOM_H
#define HPGC_RUNTIME_RANDOM_H

#include "runtime/base.h"

/* SplitMix64 (Steele, Lea and Flood 2014): the same on every machine, from any seed. */
INLINE uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

#endif
