/*
 * The graph of a move, whose sink side takes its new labels.
 *
 * It is built in planes that are allocated once, and is cut by any scheduler. But a grid of small
 * integers needs no planes for its arcs: they go from the first cache straight into the solver, and
 * one sweep solver serves every move, so that each worker's part of it stays in that worker's
 * cache.
 *
 * Where labels have costs, an expansion also has a node for each label, on the sink side if that
 * label is given up: it pays the label's cost unless every node with the label moves (Delong et al.
 * 2012).
 */
#include "energy/moves.h"
#include "runtime/status.h"

static int64_t graph_nodes(const field *costs)
{
    return costs->nodes + (costs->label_costs ? costs->labels : 0);
}

static int64_t graph_edges(const field *costs)
{
    return costs->edges + (costs->label_costs ? costs->nodes : 0);
}

/* Other cuts are checked afterwards, against the arcs that they were given. */
static bool is_direct(const optimiser *self)
{
    return self->costs.neighbours && self->costs.kernel->type == HPGC_INT32 &&
           !self->call->options.verify;
}

static void lay_out(optimiser *self, arena *block)
{
    const field *costs = &self->costs;
    const int64_t edges = graph_edges(costs);
    CARVE(block, graph_nodes(costs), self->taken);
    self->excess = carve(block, graph_nodes(costs), costs->cost_bytes);
    self->arcs = carve(block, is_direct(self) ? 0 : 2 * edges, costs->cost_bytes);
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

/* Puts the arcs in direction k from a run of nodes into the solver. */
static void put_arcs(moving *work, int k, span tails, const int32_t *arcs)
{
    const problem *graph = &work->found.grid.base;
    const strip given = {(const char *)arcs, sizeof *arcs, HPGC_INT32, (int)tails.length};
    lanes values;
    raise_peak(&work->peaks[k], graph->strips->arcs(&given, &graph->rule, &values));
    graph->solver->class->put(graph->solver, k, tails, &values);
}

static move_duals duals_of(const moving *work, const edge_run *edges)
{
    if (!work->duals)
        return (move_duals){0};
    int16_t *offered = work->duals + edges->first;
    if (work->earlier_duals != work->duals)
        memcpy(offered, work->earlier_duals + edges->first,
               (size_t)edges->length * sizeof *offered);
    return (move_duals){work->self->flows->held + edges->first, offered};
}

/* In planes, the arcs from the edges' tails come first, by edge; then those back, by head. */
static void build_run(void *context, const edge_run *edges, const edge_places *at, piece_sums *sums)
{
    moving *work = context;
    const optimiser *self = work->self;
    const field *costs = &self->costs;
    const int64_t at_head = edges->first - at->ends[0] + at->ends[1];
    const bool direct = is_direct(self);
    alignas(CACHE_LINE) int32_t forth[STRIP_LENGTH], back[STRIP_LENGTH];
    const move_arcs out = {
        direct ? (char *)forth : cost_at(costs, self->arcs, edges->first),
        direct ? (char *)back : cost_at(costs, self->arcs, graph_edges(costs) + at_head),
        cost_at(costs, costs->neighbours ? self->excess : self->edge_excess[0], at->ends[0]),
        cost_at(costs, self->edge_excess[1], at_head), duals_of(work, edges)};
    (void)sums;
    if (!costs->neighbours)
        memset(out.tail_excess, 0, (size_t)edges->length * costs->cost_bytes);
    costs->kernel->pairwise(&costs->rule, edges, &out);
    if (direct) {
        put_arcs(work, at->direction, at->row.tails, forth);
        put_arcs(work, opposite_of(costs->neighbours, at->direction), at->row.heads, back);
    }
}

static void build_edges(void *context, const box *piece, piece_sums *sums)
{
    const moving *work = context;
    hpgc_for_edge_runs(&work->self->costs, piece, (choice){work->offer->keep.labels},
                       work->offer->take, build_run, context, sums);
}

static void build_nodes(void *context, const box *piece, piece_sums *sums)
{
    const moving *work = context;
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
    const moving *work = context;
    const optimiser *self = work->self;
    const field *costs = &self->costs;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(costs->size, row.at);
        for (int64_t edge = first; edge < costs->edges; edge += costs->nodes)
            costs->kernel->add(cost_at(costs, self->edge_excess[1], edge), row.length,
                               cost_at(costs, self->excess, first));
    }
    if (is_direct(self))
        hpgc_load_terminals(&work->found.grid.base, piece, sums);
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

static hpgc_status for_nodes(moving *work, piece_function *visit, piece_sums *sums)
{
    return hpgc_for_pieces(work->self->call, "move", work->self->costs.size, visit, work, sums);
}

static hpgc_status load_directly(problem *graph, run *call, intake *found)
{
    moving *work = (moving *)((char *)graph - offsetof(moving, found.grid));
    optimiser *self = work->self;
    graph->solver = self->solver;
    self->solver = NULL;
    if (!graph->solver)
        TRY(hpgc_solver_create(&graph->shape, call, &graph->solver));
    else if (!graph->shape.warm) /* a cold solve counts the soft nodes that it was filled with */
        TRY(hpgc_sever_sweeps(graph->solver, call));
    graph->solver->shape.warm = graph->shape.warm;
    piece_sums sums = {0};
    TRY(for_nodes(work, build_nodes, NULL));
    hpgc_survey_peaks(graph, work->peaks, found);
    if (found->demand < excess_ceiling(graph->rule.lane_bits))
        TRY(for_nodes(work, add_head_excess, &sums));
    found->paid = sums.cost;
    found->deficit = sums.deficit;
    return HPGC_OK;
}

static hpgc_status pose_grid(moving *work)
{
    const optimiser *self = work->self;
    const field *costs = &self->costs;
    const hpgc_type type = costs->kernel->type;
    const int half = costs->neighbours / 2;
    grid_problem *grid = &work->found.grid;
    hpgc_array arcs[MAX_NEIGHBOURS] = {{0}};
    TRY(hpgc_grid_problem_init(grid, &costs->model->lattice, &self->call->options));
    work->found.chosen = &grid->base;
    if (is_direct(self)) {
        work->direct = *grid->base.class;
        work->direct.load = load_directly;
        grid->base.class = &work->direct;
        grid->base.least_lane_bits = self->solver ? self->solver->shape.lane_bits : 0;
    } else {
        TRY(for_nodes(work, build_nodes, NULL));
        TRY(for_nodes(work, add_head_excess, NULL));
        for (int d = 0; d < half; d++) {
            arcs[half + d] = (hpgc_array){cost_at(costs, self->arcs, d * costs->nodes), type};
            arcs[half - 1 - d] =
                (hpgc_array){cost_at(costs, self->arcs, costs->edges + d * costs->nodes), type};
        }
    }
    return hpgc_grid_problem_view(
        grid, &(hpgc_grid){.source = {self->excess, type}, .arcs = arcs, .clip = true});
}

static hpgc_status pose_network(moving *work)
{
    enum { RUN = 1 << 16 };
    optimiser *self = work->self;
    const field *costs = &self->costs;
    const hpgc_type type = costs->kernel->type;
    TRY(for_nodes(work, build_nodes, NULL));
    TRY(hpgc_for_pieces(self->call, "move", (int64_t[]){costs->edges, 1, 1}, build_edges, work,
                        NULL));
    for (int end = 0; end < 2; end++)
        for (int64_t first = 0; first < costs->edges; first += RUN) {
            TRY(hpgc_run_poll(self->call));
            costs->kernel->scatter(cost_at(costs, self->edge_excess[end], first),
                                   costs->ends[end] + first, lesser(RUN, costs->edges - first),
                                   self->excess);
        }
    if (costs->label_costs)
        TRY(build_label_nodes(self, work->offer));
    const hpgc_network network = {
        graph_nodes(costs),           graph_edges(costs),
        {self->excess, type},         {0},
        {self->links[0], HPGC_INT64}, {self->links[1], HPGC_INT64},
        {self->arcs, type},           {cost_at(costs, self->arcs, graph_edges(costs)), type}};
    return hpgc_recognise(&work->found, &network, !costs->label_costs, self->call);
}

hpgc_status hpgc_pose_move(moving *work)
{
    if (!work->self->block)
        TRY(allocate_graph(work->self));
    return (work->self->costs.neighbours ? pose_grid : pose_network)(work);
}

void hpgc_end_move(moving *work, bool solved)
{
    problem *graph = work->found.chosen;
    if (solved && is_direct(work->self) && graph->shape.scheduler == HPGC_SCHEDULER_SWEEP) {
        work->self->solver = graph->solver;
        graph->solver = NULL;
    }
    hpgc_recognition_release(&work->found);
}
