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
#include "graph/plane.h"
#include "schedulers/solver.h"

typedef struct problem problem;

/* What loading found out. */
typedef struct intake {
    amount paid;   /* by every cut: the sum of each node's lesser terminal capacity */
    total deficit; /* in lanes */
    uint64_t peak; /* the greatest arc, before the ceiling; or BAD_ARC */
    total demand;  /* no node's arcs, in or out, add up to more than this, after the ceiling */
} intake;

typedef struct problem_class {
    /* Creates the solver and fills it, as `rule` says. May stop early if the demand is too high. */
    hpgc_status (*load)(problem *self, run *call, intake *found);
    /* Fails with a message that names the first bad arc, if there is one. */
    hpgc_status (*check_arcs)(const problem *self);
    /* The greatest finite capacity in a sample of the arcs. */
    double (*sample_arcs)(const problem *self);
    /* The capacity of the arcs from label 0 to label 1. */
    hpgc_status (*cut_arcs)(const problem *self, run *call, const uint8_t *labels, amount *cost);
    /* Adds up the flow out of each node, in lanes. False if an arc's flow is not a feasible one. */
    bool (*outflow)(const problem *self, span nodes, int64_t *out);
} problem_class;

struct problem {
    const problem_class *class;
    solver_shape shape;
    int dimensions;
    int64_t nodes;
    int64_t degree; /* the most arcs out of one node, or an estimate until it is loaded */
    plane source, sink;
    hpgc_type widest; /* HPGC_FLOAT64 or HPGC_FLOAT32 if any plane is, else an integer type */

    const strip_kernel *strips;
    precision rule;
    solver *solver;
};

/* Views one of a problem's arrays, and takes note of its type. */
hpgc_status hpgc_problem_plane(problem *self, const hpgc_array *array, const char *name,
                               const int64_t size[AXES], plane *view);

/* Puts the excesses of a piece, as the last step of loading it. */
void hpgc_load_terminals(const problem *self, const box *piece, piece_sums *sums);

/* Fails with a message that names the first node with bad terminal capacities, if there is one. */
hpgc_status hpgc_check_terminals(const problem *self);

/* The greatest finite value in a few rows of a plane, evenly spread. */
double hpgc_sample_plane(const problem *self, const plane *values, const int64_t size[AXES]);

/* Adds the capacities in a strip for which `cut` is not 0. */
void hpgc_add_cut(const problem *self, const strip *capacities, const uint8_t *cut, amount *cost);

/* Writes the labels, if `labels` is not NULL; counts the sink side; and sums the deficits left. */
hpgc_status hpgc_read_cut(const problem *self, run *call, uint8_t *labels, piece_sums *found);

/* What a labelling costs beyond intake.paid, from the caller's capacities alone. */
hpgc_status hpgc_cut_cost(const problem *self, run *call, const uint8_t *labels, amount *cost);

/* Checks that the solver's residuals describe a flow which proves that no cut costs under `flow`. */
hpgc_status hpgc_certify_flow(const problem *self, run *call, total flow);

/* Solves from scratch. The solver is left for the caller to use or release, even after a failure. */
hpgc_status hpgc_solve_problem(problem *self, run *call, uint8_t *labels, hpgc_cut *cut);

#endif
