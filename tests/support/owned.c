#include "tests/support/owned.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "tests/support/arrays.h"

hpgc_graph *blank_graph(const model *like, const hpgc_options *options)
{
    hpgc_graph *graph;
    const hpgc_type type =
        like->type == HPGC_INT64 ? (hpgc_type)between(HPGC_INT8, HPGC_UINT64) : like->type;
    SUCCEEDS(like->lattice.neighbours
                 ? hpgc_graph_create_grid(&like->lattice, type, options, &graph)
                 : hpgc_graph_create(like->nodes, type, options, &graph));
    return graph;
}

void fill_graph(hpgc_graph *graph, const model *from)
{
    const bool whole = from->type == HPGC_INT64;
    for (int64_t v = 0; v < from->nodes; v++)
        SUCCEEDS(whole ? hpgc_graph_add_terminals(graph, v, whole_of(from->source[v]),
                                                  whole_of(from->sink[v]))
                       : hpgc_graph_add_terminals_real(graph, v, (double)from->source[v],
                                                       (double)from->sink[v]));
    for (int64_t e = 0; e < from->edges; e++) {
        const model_edge *edge = &from->edge[e];
        SUCCEEDS(whole ? hpgc_graph_add_edge(graph, edge->tail, edge->head, whole_of(edge->forth),
                                             whole_of(edge->back))
                       : hpgc_graph_add_edge_real(graph, edge->tail, edge->head,
                                                  (double)edge->forth, (double)edge->back));
    }
}

uint8_t *expect_solved(hpgc_graph *graph, const model *twin, hpgc_options options)
{
    const answer right = solve_by_dinic(twin);
    uint8_t *labels = scratch(twin->nodes, 1);
    hpgc_cut cut;
    const hpgc_status status = hpgc_graph_solve(graph, &options, &cut);
    if (status == HPGC_OK)
        SUCCEEDS(hpgc_graph_labels(graph, labels));
    expect_minimum(twin, &right, status, labels, &cut);
    return status == HPGC_OK ? labels : NULL;
}

static void expect_cut_edges(const hpgc_graph *graph, const model *twin, const uint8_t *labels)
{
    int64_t *listed = scratch(twin->edges, sizeof *listed), count, seen = 0;
    SUCCEEDS(hpgc_graph_cut_edges(graph, listed, twin->edges, &count));
    for (int64_t e = 0; e < twin->edges; e++) {
        int64_t tail, head;
        SUCCEEDS(hpgc_graph_edge_ends(graph, e, &tail, &head));
        assert_true(tail == twin->edge[e].tail && head == twin->edge[e].head);
        if (labels[tail] != labels[head])
            assert_int_equal(listed[seen++], e);
    }
    assert_int_equal(count, seen);
}

static cost value_at(const model *twin, const void *array, int64_t i)
{
    if (twin->type != HPGC_INT64)
        return ((const double *)array)[i];
    const int64_t whole = ((const int64_t *)array)[i];
    return whole == HPGC_INFINITE ? INFINITY : whole == -HPGC_INFINITE ? -INFINITY : (cost)whole;
}

static bool is_near(const model *twin, cost value, cost right, cost slack)
{
    if (twin->type == HPGC_INT64)
        return value == (fabsl(right) < 0x1p63L - 1 ? right : right * INFINITY);
    return value == right || fabsl(value - right) <= slack + 1e-15 * fabsl(right);
}

/* A feasible flow whose value is the minimum cut's cost is a maximum one. */
static void expect_flows(hpgc_graph *graph, const model *twin, cost minimum, cost slack)
{
    const hpgc_flows found = {scratch(twin->edges, 8), scratch(twin->edges, 8),
                              scratch(twin->edges, 8), scratch(twin->nodes, 8)};
    SUCCEEDS(hpgc_graph_flows(graph, NULL, &found));
    cost *out = scratch(twin->nodes, sizeof *out), value = 0;
    for (int64_t e = 0; e < twin->edges; e++) {
        const model_edge *edge = &twin->edge[e];
        const cost flow = value_at(twin, found.flows, e);
        EXPECT(flow <= edge->forth + slack && -flow <= edge->back + slack,
               "edge %" PRId64 " carries %Lg", e, flow);
        EXPECT(is_near(twin, value_at(twin, found.forth, e), edge->forth - flow, slack) &&
                   is_near(twin, value_at(twin, found.back, e), edge->back + flow, slack),
               "edge %" PRId64 " has wrong residuals", e);
        slack += twin->type == HPGC_INT64 ? 0 : DBL_EPSILON * fabsl(flow); /* its own rounding */
        out[edge->tail] += flow;
        out[edge->head] -= flow;
    }
    for (int64_t v = 0; v < twin->nodes; v++) {
        const cost supply = twin->source[v] - twin->sink[v];
        EXPECT(out[v] >= fminl(supply, 0) - slack && out[v] <= fmaxl(supply, 0) + slack,
               "%Lg leaves node %" PRId64 ", which has %Lg", out[v], v, supply);
        EXPECT(is_near(twin, value_at(twin, found.terminal_residuals, v), supply - out[v], slack),
               "node %" PRId64 " has a wrong residual", v);
        value += fmaxl(out[v], 0);
    }
    EXPECT(fabsl(value - minimum) <= slack, "the flows add up to %Lg, not %Lg", value, minimum);
}

void expect_results(hpgc_graph *graph, const model *twin)
{
    const answer right = solve_by_dinic(twin);
    const cost slack = tolerance_for(twin) * right.minimum;
    uint8_t *labels = scratch(twin->nodes, 1);
    SUCCEEDS(hpgc_graph_labels(graph, labels));
    expect_cut_edges(graph, twin, labels);
    const hpgc_status status = hpgc_graph_other_labels(graph, NULL, labels);
    if (status == HPGC_OVERFLOW && twin->type == HPGC_INT64 && right.minimum > 0x1p54L)
        return; /* it is a solve of its own, so as in expect_minimum a huge arc may be refused */
    SUCCEEDS(status);
    if (twin->type == HPGC_INT64)
        expect_labels(labels, right.largest, twin->nodes);
    EXPECT(fabsl(cost_of(twin, labels) - right.minimum) <= slack,
           "the other cut costs %Lg, not %Lg", cost_of(twin, labels), right.minimum);
    expect_flows(graph, twin, right.minimum, slack);
}
