/* Solving an hpgc_graph, and solving it again from the kept flow (after Kohli and Torr 2007). */
#include <float.h>
#include <string.h>

#include "graph/editable.h"
#include "runtime/options.h"
#include "runtime/status.h"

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

static void compare_labels(snapshot *latest, int64_t first, const uint8_t *now, int length)
{
    uint8_t *labels = (uint8_t *)latest->labels.data + first, flips = 0;
    for (int i = 0; i < length; i++) {
        const uint8_t flip = (labels[i] ^ now[i]) & 1;
        labels[i] ^= flip * (CHANGED | 1);
        flips |= flip;
    }
    if (!flips)
        return;
    latest->first_changed = lesser(latest->first_changed, first);
    latest->end_changed = greater(latest->end_changed, first + length);
}

/* Brings the snapshot of some nodes up to date, and its sums with it. */
static void look_at(void *context, span nodes)
{
    hpgc_graph *graph = context;
    snapshot *latest = &graph->latest;
    const problem *solving = graph->found.chosen;
    const int lane_bits = solving->rule.lane_bits;
    lanes values;
    uint8_t labels[STRIP_LENGTH];
    for (const int64_t end = nodes.at[X] + nodes.length; nodes.at[X] < end;
         nodes.at[X] += STRIP_LENGTH) {
        const int length = (int)(nodes.length = lesser(STRIP_LENGTH, end - nodes.at[X]));
        const int64_t first = index_of(solving->shape.size, nodes.at);
        const uint8_t *old_labels = (uint8_t *)latest->labels.data + first;
        for (int i = 0; i < length; i++)
            latest->sums.count -= old_labels[i] & 1;
        solving->solver->class->get(solving->solver, PLANE_SIDE, nodes, &values);
        latest->sums.count += solving->strips->labels(&values, lane_bits, length, labels);
        compare_labels(latest, first, labels, length);

        char *excesses = latest->excesses + first * (lane_bits / 8);
        const size_t bytes = (size_t)length * (size_t)lane_bits / 8;
        memcpy(&values, excesses, bytes);
        latest->sums.deficit -= solving->strips->deficit(&values, lane_bits, length);
        solving->solver->class->get(solving->solver, PLANE_EXCESS, nodes, &values);
        latest->sums.deficit += solving->strips->deficit(&values, lane_bits, length);
        memcpy(excesses, &values, bytes);
    }
}

static void forget_changes(snapshot *latest)
{
    uint8_t *labels = latest->labels.data;
    for (int64_t v = latest->first_changed, end = latest->end_changed; v < end; v++)
        labels[v] &= 1;
    latest->first_changed = INT64_MAX;
    latest->end_changed = 0;
    latest->reported = false;
}

hpgc_status hpgc_graph_prepare(hpgc_graph *graph, run *call)
{
    recognition *found = &graph->found;
    hpgc_recognition_release(found);
    if (neighbours_of(graph)) {
        hpgc_array arcs[MAX_NEIGHBOURS];
        for (int k = 0; k < neighbours_of(graph); k++)
            arcs[k] = array_of(&graph->columns[FIRST_ARC_COLUMN + k]);
        const hpgc_grid grid = {graph->shape.lattice, array_of(&graph->columns[SOURCE_COLUMN]),
                                array_of(&graph->columns[SINK_COLUMN]), arcs};
        TRY(hpgc_grid_problem_init(&found->grid, &grid.lattice, &call->options));
        TRY(hpgc_grid_problem_view(&found->grid, &grid));
        found->chosen = &found->grid.base;
    } else {
        hpgc_network network;
        TRY(hpgc_graph_view(graph, &network));
        TRY(hpgc_recognise(found, &network, !graph->edges_change, call));
    }
    found->chosen->kept = true;
    found->chosen->widest = graph->shape.type;
    /* Reals get all the bits at once: only then is their flow known to be close without a pass. */
    found->chosen->least_lane_bits = graph_is_real(graph) ? 64 : graph->least_lane_bits;
    return HPGC_OK;
}

static hpgc_status solve_from_scratch(hpgc_graph *graph, run *call, hpgc_cut *cut)
{
    snapshot *latest = &graph->latest;
    const int64_t nodes = graph->shape.nodes;
    hpgc_release(latest->excesses);
    latest->excesses = NULL;
    if (nodes > latest->labels.room)
        TRY(hpgc_column_move(&graph->account, call, &latest->labels, HPGC_UINT8, nodes));
    graph->account.recycles = true;
    graph->solved_with = call->options;
    graph->solved_with.threads = call->workers;
    TRY(hpgc_graph_prepare(graph, call));
    problem *solving = graph->found.chosen;
    TRY(hpgc_solve_problem(solving, call, NULL, cut));
    TRY(hpgc_allocate(&graph->account, (size_t)nodes, (size_t)cut->lane_bits / 8,
                      &latest->excesses));
    latest->sums = (piece_sums){0};
    solving->solver->class->take_moved(solving->solver, NULL, NULL);
    FOR_EACH_STRIP (row, solving->shape.size) {
        TRY(hpgc_run_poll(call));
        look_at(graph, row);
    }
    latest->sums.count = cut->sink_nodes;
    graph->arcs_grown = graph->grown_peak = 0;
    graph->paid_churn = 0;
    hpgc_trim_spares(&graph->account);
    return HPGC_OK;
}

static bool can_go_on(const hpgc_graph *graph, const hpgc_options *options)
{
    const hpgc_options *before = &graph->solved_with;
    return graph->live && options->scheduler == before->scheduler && options->simd == before->simd;
}

static hpgc_status solve(hpgc_graph *graph, run *call, bool going_on, hpgc_cut *cut)
{
    problem *solving = graph->found.chosen;
    bool accepted = false;
    if (going_on)
        TRY(solving->solver->class->solve_again(solving->solver, call));
    if (going_on && !solving->solver->gave_up) {
        solving->solver->class->take_moved(solving->solver, look_at, graph);
        TRY(hpgc_accept_cut(solving, call, graph->latest.sums, &accepted, cut));
        /* Each addition to the sum of what is always paid was rounded to its last bit. */
        const double tolerance = 1e-10 * (fabs(solving->found.paid.real) + fabs(cut->real_flow));
        accepted = accepted && graph->paid_churn * DBL_EPSILON <= tolerance;
    }
    return accepted ? HPGC_OK : solve_from_scratch(graph, call, cut);
}

hpgc_status hpgc_graph_solve(hpgc_graph *graph, const hpgc_options *given, hpgc_cut *cut)
{
    TRY(hpgc_check_graph(graph));
    hpgc_options options;
    TRY(hpgc_options_resolve(given, &options));
    const bool going_on = can_go_on(graph, &options);
    if (going_on) /* the solver has scratch for so many */
        options.threads = (int)lesser(options.threads ? options.threads : HPGC_MAX_THREADS,
                                      graph->solved_with.threads);
    graph->solved = false;
    run call;
    TRY(hpgc_run_begin(&call, &options,
                       going_on ? lesser(graph->edits, graph->shape.nodes) : graph->shape.nodes));
    call.account = &graph->account;
    if (graph->latest.reported)
        forget_changes(&graph->latest);
    hpgc_cut result = {0};
    const hpgc_status status = solve(graph, &call, going_on, &result);
    hpgc_run_end(&call);
    graph->solved = graph->latest.reported = status == HPGC_OK;
    graph->live = graph->solved && result.exact;
    graph->edits = 0;
    if (graph->solved && cut)
        *cut = result;
    return status;
}
