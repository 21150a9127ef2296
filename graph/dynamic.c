/* Solving an hpgc_graph, and solving it again from the kept flow (after Kohli and Torr 2007). */
#include <float.h>
#include <string.h>

#include "graph/editable.h"
#include "runtime/options.h"
#include "runtime/status.h"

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
