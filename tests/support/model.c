#include "tests/support/model.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

model empty_model(int64_t nodes, hpgc_type type)
{
    return (model){nodes, .source = scratch(nodes, sizeof(cost)),
                   .sink = scratch(nodes, sizeof(cost)), .type = type};
}

void join(model *graph, int64_t tail, int64_t head, cost forth, cost back)
{
    if (graph->edges == graph->room) {
        graph->room = 2 * graph->room + 2 * graph->nodes;
        model_edge *moved = scratch(graph->room, sizeof *moved);
        if (graph->edges)
            memcpy(moved, graph->edge, (size_t)graph->edges * sizeof *moved);
        graph->edge = moved;
    }
    graph->edge[graph->edges++] = (model_edge){tail, head, forth, back};
}

cost cost_of(const model *graph, const uint8_t *labels)
{
    cost sum = 0;
    for (int64_t v = 0; v < graph->nodes; v++) {
        const cost regret = (graph->source[v] - graph->sink[v]) * (labels[v] ? 1 : -1);
        sum += regret > 0 ? regret : 0;
    }
    for (int64_t e = 0; e < graph->edges; e++) {
        const model_edge *edge = &graph->edge[e];
        if (labels[edge->tail] != labels[edge->head])
            sum += labels[edge->head] ? edge->forth : edge->back;
    }
    return sum;
}

cost always_paid(const model *graph)
{
    cost sum = 0;
    for (int64_t v = 0; v < graph->nodes; v++)
        sum += fminl(graph->source[v], graph->sink[v]);
    return sum;
}

answer solve_by_brute_force(const model *graph)
{
    const int64_t nodes = graph->nodes;
    answer best = {INFINITY, always_paid(graph), scratch(nodes, 1), scratch(nodes, 1)};
    uint8_t *labels = scratch(nodes, 1);
    for (int64_t bits = 0; bits < INT64_C(1) << nodes; bits++) {
        for (int64_t v = 0; v < nodes; v++)
            labels[v] = bits >> v & 1;
        const cost sum = cost_of(graph, labels);
        for (int64_t v = 0; v < nodes && sum <= best.minimum; v++) {
            best.smallest[v] = labels[v] & (sum < best.minimum || best.smallest[v]);
            best.largest[v] = labels[v] | (sum == best.minimum && best.largest[v]);
        }
        best.minimum = fminl(best.minimum, sum);
    }
    return best;
}

void expect_labels(const uint8_t *labels, const uint8_t *right, int64_t nodes)
{
    for (int64_t v = 0; v < nodes; v++)
        EXPECT(labels[v] == right[v], "node %" PRId64 " of %" PRId64 " has label %d, not %d", v,
               nodes, labels[v], right[v]);
}

cost tolerance_for(const model *graph)
{
    return graph->type == HPGC_FLOAT32 ? 1e-6 : graph->type == HPGC_FLOAT64 ? 1e-9 : 0;
}

static void expect_tolerable(const model *graph, const answer *right, const uint8_t *labels,
                             const hpgc_cut *cut)
{
    const cost tolerance = tolerance_for(graph);
    const cost found = cost_of(graph, labels);
    EXPECT(fabsl(found - right->minimum) <= tolerance * right->minimum,
           "the cut costs %.17Lg, not %.17Lg", found, right->minimum);
    cost magnitude = found;
    for (int64_t v = 0; v < graph->nodes; v++)
        magnitude += fabsl(fminl(graph->source[v], graph->sink[v]));
    EXPECT(fabsl(cut->real_flow - (found + right->paid)) <= tolerance * magnitude,
           "the flow is %.17g, not %.17Lg", cut->real_flow, found + right->paid);
}

void expect_minimum(const model *graph, const answer *right, hpgc_status status,
                    const uint8_t *labels, const hpgc_cut *cut)
{
    const cost flow = right->minimum + right->paid;
    const bool whole = graph->type == HPGC_INT64;
    if (isinf(flow)) {
        FAILS(status, HPGC_INFEASIBLE, "infeasible");
        return;
    }
    /* A cut with an arc near 2^62 over the degree may be refused, though its cost fits. */
    if (whole && (flow >= 0x1p63L - 1 || (right->minimum > 0x1p54L && status != HPGC_OK))) {
        FAILS(status, HPGC_OVERFLOW, "");
        return;
    }
    SUCCEEDS(status);
    if (whole) {
        EXPECT(cut->flow == flow, "the flow is %" PRId64 ", not %.0Lf", cut->flow, flow);
        EXPECT(cut->real_flow == (double)flow, "the real flow is %g", cut->real_flow);
        expect_labels(labels, right->smallest, graph->nodes);
    } else {
        expect_tolerable(graph, right, labels, cut);
    }
    int64_t ones = 0;
    for (int64_t v = 0; v < graph->nodes; v++)
        ones += labels[v];
    EXPECT(cut->exact && cut->sink_nodes == ones, "%" PRId64 " sink nodes, not %" PRId64,
           cut->sink_nodes, ones);
}
