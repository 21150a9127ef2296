/* A solver is a residual graph in some kernel's layout, with the scheduler that works on it. */
#ifndef HPGC_SCHEDULERS_SOLVER_H
#define HPGC_SCHEDULERS_SOLVER_H

#include "kernels/geometry.h"
#include "runtime/run.h"

/* All that the size of a solver depends on, beside the run's options and workers. */
typedef struct solver_shape {
    int64_t size[AXES];
    int neighbours;
    int lane_bits;
    hpgc_scheduler scheduler; /* not AUTO */
    struct census *census;    /* or NULL; see merging.h */
    bool warm;                /* the capacities are the residuals of a nearly maximal flow */
    /* For a slab of a larger grid, which is cut along its first axis: */
    bool open[2];          /* whether arcs may lead to the slices before it, and after it */
    struct border *border; /* see regions.h */
    /* For general graphs, which have 0 neighbours: */
    int64_t arcs;
    int64_t parts;           /* the caller's blocks; 0 for equal runs of nodes */
    const int64_t *starts;   /* the first node of each of those, then the count of nodes */
    const int32_t *place;    /* or NULL: the solver's number for each node */
    const int32_t *original; /* its inverse, if `take_moved` is to be used */
    bool wide_indices;       /* use 64 bits even where 32 would do, which tests ask for */
    bool anchored;           /* deficits must be filled where they are */
    bool rescue;             /* hand over to push-relabel if the trees make slow progress */
} solver_shape;

/* Every kernel's tiles fit a whole number of times in this many rows or slices, and in a strip. */
enum { SOLVER_ALIGNMENT = 4 };

typedef struct solver solver;
typedef void span_visitor(void *context, span nodes);

typedef struct solver_class {
    /* Copy lanes to and from one plane of a row. Threads may work on different aligned boxes. */
    void (*put)(solver *self, int plane, span nodes, const void *lanes);
    void (*get)(const solver *self, int plane, span nodes, void *lanes);
    /* If not NULL, told when every plane of an aligned box has been put. */
    void (*filled)(solver *self, const box *nodes);
    /* Finds a maximal flow, unless it sets `gave_up`. After a failure the solver is unusable. */
    hpgc_status (*solve)(solver *self, run *call);

    /* After a solve: adds to a node's excess, or to one of its arcs. Gives the sum. */
    int64_t (*shift)(solver *self, const int64_t node[AXES], int64_t arc_or_excess, int64_t amount);
    /* As `solve`, but from the kept flow, and with work only where the shifts make it needed. */
    hpgc_status (*solve_again)(solver *self, run *call);
    /* Visits, if `visit` is not NULL, all that may have changed sides since the last call. */
    void (*take_moved)(solver *self, span_visitor *visit, void *context);
} solver_class;

struct solver {
    const solver_class *class;
    solver_shape shape;
    bool gave_up; /* paths are too long for these lanes: try again with wider ones */
    /* If positive, sweeps stop short of a cut once the deficits add up to no more than this. */
    int64_t tolerated;
};

/* The size of the one block that a solver lives in. */
hpgc_status hpgc_solver_bytes(const solver_shape *shape, const run *call, size_t *bytes);

/* A solver whose capacities are all zero. Free it with hpgc_release. */
hpgc_status hpgc_solver_create(const solver_shape *shape, run *call, solver **created);

/*
 * For a sweep solver that has solved: drops the arcs across its cut. The sides can still be read.
 * Once every box has been given new excesses and `filled` again, it can `solve` again.
 */
hpgc_status hpgc_sever_sweeps(solver *base, run *call);

/* The sum of a sweep solver's deficits, at any time. */
int64_t hpgc_sweeps_deficit(const solver *base);

/* Each scheduler lays its solver out at the start of an arena. */
typedef hpgc_status solver_layout(const solver_shape *shape, const run *call, arena *block);
solver_layout hpgc_lay_out_sweeps, hpgc_lay_out_trees;

#endif
