/* Runs of pixels in a volume of matching costs, where a pixel's disparities lie side by side. */
#ifndef HPGC_KERNELS_DISPARITY_H
#define HPGC_KERNELS_DISPARITY_H

#include <hpgc/stereo.h>

#include "runtime/base.h"

enum {
    DEPTH_UNIT = 16,        /* a pixel has room for a multiple of this many costs */
    MAX_PIXEL_COST = 16383, /* so that twice a difference of two fits a lane */
    WHOLE_SHARE = 32767,
};

/* What is compared at each pixel. */
enum feature {
    RED,
    GREEN,
    BLUE,
    GRADIENT,
    CENSUS_0,
    CENSUS_1,
    LUMA,
    LUMA_LOW,
    LUMA_HIGH,
    FEATURES
};

typedef struct cost_run {
    int16_t *costs; /* of the first pixel, aligned to DEPTH_UNIT */
    int64_t length;
    int depth, labels;
} cost_run;

/* Label l of pixel x compares own[][x] with other[][x * step + l]. */
typedef struct row_pair {
    const int16_t *own[FEATURES], *other[FEATURES];
    int step;
} row_pair;

typedef struct disparity_kernel {
    hpgc_simd simd;
    /* Each cost is cut off at `limit`, and then multiplied by `scale`. */
    void (*match)(cost_run row, const row_pair *pair, hpgc_stereo_cost cost, int limit, int scale);
    /* Moves each pixel's costs by its share of the way to those of the pixel `offset` further on.
     * It goes backwards if that is positive, so that the other pixel has always moved first. */
    void (*blend)(cost_run row, int64_t offset, const int16_t *shares);
    /*
     * Sums over windows, in units of 2^shift and up to INT16_MAX, along pixels that are `step`
     * apart. Those at the ends repeat. `spare` has room for DEPTH_UNIT costs of each.
     */
    void (*sum_windows)(cost_run line, int64_t step, int radius, int shift, int16_t *spare);
    /* The first of each pixel's cheapest labels. */
    void (*choose)(cost_run row, int32_t *labels);
} disparity_kernel;

extern const disparity_kernel *const hpgc_disparity_kernels[]; /* ends with NULL */

#endif
