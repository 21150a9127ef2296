/* Pictures and volumes, borrowed from the caller. */
#ifndef HPGC_IMAGE_H
#define HPGC_IMAGE_H

#include <hpgc/array.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_CHANNELS 16

typedef struct hpgc_image {
    int dimensions;    /* 2 or 3 */
    int64_t shape[3];  /* ([Z,] Y, X), each at least 1 */
    int channels;      /* 1 for grey and 3 for RGB; every channel counts, so leave alpha out */
    hpgc_array values; /* finite, of shape ([Z,] Y, X, channels) */
    double spacing[3]; /* between elements along each axis of the shape; 0 stands for 1 */
} hpgc_image;

HPGC_END_DECLS

#endif
