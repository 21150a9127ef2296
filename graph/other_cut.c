/*
 * The largest sink side is what the smallest leaves over in the graph with every arc reversed. The
 * kept residuals would tell it for integers, but for reals their rounding was judged by one cut
 * only.
 */
#include <string.h>

#include "graph/cuts.h"
#include "graph/editable.h"
#include "runtime/options.h"
#include "runtime/status.h"

typedef struct reversal {
    hpgc_network network;
    hpgc_grid grid;
    hpgc_array arcs[MAX_NEIGHBOURS];
    char *planes[MAX_NEIGHBOURS];
    uint8_t *labels;
} reversal;

/* A plane is the opposite one, moved by a step. What that brings round a side is 0 in both. */
static hpgc_status reverse_grid(hpgc_graph *graph, reversal *self)
{
    const int neighbours = neighbours_of(graph);
    const int64_t nodes = graph->shape.nodes;
    for (int k = 0; k < neighbours; k++) {
        const column *from = &graph->columns[FIRST_ARC_COLUMN + opposite_of(neighbours, k)];
        const int64_t size = (int64_t)hpgc_type_size(from->type);
        const int64_t stride = clamp(stride_of(graph->shape.size, neighbours, k), -nodes, nodes);
        const int64_t ahead = greater(stride, 0), behind = greater(-stride, 0);
        TRY(hpgc_allocate(&graph->account, (size_t)nodes, (size_t)size, &self->planes[k]));
        memcpy(self->planes[k] + behind * size, (const char *)from->data + ahead * size,
               (size_t)((nodes - ahead - behind) * size));
        self->arcs[k] = (hpgc_array){self->planes[k], from->type};
    }
    self->grid = (hpgc_grid){graph->shape.lattice, array_of(&graph->columns[SINK_COLUMN]),
                             array_of(&graph->columns[SOURCE_COLUMN]), self->arcs};
    return HPGC_OK;
}

static hpgc_status reverse_network(const hpgc_graph *graph, hpgc_network *reversed)
{
    hpgc_network given;
    TRY(hpgc_graph_view(graph, &given));
    *reversed = (hpgc_network){given.nodes, given.edges, given.sink, given.source,
                               given.tails, given.heads, given.back, given.forth};
    return HPGC_OK;
}

static hpgc_status cut_reversed(hpgc_graph *graph, const hpgc_options *given, reversal *self)
{
    hpgc_options options;
    TRY(hpgc_options_resolve(given, &options));
    options.scheduler = HPGC_SCHEDULER_AUTO;
    TRY(ALLOCATE(&graph->account, graph->shape.nodes, self->labels));
    TRY(neighbours_of(graph) ? reverse_grid(graph, self) : reverse_network(graph, &self->network));
    const subject reversed = {neighbours_of(graph) ? &self->grid : NULL, &self->network,
                              graph->shape.nodes};
    return hpgc_cut_once(&reversed, &options, &graph->account, self->labels, NULL);
}

hpgc_status hpgc_graph_other_labels(hpgc_graph *graph, const hpgc_options *options, uint8_t *labels)
{
    TRY(hpgc_check_exact(graph, labels));
    reversal self = {0};
    graph->account.recycles = false; /* no later solve wants these blocks */
    const hpgc_status status = cut_reversed(graph, options, &self);
    /* Rounding may leave two cuts of reals crossing. Their union is as good, by submodularity. */
    for (int64_t v = 0; status == HPGC_OK && v < graph->shape.nodes; v++)
        labels[v] = !self.labels[v] || label_of(graph, v);
    for (int k = 0; k < MAX_NEIGHBOURS; k++)
        hpgc_release(self.planes[k]);
    hpgc_release(self.labels);
    graph->account.recycles = true;
    return status;
}
