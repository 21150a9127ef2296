/*
 * A conserved flow. Making one is one more flow problem, on a graph made from the residuals, so it
 * works for any kernel's state.
 */
#include <string.h>

#include "graph/editable.h"
#include "runtime/status.h"

typedef struct derivation {
    hpgc_graph *graph, *derived;
    const problem *solved;
    run call;
    int64_t *excesses; /* for each node: first its outflow, then its excess */
    int64_t *flows;    /* for each of the problem's edges, in lanes */
} derivation;

/* Turns outflows into the part of each excess that the terminals cannot account for. */
static hpgc_status find_strays(derivation *self)
{
    int64_t given[STRIP_LENGTH];
    FOR_EACH_STRIP (row, self->solved->shape.size) {
        TRY(hpgc_run_poll(&self->call));
        hpgc_given_excesses(self->solved, row, given);
        for (int64_t i = 0, v = index_of(self->solved->shape.size, row.at); i < row.length;
             i++, v++) {
            const int64_t excess = given[i] - self->excesses[v];
            self->excesses[v] = label_of(self->graph, v) ? lesser(given[i], 0) - excess
                                                         : excess - greater(given[i], 0);
        }
    }
    return HPGC_OK;
}

static hpgc_status begin(derivation *self)
{
    hpgc_options own = self->call.options;
    const memory *account = &self->graph->account;
    own.allocator = account->hooks;
    own.memory_limit = limit_left(account);
    TRY(hpgc_graph_create(self->solved->nodes, HPGC_INT16, &own, &self->derived));
    self->derived->edges_change = true;
    self->derived->filling = &self->call;
    self->call.account = &self->derived->account;
    TRY(ALLOCATE(self->call.account, self->solved->nodes, self->excesses));
    return hpgc_sum_outflows(self->solved, &self->call, self->excesses);
}

static hpgc_status solve_derived(derivation *self)
{
    for (int64_t v = 0; v < self->solved->nodes; v++) {
        TRY(v % STRIP_LENGTH ? HPGC_OK : hpgc_run_poll(&self->call));
        TRY(hpgc_graph_set_terminals(self->derived, v, self->excesses[v], 0));
    }
    TRY(hpgc_graph_prepare(self->derived, &self->call));
    self->derived->found.chosen->shape.anchored = true;
    return hpgc_find_flow(self->derived->found.chosen, &self->call);
}

/*
 * Excess stranded on the source side goes back against the flow that brought it. A deficit that an
 * edit has left on the sink side is passed on along the flow that made it. Either cancels that
 * flow, and either can all be absorbed, so this graph's own maximal flow strands nothing.
 */
static hpgc_status list_cancellations(derivation *self)
{
    const problem *solved = self->solved;
    edge_states edges;
    for (int64_t first = 0; first < solved->edges; first += edges.length) {
        solved->class->read_edges(solved, first, &edges);
        for (int i = 0; i < edges.length; i++) {
            const int64_t flow = self->flows[first + i] = flow_along(&edges, 0, i);
            const uint8_t side = label_of(self->graph, edges.ends[0][i]);
            const int from = (flow > 0) != side;
            const bool crosses = side != label_of(self->graph, edges.ends[1][i]);
            if (flow)
                TRY(hpgc_graph_add_edge(self->derived, edges.ends[from][i], edges.ends[!from][i],
                                        crosses ? 0 : greater(flow, -flow), 0));
        }
        TRY(hpgc_run_poll(&self->call));
    }
    return HPGC_OK;
}

static hpgc_status cancel_flows(derivation *self)
{
    const problem *derived = self->derived->found.chosen;
    int64_t *flow = self->flows;
    edge_states edges;
    for (int64_t first = 0; first < derived->edges; first += edges.length) {
        TRY(hpgc_run_poll(&self->call));
        derived->class->read_edges(derived, first, &edges);
        for (int i = 0; i < edges.length; i++, flow++) {
            while (*flow == 0)
                flow++;
            *flow -= *flow > 0 ? flow_along(&edges, 0, i) : -flow_along(&edges, 0, i);
        }
    }
    return HPGC_OK;
}

static number from_lanes(const problem *solved, int64_t flow)
{
    return solved->rule.real ? (number){.real = ldexp((double)flow, -solved->rule.exponent)}
                             : (number){flow};
}

