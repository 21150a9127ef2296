/* An array with its shape, as files hold them. It does not own its data. */
#ifndef HPGC_FORMATS_TENSOR_H
#define HPGC_FORMATS_TENSOR_H

#include <hpgc/array.h>

#include "runtime/base.h"

enum { MAX_RANK = 8 };

typedef struct tensor {
    const char *data;
    hpgc_type type;
    int rank;
    int64_t shape[MAX_RANK];
    ptrdiff_t strides[MAX_RANK]; /* filled in by readers; writers take C order */
} tensor;

INLINE int64_t elements_in(const tensor *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

/* Entry `index` along the first axis. */
INLINE hpgc_array slice_of(const tensor *array, int64_t index)
{
    return (hpgc_array){array->data + index * array->strides[0], array->type, array->strides + 1};
}

#endif
