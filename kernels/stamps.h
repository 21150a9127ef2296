/* Sums of bytes under a pattern of samples, at many positions. vision/shapes_survey.c says why. */
#ifndef HPGC_KERNELS_STAMPS_H
#define HPGC_KERNELS_STAMPS_H

#include <hpgc/options.h>

#include "runtime/base.h"

enum {
    SAMPLES = 96,     /* in each of a stamp's two groups */
    FULL_MARK = 63,   /* so that four marks add up within a byte */
    STAMP_LANES = 64, /* positions side by side */
};

/* A position's score is the weighted sum of the marks at these offsets from it. */
typedef struct stamp {
    int32_t offsets[2 * SAMPLES];
    int16_t weights[2]; /* not negative */
} stamp;

typedef struct stamp_kernel {
    hpgc_simd simd;
    /* For each of the STAMP_LANES columns from `marks` on, its best score in `rows` rows. */
    void (*score)(const stamp *pattern, const uint8_t *marks, int64_t stride, int rows,
                  int32_t *best);
} stamp_kernel;

extern const stamp_kernel *const hpgc_stamp_kernels[]; /* ends with NULL */

#endif
