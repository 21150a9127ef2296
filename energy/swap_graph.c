/* The graph of the candidates that a swap has left live, and the move that its cut makes. */
#include <float.h>

#include "energy/swap.h"
#include "graph/recognise.h"
#include "runtime/status.h"

INLINE candidate *live_at(const swapping *work, int64_t node)
{
    const int64_t index = work->indices[node];
    return index && work->candidates[index - 1].place != RULED_OUT ? &work->candidates[index - 1]
                                                                   : NULL;
}

/* Its sink side has the pair's second label. */
typedef struct patch_graph {
    int64_t edges;
    int64_t *ends[2];
    number *excess, *arcs[2];
    uint8_t *sides;
} patch_graph;

static void lay_out(patch_graph *graph, int64_t nodes, int64_t edges, arena *block)
{
    CARVE(block, nodes, graph->excess);
    CARVE(block, nodes, graph->sides);
    for (int end = 0; end < 2; end++) {
        CARVE(block, edges, graph->ends[end]);
        CARVE(block, edges, graph->arcs[end]);
    }
}

INLINE number number_of_double(const field *costs, double value)
{
    return costs->real ? (number){.real = value} : (number){(int64_t)value};
}

/* Each arc has half of its edge's bond. Returns whether any node would rather have changed. */
static bool pose_node(const swapping *work, const candidate *one, patch_graph *graph)
{
    const field *costs = &work->costs;
    const int32_t *labels = work->self->now.labels;
    const bool on_sink_side = labels[one->node] == work->pair[1];
    double terminal = one->alone, shared = one->alone;
    for (int64_t i = 0; i < degree_of(work, one->node); i++) {
        incidence at;
        const double weight = edge_of(work, one->node, i, &at);
        const candidate *beside = weight > 0 ? live_at(work, at.other) : NULL;
        if (!beside)
            continue;
        const double bond = bond_of(work, &at, weight);
        const double forth = costs->real ? bond / 2 : floor(bond / 2);
        const double out = at.is_tail ? forth : bond - forth, in = bond - out;
        const bool alike = labels[at.other] == labels[one->node];
        /* Changing alone cuts one of the arcs, or mends the other. */
        const double by_arcs = alike ? (on_sink_side ? out : in) : -(on_sink_side ? in : out);
        terminal -= by_arcs;
        shared -= alike ? by_arcs : 0;
        if (at.is_tail) {
            graph->ends[0][graph->edges] = one->place;
            graph->ends[1][graph->edges] = beside->place;
            graph->arcs[0][graph->edges] = number_of_double(costs, out);
            graph->arcs[1][graph->edges++] = number_of_double(costs, in);
        }
    }
    graph->excess[one->place] = number_of_double(costs, on_sink_side ? -terminal : terminal);
    return shared < 0;
}

static hpgc_status cut(const swapping *work, const patch_graph *graph)
{
    optimiser *self = work->self;
    const hpgc_type type = self->costs.real ? HPGC_FLOAT64 : HPGC_INT64;
    const hpgc_network network = {work->live,
                                  graph->edges,
                                  {graph->excess, type},
                                  {0},
                                  {graph->ends[0], HPGC_INT64},
                                  {graph->ends[1], HPGC_INT64},
                                  {graph->arcs[0], type},
                                  {graph->arcs[1], type}};
    hpgc_options *options = &self->call->options;
    const hpgc_scheduler asked = options->scheduler;
    options->scheduler = asked == HPGC_SCHEDULER_SWEEP ? HPGC_SCHEDULER_AUTO : asked;
    recognition found;
    hpgc_status status = hpgc_recognise(&found, &network, false, self->call);
    if (status == HPGC_OK)
        status = hpgc_cut_for(self, found.chosen, -1, graph->sides, &(int64_t){0});
    hpgc_recognition_release(&found);
    options->scheduler = asked;
    return status;
}

/* Gives a node the other label. Adds the change of energy, and the sizes of its terms. */
static void flip(const swapping *work, int64_t node, scalar *change, scalar *size)
{
    const field *costs = &work->costs;
    const assignment *now = &work->self->now;
    const int own = now->labels[node], other = other_label(work, own);
    const scalar kept = unary_of(costs, node, own), taken = unary_of(costs, node, other);
    *change += taken - kept;
    *size += fabsl(taken) + fabsl(kept);
    for (int64_t i = 0; i < degree_of(work, node); i++) {
        incidence at;
        const scalar weight = edge_of(work, node, i, &at);
        if (weight == 0)
            continue;
        const scalar before = weight * v_at(costs, &at, own, now->labels[at.other]),
                     after = weight * v_at(costs, &at, other, now->labels[at.other]);
        *change += after - before;
        *size += fabsl(after) + fabsl(before);
    }
    now->labels[node] = other;
    memcpy(cost_at(costs, now->costs, node),
           cost_at(costs, costs->unaries, other * costs->nodes + node), costs->cost_bytes);
}

/* Makes the move, and takes it back unless it gains more than rounding could. */
static bool apply(const swapping *work, const uint8_t *sides)
{
    optimiser *self = work->self;
    scalar change = 0, size = 0;
    int64_t flipped = 0;
    for (int64_t i = 0; i < work->live; i++) {
        const int64_t node = work->candidates[work->stack[i]].node;
        if (self->now.labels[node] != work->pair[sides[i]])
            flip(work, work->stack[flipped++] = node, &change, &size);
    }
    const bool improved = change < (self->costs.real ? -DBL_EPSILON * size : 0);
    for (int64_t i = 0; i < flipped; i++)
        if (improved)
            touch(work, work->stack[i]);
        else
            flip(work, work->stack[i], &change, &size);
    return improved;
}

hpgc_status hpgc_cut_patches(const swapping *work, bool *improved)
{
    int64_t edges = 0;
    for (int64_t i = 0; i < work->live; i++)
        edges += degree_of(work, work->candidates[work->stack[i]].node);
    patch_graph graph = {0};
    arena block = {0};
    lay_out(&graph, work->live, edges / 2, &block);
    TRY(ALLOCATE(work->self->call->account, block.bytes, block.base));
    lay_out(&graph, work->live, edges / 2, &(arena){block.base});
    bool may_help = false;
    hpgc_status status = HPGC_OK;
    for (int64_t i = 0; i < work->live && status == HPGC_OK; i++) {
        may_help |= pose_node(work, &work->candidates[work->stack[i]], &graph);
        status = poll_at(&work->costs, i + 1);
    }
    if (status == HPGC_OK && may_help)
        status = cut(work, &graph);
    *improved = status == HPGC_OK && may_help && apply(work, graph.sides);
    hpgc_release(block.base);
    return status;
}
