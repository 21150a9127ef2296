/* Models as hpgc_graphs, and checks of all that those can tell. */
#ifndef HPGC_TESTS_OWNED_H
#define HPGC_TESTS_OWNED_H

#include "tests/support/model.h"

/* With the model's nodes or lattice, and no capacities. */
hpgc_graph *blank_graph(const model *like, const hpgc_options *options);

/* Adds the model's capacities, one call at a time. */
void fill_graph(hpgc_graph *graph, const model *from);

/* Solves, and checks against Dinic's answer. Returns the labels, or NULL if it rightly failed. */
uint8_t *expect_solved(hpgc_graph *graph, const model *twin, hpgc_options options);

/* For a solved graph: its cut edges, its other extreme cut, and its flows. */
void expect_results(hpgc_graph *graph, const model *twin);

#endif
