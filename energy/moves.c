/*
 * Making a move: cutting its graph, and giving the sink side its new labels.
 *
 * Expansions start from earlier flows, kept as the duals of Komodakis, Tziritas and Paragios
 * (2007). Each edge has one for each label, and holds a copy of that of its tail's label. The flow
 * that an expansion starts with is the offered dual less the held one, so it follows the moves that
 * other labels have made since. A label that has not moved yet starts from the duals of the latest
 * that has. Any flow is a valid start: duals change the time, but never the answer.
 */
#include "energy/moves.h"

#include <float.h>

#include "runtime/status.h"

hpgc_status hpgc_cut_for(optimiser *self, problem *graph, int label, uint8_t *sides, int64_t *taken)
{
    const move_watcher *watcher = self->watcher;
    run *call = self->call;
    hpgc_cut cut;
    graph->shape.census = watcher ? watcher->counts : NULL;
    hpgc_run_begin_step(call);
    const hpgc_status status = hpgc_solve_problem(graph, call, sides, &cut);
    hpgc_run_end_step(call);
    TRY(status);
    self->result.cuts++;
    *taken = cut.sink_nodes;
    return watcher ? watcher->after_cut(watcher->context, self->result.cycles + 1, label, &cut)
                   : HPGC_OK;
}

static void keep_duals(const moving *work, span row, const uint8_t *taken)
{
    const field *costs = &work->costs;
    const solver *solved = work->found.chosen->solver;
    const int half = costs->neighbours / 2;
    lanes residuals;
    for (int d = 0; d < half; d++) {
        const int64_t edge = d * costs->nodes + index_of(costs->size, row.at);
        solved->class->get(solved, half + d, row, &residuals);
        costs->kernel->settle((move_duals){work->self->flows->held + edge, work->duals + edge},
                              &residuals, solved->shape.lane_bits, taken, row.length);
    }
}

static void finish_piece(void *context, const box *piece, piece_sums *sums)
{
    const moving *work = context;
    const field *costs = &work->costs;
    const assignment *result = work->offer->trusted ? &work->self->now : &work->self->spare[0];
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(costs->size, row.at);
        const uint8_t *taken = work->planes->taken + first;
        const node_run nodes = nodes_of(work, row);
        if (result->labels != work->offer->keep.labels || memchr(taken, 1, (size_t)row.length))
            costs->kernel->apply(&nodes, taken, result->labels + first,
                                 cost_at(costs, result->costs, first));
        if (work->duals)
            keep_duals(work, row, taken);
    }
}

/* The labels that there is no room for share the last plane. */
static void choose_duals(moving *work)
{
    kept_flows *flows = work->self->flows;
    if (work->offer->label < 0 || !flows->count || !work->costs.neighbours)
        return;
    const int64_t slot = lesser(work->offer->label, flows->count - 1);
    work->duals = flows->held + (1 + slot) * work->self->costs.edges;
    work->earlier_duals = flows->known[slot] || !flows->latest ? work->duals : flows->latest;
    flows->known[slot] = true;
    flows->latest = work->duals;
}

/*
 * Duals leave few deficits among much excess, and a cold solve pulls those in far fewer visits than
 * a warm one pushes. But turning the graph round costs more than it saves if there are hardly any.
 */
static bool is_calm(const problem *solved)
{
    enum { NODES_FOR_AN_ARC_OF_DEFICIT = 2048 };
    return solved->found.deficit * NODES_FOR_AN_ARC_OF_DEFICIT <
           (total)solved->found.peak * solved->nodes;
}

static hpgc_status cut_and_apply(moving *work, int64_t *taken, bool *unfit)
{
    optimiser *self = work->self;
    choose_duals(work);
    TRY(hpgc_pose_move(work));
    problem *graph = work->found.chosen;
    graph->shape.warm = work->duals && self->calm;
    const hpgc_method method = self->result.method;
    if (work->costs.rounding == FLT_EPSILON &&
        (method == HPGC_METHOD_EXPANSION || method == HPGC_METHOD_SWAP))
        graph->widest = HPGC_FLOAT32; /* as precise as the model, in lanes half as wide */
    TRY(hpgc_cut_for(self, graph, work->offer->label, work->planes->taken, taken));
    self->calm = is_calm(graph);
    if (work->costs.neighbours && work->costs.label_costs && work->offer->label >= 0)
        TRY(hpgc_needs_label_nodes(work, unfit));
    return hpgc_for_pieces(self->call, "apply", self->costs.size, finish_piece, work, NULL);
}

static hpgc_status make_move(optimiser *self, const move *offer, int neighbours, int64_t *taken,
                             bool *unfit)
{
    moving work = {.self = self, .offer = offer, .costs = self->costs};
    work.costs.neighbours = neighbours;
    const hpgc_status status = cut_and_apply(&work, taken, unfit);
    hpgc_end_move(&work, status == HPGC_OK);
    return status;
}

hpgc_status hpgc_try_move(optimiser *self, const move *offer, bool *improved)
{
    int64_t taken = 0;
    bool unfit = false; /* the grid could not stand for the graph with the labels' nodes */
    TRY(make_move(self, offer, self->costs.neighbours, &taken, &unfit));
    if (unfit)
        TRY(make_move(self, offer, 0, &taken, &unfit));
    *improved = offer->trusted && taken > 0;
    const size_t bytes = (size_t)self->costs.nodes * sizeof *self->now.labels;
    if (offer->trusted || memcmp(self->spare[0].labels, self->now.labels, bytes) == 0)
        return HPGC_OK;
    return hpgc_try_labelling(self, &self->spare[0], false, improved);
}

hpgc_status hpgc_try_labelling(optimiser *self, assignment *candidate, bool look_up, bool *improved)
{
    scalar energy;
    if (look_up)
        TRY(hpgc_look_up_costs(&self->costs, candidate->labels, candidate->costs));
    TRY(hpgc_evaluate(&self->costs, candidate->labels, candidate->costs, &energy));
    *improved = energy < self->energy;
    if (*improved) {
        const assignment older = self->now;
        self->now = *candidate;
        *candidate = older;
        self->energy = energy;
    }
    return HPGC_OK;
}
