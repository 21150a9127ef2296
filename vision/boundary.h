/* What it costs to part two neighbours: their edge's length, and how alike their colours are. */
#ifndef HPGC_VISION_BOUNDARY_H
#define HPGC_VISION_BOUNDARY_H

#include <float.h>

#include "graph/pieces.h"
#include "vision/image.h"

enum { MAX_FORWARD = MAX_NEIGHBOURS / 2 };

/* A picture whose values are read as shades: 0 for its least, and 1 for its greatest. */
typedef struct shading {
    image view;
    float least, greatest;
} shading;

/* In halves, since the whole range may be more than a float holds. */
INLINE float shade_of(const shading *picture, float value)
{
    const float least = picture->least / 2, range = picture->greatest / 2 - least;
    return (value / 2 - least) * (range >= FLT_MIN ? 1 / range : 0);
}

/* One channel of a row of at most STRIP_LENGTH + 2 pixels. */
void hpgc_read_shades(const shading *picture, int channel, span row, float *shades);

/* Edge d of a pixel leads in direction `neighbours / 2 + d`. */
typedef struct boundary {
    shading picture;
    int neighbours;
    float distances[MAX_FORWARD]; /* between an edge's ends, where a pixel has volume 1 */
    float lengths[MAX_FORWARD];   /* of boundary that cutting it stands for (Cauchy-Crofton) */
    float beta;                   /* 1 / (2 sigma^2), in shades; 0 ignores contrast */
} boundary;

/* Leaves `beta` 0. */
boundary hpgc_boundary_of(const shading *picture, int neighbours);

/* A value for each edge of each pixel of a row. */
typedef struct edge_rows {
    float along[MAX_FORWARD][STRIP_LENGTH];
} edge_rows;

/* The squared differences of shade, summed over channels; -1 for edges that leave the picture. */
void hpgc_edge_contrasts(const boundary *edges, span row, edge_rows *contrasts);

/* exp(-beta * contrast) to within 0.005, the same on any machine; 0 for edges that leave. */
void hpgc_edge_affinities(const boundary *edges, span row, edge_rows *affinities);

/* Over edges along the axes. Sums of different parts of a picture add up, in any order. */
typedef struct contrast_sums {
    int64_t edges, contrast[2]; /* in fixed point: the low bits, and the high ones */
} contrast_sums;

/* Adds the edges that lead from the pixels of `part`. Reads one pixel past its high sides. */
hpgc_status hpgc_sum_contrasts(run *call, const shading *picture, const box *part,
                               contrast_sums *sums);

/* For sigma^2 the mean contrast. */
float hpgc_beta_of(const contrast_sums *sums);

/* The flux of the brightness's direction into each pixel of a row: positive on bright ridges. */
void hpgc_flux_into(const boundary *edges, span row, float *flux);

/* As hpgc_for_pieces, but for the rows of any box. */
typedef void row_function(void *context, span row, piece_sums *sums);
hpgc_status hpgc_for_rows(run *call, const char *name, const box *part, row_function *visit,
                          void *context, piece_sums *sums);

INLINE box whole_of(const image *view)
{
    return (box){{0}, {view->size[X], view->size[Y], view->size[Z]}};
}

/* Widens `area` to hold a row and its neighbours, as far as a picture of `size` has them. */
INLINE void include_with_rim(box *area, span row, const int64_t size[AXES])
{
    FOR_EACH_AXIS (axis) {
        const int64_t end = row.at[axis] + (axis == X ? row.length : 1);
        area->low[axis] = lesser(area->low[axis], greater(row.at[axis] - 1, 0));
        area->high[axis] = greater(area->high[axis], lesser(end + 1, size[axis]));
    }
}

#endif
