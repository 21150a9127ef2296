/*
 * The graph of a move, whose sink side takes its new labels. It is built in planes that are
 * allocated once, and is cut by any scheduler.
 *
 * Where labels have costs, an expansion also has a node for each label, on the sink side if that
 * label is given up: it pays the label's cost unless every node with the label moves (Delong et al.
 * 2012).
 */
#include "energy/optimiser.h"
#include "graph/recognise.h"
#include "runtime/status.h"

static int64_t graph_nodes(const field *costs)
{
    return costs->nodes + (costs->label_costs ? costs->labels : 0);
}

static int64_t graph_edges(const field *costs)
{
    return costs->edges + (costs->label_costs ? costs->nodes : 0);
}

static void lay_out(optimiser *self, arena *block)
{
    const field *costs = &self->costs;
    const int64_t edges = graph_edges(costs);
    CARVE(block, graph_nodes(costs), self->taken);
    self->excess = carve(block, graph_nodes(costs), costs->cost_bytes);
    self->arcs = carve(block, 2 * edges, costs->cost_bytes);
    self->edge_excess[0] = carve(block, costs->neighbours ? 0 : edges, costs->cost_bytes);
    self->edge_excess[1] = carve(block, edges, costs->cost_bytes);
    for (int end = 0; end < 2; end++)
        CARVE(block, costs->label_costs ? edges : 0, self->links[end]);
}

static hpgc_status allocate_graph(optimiser *self)
{
    const field *costs = &self->costs;
    arena block = {0};
    lay_out(self, &block);
    TRY(ALLOCATE(self->call->account, block.bytes, self->block));
    lay_out(self, &(arena){self->block});
    for (int64_t edge = 0; edge < costs->edges && costs->label_costs; edge++) {
        TRY(poll_at(costs, edge));
        self->links[0][edge] = costs->ends[0][edge];
        self->links[1][edge] = costs->ends[1][edge];
    }
    for (int end = 0; end < 2 && !costs->label_costs; end++)
        self->links[end] = costs->ends[end];
    return HPGC_OK;
}

typedef struct building {
    optimiser *self;
    const move *offer;
    int16_t *residuals; /* the label's, if it has room for any */
    bool warm;
    const problem *solved;
    assignment *result;
} building;

static node_run nodes_of(const building *work, span row)
{
    const field *costs = &work->self->costs;
    const move *offer = work->offer;
    const int64_t first = index_of(costs->size, row.at);
    return (node_run){row.length, offer->keep.labels + first, labels_at(offer->take, first),
                      cost_at(costs, offer->keep.costs, first),
                      cost_at(costs, offer->take_costs, first)};
}

/*
 * The arcs from the tails of some edges come first, by edge; then those from their heads, by head.
 */
static void build_run(void *context, const edge_run *edges, const int64_t places[2],
                      piece_sums *sums)
{
    const building *work = context;
    const optimiser *self = work->self;
    const field *costs = &self->costs;
    const int64_t at_head = edges->first - places[0] + places[1];
    const move_arcs out = {
        cost_at(costs, self->arcs, edges->first),
        cost_at(costs, self->arcs, graph_edges(costs) + at_head),
        cost_at(costs, costs->neighbours ? self->excess : self->edge_excess[0], places[0]),
        cost_at(costs, self->edge_excess[1], at_head),
        work->warm ? work->residuals + edges->first : NULL};
    (void)sums;
    if (!costs->neighbours)
        memset(out.tail_excess, 0, (size_t)edges->length * costs->cost_bytes);
    costs->kernel->pairwise(&costs->rule, edges, &out);
}

static void build_edges(void *context, const box *piece, piece_sums *sums)
{
    const building *work = context;
    hpgc_for_edge_runs(&work->self->costs, piece, (choice){work->offer->keep.labels},
                       work->offer->take, build_run, context, sums);
}

static void build_nodes(void *context, const box *piece, piece_sums *sums)
{
    const building *work = context;
    const field *costs = &work->self->costs;
    FOR_EACH_ROW (row, piece) {
        const node_run nodes = nodes_of(work, row);
        costs->kernel->unary(&nodes,
                             cost_at(costs, work->self->excess, index_of(costs->size, row.at)));
    }
    if (costs->neighbours)
        build_edges(context, piece, sums);
}

static void add_head_excess(void *context, const box *piece, piece_sums *sums)
{
    const optimiser *self = ((const building *)context)->self;
    const field *costs = &self->costs;
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(costs->size, row.at);
        for (int64_t edge = first; edge < costs->edges; edge += costs->nodes)
            costs->kernel->add(cost_at(costs, self->edge_excess[1], edge), row.length,
                               cost_at(costs, self->excess, first));
    }
}

