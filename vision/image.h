/* The caller's picture or volume, checked, and read as floats whatever its type and strides. */
#ifndef HPGC_VISION_IMAGE_H
#define HPGC_VISION_IMAGE_H

#include <hpgc/image.h>

#include "graph/plane.h"
#include "runtime/run.h"

typedef struct image {
    const char *name; /* for messages */
    int dimensions, channels;
    int64_t size[AXES], pixels;
    double spacing[AXES];
    plane first; /* channel */
    ptrdiff_t channel_stride;
} image;

/* Checks all but the values. */
hpgc_status hpgc_image_of(const hpgc_image *given, const char *name, image *view);

/* Views an array of one value for each pixel of `like`, such as a mask. */
hpgc_status hpgc_image_like(const image *like, const hpgc_array *given, const char *name,
                            image *view);

/* Fails, naming both sizes, unless they are the same. */
hpgc_status hpgc_check_same_size(const image *first, const image *second);

/* One channel of `count` pixels in C order from pixel `first` on, across the ends of rows. */
void hpgc_image_read(const image *view, int channel, int64_t first, int64_t count, float *values);

/*
 * The least and greatest value of any channel. Fails, naming the place, on one that is not finite.
 */
hpgc_status hpgc_image_range(run *call, const image *view, float *least, float *greatest);

/* The same, but for the pixels where `holes`, in C order, is not 0. It may be NULL. */
hpgc_status hpgc_known_range(run *call, const image *view, const uint8_t *holes, float *least,
                             float *greatest);

#endif
