/* Borrowed, read-only views of the caller's arrays. */
#ifndef HPGC_ARRAY_H
#define HPGC_ARRAY_H

#include <stddef.h>
#include <stdint.h>

#include <hpgc/export.h>

HPGC_BEGIN_DECLS

/* Element types, in the machine's byte order. */
typedef enum hpgc_type {
    HPGC_INT8,
    HPGC_UINT8,
    HPGC_INT16,
    HPGC_UINT16,
    HPGC_INT32,
    HPGC_UINT32,
    HPGC_INT64,
    HPGC_UINT64,
    HPGC_FLOAT32,
    HPGC_FLOAT64,
} hpgc_type;

/* An integer capacity that can never be cut. Unsigned values above it mean the same. */
#define HPGC_INFINITE INT64_MAX

/* The shape comes from the call that takes the array. Elements need no alignment. */
typedef struct hpgc_array {
    const void *data; /* the first element; NULL stands for all zeros */
    hpgc_type type;
    const ptrdiff_t *strides; /* in bytes, one for each axis, of any sign; NULL for C order */
} hpgc_array;

/* Bytes in one element, or 0 if `type` is not an hpgc_type. */
HPGC_API size_t hpgc_type_size(hpgc_type type);

HPGC_END_DECLS

#endif
