#include "tests/support/random.h"

/* SplitMix64 (Steele, Lea and Flood 2014). */
uint64_t random_bits(generator *from)
{
    uint64_t bits = from->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int64_t random_between(generator *from, int64_t low, int64_t high)
{
    return low + (int64_t)(random_bits(from) % ((uint64_t)high - (uint64_t)low + 1));
}
