/* Turns strips of the caller's numbers, of any type and stride, into lanes and back. */
#ifndef HPGC_KERNELS_STRIPS_H
#define HPGC_KERNELS_STRIPS_H

#include <hpgc/array.h>
#include <hpgc/options.h>

#include "kernels/lanes.h"

enum { STRIP_LENGTH = 1024 }; /* the most: a few strips stay in the first cache, on the stack */

typedef struct strip {
    const char *data;
    ptrdiff_t stride; /* in bytes */
    hpgc_type type;
    int length;
    const uint8_t
        *masks[2]; /* none, one or two, of 0s and 1s; a value counts only where all are 1 */
} strip;

/* Room for a strip in any lane width. */
typedef union lanes {
    int16_t narrow[STRIP_LENGTH];
    int32_t middle[STRIP_LENGTH];
    int64_t wide[STRIP_LENGTH];
} lanes;

/*
 * How capacities become lanes. Real ones are multiplied by 2^exponent and rounded towards zero.
 * Then arcs are cut down to `ceiling`, and excesses and deficits to excess_ceiling(lane_bits).
 */
typedef struct precision {
    int lane_bits;
    bool real;
    int exponent;
    int64_t ceiling;
} precision;

/*
 * Half a lane's range. While each node's arcs, in and out, add up to less than this each, cutting
 * an excess down to it changes no minimum cut, and no excess or residual can overflow.
 */
INLINE int64_t excess_ceiling(int lane_bits)
{
    return INT64_C(1) << (lane_bits - 2);
}

INLINE hpgc_type lane_type(int lane_bits)
{
    return lane_bits == 16 ? HPGC_INT16 : lane_bits == 32 ? HPGC_INT32 : HPGC_INT64;
}

/* A sum of capacities: `whole` for integers and `real` for reals. */
typedef struct amount {
    total whole;
    double real;
    bool unbounded; /* a term was infinite, or not a number */
} amount;

INLINE void add_amount(amount *sum, amount term)
{
    sum->whole += term.whole;
    sum->real += term.real;
    sum->unbounded |= term.unbounded;
}

/* What strip_kernel.arcs returns for a negative value or a NaN, and more than any other result. */
#define BAD_ARC UINT64_MAX

typedef struct strip_kernel {
    hpgc_simd simd;
    /* An integer type's values. Infinite ones become HPGC_INFINITE. */
    void (*integers)(const strip *in, int64_t *out);
    /* Any type's values. Infinite ones become INFINITY. */
    void (*reals)(const strip *in, double *out);
    /* Converts arcs. Returns the greatest before the ceiling, at most HPGC_INFINITE, or BAD_ARC. */
    uint64_t (*arcs)(const strip *in, const precision *rule, lanes *out);
    /* Converts source minus sink. Returns the sum of the lesser of the two, which any cut pays. */
    amount (*excesses)(const strip *source, const strip *sink, const precision *rule, lanes *out);
    /* The sum of the capacities for which `cut` is not 0. */
    amount (*real_arc_cost)(const strip *in, const uint8_t *cut);
    /* What some labels pay beyond the lesser of each node's two. */
    amount (*real_terminal_cost)(const strip *source, const strip *sink, const uint8_t *labels);
    /* The sum of the deficits, as a positive number. */
    total (*deficit)(const lanes *excess, int lane_bits, int length);
    /* Writes 1 where `side` is positive and 0 elsewhere. Returns the count of ones. */
    int (*labels)(const lanes *side, int lane_bits, int length, uint8_t *out);
} strip_kernel;

extern const strip_kernel *const hpgc_strip_kernels[]; /* in the order of hpgc_simd, without AUTO */

INLINE const strip_kernel *strip_kernel_for(hpgc_simd simd)
{
    return hpgc_strip_kernels[simd - HPGC_SIMD_BASELINE];
}

#endif
