/*
 * The min-convolution out(p) = min over q of f(q) + d(p - q) along lines, in linear time.
 * envelope_lanes.h has the algorithms, for other templates to use inline, and vision/transform.h
 * applies them to whole arrays. Values are floats with 32-bit lanes and doubles with 64-bit ones.
 * They may be +infinity, but not NaN or -infinity.
 */
#ifndef HPGC_KERNELS_ENVELOPE_H
#define HPGC_KERNELS_ENVELOPE_H

#include <hpgc/options.h>

#include "runtime/memory.h"

enum {
    ENVELOPE_BLOCK = 8,         /* positions that try each candidate together */
    ENVELOPE_STRETCH = 1 << 16, /* and those between two questions whether to give up */
};

typedef enum envelope_shape {
    ENVELOPE_PARABOLA, /* d(x) = weight * x^2 */
    ENVELOPE_CONE,     /* weight * |x| */
    ENVELOPE_BOX,      /* 0 if |x| <= weight, otherwise infinite */
} envelope_shape;

/* What one worker needs to find parabolas' envelopes on lines of one length. */
typedef struct envelope_space {
    void *squares; /* weight * x^2, from x = -length on */
    double weight;
    int32_t *sites, *low, *high;
    double *starts;
    /* Optional. Once it returns true it always does, and the line is left unfinished. */
    bool (*cancelled)(void *context, int worker);
    void *context;
    int worker;
} envelope_space;

/* Asks only at the end of a stretch, so short lines never do. */
INLINE bool gives_up(const envelope_space *space, int64_t p)
{
    return p > 0 && p % ENVELOPE_STRETCH == 0 && space->cancelled &&
           space->cancelled(space->context, space->worker);
}

INLINE void carve_envelope_space(arena *from, int64_t length, envelope_space *space)
{
    space->cancelled = NULL;
    space->squares = carve(from, 2 * length + ENVELOPE_BLOCK, sizeof(double));
    CARVE(from, length, space->sites);
    CARVE(from, length / ENVELOPE_BLOCK + 2, space->low);
    CARVE(from, length / ENVELOPE_BLOCK + 2, space->high);
    CARVE(from, length, space->starts);
}

/* Lines of an array, one for each lane. Offsets count elements. */
typedef struct bundle {
    int64_t first;
    int64_t stride, pitch; /* from one position to the next, and from one line to the next */
    int lines;
} bundle;

/* One worker's pass along one axis, in place. */
typedef struct envelope_pass {
    envelope_shape shape;
    double weight;
    int32_t length;
    int32_t margin; /* positions of a circular line that are repeated beyond each end */
    bool root;      /* store the square roots of the results */
    void *values;
    int64_t *nearest; /* NULL, or each element takes that of its minimiser, or -1 if it has none */
    envelope_space space;
    void *in, *out, *spare, *from, *spare_from; /* a vector for each position, with the margins */
    int64_t *indices;                           /* one for each position */
} envelope_pass;

/* Columns of a mask, side by side. */
typedef struct mask_columns {
    const uint8_t *mask;
    void *values;
    int64_t *nearest; /* may be NULL */
    int64_t first, width;
    int64_t length, stride;
    bool to_nonzero; /* the sites are the elements that are not 0, rather than those that are */
} mask_columns;

enum { MAX_COLUMNS = 1024 };

typedef struct envelope_kernel {
    hpgc_simd simd;
    int lane_bits, lanes;
    void (*prepare)(envelope_pass *pass); /* once, before its bundles */
    void (*convolve)(const envelope_pass *pass, bundle lines);
    /* The first pass over a mask, where f is 0 or infinite: the shape is a parabola or a cone. */
    void (*scan)(mask_columns columns, envelope_shape shape, double weight);
} envelope_kernel;

extern const envelope_kernel *const hpgc_envelope_kernels[]; /* ends with NULL */

#endif
