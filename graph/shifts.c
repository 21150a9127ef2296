/* Carries an hpgc_graph's edits into its live solver, for as long as the lanes can take them. */
#include "graph/editable.h"

static strip strip_of_number(const hpgc_graph *graph, const number *value)
{
    return (strip){(const char *)value, sizeof *value,
                   graph_is_real(graph) ? HPGC_FLOAT64 : HPGC_INT64, 1};
}

static int64_t first_lane(const lanes *values, int lane_bits)
{
    return integer_at((const char *)values, lane_type(lane_bits));
}

static int64_t shift(const problem *solving, int64_t node, int64_t arc_or_excess, int64_t change)
{
    return solving->solver->class->shift(
        solving->solver, span_of_node(solving->shape.size, node).at, arc_or_excess, change);
}

/* Takes a node's terminal capacities out of the solver (`sign` -1), or puts them in. */
static void shift_terminals(hpgc_graph *graph, int64_t node, const number values[2], int sign)
{
    problem *solving = graph->found.chosen;
    intake *found = &solving->found;
    const strip source = strip_of_number(graph, &values[0]),
                sink = strip_of_number(graph, &values[1]);
    lanes converted;
    const amount paid = solving->strips->excesses(&source, &sink, &solving->rule, &converted);
    const int64_t excess = first_lane(&converted, solving->rule.lane_bits);
    shift(solving, node, PLANE_EXCESS, sign * excess);
    found->deficit -= sign * (total)lesser(excess, 0);
    found->paid.whole += sign * paid.whole;
    found->paid.real += sign * paid.real;
    graph->paid_churn += paid.real != 0 ? fabs(paid.real) + fabs(found->paid.real) : 0;
    graph->live &= !paid.unbounded;
}

static int64_t arc_in_lanes(hpgc_graph *graph, const number *capacity)
{
    problem *solving = graph->found.chosen;
    const strip given = strip_of_number(graph, capacity);
    lanes converted;
    const uint64_t peak = solving->strips->arcs(&given, &solving->rule, &converted);
    solving->found.peak = peak > solving->found.peak ? peak : solving->found.peak;
    return first_lane(&converted, solving->rule.lane_bits);
}

/* Whether every node's arcs are still sure to add up to less than the lanes allow. */
static bool lanes_can_take(hpgc_graph *graph, int64_t before, int64_t after)
{
    const problem *solving = graph->found.chosen;
    const int64_t most = excess_ceiling(solving->rule.lane_bits);
    graph->arcs_grown += greater(after - before, 0);
    graph->grown_peak = greater(graph->grown_peak, after > before ? after : 0);
    const int64_t peak = lesser((int64_t)solving->found.peak, solving->rule.ceiling);
    return solving->found.demand + graph->arcs_grown < most ||
           solving->found.demand + (total)solving->degree * graph->grown_peak < most ||
           (total)solving->degree * peak < most;
}

/*
 * Flow that no longer fits the arc goes back, leaving an excess at its tail and a deficit at its
 * head.
 */
static void shift_arc(const problem *solving, const int64_t ends[2], const int64_t arcs[2], int way,
                      int64_t change)
{
    const int64_t overflow = -lesser(shift(solving, ends[way], arcs[way], change), 0);
    shift(solving, ends[!way], arcs[!way], -overflow);
    if (!overflow)
        return;
    shift(solving, ends[way], arcs[way], overflow);
    shift(solving, ends[way], PLANE_EXCESS, overflow);
    shift(solving, ends[!way], PLANE_EXCESS, -overflow);
}

static void shift_edge(hpgc_graph *graph, const pair_place *place, const number before[2],
                       const number after[2])
{
    const problem *solving = graph->found.chosen;
    if (!neighbours_of(graph) && solving->shape.neighbours) {
        graph->edges_change = true;
        graph->live = false;
        return;
    }
    int64_t arcs[2];
    solving->class->find_arcs(solving, place->edge, arcs);
    for (int way = 0; way < 2 && graph->live && arcs[0] != NO_ARC; way++) {
        const int64_t old = arc_in_lanes(graph, &before[way]),
                      new = arc_in_lanes(graph, &after[way]);
        graph->live = lanes_can_take(graph, old, new);
        if (graph->live)
            shift_arc(solving, place->ends, arcs, way, new - old);
        else
            graph->least_lane_bits = (int)lesser(2 * (int64_t)solving->rule.lane_bits, 64);
    }
}

void hpgc_shift_pair(hpgc_graph *graph, const pair_place *place, const number before[2],
                     const number after[2])
{
    graph->edits++;
    if (place->edge != NO_EDGE) {
        shift_edge(graph, place, before, after);
        return;
    }
    shift_terminals(graph, place->ends[0], before, -1);
    shift_terminals(graph, place->ends[0], after, 1);
}
