/* An array with its shape, as files hold them. It does not own its data. */
#ifndef HPGC_FORMATS_TENSOR_H
#define HPGC_FORMATS_TENSOR_H

#include <hpgc/array.h>

#include "runtime/base.h"

enum { MAX_RANK = 8, LITTLE_ENDIAN_HOST = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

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

INLINE size_t bytes_in(const tensor *array)
{
    return (size_t)elements_in(array) * hpgc_type_size(array->type);
}

INLINE void set_c_order(tensor *array)
{
    ptrdiff_t stride = (ptrdiff_t)hpgc_type_size(array->type);
    for (int axis = array->rank - 1; axis >= 0; stride *= array->shape[axis--])
        array->strides[axis] = stride;
}

INLINE bool is_in_c_order(const tensor *array)
{
    tensor packed = *array;
    set_c_order(&packed);
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] > 1 && array->strides[axis] != packed.strides[axis])
            return false;
    return true;
}

/* Entry `index` along the first axis. */
INLINE hpgc_array slice_of(const tensor *array, int64_t index)
{
    return (hpgc_array){array->data + index * array->strides[0], array->type, array->strides + 1};
}

/* Copies the elements in C order, into memory from malloc. NULL if there is too little. */
char *hpgc_pack_tensor(const tensor *array);

/* Reverses the bytes of each of `count` elements. */
void hpgc_swap_bytes(char *data, int64_t count, size_t size);

#endif
