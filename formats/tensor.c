#include "formats/tensor.h"

#include <stdlib.h>
#include <string.h>

INLINE void gather(char *to, const char *from, int64_t count, ptrdiff_t stride, size_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + (size_t)i * size, from + i * stride, size);
}

/* A copy of a known size is one move, and of any other a call. */
static void gather_any(char *to, const char *from, int64_t count, ptrdiff_t stride, size_t size)
{
    if (size == 1)
        gather(to, from, count, stride, 1);
    else if (size == 2)
        gather(to, from, count, stride, 2);
    else if (size == 3)
        gather(to, from, count, stride, 3);
    else if (size == 4)
        gather(to, from, count, stride, 4);
    else
        gather(to, from, count, stride, size);
}

/* Copies runs of `size` bytes, a line along axis `last` at a time. */
static void pack_lines(char *to, const tensor *array, int last, size_t size)
{
    const int64_t count = array->shape[last];
    const ptrdiff_t stride = array->strides[last];
    int64_t lines = 1;
    for (int axis = 0; axis < last; axis++)
        lines *= array->shape[axis];
    for (int64_t line = 0; line < lines; line++, to += (size_t)count * size) {
        const char *from = array->data;
        for (int64_t axis = last - 1, rest = line; axis >= 0; rest /= array->shape[axis--])
            from += rest % array->shape[axis] * array->strides[axis];
        gather_any(to, from, count, stride, size);
    }
}

char *hpgc_pack_tensor(const tensor *array)
{
    size_t run = hpgc_type_size(array->type);
    char *packed = malloc((size_t)elements_in(array) * run);
    int last = array->rank - 1;
    for (; last > 0 && (array->shape[last] == 1 || array->strides[last] == (ptrdiff_t)run); last--)
        run *= (size_t)array->shape[last];
    if (packed)
        pack_lines(packed, array, last, run);
    return packed;
}

INLINE void reverse_each(char *data, int64_t count, size_t size)
{
    for (; count > 0; count--, data += size) {
        uint64_t bytes = 0;
        memcpy(&bytes, data, size);
        bytes = size == 2 ? __builtin_bswap16((uint16_t)bytes)
                          : __builtin_bswap64(bytes) >> (64 - 8 * size);
        memcpy(data, &bytes, size);
    }
}

void hpgc_swap_bytes(char *data, int64_t count, size_t size)
{
    if (size == 2)
        reverse_each(data, count, 2);
    else if (size == 4)
        reverse_each(data, count, 4);
    else if (size == 8)
        reverse_each(data, count, 8);
}
