/* Builds a general graph's links from strips of edges, and reads residuals back by edge. */
#ifndef HPGC_KERNELS_LINKS_H
#define HPGC_KERNELS_LINKS_H

#include "kernels/trees.h"

/* Edges between the forest's own nodes. One whose ends are the same gets no arcs. */
typedef struct edge_strip {
    const int64_t *tails, *heads;
    int length;
} edge_strip;

enum { NO_ARC = -1 };

/* To build: `count` every strip, then `allot`, then `place` every strip. */
typedef struct link_kernel {
    int lane_bits, index_bits;
    void (*count)(const forest *graph, const edge_strip *edges);
    /* Returns the most arcs that one node has. */
    int64_t (*allot)(const forest *graph);
    /* Takes each edge's two capacities as lanes. Gives the arc from its tail, or NO_ARC. */
    void (*place)(const forest *graph, const edge_strip *edges, const void *forth, const void *back,
                  int64_t *arcs);
    /* The greatest sum of the residuals into, or out of, any of some nodes. */
    total (*demand)(const forest *graph, span nodes, bool inward);
    int64_t (*sister)(const forest *graph, int64_t arc);
    int64_t (*residual)(const forest *graph, int64_t arc);
} link_kernel;

extern const link_kernel *const hpgc_link_kernels[]; /* ends with NULL */

#endif
