/* One native vector of floats or doubles, with as many lanes as simd.h's `vector`. */
#ifndef HPGC_KERNELS_REALS_H
#define HPGC_KERNELS_REALS_H

#include <math.h>

#include "kernels/simd.h"

#if LANE_BITS == 32
typedef float real;
#define REAL_SUFFIX ps
#else
typedef double real;
#define REAL_SUFFIX pd
#endif

typedef real reals __attribute__((vector_size(VECTOR_BITS / 8)));

#if VECTOR_BITS == 512
#define NATIVE_REAL(name) PASTE(_mm512_##name##_, REAL_SUFFIX)
#elif VECTOR_BITS == 256
#define NATIVE_REAL(name) PASTE(_mm256_##name##_, REAL_SUFFIX)
#elif defined(__x86_64__)
#define NATIVE_REAL(name) PASTE(_mm_##name##_, REAL_SUFFIX)
#endif

INLINE reals splat_real(real value)
{
    return value - (reals){0};
}

INLINE reals choose_real(vector mask, reals yes, reals no)
{
    return (reals)choose(mask, (vector)yes, (vector)no);
}

/* These two give `b` where either is NaN. */
INLINE reals least(reals a, reals b)
{
#ifdef NATIVE_REAL
    return NATIVE_REAL(min)(a, b);
#else
    return choose_real((vector)(a < b), a, b);
#endif
}

INLINE reals greatest(reals a, reals b)
{
#ifdef NATIVE_REAL
    return NATIVE_REAL(max)(a, b);
#else
    return choose_real((vector)(a > b), a, b);
#endif
}

INLINE reals square_root(reals a)
{
#ifdef NATIVE_REAL
    return NATIVE_REAL(sqrt)(a);
#else
    for (int i = 0; i < LANES; i++)
        a[i] = (real)sqrt(a[i]);
    return a;
#endif
}

/* `yes` where a < b, and `no` elsewhere. */
INLINE vector where_less(reals a, reals b, vector yes, vector no)
{
#if VECTOR_BITS == 512
    return (vector)NATIVE(mask_blend)(PASTE(NATIVE_REAL(cmp), _mask)(a, b, _CMP_LT_OQ), (native)no,
                                      (native)yes);
#else
    return choose((vector)(a < b), yes, no);
#endif
}

INLINE vector lane_numbers(void)
{
    vector numbers = ZERO;
    UNROLLED
    for (int i = 0; i < LANES; i++)
        numbers[i] = i;
    return numbers;
}

INLINE lane greatest_lane(vector values)
{
    UNROLLED
    for (int half = LANES / 2; half > 0; half /= 2)
        values = maximum(values, shuffled(values, values, lane_numbers() ^ half));
    return values[0];
}

#endif
