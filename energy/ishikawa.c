/*
 * Ishikawa's layered graph (2003), for any submodular V (Schlesinger and Flach 2006). A node has
 * one vertex for each label i from 1 up, on the sink side if its label is at least i. With x and y
 * the vertices of an edge's ends,
 *
 *     V(a, b) = V(0, 0) + sum of x_i (V(i, 0) - V(i - 1, 0)) + the same for y - sum of c_ij x_i
 * y_j,
 *
 * where c_ij is minus V's second difference, and so not negative. Each product becomes an arc out
 * of the vertex of the lower layer, which for a convex V leaves the terminals as they were.
 *
 * A label that costs more above its node's cheapest than the node's edges can make up for is never
 * needed. Its cost is cut down to that, or the differences beside a huge one would lose the rest.
 *
 * Layer follows layer, so with a linear V a 2D grid's graph is recognised as a 3D grid.
 */
#include <float.h>

#include "energy/optimiser.h"
#include "graph/editable.h"
#include "runtime/status.h"

typedef struct layers {
    const field *costs;
    hpgc_graph *graph;
    /*
     * For the table in use: its arcs, and what each layer of the tail and the head pays for label
     * 1.
     */
    struct layer_arc {
        int32_t layers[2];
        scalar forth, back;
    } * arcs;
    int64_t arc_count;
    scalar *excess;
    scalar range;   /* of V */
    scalar *swings; /* for each node, the sum of its edges' ranges */
    size_t charged; /* to the run's account, for the graph, which has its own */
} layers;

static int64_t vertex(const field *costs, int64_t node, int label)
{
    return (label - 1) * costs->nodes + node;
}

static void decompose(layers *self, int64_t edge)
{
    const field *costs = self->costs;
    scalar *tail = self->excess, *head = tail + costs->labels;
    for (int i = 1; i < costs->labels; i++) {
        tail[i] = v_of_edge(costs, edge, i, 0) - v_of_edge(costs, edge, i - 1, 0);
        head[i] = v_of_edge(costs, edge, 0, i) - v_of_edge(costs, edge, 0, i - 1);
    }
    scalar least = INFINITY, greatest = -INFINITY;
    for (int i = 0; i < costs->labels * costs->labels; i++) {
        least = fminl(least, v_of_edge(costs, edge, 0, i));
        greatest = fmaxl(greatest, v_of_edge(costs, edge, 0, i));
    }
    self->range = greatest - least;
    self->arc_count = 0;
    for (int i = 1; i < costs->labels; i++)
        for (int j = 1; j < costs->labels; j++) {
            const scalar c =
                surplus(costs, v_of_edge(costs, edge, i, j), v_of_edge(costs, edge, i - 1, j - 1),
                        v_of_edge(costs, edge, i - 1, j), v_of_edge(costs, edge, i, j - 1));
            if (c <= 0)
                continue;
            const scalar forth = i < j   ? c
                                 : i > j ? 0
                                         : scalar_of(costs, number_from(costs, c / 2));
            self->arcs[self->arc_count++] = (struct layer_arc){{i, j}, forth, c - forth};
            head[j] -= forth;
            tail[i] -= c - forth;
        }
}

static hpgc_status add_excess(const layers *self, int64_t node, int label, scalar excess)
{
    const edit change = {{number_from(self->costs, excess)}, true};
    return excess != 0 ? hpgc_edit_terminals(self->graph, vertex(self->costs, node, label), change)
                       : HPGC_OK;
}

static int cheapest_label(const field *costs, int64_t node)
{
    int best = 0;
    for (int label = 1; label < costs->labels; label++)
        best = unary_of(costs, node, label) < unary_of(costs, node, best) ? label : best;
    return best;
}

static hpgc_status add_column(const layers *self, int64_t node)
{
    const field *costs = self->costs;
    const edit order = {{number_of(costs->real, HPGC_INFINITE)}};
    const scalar least = unary_of(costs, node, cheapest_label(costs, node));
    scalar below = 0;
    for (int label = 0; label < costs->labels; label++) {
        const scalar above = unary_of(costs, node, label) - least;
        const scalar cost = above < self->swings[node] ? above : self->swings[node];
        if (label > 0)
            TRY(add_excess(self, node, label, cost - below));
        below = cost;
        if (label > 1)
            TRY(hpgc_add_edge(self->graph, vertex(costs, node, label - 1),
                              vertex(costs, node, label), order));
    }
    return hpgc_run_poll(costs->call);
}

