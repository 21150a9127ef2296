/* The rows of exact total variation. vision/denoise_bisect.c explains the algorithm. */
#ifndef HPGC_KERNELS_VARIATION_H
#define HPGC_KERNELS_VARIATION_H

#include <hpgc/options.h>

#include "kernels/lanes.h"

enum { HOLE = -1 }; /* in place of a target */

/*
 * D(level) - D(level - 1), with `shift` binary places. That of |d| is that of d^2, cut down to 1.
 */
typedef struct slopes {
    int shift;
    int32_t steepest;
} slopes;

INLINE int32_t slope_at(slopes rule, int32_t level, int32_t target)
{
    int32_t slope = ((2 * level - 1) << rule.shift) - 2 * target;
    slope = slope < rule.steepest ? slope : rule.steepest;
    slope = slope > -rule.steepest ? slope : -rule.steepest;
    return target == HOLE ? 0 : slope;
}

/* Rows of arcs in one direction. */
typedef struct arc_run {
    int64_t length, rows, pitch;
    int32_t *residuals;
    int32_t *excess; /* of their tails */
    int64_t stride;  /* from a tail to its head */
} arc_run;

/* A run of pixels, between two cuts. */
typedef struct pixel_run {
    int64_t length;
    const int32_t *targets;
    int32_t *levels;
    int32_t *surplus; /* the part of the excess that does not fit the solver's lanes */
} pixel_run;

/* Untyped arrays are the solver's lanes, of 16 or 32 bits. */
typedef struct variation_kernel {
    hpgc_simd simd;
    /*
     * Sends along each arc, or back, all but 2^-damping of the difference between its ends'
     * excesses, as far as keeps its residual from 0 to `both`.
     */
    void (*spread)(const arc_run *arcs, int32_t both, int damping);
    /* Moves each threshold up by `rise` on the sink side and down on the other, with its excess. */
    void (*move)(pixel_run pixels, slopes rule, int32_t rise, int lane_bits, const void *sides,
                 void *excess);
} variation_kernel;

extern const variation_kernel *const hpgc_variation_kernels[]; /* ends with NULL */

#endif
