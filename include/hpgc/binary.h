/* Energies of labels 0 and 1, for those who would rather not think about source and sink. */
#ifndef HPGC_BINARY_H
#define HPGC_BINARY_H

#include <hpgc/graph.h>

HPGC_BEGIN_DECLS

/*
 * E(x) = sum over nodes v of unary[x_v][v] + sum over edges e of pairwise[x_tail][x_head][e].
 * Costs may have any sign, and may be infinite.
 */
typedef struct hpgc_binary_energy {
    int64_t nodes, edges;
    hpgc_array unary[2];
    hpgc_array tails, heads;
    hpgc_array pairwise[2][2];
} hpgc_binary_energy;

/* The label of a node that QPBO could not decide. */
#define HPGC_UNDECIDED 2

typedef struct hpgc_binary_result {
    hpgc_cut cut; /* its flow is the minimum energy if it is exact, and else a lower bound */
    bool submodular;
    int64_t undecided;
} hpgc_binary_result;

/*
 * If every edge has E00 + E11 <= E01 + E10, finds the minimum with the fewest ones. Otherwise uses
 * QPBO (roof duality), whose labels 0 and 1 are those of every minimum, and whose others are
 * HPGC_UNDECIDED. `labels` and `result` may be NULL.
 */
HPGC_API hpgc_status hpgc_minimise_binary(const hpgc_binary_energy *energy,
                                          const hpgc_options *options, uint8_t *labels,
                                          hpgc_binary_result *result);

/*
 * The graph that that function cuts. For a submodular energy its cuts cost what the labellings do.
 * Otherwise node `nodes + v` stands for the opposite of v, and they cost twice as much.
 */
HPGC_API hpgc_status hpgc_binary_graph(const hpgc_binary_energy *energy,
                                       const hpgc_options *options, hpgc_graph **graph);

HPGC_END_DECLS

#endif