static hpgc_status add_edge(layers *self, int64_t edge)
{
    const field *costs = self->costs;
    const scalar weight = scalar_at(costs, costs->weights, edge);
    int64_t ends[2];
    if (edge == 0 || costs->rule.table_step)
        decompose(self, edge);
    if (weight == 0 || !hpgc_edge_ends(costs, edge, ends))
        return HPGC_OK;
    for (int end = 0; end < 2; end++) {
        self->swings[ends[end]] += weight * self->range;
        for (int label = 1; label < costs->labels; label++)
            TRY(add_excess(self, ends[end], label,
                           weight * self->excess[end * costs->labels + label]));
    }
    for (const struct layer_arc *arc = self->arcs; arc < self->arcs + self->arc_count; arc++) {
        const edit arcs = {
            {number_from(costs, weight * arc->forth), number_from(costs, weight * arc->back)}};
        TRY(hpgc_add_edge(self->graph, vertex(costs, ends[0], arc->layers[0]),
                          vertex(costs, ends[1], arc->layers[1]), arcs));
    }
    return hpgc_run_poll(costs->call);
}

/* A cost that was cut down may tie with the cheapest, which is then truly no worse. */
static hpgc_status read_labels(const layers *self, const uint8_t *sides, int32_t *labels)
{
    const field *costs = self->costs;
    for (int64_t node = 0; node < costs->nodes; node++) {
        const int cheapest = cheapest_label(costs, node);
        int label = 0;
        for (int layer = 1; layer < costs->labels; layer++)
            label += sides[vertex(costs, node, layer)];
        const scalar above = unary_of(costs, node, label) - unary_of(costs, node, cheapest);
        labels[node] = above > self->swings[node] ? cheapest : label;
        TRY(poll_at(costs, 64 * node));
    }
    return HPGC_OK;
}

/* Whether a V of reals is so great that its rounding in the graph may have changed the answer. */
static bool is_swamped(const layers *self, scalar energy)
{
    bool swamped = false;
    for (int64_t node = 0; node < self->costs->nodes; node++)
        swamped |= self->swings[node] * DBL_EPSILON > 1e-6 * fabsl(energy);
    return swamped && energy != 0;
}

static hpgc_status cut_layers(optimiser *self, layers *work, recognition *found, uint8_t **sides)
{
    const field *costs = &self->costs;
    const int64_t labels = costs->labels, vertices = (labels - 1) * costs->nodes;
    memory *account = self->call->account;
    TRY(ALLOCATE(account, labels * labels, work->arcs));
    TRY(ALLOCATE(account, 2 * labels, work->excess));
    TRY(ALLOCATE(account, costs->nodes, work->swings));
    TRY(ALLOCATE(account, vertices, *sides));
    const hpgc_options options = {.allocator = account->hooks, .memory_limit = limit_left(account)};
    TRY(hpgc_graph_create(vertices, costs->kernel->type, &options, &work->graph));
    work->graph->filling = self->call;
    work->graph->account.outer = account->outer + account->used;
    for (int64_t edge = 0; edge < costs->edges; edge++)
        TRY(add_edge(work, edge));
    for (int64_t node = 0; node < costs->nodes; node++)
        TRY(add_column(work, node));

    hpgc_network network;
    hpgc_run_report(self->call, "labelling", 0.3);
    TRY(hpgc_graph_view(work->graph, &network));
    account->used += work->charged = work->graph->account.used;
    TRY(hpgc_recognise(found, &network, true, self->call));
    TRY(hpgc_cut_for(self, found->chosen, -1, *sides, &(int64_t){0}));
    TRY(read_labels(work, *sides, self->now.labels));
    TRY(hpgc_refresh(self));
    self->result.exact = !costs->real || !is_swamped(work, self->energy);
    return HPGC_OK;
}

/* A single layer is the move from all 0 to all 1, which is built far faster. */
static hpgc_status cut_one_layer(optimiser *self)
{
    memset(self->now.labels, 0, (size_t)self->costs.nodes * sizeof *self->now.labels);
    TRY(hpgc_refresh(self));
    TRY(hpgc_expand_once(self, 1, &(bool){false}));
    self->result.exact = true;
    return hpgc_refresh(self);
}

static hpgc_status cut_all_layers(optimiser *self)
{
    enum { BYTES_AN_EDGE = 48 }; /* in the graph and its solver, with narrow lanes */
    TRY(hpgc_check_room(self->call->account, BYTES_AN_EDGE * self->traits.layer_edges));
    layers work = {&self->costs};
    recognition found = {0};
    uint8_t *sides = NULL;
    const hpgc_status status = cut_layers(self, &work, &found, &sides);
    hpgc_recognition_release(&found);
    self->call->account->used -= work.charged;
    hpgc_graph_free(work.graph);
    hpgc_release(work.arcs);
    hpgc_release(work.excess);
    hpgc_release(work.swings);
    hpgc_release(sides);
    return status;
}

hpgc_status hpgc_ishikawa(optimiser *self)
{
    if (!self->traits.submodular)
        return FAIL(HPGC_INVALID,
                    "an exact minimum needs a convex or submodular V, and no label costs");
    TRY(self->costs.labels == 2 ? cut_one_layer(self) : cut_all_layers(self));
    hpgc_end_cycle(self);
    self->result.converged = self->result.exact;
    return self->result.exact ? HPGC_OK : hpgc_expand(self);
}
