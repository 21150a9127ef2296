/*
 * The power-watershed family (Couprie, Grady, Najman and Talbot 2011), but for its graph cut: ways
 * to spread seeds over a lattice along its heavy edges.
 */
#ifndef HPGC_VISION_SEEDED_H
#define HPGC_VISION_SEEDED_H

#include "kernels/geometry.h"
#include "runtime/run.h"

enum { MOST_SEEDED_PIXELS = INT32_MAX };

typedef struct seeded_lattice {
    int64_t size[AXES], pixels;
    int neighbours;
    /*
     * For each direction from neighbours / 2 on, the weight of every pixel's edge that way: finite,
     * not negative, and but for the watersheds at most 1. Edges that leave the lattice are not
     * read.
     */
    const float *weights[MAX_NEIGHBOURS / 2];
    int classes;
    const uint8_t *seeds; /* 0, or a class from 1 on; there is at least one */
} seeded_lattice;

/* Each writes a class from 1 on for every pixel. `chances`, or NULL, has a plane a class. */
hpgc_status hpgc_random_walker(run *call, const seeded_lattice *lattice, uint8_t *labels,
                               float *chances);
hpgc_status hpgc_power_watershed(run *call, const seeded_lattice *lattice, uint8_t *labels,
                                 float *chances);
hpgc_status hpgc_shortest_path_forest(run *call, const seeded_lattice *lattice, uint8_t *labels);
hpgc_status hpgc_spanning_forest(run *call, const seeded_lattice *lattice, uint8_t *labels);

/* Added to the weight of an edge to conduct or to travel, so that no pixel is cut off. */
#define LEAST_WEIGHT 1e-10F

/* The directions of a lattice, worked out once. */
typedef struct compass {
    int64_t stride[MAX_NEIGHBOURS];
    const float *weights[MAX_NEIGHBOURS];
    int64_t shift[MAX_NEIGHBOURS];      /* from a pixel to where its edge's weight is kept */
    uint32_t all, down[AXES], up[AXES]; /* sets of directions */
} compass;

compass hpgc_compass_of(const seeded_lattice *lattice);

/* The set of directions in which pixel v has a neighbour. */
INLINE uint32_t ways_from(const seeded_lattice *lattice, const compass *rose, int64_t v)
{
    uint32_t ways = rose->all, rest = (uint32_t)v;
    FOR_EACH_AXIS (axis) {
        const uint32_t size = (uint32_t)lattice->size[axis], at = axis == Z ? rest : rest % size;
        rest /= size;
        ways &= ~((at == 0 ? rose->down[axis] : 0) | (at == size - 1 ? rose->up[axis] : 0));
    }
    return ways;
}

/* Removes the first direction from a set. */
INLINE int take_way(uint32_t *ways)
{
    const int k = __builtin_ctz(*ways);
    *ways &= *ways - 1;
    return k;
}

INLINE float weight_towards(const compass *rose, int64_t v, int k)
{
    return rose->weights[k][v + rose->shift[k]];
}

/* Takes a solver's rounding back into the range from 0 to 1. */
INLINE float as_chance(double value)
{
    return value < 0 ? 0 : value > 1 ? 1 : (float)value;
}

#endif
