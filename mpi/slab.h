/*
 * One rank's part of a problem. To graph/solve.c it is the whole: every sum that it reports is that
 * of all ranks, so all choose the same lanes and take the same decisions as one process would.
 */
#ifndef HPGC_MPI_SLAB_H
#define HPGC_MPI_SLAB_H

#include "graph/grid_problem.h"
#include "mpi/faces.h"

typedef struct slab_problem {
    problem base;
    const hpgc_slab *given;
    party *ranks; /* those that have slices */
    run *call;
    int64_t whole[AXES]; /* the size of the grid */
    capacity_sample sample;
    faces borders;
} slab_problem;

/* Release the problem whether or not this succeeds. */
hpgc_status hpgc_slab_problem_init(slab_problem *self, const hpgc_slab *given, party *ranks,
                                   run *call);

/* Some slices of a slab, as a grid whose solver is those slices of the slab's. */
typedef struct window {
    solver relay;
    grid_problem grid;
    const slab_problem *slab;
    int64_t first; /* slice of the slab */
} window;

hpgc_status hpgc_open_window(const slab_problem *self, int64_t first, int64_t count,
                             window *opened);

/*
 * Visits windows that cover the slab, and then adds up what all ranks' visits have added to `sums`.
 */
typedef hpgc_status window_visitor(const window *part, void *context, piece_sums *sums);
hpgc_status hpgc_for_windows(const slab_problem *self, window_visitor *visit, void *context,
                             piece_sums *sums);

/* As hpgc_certify_flow. */
hpgc_status hpgc_certify_slabs(const problem *base, run *call, total flow);

#endif
