/* Min-convolutions of whole arrays, one axis after another, on a run's workers. */
#ifndef HPGC_VISION_TRANSFORM_H
#define HPGC_VISION_TRANSFORM_H

#include <hpgc/array.h>

#include "kernels/envelope.h"
#include "runtime/run.h"

enum { MAX_TRANSFORM_LENGTH = 1 << 24 }; /* of an axis */

typedef struct transform_axis {
    int64_t length;
    envelope_shape shape;
    double weight; /* not negative. If infinite, or a box under 1, nothing moves along this axis. */
    bool circular; /* the last position is next to the first */
} transform_axis;

typedef struct transform {
    int dimensions;
    const transform_axis *axes; /* the slowest first */
    hpgc_type type;             /* HPGC_FLOAT32 or HPGC_FLOAT64 */
    void *values;               /* in C order; +infinity is allowed, NaN and -infinity are not */
    int64_t *nearest;           /* NULL, or gets the index of each minimiser: -1 if there is none */
    bool root;                  /* end by taking square roots */
    /*
     * If not NULL, f is 0 where this is 0 (or with `to_nonzero`, is not) and infinite elsewhere,
     * and `values` is only written.
     */
    const uint8_t *mask;
    bool to_nonzero;
    void *space; /* NULL, or hpgc_transform_bytes to work in, so that nothing is allocated */
} transform;

size_t hpgc_transform_bytes(run *call, const transform *task);

/* values(p) = min over q of values(q) + the sum over the axes of d(p - q), in place. */
hpgc_status hpgc_transform(run *call, const transform *task);

#endif
