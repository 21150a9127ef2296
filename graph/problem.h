/*
 * A problem is a graph's capacities, borrowed, and the residual graph made from them.
 *
 * Every kind of graph has its nodes in a box (a general graph's are one row) and its terminal
 * capacities in two planes. Kinds differ only in their arcs, which a problem_class deals with.
 */
#ifndef HPGC_GRAPH_PROBLEM_H
#define HPGC_GRAPH_PROBLEM_H

#include <hpgc/cut.h>

#include "graph/pieces.h"
#include "graph/sample.h"
#include "schedulers/solver.h"

typedef struct problem problem;

/* What loading found out. */
typedef struct intake {
    amount paid;   /* by every cut: the sum of each node's lesser terminal capacity */
    total deficit; /* in lanes */
    uint64_t peak; /* the greatest arc, before the ceiling; or BAD_ARC */
    total demand;  /* no node's arcs, in or out, add up to more than this, after the ceiling */
} intake;

/* A run of edges in a solved problem, in lanes. Index 0 is for the tail and its arc, 1 the head. */
typedef struct edge_states {
    int length;
    int64_t ends[2][STRIP_LENGTH]; /* the same node twice, for an edge that has no arcs */
    int64_t capacities[2][STRIP_LENGTH];
    int64_t residuals[2][STRIP_LENGTH];
} edge_states;

INLINE int64_t flow_along(const edge_states *edges, int way, int i)
{
    return edges->capacities[way][i] - edges->residuals[way][i];
}

/* What a pass over a labelled problem is given. */
typedef struct labelling {
    const problem *self;
    uint8_t *labels;
} labelling;

typedef struct problem_class {
    /* Creates the solver and fills it, as `rule` says. May stop early if the demand is too high. */
    hpgc_status (*load)(problem *self, run *call, intake *found);
    /* If not NULL, frees what `load` has left beside the solver. */
    void (*release)(problem *self);
    /* Fails with a message that names the first bad arc, if there is one. */
    hpgc_status (*check_arcs)(const problem *self);
    capacity_sample (*take_sample)(const problem *self);
    /* Given a labelling and a piece of `arc_space`, adds up the arcs from label 0 to label 1. */
    piece_function *cost_arcs;
    /* Reads at least one edge, from `first` on. */
    void (*read_edges)(const problem *self, int64_t first, edge_states *out);
    /* What the solver's `shift` calls an edge's two arcs. */
    void (*find_arcs)(const problem *self, int64_t edge, int64_t arcs[2]);
    /* hpgc_read_cut, hpgc_cut_cost and hpgc_certify_flow, unless other processes have a part. */
    hpgc_status (*read_cut)(const problem *self, run *call, uint8_t *labels, piece_sums *found);
    hpgc_status (*cut_cost)(const problem *self, run *call, const uint8_t *labels, amount *cost);
    hpgc_status (*certify)(const problem *self, run *call, total flow);
} problem_class;

/* Far above any machine's memory, and low enough that no count of bytes can overflow. */
#define MAX_ELEMENTS (INT64_C(1) << 44)

struct problem {
    const problem_class *class;
    solver_shape shape;
    int dimensions;
    int64_t nodes, edges;
    int64_t arc_space[AXES]; /* the size of the arrays that hold the arcs */
    int64_t degree;          /* the most arcs out of one node, or an estimate until it is loaded */
    const strip_kernel *strips;
    plane source, sink;
    hpgc_type widest;    /* HPGC_FLOAT64 or HPGC_FLOAT32 if any plane is, else an integer type */
    bool kept;           /* the solver will be read by edge, or shifted, after the solve */
    int64_t first_slice; /* for messages, if the nodes are some slices of a larger grid */
    int least_lane_bits; /* for a problem whose capacities are known to grow */

    precision rule;
    solver *solver;
    intake found;
};

INLINE bool is_exact(const problem *self)
{
    return self->shape.scheduler != HPGC_SCHEDULER_PARTITIONED;
}

void hpgc_problem_release(problem *self);

/* Views one of a problem's arrays, and takes note of its type. */
hpgc_status hpgc_problem_plane(problem *self, const hpgc_array *array, const char *name,
                               const int64_t size[AXES], plane *view);

void hpgc_widen(const problem *self, const lanes *values, int64_t length, int64_t *out);

/* The excesses that a strip of nodes starts with, in lanes. Returns what any cut pays for them. */
amount hpgc_given_excesses(const problem *self, span row, int64_t *out);

/* Puts the excesses of a piece, as the last step of loading it. */
void hpgc_load_terminals(const problem *self, const box *piece, piece_sums *sums);

/* Fails with a message that names the first node with bad terminal capacities, if there is one. */
hpgc_status hpgc_check_terminals(const problem *self);

/* Adds the capacities in a strip for which `cut` is not 0. */
void hpgc_add_cut(const problem *self, const strip *capacities, const uint8_t *cut, amount *cost);

/* Writes the labels, if `labels` is not NULL; counts the sink side; and sums the deficits left. */
hpgc_status hpgc_read_cut(const problem *self, run *call, uint8_t *labels, piece_sums *found);

/* What a labelling costs beyond intake.paid, from the caller's capacities alone. */
hpgc_status hpgc_cut_cost(const problem *self, run *call, const uint8_t *labels, amount *cost);

/* Adds what flows out of each node, in lanes. Fails if an edge's flow is not a feasible one. */
hpgc_status hpgc_sum_outflows(const problem *self, run *call, int64_t *outflows);

/* Checks that the solver's residuals are a flow which proves that no cut costs under `flow`. */
hpgc_status hpgc_certify_flow(const problem *self, run *call, total flow);
hpgc_status hpgc_check_carried(total carried, total flow); /* its last step */

/* Only finds a maximal flow, from scratch, for a problem of integers. */
hpgc_status hpgc_find_flow(problem *self, run *call);

/* Solves from scratch. The problem must be released afterwards, even after a failure. */
hpgc_status hpgc_solve_problem(problem *self, run *call, uint8_t *labels, hpgc_cut *cut);

/*
 * After the solver has solved again, with `found` kept up to date and the cut read: whether the
 * answer holds in these lanes. If it does, fills in `cut`.
 */
hpgc_status hpgc_accept_cut(problem *self, run *call, piece_sums result, bool *accepted,
                            hpgc_cut *cut);

#endif
