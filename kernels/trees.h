/* The tree kernel as schedulers see it. trees.c explains the algorithm. */
#ifndef HPGC_KERNELS_TREES_H
#define HPGC_KERNELS_TREES_H

#include "kernels/geometry.h"

/* A residual graph and its search trees. tree_nodes.h has the layout of the arrays. */
typedef struct forest {
    void *nodes;
    uint8_t *fenced; /* for each node, whether an arc of it is closed */
    int64_t size[AXES];
} forest;

/* The work on one region. */
typedef struct search {
    box region;
    /* In: at least every stamp in the region. Out: the same. */
    uint32_t clock;
    /* Asked about once a millisecond, with the steps since. Giving up leaves the trees unusable. */
    bool (*give_up)(void *context, int64_t steps);
    void *context;
    int64_t steps; /* out: nodes grown from, adopted, or passed on a path */
} search;

typedef struct tree_kernel {
    int neighbours, lane_bits;
    size_t node_bytes;
    void (*put)(const forest *graph, int plane, span nodes, const void *lanes);
    void (*get)(const forest *graph, int plane, span nodes, void *lanes);
    /* Closes the arcs that leave a region, and solves it as if it were alone. */
    void (*solve)(const forest *graph, search *task);
    /* Opens the arcs between the solved parts of a region, and solves it from their trees. */
    void (*merge)(const forest *graph, search *task);
} tree_kernel;

extern const tree_kernel *const hpgc_tree_kernels[]; /* ends with NULL */

#endif
