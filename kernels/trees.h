/* The tree kernel as schedulers see it. tree_search.h explains the algorithm. */
#ifndef HPGC_KERNELS_TREES_H
#define HPGC_KERNELS_TREES_H

#include <hpgc/counts.h>

#include "kernels/geometry.h"

enum { NODES_A_MOVED_FLAG = 64 };

/* A residual graph and its search trees. grid_nodes.h and general_nodes.h have the layouts. */
typedef struct forest {
    void *nodes; /* a general graph has one more than it counts, to end the last node's arcs */
    void *links; /* a general graph's arcs */
    int64_t size[AXES];
    const int32_t *place; /* or NULL: where `put` and `get` find each node */
    uint8_t *fenced;      /* for each node, whether an arc of it is closed */
    uint8_t *moved;       /* set by `repair` where nodes may have changed sides or excess */
    bool anchored;        /* deficits are only filled, never moved */
    int64_t shifted;      /* 1 + the first node on the list that `shift` keeps for `repair`; or 0 */
} forest;

/* The work on one region. */
typedef struct search {
    box region;
    /*
     * Asked every few thousand steps. After giving up the residuals are sound, but not the trees,
     * and some arcs may be left closed.
     */
    bool (*give_up)(struct search *self);
    int64_t steps;        /* so far: nodes planted, grown from, adopted, or passed on a path */
    int64_t root_depth;   /* 0, unless a test wants depths near their limit */
    struct tally *counts; /* for a counted kernel */
} search;

typedef struct tree_kernel {
    int neighbours, lane_bits, index_bits;
    bool counted;
    size_t node_bytes, link_bytes;
    uint8_t widths[HPGC_ARRAYS];
    void (*put)(const forest *graph, int plane, span nodes, const void *lanes);
    void (*get)(const forest *graph, int plane, span nodes, void *lanes);
    /* Closes the arcs that leave a region, and solves it as if it were alone. */
    void (*solve)(forest *graph, search *task);
    /* Opens the arcs between the solved parts of a region, and solves it from their trees. */
    void (*merge)(forest *graph, search *task);
    /* In a solved graph, adds to an excess or an arc's residual, and returns the sum. */
    int64_t (*shift)(forest *graph, int64_t node, int64_t arc_or_excess, int64_t amount);
    /* Mends the trees around what has been shifted, and solves the graph from them. */
    void (*repair)(forest *graph, search *task);
} tree_kernel;

extern const tree_kernel *const hpgc_grid_tree_kernels[];    /* ends with NULL */
extern const tree_kernel *const hpgc_general_tree_kernels[]; /* ends with NULL */

#endif
