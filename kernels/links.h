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

/* The edges may be divided into batches, which are numbered from the last and worked on at once. */
enum { MOST_BATCHES = 3 };

typedef struct allotment {
    int64_t arcs, degree; /* of all the nodes so far, and the most of one */
} allotment;

/*
 * To build: `count` every strip, `allot` the nodes in order, `place` every strip, and `finish` the
 * nodes, and the one after them, from the last. They are scratch until then, and have no excess
 * after it. The links do not depend on how the edges were divided.
 */
typedef struct link_kernel {
    int lane_bits, index_bits;
    void (*count)(const forest *graph, int batch, const edge_strip *edges);
    void (*allot)(const forest *graph, int batches, span nodes, allotment *so_far);
    /* Gives each edge's arc from its tail, or NO_ARC. */
    void (*place)(const forest *graph, int batch, const edge_strip *edges, int64_t *arcs);
    void (*finish)(const forest *graph, span nodes);
    /* The greatest sum of the residuals into, or out of, any of some nodes. */
    total (*demand)(const forest *graph, span nodes, bool inward);
    int64_t (*sister)(const forest *graph, int64_t arc);
    int64_t (*residual)(const forest *graph, int64_t arc);
} link_kernel;

extern const link_kernel *const hpgc_link_kernels[]; /* ends with NULL */

#endif