static int64_t to_lanes(const problem *solved, number capacity)
{
    const double scaled = solved->rule.real ? ldexp(capacity.real, solved->rule.exponent) : 0;
    return solved->rule.real ? (int64_t)fmin(ceil(scaled), 0x1p62) : capacity.whole;
}

/* A graph recognised as a grid shares each of the grid's flows among the edges behind it. */
static int64_t take_flow(derivation *self, const pair_place *place, const number capacities[2])
{
    const problem *solved = self->solved;
    const int neighbours = solved->shape.neighbours;
    if (neighbours == neighbours_of(self->graph))
        return self->flows[place->edge];
    const int low = place->ends[0] > place->ends[1];
    for (int d = 0; d < neighbours / 2; d++)
        if (stride_of(solved->shape.size, neighbours, neighbours / 2 + d) ==
            place->ends[!low] - place->ends[low]) {
            int64_t *left = &self->flows[d * solved->nodes + place->ends[low]];
            const int64_t taken = clamp(*left, -to_lanes(solved, capacities[!low]),
                                        to_lanes(solved, capacities[low]));
            *left -= taken;
            return low ? -taken : taken;
        }
    return 0;
}

/* A residual too large for its type is as good as infinite. */
static void store_difference(bool real, number capacity, number flow, void *array, int64_t i)
{
    number residual;
    if (!subtract_numbers(real, capacity, flow, &residual))
        residual = is_less(real, capacity, flow) && !real ? (number){-HPGC_INFINITE}
                                                          : number_of(real, HPGC_INFINITE);
    if (array)
        ((number *)array)[i] = residual;
}

static void write_flows(derivation *self, const hpgc_flows *out)
{
    const hpgc_graph *graph = self->graph;
    const bool real = graph_is_real(graph);
    int64_t *outflows = memset(self->excesses, 0, (size_t)graph->shape.nodes * sizeof *outflows);
    for (int64_t edge = 0; edge < graph->shape.edges; edge++) {
        const pair_place place = hpgc_place_of_edge(graph, edge);
        const bool absent = neighbours_of(graph) && place.ends[0] == place.ends[1];
        number capacities[2] = {{0}};
        for (int way = 0; way < 2 && !absent; way++)
            capacities[way] = column_get(&graph->columns[place.columns[way]], place.rows[way]);
        const int64_t flow = take_flow(self, &place, capacities);
        outflows[place.ends[0]] += flow;
        outflows[place.ends[1]] -= flow;
        if (out->flows)
            ((number *)out->flows)[edge] = from_lanes(self->solved, flow);
        store_difference(real, capacities[0], from_lanes(self->solved, flow), out->forth, edge);
        store_difference(real, capacities[1], from_lanes(self->solved, -flow), out->back, edge);
    }
    number *terminals = out->terminal_residuals;
    for (int64_t v = 0; terminals && v < graph->shape.nodes; v++) {
        const number source = column_get(&graph->columns[SOURCE_COLUMN], v);
        const number sink = column_get(&graph->columns[SINK_COLUMN], v);
        if (is_infinite(real, sink)) {
            terminals[v] = real ? (number){.real = -INFINITY} : (number){-HPGC_INFINITE};
            continue;
        }
        store_difference(real, source, sink, terminals, v);
        store_difference(real, terminals[v], from_lanes(self->solved, outflows[v]), terminals, v);
    }
}

static hpgc_status find_flows(derivation *self, const hpgc_flows *flows)
{
    TRY(begin(self));
    TRY(ALLOCATE(self->call.account, self->solved->edges, self->flows));
    TRY(list_cancellations(self));
    TRY(find_strays(self));
    TRY(solve_derived(self));
    TRY(cancel_flows(self));
    write_flows(self, flows);
    return HPGC_OK;
}

hpgc_status hpgc_graph_flows(hpgc_graph *graph, const hpgc_options *options,
                             const hpgc_flows *flows)
{
    TRY(hpgc_check_exact(graph, flows));
    derivation self = {graph, NULL, graph->found.chosen};
    TRY(hpgc_run_begin(&self.call, options, graph->shape.nodes));
    self.call.options.scheduler = HPGC_SCHEDULER_AUTO;
    const hpgc_status status = find_flows(&self, flows);
    hpgc_release(self.excesses);
    hpgc_release(self.flows);
    hpgc_graph_free(self.derived);
    hpgc_run_end(&self.call);
    return status;
}
