/* Minimum cuts of 2D and 3D grids, straight from the caller's arrays. */
#ifndef HPGC_GRID_H
#define HPGC_GRID_H

#include <hpgc/array.h>
#include <hpgc/cut.h>
#include <hpgc/status.h>

HPGC_BEGIN_DECLS

/*
 * Nodes are numbered in C order. Directions are in lexicographic order of ([dz,] dy, dx), so with
 * 4 neighbours they are up, left, right, down, and direction k is opposite to `neighbours - 1 - k`.
 */
typedef struct hpgc_lattice {
    int dimensions;   /* 2 or 3 */
    int64_t shape[3]; /* ([Z,] Y, X), each at least 1 */
    int neighbours;   /* 4 or 8 in 2D, 6 or 26 in 3D */
} hpgc_lattice;

/*
 * Every array has the lattice's shape, and a type and strides of its own. With `clip`, the elements
 * of arcs that leave the grid are not read and need not exist.
 */
typedef struct hpgc_grid {
    hpgc_lattice lattice;
    hpgc_array source;      /* from the source to each node: the cost of label 1; any sign */
    hpgc_array sink;        /* from each node to the sink: the cost of label 0; any sign */
    const hpgc_array *arcs; /* for each direction, from each node to that neighbour; at least 0 */
    bool clip;              /* ignore capacity on arcs that leave the grid, instead of refusing */

    /* Optional. Nodes where this is 0 are left out, whatever their capacities, and get label 0. */
    hpgc_array mask;
    /* For each axis of the shape, whether arcs that leave one side come in at the other. */
    bool periodic[3];
    /* Optional: a stencil of any `neighbours` directions, as that many ([dz,] dy, dx). */
    const int *offsets;
    /* Cut float64 capacities only to the tolerance of float32, in half the memory. */
    bool single_precision;
} hpgc_grid;

/*
 * Cuts `grid`. `labels` has room for one byte a node; it and `cut` may be NULL.
 * Fails with INVALID, TOO_LARGE, NO_MEMORY, OVERFLOW, INFEASIBLE, CANCELLED or UNCERTIFIED.
 */
HPGC_API hpgc_status hpgc_cut_grid(const hpgc_grid *grid, const hpgc_options *options,
                                   uint8_t *labels, hpgc_cut *cut);

/* The peak bytes of hpgc_cut_grid, known without reading or allocating, for a plain grid. */
HPGC_API hpgc_status hpgc_grid_memory(const hpgc_lattice *lattice, const hpgc_options *options,
                                      hpgc_memory_need *need);

HPGC_END_DECLS

#endif
