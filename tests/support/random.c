#include "tests/support/random.h"

#include "runtime/random.h"

uint64_t random_bits(generator *from)
{
    return next_random(&from->state);
}

int64_t random_between(generator *from, int64_t low, int64_t high)
{
    return low + (int64_t)(random_bits(from) % ((uint64_t)high - (uint64_t)low + 1));
}
