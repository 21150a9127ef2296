/* Builds a general graph's links from strips of edges, and reads residuals back by edge. */
#ifndef HPGC_KERNELS_LINKS_H
#define HPGC_KERNELS_LINKS_H

#include "kernels/strips.h"
#include "kernels/trees.h"

/* Edges between the forest's own nodes. One whose ends are the same gets no arcs. */
typedef struct edge_strip {
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
    lanes forth, back;
    int length;
} edge_strip;

enum { NO_ARC = -1 };

/* The edges may be divided into this many batches, which can be counted, or placed, at once. */
enum { MOST_BATCHES = 3 };

/*
 * To build: `count` every strip, `allot`, `place` every strip, and `finish`. The nodes are scratch
 * until then, and have no excess after it. The links do not depend on how the edges were divided.
 */
typedef struct link_kernel {
    int lane_bits, index_bits;
    void (*count)(const forest *graph, int batch, const edge_strip *edges);
    /* Returns the most arcs that one node has. */
    int64_t (*allot)(const forest *graph, int batches);
    /* Gives each edge's arc from its tail, or NO_ARC. */
    void (*place)(const forest *graph, int batch, const edge_strip *edges, int64_t *arcs);
    void (*finish)(const forest *graph, int batches);
    /* The greatest sum of the residuals into, or out of, any of some nodes. */
    total (*demand)(const forest *graph, span nodes, bool inward);
    int64_t (*sister)(const forest *graph, int64_t arc);
    int64_t (*residual)(const forest *graph, int64_t arc);
} link_kernel;

extern const link_kernel *const hpgc_link_kernels[]; /* ends with NULL */

#endif
