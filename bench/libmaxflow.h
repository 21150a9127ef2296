/* Boykov and Kolmogorov's library, as a yardstick. It is there if HPGC_HAVE_LIBMAXFLOW is 1. */
#ifndef HPGC_BENCH_LIBMAXFLOW_H
#define HPGC_BENCH_LIBMAXFLOW_H

#include <stdint.h>

#include <hpgc/export.h>

HPGC_BEGIN_DECLS

typedef struct peer_node {
    int source, sink;
} peer_node;

typedef struct peer_edge {
    int tail, head, forth, back;
} peer_edge;

typedef struct peer_input {
    int node_count, edge_count;
    peer_node *nodes;
    peer_edge *edges;
} peer_input;

typedef struct peer_graph peer_graph;

/* Builds the graph and cuts it. */
peer_graph *peer_cut(const peer_input *arrays);

/* Adds to a node's capacity from the source, and marks it for peer_cut_again. */
void peer_add_source(peer_graph *graph, int node, int capacity);

/* Reuses the search trees. */
void peer_cut_again(peer_graph *graph);

void peer_labels(peer_graph *graph, uint8_t *labels);
void peer_free(peer_graph *graph);

HPGC_END_DECLS

#endif
