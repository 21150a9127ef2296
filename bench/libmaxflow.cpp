#include "bench/libmaxflow.h"

#include <maxflow.h>

struct peer_graph {
    maxflow::Graph<int, int, int> inner;
};

peer_graph *peer_cut(const peer_input *arrays)
{
    auto *graph = new peer_graph{{arrays->node_count, arrays->edge_count}};
    graph->inner.add_node(arrays->node_count);
    for (int v = 0; v < arrays->node_count; v++)
        graph->inner.add_tweights(v, arrays->nodes[v].source, arrays->nodes[v].sink);
    for (int e = 0; e < arrays->edge_count; e++) {
        const peer_edge &edge = arrays->edges[e];
        graph->inner.add_edge(edge.tail, edge.head, edge.forth, edge.back);
    }
    graph->inner.maxflow();
    return graph;
}

void peer_add_source(peer_graph *graph, int node, int capacity)
{
    graph->inner.add_tweights(node, capacity, 0);
    graph->inner.mark_node(node);
}

void peer_cut_again(peer_graph *graph)
{
    graph->inner.maxflow(true);
}

void peer_labels(peer_graph *graph, uint8_t *labels)
{
    for (int v = 0, count = graph->inner.get_node_num(); v < count; v++)
        labels[v] = graph->inner.what_segment(v);
}

void peer_free(peer_graph *graph)
{
    delete graph;
}
