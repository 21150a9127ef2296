/*
 * A counting sort of arcs by their tails. Its counters borrow the nodes' memory, where they lie
 * three times as close as in the nodes themselves, and so miss the cache less.
 */
#include "kernels/links.h"

#include <string.h>

#include "kernels/general_nodes.h"

/*
 * For one node and batch: first how many arcs it has, then where the next one goes. Arcs are tried
 * in order, and sending flow back should be the last resort, so those with no capacity come last.
 */
typedef arc cursor[2];

_Static_assert(MOST_BATCHES * sizeof(cursor) <= sizeof(node), "the cursors must fit in the nodes");

INLINE cursor *cursors_of(const forest *graph, int batch)
{
    return (cursor *)graph->nodes + batch * graph->size[X];
}

static void count_arcs(const forest *graph, int batch, const edge_strip *edges)
{
    cursor *counts = cursors_of(graph, batch);
    const lane *forth = (const lane *)&edges->forth, *back = (const lane *)&edges->back;
    for (int i = 0, length = edges->length; i < length; i++) {
        const bool real = edges->tails[i] != edges->heads[i];
        counts[edges->tails[i]][forth[i] == 0] += real;
        counts[edges->heads[i]][back[i] == 0] += real;
    }
}

static void allot_arcs(const forest *graph, int batches, span nodes, allotment *so_far)
{
    arc next = (arc)so_far->arcs, most = (arc)so_far->degree;
    for (int64_t id = nodes.at[X]; id < nodes.at[X] + nodes.length; id++) {
        const arc first = next;
        for (int empty = 0; empty < 2; empty++)
            for (int batch = batches - 1; batch >= 0; batch--) {
                arc *count = &cursors_of(graph, batch)[id][empty];
                next += *count;
                *count = next - *count;
            }
        most = next - first > most ? next - first : most;
    }
    *so_far = (allotment){next, most};
}

static void place_arcs(const forest *graph, int batch, const edge_strip *edges, int64_t *arcs)
{
    enum { AHEAD = 16 };
    graph_link *links = graph->links;
    cursor *next = cursors_of(graph, batch);
    const lane *forth = (const lane *)&edges->forth, *back = (const lane *)&edges->back;
    const int length = edges->length;
    arc homes[STRIP_LENGTH];
    for (int i = 0; i < length; i++) {
        const bool real = edges->tails[i] != edges->heads[i];
        arcs[i] = real ? next[edges->tails[i]][forth[i] == 0]++ : NO_ARC;
        homes[i] = real ? next[edges->heads[i]][back[i] == 0]++ : NO_ARC;
    }
    for (int i = 0; i < length; i++) {
        const int64_t soon = lesser(i + AHEAD, length - 1);
        __builtin_prefetch(&links[arcs[soon]], 1);
        __builtin_prefetch(&links[homes[soon]], 1);
        if (arcs[i] == NO_ARC)
            continue;
        links[arcs[i]] = (graph_link){(node_id)edges->heads[i], homes[i], forth[i]};
        links[homes[i]] = (graph_link){(node_id)edges->tails[i], (arc)arcs[i], back[i]};
    }
}

/*
 * Batch 0's cursors have reached the ends of their nodes' arcs. They are first in memory, so a node
 * is written over none that the nodes before it need.
 */
static void finish_nodes(const forest *graph, span nodes)
{
    cursor *ends = cursors_of(graph, 0);
    for (int64_t id = nodes.at[X] + nodes.length - 1; id >= nodes.at[X]; id--) {
        const node fresh = {id ? ends[id - 1][1] : 0};
        memcpy((node *)graph->nodes + id, &fresh, sizeof fresh);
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
    .finish = finish_nodes,
    .demand = greatest_demand,
    .sister = sister_of,
    .residual = residual_of,
};
