/*
 * The examples, each drawn on one canvas with its centroid in the middle and the same area.
 *
 * They are sorted so that a cluster is a run of them, whose children are its halves. A cluster
 * keeps the least and the greatest of its members' signed distances.
 */
#ifndef HPGC_VISION_SHAPES_H
#define HPGC_VISION_SHAPES_H

#include <hpgc/shapes.h>

#include "kernels/stamps.h"
#include "vision/image.h"

enum {
    CANVAS = 256,
    CANVAS_CELLS = CANVAS * CANVAS,
    TICKS = 4,        /* of distance, to a cell */
    FAR = 20 * TICKS, /* distances stop here, which they reach before the canvas's rim */
};

typedef struct shape_sample {
    float x, y;   /* in cells from the centroid */
    float normal; /* of the outline, in radians */
} shape_sample;

typedef struct example {
    int given;                         /* its place in the caller's list */
    double size;                       /* the root of its area, in its own pixels */
    double x, y;                       /* its centroid there */
    int8_t *signed_distances;          /* negative inside */
    shape_sample samples[2 * SAMPLES]; /* the outline's, and then the inside's */
} example;

struct hpgc_shapes {
    memory account;
    hpgc_shape_range range;
    int count;
    double median_size, canvas_size; /* roots of areas, in pixels and in cells */
    example *examples;
    int8_t *canvases; /* one for each example, and then two for each cluster */
};

typedef struct cluster {
    int first, end;
} cluster;

INLINE int middle_of(cluster members)
{
    return (members.first + members.end) / 2;
}

/* No two clusters have the same middle. */
INLINE int8_t *extreme_distances(const hpgc_shapes *shapes, cluster members, bool greatest)
{
    if (members.end - members.first == 1)
        return shapes->examples[members.first].signed_distances;
    const ptrdiff_t canvas = shapes->count + 2 * (middle_of(members) - 1) + greatest;
    return shapes->canvases + canvas * CANVAS_CELLS;
}

/* Sorts the examples, and fills in the clusters' canvases. */
hpgc_status hpgc_cluster_shapes(run *call, hpgc_shapes *shapes);

/* From the canvas to a picture. */
typedef struct similarity {
    double zoom;  /* pixels to a cell */
    double angle; /* in radians */
    bool mirrored;
    double x, y;
} similarity;

/* What a canvas holds under each pixel of a row: FAR beyond its rim. */
void hpgc_read_canvas(const int8_t *canvas, const similarity *to, span row, int8_t *distances);

#endif
