/*
 * One native vector of lanes. Arithmetic, logic and comparisons are the compiler's vector
 * extensions; only what those cannot say is spelled out for each instruction set.
 */
#ifndef HPGC_KERNELS_SIMD_H
#define HPGC_KERNELS_SIMD_H

#include <string.h>

#include "kernels/variant.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512BW__) && !defined(NARROW_VECTORS)
#define VECTOR_BITS 512
#elif defined(__AVX2__)
#define VECTOR_BITS 256
#else
#define VECTOR_BITS 128
#endif

enum { LANES = VECTOR_BITS / LANE_BITS };

typedef lane vector __attribute__((vector_size(VECTOR_BITS / 8)));
typedef uint32_t vector_u32 __attribute__((vector_size(VECTOR_BITS / 8)));
typedef uint64_t vector_u64 __attribute__((vector_size(VECTOR_BITS / 8)));

static const vector ZERO = {0};

#define PASTE_(a, b) a##b
#define PASTE(a, b)  PASTE_(a, b)

/* NATIVE(min) and NATIVE(max) name the instructions, where there are any. */
#if VECTOR_BITS == 512
typedef __m512i native;
#define NATIVE(name) PASTE(_mm512_##name##_epi, LANE_BITS)
#elif VECTOR_BITS == 256 && LANE_BITS < 64
typedef __m256i native;
#define NATIVE(name) PASTE(_mm256_##name##_epi, LANE_BITS)
#elif defined(__x86_64__) && LANE_BITS == 16
typedef __m128i native;
#define NATIVE(name) _mm_##name##_epi16
#elif defined(__aarch64__) && LANE_BITS == 16
typedef int16x8_t native;
#define NATIVE(name) v##name##q_s16
#elif defined(__aarch64__) && LANE_BITS == 32
typedef int32x4_t native;
#define NATIVE(name) v##name##q_s32
#endif

INLINE vector splat(lane value)
{
    return ZERO + value;
}

/* The lanes need no alignment. */
INLINE vector load_vector(const lane *from)
{
    vector values;
    memcpy(&values, from, sizeof values);
    return values;
}

INLINE void store_vector(lane *to, vector values)
{
    memcpy(to, &values, sizeof values);
}

/* Comparisons give masks: all ones in the lanes where they hold. */
INLINE vector choose(vector mask, vector yes, vector no)
{
    return (yes & mask) | (no & ~mask);
}

INLINE vector minimum(vector a, vector b)
{
#ifdef NATIVE
    return (vector)NATIVE(min)((native)a, (native)b);
#else
    return choose(a > b, b, a);
#endif
}

INLINE vector maximum(vector a, vector b)
{
#ifdef NATIVE
    return (vector)NATIVE(max)((native)a, (native)b);
#else
    return choose(a > b, a, b);
#endif
}

/* max(value - amount, 0), for values that are not negative. */
INLINE vector lowered(vector value, lane amount)
{
#if VECTOR_BITS == 256 && LANE_BITS == 16
    return (vector)_mm256_subs_epu16((native)value, (native)splat(amount));
#elif VECTOR_BITS == 512 && LANE_BITS == 16
    return (vector)_mm512_subs_epu16((native)value, (native)splat(amount));
#else
    return maximum(value - amount, ZERO);
#endif
}

/* `value` where `gate` is positive, 0 where it is 0. It is never negative. */
INLINE vector gated(vector value, vector gate)
{
#if VECTOR_BITS == 256 && LANE_BITS < 64
    return (vector)NATIVE(sign)((native)value, (native)gate);
#else
    return value & ~(gate == 0);
#endif
}

/* Whether `a` and `b` have a set bit in common. */
INLINE bool overlap(vector a, vector b)
{
#if VECTOR_BITS == 512
    return _mm512_test_epi64_mask((__m512i)a, (__m512i)b) != 0;
#elif VECTOR_BITS == 256
    return !_mm256_testz_si256((__m256i)a, (__m256i)b);
#elif defined(__x86_64__)
    return _mm_movemask_epi8(_mm_cmpeq_epi8((__m128i)(a & b), (__m128i)ZERO)) != 0xffff;
#else
    const vector_u64 common = (vector_u64)(a & b);
    return (common[0] | common[1]) != 0;
#endif
}

INLINE bool any(vector a)
{
    return overlap(a, a);
}

/* Lane i of the result is lane `from[i]` of `a` followed by `b`. `from` must fold to a constant. */
INLINE vector shuffled(vector a, vector b, vector from)
{
#ifdef __clang__
    vector result = a;
    UNROLLED
    for (int i = 0; i < LANES; i++)
        result[i] = from[i] < LANES ? a[from[i]] : b[from[i] - LANES];
    return result;
#else
    return __builtin_shuffle(a, b, from);
#endif
}

enum { BYTE_GROUP = 32 };

/* Bit i says whether byte i of a group has any of `bits`. */
INLINE uint32_t bytes_with(const uint8_t *group, uint8_t bits)
{
    uint32_t found = 0;
#if defined(__AVX2__)
    const __m256i kept = _mm256_loadu_si256((const void *)group) & _mm256_set1_epi8((char)bits);
    found = ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(kept, _mm256_setzero_si256()));
#else
    const uint64_t ones = 0x0101010101010101, gather = 0x0102040810204080;
    for (int i = 0; i < BYTE_GROUP; i += 8) {
        uint64_t word;
        memcpy(&word, group + i, sizeof word);
        const uint64_t nonzero = ((word & ones * bits) + ones * 0x7f) >> 7 & ones; /* bits < 128 */
        found |= (uint32_t)(nonzero * gather >> 56) << i;
    }
#endif
    return found;
}

#endif
