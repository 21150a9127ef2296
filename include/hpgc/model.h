/*
 * Multi-label energies:
 *
 *     E(l) = sum over nodes p of D_p(l_p) + sum over edges (p, q) of w_pq V(l_p, l_q)
 *            + the cost of each label that is used.
 */
#ifndef HPGC_MODEL_H
#define HPGC_MODEL_H

#include <hpgc/grid.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_LABELS 4096

typedef enum hpgc_smoothness {
    HPGC_POTTS,     /* V(a, b) = 1 if a != b */
    HPGC_LINEAR,    /* min(|a - b|, truncation) */
    HPGC_QUADRATIC, /* min((a - b)^2, truncation) */
    HPGC_MATRIX,    /* `pairwise`, of shape (labels, labels) */
    HPGC_MATRICES,  /* `pairwise`, of shape (edges, labels, labels); not for grids */
} hpgc_smoothness;

/*
 * Fills in D_p(label) for every node in C order, as `unary.type`. It is called on the calling
 * thread, and must give the same costs each time. Return false to stop with HPGC_CANCELLED.
 */
typedef bool hpgc_unary_callback(void *context, int label, void *costs);

/*
 * Costs may have any type and sign, and be infinite. If any array is of a floating-point type, or
 * the truncation is not whole, so is the energy. Weights are finite and not negative.
 */
typedef struct hpgc_model {
    int labels;

    /* A grid, whose edges lead from each node in the second half of the directions; or, with 0
     * neighbours, a general graph. */
    hpgc_lattice lattice;
    int64_t nodes, edges;
    hpgc_array tails, heads;

    hpgc_array unary; /* of shape ([Z,] Y, X, labels), or (nodes, labels) */
    /* In place of unary.data. Expansion then holds the costs of only one label at a time. */
    hpgc_unary_callback *fill_unary;
    void *fill_context;

    hpgc_smoothness smoothness;
    double truncation; /* 0 for none */
    hpgc_array pairwise;
    /*
     * NULL for all 1. A general graph has one array, with a weight for each edge. A grid has one of
     * its own shape for each of its edges' directions: right, down with 4 neighbours; x, y, z
     * with 6. The weights of edges that would leave it are ignored.
     */
    const hpgc_array *weights;

    hpgc_array label_costs; /* optional: one for each label, not negative */
} hpgc_model;

HPGC_END_DECLS

#endif
