/* A problem whose arcs are one plane for each direction. */
#ifndef HPGC_GRAPH_GRID_PROBLEM_H
#define HPGC_GRAPH_GRID_PROBLEM_H

#include <hpgc/grid.h>

#include "graph/problem.h"

typedef struct grid_problem {
    problem base;
    plane arcs[MAX_NEIGHBOURS];
    bool clip;
} grid_problem;

/* Checks a lattice, and sets up everything but the planes. */
hpgc_status hpgc_grid_problem_init(grid_problem *self, const hpgc_lattice *lattice,
                                   const hpgc_options *options);

/* Borrows the arrays of `grid`. */
hpgc_status hpgc_grid_problem_view(grid_problem *self, const hpgc_grid *grid);

#endif
