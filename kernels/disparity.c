/*
 * The lanes of a vector are consecutive disparities of one pixel. A pixel's own features are
 * broadcast and its candidates' are one unaligned load, and a recursive filter takes the same step
 * in every lane, whether it runs along a row or down a column. Nothing is ever transposed.
 */
#include "kernels/disparity.h"

#define NARROW_VECTORS /* a pixel often has no more than 16 labels */
#include "kernels/simd.h"

typedef uint16_t vector_u16 __attribute__((vector_size(sizeof(vector))));

INLINE vector high_product(vector a, vector b)
{
#ifdef __x86_64__
    return (vector)NATIVE(mulhi)((native)a, (native)b);
#else
    for (int i = 0; i < LANES; i++)
        a[i] = (lane)(a[i] * b[i] >> 16);
    return a;
#endif
}

typedef struct candidates {
    const row_pair *pair;
    int64_t own, other;
} candidates;

INLINE vector own(candidates at, enum feature which)
{
    return splat(at.pair->own[which][at.own]);
}

INLINE vector other(candidates at, enum feature which)
{
    return load_vector(at.pair->other[which] + at.other);
}

INLINE vector gap(candidates at, enum feature which)
{
    const vector difference = own(at, which) - other(at, which);
    return maximum(difference, -difference);
}

INLINE vector colour_gap(candidates at)
{
    return gap(at, RED) + gap(at, GREEN) + gap(at, BLUE);
}

/* Exact up to MAX_PIXEL_COST. */
INLINE vector square(vector value)
{
    value = minimum(value, splat(128));
    return minimum(value * value, splat(MAX_PIXEL_COST));
}

INLINE vector birchfield_tomasi(candidates at)
{
    const vector mine = own(at, LUMA), theirs = other(at, LUMA);
    return maximum(ZERO, minimum(maximum(mine - other(at, LUMA_HIGH), other(at, LUMA_LOW) - mine),
                                 maximum(theirs - own(at, LUMA_HIGH), own(at, LUMA_LOW) - theirs)));
}

INLINE vector_u16 differing_in_nibbles(candidates at, enum feature which)
{
    vector_u16 bits = (vector_u16)(own(at, which) ^ other(at, which));
    bits -= bits >> 1 & 0x5555;
    return (bits & 0x3333) + (bits >> 2 & 0x3333);
}

INLINE vector hamming(candidates at)
{
    vector_u16 sums = differing_in_nibbles(at, CENSUS_0) + differing_in_nibbles(at, CENSUS_1);
    sums = (sums & 0x0f0f) + (sums >> 4 & 0x0f0f);
    return (vector)((sums & 0xff) + (sums >> 8));
}

INLINE vector capped(vector value, lane most, lane weight)
{
    return minimum(value, splat(most)) * weight;
}

INLINE vector cost_of(candidates at, hpgc_stereo_cost cost)
{
    switch (cost) {
    case HPGC_COST_ABSOLUTE:
        return colour_gap(at);
    case HPGC_COST_SQUARED:
        return minimum(square(gap(at, RED)) + square(gap(at, GREEN)), splat(MAX_PIXEL_COST)) +
               square(gap(at, BLUE));
    case HPGC_COST_BT:
        return birchfield_tomasi(at);
    case HPGC_COST_BT_SQUARED:
        return square(birchfield_tomasi(at));
    case HPGC_COST_CENSUS:
        return hamming(at);
    default:
        /* Each is cut off where it only says "wrong", and has about a third of the say. */
        return capped(colour_gap(at), 30, 24) + capped(gap(at, GRADIENT), 4, 200) +
               capped(hamming(at), 12, 60);
    }
}

INLINE void match_as(cost_run row, row_pair pair, hpgc_stereo_cost cost, lane limit, lane scale)
{
    for (int64_t x = 0; x < row.length; x++)
        for (int label = 0; label < row.depth; label += LANES) {
            const candidates at = {&pair, x, x * pair.step + label};
            store_vector(row.costs + x * row.depth + label,
                         capped(cost_of(at, cost), limit, scale));
        }
}

static void match(cost_run row, const row_pair *pair, hpgc_stereo_cost cost, int limit, int scale)
{
    if (cost == HPGC_COST_AD_CENSUS)
        match_as(row, *pair, HPGC_COST_AD_CENSUS, (lane)limit, (lane)scale);
    else
        match_as(row, *pair, cost, (lane)limit, (lane)scale);
}

static void blend(cost_run row, int64_t offset, const int16_t *shares)
{
    for (int64_t i = 0; i < row.length; i++) {
        const int64_t x = offset > 0 ? row.length - 1 - i : i;
        const vector share = splat(shares[x]);
        int16_t *costs = row.costs + x * row.depth;
        for (int label = 0; label < row.depth; label += LANES) {
            const vector mine = load_vector(costs + label);
            const vector way = load_vector(costs + offset * row.depth + label) - mine;
            store_vector(costs + label, mine + high_product(way + way, share));
        }
    }
}

static void sum_windows(cost_run line, int64_t step, int radius, int shift, int16_t *restrict spare)
{
    const int64_t last = line.length - 1, stride = step * line.depth;
    for (int16_t *costs = line.costs; costs < line.costs + line.depth; costs += DEPTH_UNIT) {
        int32_t sums[DEPTH_UNIT];
        for (int k = 0; k < DEPTH_UNIT; k++)
            sums[k] = 1 << shift >> 1;
        for (int64_t i = 0; i <= last; i++)
            memcpy(spare + i * DEPTH_UNIT, costs + i * stride, DEPTH_UNIT * sizeof *spare);
        for (int64_t i = -radius; i <= radius; i++)
            for (int k = 0; k < DEPTH_UNIT; k++)
                sums[k] += spare[clamp(i, 0, last) * DEPTH_UNIT + k];
        for (int64_t i = 0; i <= last; i++) {
            const int16_t *entering = spare + lesser(i + radius + 1, last) * DEPTH_UNIT;
            const int16_t *leaving = spare + greater(i - radius, 0) * DEPTH_UNIT;
#pragma GCC unroll 1 /* or it is unrolled before it can be vectorised */
            for (int k = 0; k < DEPTH_UNIT; k++) {
                const int32_t sum = sums[k] >> shift;
                costs[i * stride + k] = (int16_t)(sum < INT16_MAX ? sum : INT16_MAX);
                sums[k] += entering[k] - leaving[k];
            }
        }
    }
}

INLINE lane least_lane(vector values)
{
#ifdef __AVX2__
    const __m128i low = _mm256_castsi256_si128((native)values);
    const __m128i high = _mm256_extracti128_si256((native)values, 1);
    return (lane)_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epi16(low, high)));
#else
    lane least = values[0];
    for (int i = 1; i < LANES; i++)
        least = values[i] < least ? values[i] : least;
    return least;
#endif
}

static void choose_labels(cost_run row, int32_t *labels)
{
    const vector worst = splat(LANE_MAX);
    vector first = ZERO;
    for (int i = 0; i < LANES; i++)
        first[i] = (lane)i;
    for (int64_t x = 0; x < row.length; x++) {
        vector least = worst, best = ZERO;
        for (int label = 0; label < row.labels; label += LANES) {
            const vector these = first + (lane)label;
            const vector costs = load_vector(row.costs + x * row.depth + label);
            const vector better = (least > costs) & (splat((lane)row.labels) > these);
            least = choose(better, costs, least);
            best = choose(better, these, best);
        }
        labels[x] = least_lane(choose(least == least_lane(least), best, worst));
    }
}

const disparity_kernel VARIANT = {SIMD, match, blend, sum_windows, choose_labels};
