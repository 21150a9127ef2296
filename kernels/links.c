#include "kernels/links.h"

#include "kernels/general_nodes.h"

static void count_arcs(const forest *graph, const edge_strip *edges)
{
    node *nodes = graph->nodes;
    for (int i = 0; i < edges->length; i++) {
        const bool real = edges->tails[i] != edges->heads[i];
        nodes[edges->tails[i]].first_arc += real;
        nodes[edges->heads[i]].first_arc += real;
    }
}

/*
 * A node's arcs are tried in order, and sending flow back should be the last resort, so those with
 * no capacity come last. While arcs are placed, `parent` and `depth` bound the room that is left.
 */
INLINE arc take_place(node *v, lane capacity)
{
    const arc front = v->parent;
    v->parent += capacity != 0;
    v->depth -= capacity == 0;
    return capacity ? front : v->depth;
}

static int64_t allot_arcs(const forest *graph)
{
    node *nodes = graph->nodes;
    arc next = 0, most = 0;
    for (int64_t id = 0; id <= graph->size[X]; id++) {
        const arc degree = nodes[id].first_arc;
        nodes[id].first_arc = nodes[id].parent = next;
        nodes[id].depth = next += degree;
        most = degree > most ? degree : most;
    }
    return most;
}

static void place_arcs(const forest *graph, const edge_strip *edges, const void *forth,
                       const void *back, int64_t *arcs)
{
    const layout g = layout_of(graph);
    for (int i = 0; i < edges->length; i++) {
        const node_id from = (node_id)edges->tails[i], to = (node_id)edges->heads[i];
        const int soon = (int)lesser(i + 8, edges->length - 1),
                  later = (int)lesser(i + 16, edges->length - 1);
        __builtin_prefetch(&g.nodes[edges->tails[later]]);
        __builtin_prefetch(&g.nodes[edges->heads[later]]);
        __builtin_prefetch(&g.links[g.nodes[edges->tails[soon]].parent]);
        __builtin_prefetch(&g.links[g.nodes[edges->heads[soon]].parent]);
        arcs[i] = NO_ARC;
        if (from == to)
            continue;
        const lane out = ((const lane *)forth)[i], in = ((const lane *)back)[i];
        const arc there = take_place(&g.nodes[from], out), home = take_place(&g.nodes[to], in);
        g.links[there] = (graph_link){to, home, out};
        g.links[home] = (graph_link){from, there, in};
        arcs[i] = there;
    }
}

static total greatest_demand(const forest *graph, span nodes, bool inward)
{
    const layout g = layout_of(graph);
    total greatest = 0;
    for (node *v = g.nodes + nodes.at[X], *end = v + nodes.length; v < end; v++) {
        total sum = 0;
        FOR_EACH_ARC (a, v)
            sum += g.links[inward ? sister(&g, a) : a].residual;
        greatest = sum > greatest ? sum : greatest;
    }
    return greatest;
}

static int64_t sister_of(const forest *graph, int64_t a)
{
    return layout_of(graph).links[a].sister;
}

static int64_t residual_of(const forest *graph, int64_t a)
{
    return layout_of(graph).links[a].residual;
}

const link_kernel VARIANT = {
    .lane_bits = LANE_BITS,
    .index_bits = INDEX_BITS,
    .count = count_arcs,
    .allot = allot_arcs,
    .place = place_arcs,
    .demand = greatest_demand,
    .sister = sister_of,
    .residual = residual_of,
};
