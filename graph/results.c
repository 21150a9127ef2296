/* Reading a solved hpgc_graph's labels. */
#include "graph/editable.h"
#include "runtime/status.h"

static hpgc_status check_output(const hpgc_graph *graph, const void *output)
{
    TRY(hpgc_check_graph(graph));
    if (!graph->solved)
        return FAIL(HPGC_NOT_SOLVED,
                    "the graph has no result: it has not been solved since it last changed");
    return output ? HPGC_OK : FAIL(HPGC_INVALID, "the place for the result is NULL");
}

hpgc_status hpgc_check_exact(const hpgc_graph *graph, const void *output)
{
    TRY(check_output(graph, output));
    return graph->live ? HPGC_OK
                       : FAIL(HPGC_INVALID, "a partitioned cut has no maximum flow behind it");
}

hpgc_status hpgc_graph_labels(const hpgc_graph *graph, uint8_t *labels)
{
    TRY(check_output(graph, labels));
    const uint8_t *kept = graph->latest.labels.data;
    for (int64_t v = 0, nodes = graph->shape.nodes; v < nodes; v++)
        labels[v] = kept[v] & 1;
    return HPGC_OK;
}

hpgc_status hpgc_graph_label(const hpgc_graph *graph, int64_t node, uint8_t *label)
{
    TRY(check_output(graph, label));
    TRY(hpgc_check_node(graph, node));
    *label = label_of(graph, node);
    return HPGC_OK;
}

static void list(int64_t item, int64_t *items, int64_t room, int64_t *count)
{
    if (items && *count < room)
        items[*count] = item;
    ++*count;
}

hpgc_status hpgc_graph_changed(const hpgc_graph *graph, int64_t *nodes, int64_t room,
                               int64_t *count)
{
    TRY(check_output(graph, count));
    const snapshot *latest = &graph->latest;
    *count = 0;
    for (int64_t v = latest->first_changed; v < latest->end_changed; v++)
        if (((const uint8_t *)latest->labels.data)[v] & CHANGED)
            list(v, nodes, room, count);
    return HPGC_OK;
}

hpgc_status hpgc_graph_cut_edges(const hpgc_graph *graph, int64_t *edges, int64_t room,
                                 int64_t *count)
{
    TRY(check_output(graph, count));
    *count = 0;
    for (int64_t edge = 0; edge < graph->shape.edges; edge++) {
        const pair_place place = hpgc_place_of_edge(graph, edge);
        if (label_of(graph, place.ends[0]) != label_of(graph, place.ends[1]))
            list(edge, edges, room, count);
    }
    return HPGC_OK;
}
