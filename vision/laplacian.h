/* The linear systems of random walks: a weighted graph's Laplacian, some of its nodes grounded. */
#ifndef HPGC_VISION_LAPLACIAN_H
#define HPGC_VISION_LAPLACIAN_H

#include "runtime/run.h"

typedef struct conductor {
    int32_t to;
    float weight; /* 0 only for padding, which leads back to its own node */
} conductor;

/*
 * (A x)[v] = ground[v] x[v] + the sum over v's row of weight (x[v] - x[to]). Each edge is in the
 * rows of both its ends, and may be there twice. Every component must have some ground.
 */
typedef struct laplacian {
    int32_t nodes;
    int64_t *row; /* where each starts in `edges`, and the end of the last */
    conductor *edges;
    double *ground;
} laplacian;

/* Rows are padded to whole bundles, since loops of few lengths are seldom mispredicted. */
enum { BUNDLE = 4 };

/* Pads node v's row from `end` on, and returns where the next one starts. */
INLINE int64_t pad_row(const laplacian *self, int32_t v, int64_t end)
{
    for (; end % BUNDLE; end++)
        self->edges[end] = (conductor){v, 0};
    return end;
}

/* All zero, with room for `entries` in its rows. Release it whether or not this succeeds. */
hpgc_status hpgc_laplacian_make(laplacian *self, memory *account, int32_t nodes, int64_t entries);
void hpgc_laplacian_release(laplacian *self);

enum { LEFT_OUT = -1 };

/* Gathers nodes along strong edges. `group` gets each one's node in `coarse`, or LEFT_OUT. */
hpgc_status hpgc_laplacian_coarsen(run *call, const laplacian *fine, int32_t *group,
                                   laplacian *coarse);

/* A solver for one system and any number of right-hand sides. */
typedef struct multigrid {
    run *call;
    struct grade *finest;
    double *load;     /* the caller sets this, and a solve uses it up */
    double *solution; /* of A x = load */
    double *direction;
    struct partial *partials;
} multigrid;

/* `system` must outlive it. Release it whether or not this succeeds. */
hpgc_status hpgc_multigrid_make(multigrid *self, run *call, const laplacian *system);
void hpgc_multigrid_release(multigrid *self);

/* For solutions between -1 and 1. Reports progress from `before` to `after`. */
hpgc_status hpgc_multigrid_solve(multigrid *self, double before, double after);

#endif