static hpgc_status build_label_nodes(optimiser *self, const move *offer)
{
    const field *costs = &self->costs;
    cost_range unused = {0};
    for (int label = 0; label < costs->labels; label++) {
        const number saving =
            number_from(costs, offer->label < 0 ? 0 : -scalar_at(costs, costs->label_costs, label));
        costs->kernel->store(&saving, 1, saving, cost_at(costs, self->excess, costs->nodes + label),
                             &unused);
    }
    for (int64_t v = 0, edge = costs->edges; v < costs->nodes; v++, edge++) {
        const int32_t label = offer->keep.labels[v];
        TRY(poll_at(costs, v));
        self->links[0][edge] = v;
        self->links[1][edge] = offer->label < 0 || label == offer->label ? v : costs->nodes + label;
        memcpy(cost_at(costs, self->arcs, edge), cost_at(costs, costs->label_costs, label),
               costs->cost_bytes);
    }
    return HPGC_OK;
}

static hpgc_status build(building *work)
{
    optimiser *self = work->self;
    const field *costs = &self->costs;
    TRY(hpgc_for_pieces(self->call, "move", costs->size, build_nodes, work, NULL));
    if (costs->neighbours)
        return hpgc_for_pieces(self->call, "move", costs->size, add_head_excess, work, NULL);
    TRY(hpgc_for_pieces(self->call, "move", (int64_t[]){costs->edges, 1, 1}, build_edges, work,
                        NULL));
    enum { RUN = 1 << 16 };
    for (int end = 0; end < 2; end++)
        for (int64_t first = 0; first < costs->edges; first += RUN) {
            TRY(hpgc_run_poll(self->call));
            costs->kernel->scatter(cost_at(costs, self->edge_excess[end], first),
                                   costs->ends[end] + first, lesser(RUN, costs->edges - first),
                                   self->excess);
        }
    return costs->label_costs ? build_label_nodes(self, work->offer) : HPGC_OK;
}

static hpgc_status pose(const optimiser *self, recognition *found)
{
    const field *costs = &self->costs;
    const hpgc_type type = costs->kernel->type;
    const hpgc_array excess = {self->excess, type};
    const int half = costs->neighbours / 2;
    if (!half) {
        const hpgc_network network = {graph_nodes(costs),
                                      graph_edges(costs),
                                      excess,
                                      {0},
                                      {self->links[0], HPGC_INT64},
                                      {self->links[1], HPGC_INT64},
                                      {self->arcs, type},
                                      {cost_at(costs, self->arcs, graph_edges(costs)), type}};
        return hpgc_recognise(found, &network, !costs->label_costs, self->call);
    }
    hpgc_array arcs[MAX_NEIGHBOURS];
    for (int d = 0; d < half; d++) {
        arcs[half + d] = (hpgc_array){cost_at(costs, self->arcs, d * costs->nodes), type};
        arcs[half - 1 - d] =
            (hpgc_array){cost_at(costs, self->arcs, costs->edges + d * costs->nodes), type};
    }
    TRY(hpgc_grid_problem_init(&found->grid, &costs->model->lattice, &self->call->options));
    found->chosen = &found->grid.base;
    return hpgc_grid_problem_view(&found->grid,
                                  &(hpgc_grid){.source = excess, .arcs = arcs, .clip = true});
}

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

static void finish_piece(void *context, const box *piece, piece_sums *sums)
{
    const building *work = context;
    const field *costs = &work->self->costs;
    const int half = costs->neighbours / 2;
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(costs->size, row.at);
        const uint8_t *taken = work->self->taken + first;
        const node_run nodes = nodes_of(work, row);
        if (work->result->labels != work->offer->keep.labels ||
            memchr(taken, 1, (size_t)row.length))
            costs->kernel->apply(&nodes, taken, work->result->labels + first,
                                 cost_at(costs, work->result->costs, first));
        for (int d = 0; work->residuals && d < half; d++)
            work->solved->solver->class->get(work->solved->solver, half + d, row,
                                             work->residuals + d * costs->nodes + first);
    }
}

static hpgc_status cut_and_apply(building *work, recognition *found, int64_t *taken)
{
    optimiser *self = work->self;
    TRY(build(work));
    TRY(pose(self, found));
    found->chosen->shape.warm = work->warm;
    TRY(hpgc_cut_for(self, found->chosen, work->offer->label, self->taken, taken));
    work->solved = found->chosen;
    if (work->solved->rule.lane_bits != 16)
        work->residuals = NULL;
    if (work->residuals)
        self->flows->known[work->offer->label] = true;
    return hpgc_for_pieces(self->call, "apply", self->costs.size, finish_piece, work, NULL);
}

hpgc_status hpgc_try_move(optimiser *self, const move *offer, bool *improved)
{
    if (!self->block)
        TRY(allocate_graph(self));
    building work = {self, offer, .result = offer->trusted ? &self->now : &self->spare[0]};
    if (offer->label >= 0 && offer->label < self->flows->count) {
        work.residuals = self->flows->residuals + offer->label * self->costs.edges;
        work.warm = self->flows->known[offer->label];
    }
    recognition found;
    int64_t taken = 0;
    memset(&found, 0, sizeof found);
    const hpgc_status status = cut_and_apply(&work, &found, &taken);
    hpgc_recognition_release(&found);
    TRY(status);
    *improved = taken > 0;
    const bool unchanged = !taken && offer->keep.labels == self->now.labels;
    return offer->trusted || unchanged ? HPGC_OK
                                       : hpgc_try_labelling(self, work.result, false, improved);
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
