/* Random graphs and options, drawn with the round's dice. */
#ifndef HPGC_TESTS_SAMPLES_H
#define HPGC_TESTS_SAMPLES_H

#include "tests/support/model.h"

typedef enum flavour {
    DENSE,
    SPARSE, /* half of the capacities are 0 */
    SEEDS,  /* few nodes have terminal capacities, but large ones, so that paths are long */
    EXCESS, /* most nodes have a small excess, so that sweeps run reversed */
    HARD,   /* some capacities are infinite */
    BRIM,   /* most capacities are at their peak */
    FLAVOURS
} flavour;

typedef struct recipe {
    flavour kind;
    hpgc_type type; /* as in a model */
    int64_t arc_peak, terminal_peak;
    bool negative;           /* terminal capacities may be */
    int low_bits, high_bits; /* reals are multiplied by a power of two in this range */
    bool dyadic;             /* and are whole numbers before that */
} recipe;

/* Integers of any flavour. Their peaks are small, or at the edge of a lane width for `degree`. */
recipe any_recipe(int degree);
recipe any_real_recipe(void);
recipe plain_recipe(flavour kind);

cost draw_arc(const recipe *how);
void draw_terminals(const recipe *how, cost *source, cost *sink);

/* Any stencil, and any shape with at most `most` nodes: ragged, thin, down to one node. */
hpgc_lattice any_lattice(int64_t most);
int64_t nodes_in(const hpgc_lattice *lattice);

/* A standard stencil's directions, as hpgc_grid.offsets has them. */
int *offsets_of(const hpgc_lattice *lattice);

/* The node at `offset` from node v, or -1. */
int64_t node_beside(const hpgc_lattice *lattice, const bool periodic[3], int64_t v,
                    const int *offset);

model random_grid(hpgc_lattice lattice, recipe how);

/* Edges join nodes whose numbers differ by at most `reach`. Some are loops, and some repeat. */
model random_network(int64_t nodes, int64_t edges, int64_t reach, recipe how);

/* A random order of the numbers below `count`. */
int64_t *permutation(int64_t count);
model shuffled(const model *graph);

/* Any policy, fan-in, block, SIMD level and number of threads, for an exact scheduler. */
hpgc_options any_options(hpgc_scheduler scheduler);

#endif
