/* The sweep kernel as schedulers see it. sweep_visits.h explains the algorithm. */
#ifndef HPGC_KERNELS_SWEEP_H
#define HPGC_KERNELS_SWEEP_H

#include <hpgc/options.h>

#include "kernels/geometry.h"

/*
 * A grid's residual graph, tile after tile in C order. There are no borders: an arc that leaves the
 * grid has no residual, so whatever lies beyond it is read and added to, but never changed. The
 * arrays only need a margin of 1 + stride[Y] + stride[Z] tiles at each end. A slab of a larger grid
 * keeps its neighbours' faces in that margin.
 */
typedef struct tile_grid {
    void *nodes;     /* two vectors a tile: excess and closeness */
    void *residuals; /* a vector for each direction */
    uint8_t *marks;  /* what the tile is waiting for */
    int64_t size[AXES];
    int64_t stride[AXES]; /* 0 for y or z if nothing lies along it */
    bool wary;            /* relabels stop at any excess, not only at much */
} tile_grid;

/* A step reads and writes the tiles of its region and, in memory order, those around them. */
typedef enum sweep_step {
    SWEEP_DISCHARGE, /* moves excess towards deficits */
    SWEEP_RESET,     /* forgets all closeness, and marks tiles for RELAX */
    SWEEP_DISTURB,   /* marks what has changed since the last RELAX for PRUNE */
    SWEEP_PRUNE,     /* forgets the closeness that has lost its path, and marks it for RELAX */
    SWEEP_RELAX,     /* spreads closeness, and marks the excess that it meets for DISCHARGE */
    SWEEP_REVERSE,   /* exchanges source and sink, and turns every arc round */
    SWEEP_SEVER,     /* drops the arcs between nodes with closeness and nodes without */
    SWEEP_STEPS,
} sweep_step;

typedef struct sweep_work {
    int32_t visits;
    int32_t scans;
    int32_t fresh; /* DISCHARGE, RELAX: tiles that the step had not yet been to */
    bool too_deep; /* RELAX: closeness ran out, so wider lanes are needed */
} sweep_work;

/* RELAX passes on a better closeness only if it is better by more than this. Exact distances would
 * cost more visits, and save no discharges. */
enum { SWEEP_SLACK = 8 };

/* `list` is scratch, with room for the region's tiles and SWEEP_LIST_SLACK more. */
typedef sweep_work sweep_function(const tile_grid *grid, const box *region, int32_t *list);
enum { SWEEP_LIST_SLACK = 16 };

/* Nodes whose terminal capacity is less than their arcs', so that flow may pass through them. */
typedef struct soft_nodes {
    int64_t excesses, deficits;
} soft_nodes;

typedef struct sweep_kernel {
    int neighbours, lane_bits;
    hpgc_simd simd;
    int (*extent)(int axis); /* of a tile, in nodes */
    void (*put)(const tile_grid *grid, int plane, span nodes, const void *lanes);
    void (*get)(const tile_grid *grid, int plane, span nodes, void *lanes);
    /* Readies the tiles of a region, and no others, once all their planes are put. */
    soft_nodes (*start)(const tile_grid *grid, const box *region);
    /* Adds to one value and returns the sum. A DISTURB must be the next step. */
    int64_t (*shift)(const tile_grid *grid, int plane, const int64_t at[AXES], int64_t amount);
    /* Marks tiles whose neighbours off the grid have changed during a step, or that got `flow`. */
    void (*rouse)(const tile_grid *grid, const box *tiles, sweep_step step, bool flow);
    /* Lists the tiles that may have changed sides since the last call, and returns their count. */
    int32_t (*take_moved)(const tile_grid *grid, const box *region, int32_t *list);
    int64_t (*deficit)(const tile_grid *grid); /* the sum over all nodes */
    sweep_function *steps[SWEEP_STEPS];
} sweep_kernel;

extern const sweep_kernel *const hpgc_sweep_kernels[]; /* ends with NULL */

#endif
