#include "tests/support/edits.h"

#include <math.h>

#include "tests/support/arrays.h"
#include "tests/support/owned.h"

static void set_terminals(pair *both, int64_t v, const recipe *how)
{
    cost *source = &both->twin.source[v], *sink = &both->twin.sink[v];
    draw_terminals(how, source, sink);
    SUCCEEDS(how->type == HPGC_INT64
                 ? hpgc_graph_set_terminals(both->graph, v, whole_of(*source), whole_of(*sink))
                 : hpgc_graph_set_terminals_real(both->graph, v, (double)*source, (double)*sink));
}

static void add_to_terminals(pair *both, int64_t v)
{
    const int64_t source = between(-20, 20), sink = between(-20, 20);
    SUCCEEDS(hpgc_graph_add_terminals(both->graph, v, source, sink));
    both->twin.source[v] += source;
    both->twin.sink[v] += sink;
}

static void set_edge(pair *both, int64_t e, const recipe *how)
{
    model_edge *edge = &both->twin.edge[e];
    edge->forth = chance(25) ? 0 : draw_arc(how);
    edge->back = chance(25) ? edge->back : draw_arc(how);
    SUCCEEDS(
        how->type == HPGC_INT64
            ? hpgc_graph_set_edge(both->graph, e, whole_of(edge->forth), whole_of(edge->back))
            : hpgc_graph_set_edge_real(both->graph, e, (double)edge->forth, (double)edge->back));
}

static void add_to_edge(pair *both, int64_t e)
{
    model_edge *edge = &both->twin.edge[e];
    const int64_t forth = between(-(int64_t)fminl(edge->forth, 9), 9), back = between(0, 9);
    if (both->twin.lattice.neighbours && forth >= 0)
        SUCCEEDS(hpgc_graph_add_edge(both->graph, edge->head, edge->tail, back, forth));
    else
        SUCCEEDS(hpgc_graph_add_to_edge(both->graph, e, forth, back));
    edge->forth += forth;
    edge->back += back;
}

/* Edits a few nodes and edges, scattered or in a run. */
static void edit_some(pair *both, const recipe *how, int edge_percent)
{
    const model *twin = &both->twin;
    const bool scattered = chance(50), whole = how->type == HPGC_INT64;
    int64_t at = between(0, INT32_MAX);
    for (int64_t left = between(0, chance(70) ? 4 : 1 + twin->nodes / 4); left > 0; left--) {
        at += scattered ? between(0, INT32_MAX) : 1;
        const int64_t e = at % greater(twin->edges, 1);
        const bool of_edge =
            twin->edges && chance(edge_percent) &&
            !(twin->lattice.neighbours && twin->edge[e].tail == twin->edge[e].head);
        const bool adding = whole && chance(30);
        if (of_edge && adding)
            add_to_edge(both, e);
        else if (of_edge)
            set_edge(both, e, how);
        else if (adding)
            add_to_terminals(both, at % twin->nodes);
        else
            set_terminals(both, at % twin->nodes, how);
    }
}

static void expect_changes(const pair *both, const uint8_t *before, const uint8_t *after)
{
    const int64_t nodes = both->twin.nodes;
    int64_t *listed = scratch(nodes, sizeof *listed), count, seen = 0;
    SUCCEEDS(hpgc_graph_changed(both->graph, listed, nodes, &count));
    for (int64_t v = 0; v < nodes; v++)
        if (before[v] != after[v])
            EXPECT(listed[seen++] == v, "node %d is not listed as changed", (int)v);
    EXPECT(count == seen, "%d nodes are listed as changed, not %d", (int)count, (int)seen);
}

static recipe another_recipe(const recipe *like)
{
    recipe how;
    do
        how = like->type == HPGC_INT64 ? any_recipe(4) : any_real_recipe();
    while (how.type != like->type);
    return how;
}

void follow_edits(model twin, recipe how, hpgc_scheduler scheduler, int edge_percent)
{
    pair both = {blank_graph(&twin, NULL), twin};
    fill_graph(both.graph, &twin);
    hpgc_options options = any_options(scheduler);
    const uint8_t *before = scratch(twin.nodes, 1);
    for (int step = 0; step < 8; step++) {
        const uint8_t *labels = expect_solved(both.graph, &both.twin, options);
        if (labels) {
            expect_changes(&both, before, labels);
            before = labels;
        }
        if (labels && chance(30))
            expect_results(both.graph, &both.twin);
        if (chance(10))
            how = another_recipe(&how);
        if (chance(10))
            options = any_options(chance(50) ? scheduler : HPGC_SCHEDULER_SERIAL);
        edit_some(&both, &how, edge_percent);
    }
    hpgc_graph_free(both.graph);
}
