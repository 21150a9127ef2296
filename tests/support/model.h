/* A graph as the tests hold it, and its minimum cuts by means that share nothing with hpgc. */
#ifndef HPGC_TESTS_MODEL_H
#define HPGC_TESTS_MODEL_H

#include "tests/support/harness.h"

/* Holds every int64_t, every double and INFINITY exactly. */
typedef long double cost;

typedef struct model_edge {
    int64_t tail, head;
    cost forth, back;
} model_edge;

/* In scratch memory. A grid's edges are numbered as in an hpgc_graph; those leaving are loops. */
typedef struct model {
    int64_t nodes, edges, room;
    cost *source, *sink;
    model_edge *edge;
    hpgc_type type;       /* HPGC_INT64, HPGC_FLOAT32 or HPGC_FLOAT64 */
    hpgc_lattice lattice; /* of 0 neighbours if it is no grid */
} model;

typedef struct answer {
    cost minimum;                /* INFINITY if the hard constraints contradict each other */
    cost paid;                   /* by every cut: the lesser terminal capacity of each node */
    uint8_t *smallest, *largest; /* the labels of the extreme sink sides */
} answer;

model empty_model(int64_t nodes, hpgc_type type);
void join(model *graph, int64_t tail, int64_t head, cost forth, cost back);

/* What a labelling costs beyond answer.paid. */
cost cost_of(const model *graph, const uint8_t *labels);
cost always_paid(const model *graph);

/* Their `minimum` is beyond `paid`, too. */
answer solve_by_dinic(const model *graph);
answer solve_by_brute_force(const model *graph);

/* How much more than the minimum a cut may cost, relatively. */
cost tolerance_for(const model *graph);

/* Checks all that an exact solve has returned. */
void expect_minimum(const model *graph, const answer *right, hpgc_status status,
                    const uint8_t *labels, const hpgc_cut *cut);

void expect_labels(const uint8_t *labels, const uint8_t *right, int64_t nodes);

#endif
