/*
 * Runs a step of the sweep kernel over a grid of tiles, in parallel and without atomics.
 *
 * The grid is cut into regions, coloured by the parity of their place along each axis. A round runs
 * one colour after another, and only the regions that are awake: those that worked, or whose
 * neighbours worked, since they last ran. Regions of one colour never touch the same tile, so the
 * flow found is the same, bit for bit, on any number of threads.
 */
#ifndef HPGC_SCHEDULERS_REGIONS_H
#define HPGC_SCHEDULERS_REGIONS_H

#include "kernels/sweep.h"
#include "schedulers/solver.h"

typedef struct region {
    box tiles;
    int64_t place[AXES];
} region;

typedef struct regions {
    const sweep_kernel *kernel;
    tile_grid grid;
    int tile_bits[AXES]; /* log2 of a tile's extent */
    int64_t parts[AXES];
    int32_t count, capacity; /* regions, and the most tiles in one */
    region *all;
    uint8_t *awake;    /* 0, or 1 + the region's colour */
    int32_t *running;  /* the regions of the current job */
    sweep_work *works; /* and what each did */
    int32_t *lists;    /* scratch for each worker */
    box stirred;       /* the places of the regions that may have marks; a step starts on these */
    bool quiet;        /* the latest round was too small to share */
    struct border *border; /* or NULL */
} regions;

/* What some rounds did. */
typedef struct sweep_totals {
    int64_t work; /* in visits, with the cost of finding the tiles */
    int64_t visits, fresh;
    bool too_deep;
    bool unfinished; /* some tile may still want the step */
} sweep_totals;

/* Joins a slab to the others of its grid, so that all take the same steps as if they were one. */
typedef struct border {
    int slabs;
    int64_t stint; /* the work between exchanges */
    /* Before the first step. Turns this slab's counts into the whole grid's. */
    hpgc_status (*begin)(struct border *self, regions *work, run *call, int64_t *counts, int count);
    /* Trades what a stint changed on the faces, and turns its totals into those of all slabs. */
    hpgc_status (*exchange)(struct border *self, sweep_step step, sweep_totals *stint);
} border;

void hpgc_regions_lay_out(regions *self, const sweep_kernel *kernel, const solver_shape *shape,
                          int workers, arena *block);

void hpgc_regions_stir_all(regions *self);

/* The tiles that hold some nodes. */
box hpgc_tiles_of(const regions *self, const box *nodes);

/* Stirs the regions that a step on the given tile can reach. */
void hpgc_regions_stir(regions *self, const int64_t tile[AXES]);

/* Makes the step under way come back to some nodes: see sweep_kernel.rouse. */
void hpgc_regions_rouse(regions *self, const box *nodes, sweep_step step, bool flow);

/* Gives `visit` the rows of tiles that may have changed sides, and leaves no region stirred. */
void hpgc_regions_settle(regions *self, void (*visit)(void *context, span tiles), void *context);

/* Runs a step on every stirred region, once. */
hpgc_status hpgc_regions_once(regions *self, run *call, sweep_step step, sweep_totals *totals);

/* Runs rounds of a step until no tile wants it, or until they have done `budget` work. */
hpgc_status hpgc_regions_repeat(regions *self, run *call, sweep_step step, int64_t budget,
                                sweep_totals *totals);

#endif
