/*
 * A segmentation's energy as 16-bit capacities. The object is the sink side.
 *
 * A pixel's capacities depend only on its neighbours and on statistics that merge in any order, so
 * a volume can be shared out in slabs, each with one more slice at either end:
 *
 *   1. hpgc_image_range; merge by minimum and maximum, which gives the `shading`.
 *   2. hpgc_sum_contrasts and hpgc_count_seeds over the slab's own slices; merge by adding.
 *   3. hpgc_beta_of, hpgc_weigh_histograms and hpgc_terms_of; then hpgc_write_capacities.
 */
#ifndef HPGC_VISION_SEGMENT_TERMS_H
#define HPGC_VISION_SEGMENT_TERMS_H

#include "vision/regional.h"

enum {
    ALL_ARCS = 8000, /* about what a pixel's arcs add up to at most: edits then fit 16 bits too */
    FORCED = ALL_ARCS + 2 * MAX_NEIGHBOURS, /* more than that: a cost that no minimum pays */
};

typedef struct cut_terms {
    boundary edges;
    const uint8_t *seeds;
    const regional *model;
    double smoothness;
    float unit; /* capacity for each unit of energy */
    float arcs[MAX_FORWARD];
    float flux;
    /* Optional: adds a prior to the object's costs. */
    void (*lean)(const void *context, span row, float *costs);
    const void *context;
} cut_terms;

/* Takes the smoothness and the flux from `asked`, or else their defaults. */
cut_terms hpgc_terms_of(const boundary *edges, const uint8_t *seeds, const regional *model,
                        const hpgc_segmenter *asked);

/* No edge is free, so that of two equal cuts the shorter wins. */
INLINE int32_t arc_of(float most, float affinity)
{
    return (int32_t)(most * affinity + (affinity > 0 ? 1.0F : 0));
}

INLINE int16_t seeded_excess(int seed, int16_t unmarked)
{
    return (int16_t)(!seed ? unmarked : seed == HPGC_BACKGROUND ? FORCED : -FORCED);
}

/* The object's cost less the background's, from -FORCED to FORCED. */
void hpgc_excess_row(const cut_terms *terms, span row, int16_t *excess);

/* Planes in C order over `part`. An edge's capacity is the same both ways, and 0 if it leaves. */
typedef struct capacities {
    box part;
    int16_t *excess;            /* or NULL */
    int16_t *arcs[MAX_FORWARD]; /* or NULL */
} capacities;

INLINE int64_t index_within(const box *part, const int64_t at[AXES])
{
    int64_t index = 0;
    for (int axis = Z; axis >= X; axis--)
        index = index * (part->high[axis] - part->low[axis]) + at[axis] - part->low[axis];
    return index;
}

hpgc_status hpgc_write_capacities(run *call, const cut_terms *terms, const capacities *planes);

/* Once `part` is set. The planes are one block, which starts at `excess`. */
hpgc_status hpgc_allocate_capacities(memory *account, const cut_terms *terms, capacities *planes);

/* Views such planes from node `first` on. `arcs` has room for each direction. */
hpgc_grid hpgc_grid_of_capacities(const cut_terms *terms, const capacities *planes, int64_t first,
                                  hpgc_array *arcs);

/* The lattice of a part of the picture. */
hpgc_lattice hpgc_lattice_within(const cut_terms *terms, const box *part);

#endif
