/* The few words that every source file shares. */
#ifndef HPGC_RUNTIME_BASE_H
#define HPGC_RUNTIME_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Inner loops are written as small functions, and rely on constant arguments folding away. */
#define INLINE   static inline __attribute__((always_inline, unused))
#define UNROLLED _Pragma("GCC unroll 32")

enum { CACHE_LINE = 64 };

/* A sum of 64-bit capacities, which cannot overflow. */
__extension__ typedef __int128 total;

INLINE int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

INLINE int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

INLINE int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return lesser(greater(value, low), high);
}

INLINE int64_t divide_up(int64_t count, int64_t unit)
{
    return (count + unit - 1) / unit;
}

/* Where part `index` starts when `count` things are split into `parts` nearly equal parts. */
INLINE int64_t share(int64_t count, int64_t index, int64_t parts)
{
    return count / parts * index + count % parts * index / parts;
}

#endif
