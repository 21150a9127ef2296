/*
 * A problem whose arcs are one plane for each direction. Its edges are the arcs in the second half
 * of the directions, which lead to later nodes, plane after plane; those that leave it count too.
 */
#ifndef HPGC_GRAPH_GRID_PROBLEM_H
#define HPGC_GRAPH_GRID_PROBLEM_H

#include <hpgc/grid.h>

#include "graph/problem.h"

typedef struct grid_problem {
    problem base;
    plane arcs[MAX_NEIGHBOURS];
    bool clip;
} grid_problem;

/* Checks a lattice's shape, whatever its stencil. */
hpgc_status hpgc_count_nodes(const hpgc_lattice *lattice, int64_t size[AXES], int64_t *nodes);

/* Checks that a lattice has one of the standard stencils. */
hpgc_status hpgc_check_stencil(const hpgc_lattice *lattice);

/* Checks a lattice, and sets up everything but the planes. */
hpgc_status hpgc_grid_problem_init(grid_problem *self, const hpgc_lattice *lattice,
                                   const hpgc_options *options);

/* Borrows the arrays of `grid`. */
hpgc_status hpgc_grid_problem_view(grid_problem *self, const hpgc_grid *grid);

/* Puts the capacities into the problem's solver, and raises each direction's greatest arc. */
hpgc_status hpgc_fill_solver(const grid_problem *self, run *call, _Atomic uint64_t *peaks,
                             piece_sums *sums);

/* Sets the peak and the demand of `found` from those. */
void hpgc_survey_peaks(const problem *base, const _Atomic uint64_t *peaks, intake *found);

void hpgc_sample_grid_row(const grid_problem *self, span row, capacity_sample *seen);

/* The capacities and residuals, in lanes, of the arcs in direction k from some nodes. */
void hpgc_read_arcs(const grid_problem *self, int k, span tails, int64_t *capacities,
                    int64_t *residuals);

/* The arcs in one direction from a row of nodes. */
typedef struct arc_row {
    span tails, heads; /* of those that stay in the grid */
    span leaving;      /* the tails of the rest */
} arc_row;

arc_row hpgc_arcs_from(const solver_shape *shape, span row, int k);

bool hpgc_has_leaving_arcs(const grid_problem *self);

/* Fails, naming the first arc that is negative or NaN, or that is not 0 if they are `leaving`. */
hpgc_status hpgc_check_arcs(const strip_kernel *strips, strip arcs, int dimensions, span tails,
                            const int64_t step[AXES], bool leaving);

#endif
