/*
 * Example masks, aligned and clustered into a tree, for HPGC_SEGMENT_SHAPE. A hypothesis is one
 * example at one position, scale and angle, mirrored or not; none of them is stored.
 */
#ifndef HPGC_SHAPES_H
#define HPGC_SHAPES_H

#include <hpgc/image.h>
#include <hpgc/options.h>
#include <hpgc/status.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_EXAMPLES 4096

/* It never changes, so any number of pictures and threads may use it at once. */
typedef struct hpgc_shapes hpgc_shapes;

/* Zero is the default of every field. At scale 1 every example has the examples' median area. */
typedef struct hpgc_shape_range {
    double least_scale;    /* 0.63 */
    double greatest_scale; /* the greatest that fits the picture */
    double rotation;       /* degrees either way, up to 180: 12 by default, and none if negative */
    bool no_mirroring;
} hpgc_shape_range;

/* The example is mirrored left to right, scaled and turned about its centroid, and then moved. */
typedef struct hpgc_placed_shape {
    int example;
    bool mirrored;
    double scale; /* of the example as it was given */
    double angle; /* in degrees, clockwise */
    double x, y;  /* of the centroid */
} hpgc_placed_shape;

/*
 * The examples are 2D, of any sizes. A pixel is inside if a channel is over half the example's
 * greatest value. Borrows nothing, and keeps the allocator of `options`. `range` may be NULL.
 */
HPGC_API hpgc_status hpgc_shapes_create(const hpgc_image *examples, int count,
                                        const hpgc_shape_range *range, const hpgc_options *options,
                                        hpgc_shapes **shapes);
HPGC_API void hpgc_shapes_free(hpgc_shapes *shapes);

/* `mask` gets a byte for each pixel: 1 inside the shape, and 0 outside. */
HPGC_API hpgc_status hpgc_shapes_draw(const hpgc_shapes *shapes, const hpgc_placed_shape *placed,
                                      int64_t height, int64_t width, uint8_t *mask);

HPGC_END_DECLS

#endif
