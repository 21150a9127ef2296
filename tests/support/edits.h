/* Random edits, made to a graph and to its model alike. */
#ifndef HPGC_TESTS_EDITS_H
#define HPGC_TESTS_EDITS_H

#include "tests/support/samples.h"

typedef struct pair {
    hpgc_graph *graph;
    model twin;
} pair;

/* Edits and solves eight times, and checks each answer against Dinic's. */
void follow_edits(model twin, recipe how, hpgc_scheduler scheduler, int edge_percent);

#endif
