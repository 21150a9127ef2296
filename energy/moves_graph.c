/*
 * The graph of a move, whose sink side takes its new labels.
 *
 * It is built in planes that are allocated once, and is cut by any scheduler. But a grid of small
 * integers needs no planes for its arcs: they go from the first cache straight into the solver, and
 * one sweep solver serves every move, so that each worker's part of it stays in that worker's
 * cache.
 */
#include "energy/moves.h"
#include "runtime/status.h"

static bool has_label_nodes(const field *costs)
{
    return costs->label_costs && !costs->neighbours;
}

static int64_t graph_nodes(const field *costs)
{
    return costs->nodes + (has_label_nodes(costs) ? costs->labels + label_groups(costs) : 0);
}

static int64_t graph_edges(const field *costs)
{
    return costs->edges + (has_label_nodes(costs) ? costs->nodes + label_groups(costs) : 0);
}

/* Other cuts are checked afterwards, against the arcs that they were given. */
static bool is_direct(const field *costs)
{
    return costs->neighbours && costs->kernel->type == HPGC_INT32 && !costs->call->options.verify;
}

static void lay_out(move_planes *planes, const field *costs, arena *block)
{
    const int64_t edges = graph_edges(costs);
    CARVE(block, graph_nodes(costs), planes->taken);
    planes->excess = carve(block, graph_nodes(costs), costs->cost_bytes);
    planes->arcs = carve(block, is_direct(costs) ? 0 : 2 * edges, costs->cost_bytes);
    planes->edge_excess[0] = carve(block, costs->neighbours ? 0 : edges, costs->cost_bytes);
    planes->edge_excess[1] = carve(block, edges, costs->cost_bytes);
    for (int end = 0; end < 2; end++)
        planes->links[end] =
            has_label_nodes(costs) ? carve(block, edges, sizeof(int64_t)) : costs->ends[end];
}

static hpgc_status allocate_planes(const moving *work)
{
    const field *costs = &work->costs;
    move_planes *planes = work->planes;
    arena block = {0};
    lay_out(planes, costs, &block);
    TRY(ALLOCATE(costs->call->account, block.bytes, planes->block));
    lay_out(planes, costs, &(arena){planes->block});
    for (int64_t edge = 0, ends[2]; edge < costs->edges && has_label_nodes(costs); edge++) {
        TRY(poll_at(costs, edge));
        hpgc_edge_ends(&work->self->costs, edge, ends);
        planes->links[0][edge] = ends[0];
        planes->links[1][edge] = ends[1];
    }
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
    const field *costs = &work->costs;
    const int64_t at_head = edges->first - at->ends[0] + at->ends[1];
    const bool direct = is_direct(costs);
    alignas(CACHE_LINE) int32_t forth[STRIP_LENGTH], back[STRIP_LENGTH];
    const move_arcs out = {
        direct ? (char *)forth : cost_at(costs, work->planes->arcs, edges->first),
        direct ? (char *)back : cost_at(costs, work->planes->arcs, graph_edges(costs) + at_head),
        cost_at(costs, costs->neighbours ? work->planes->excess : work->planes->edge_excess[0],
                at->ends[0]),
        cost_at(costs, work->planes->edge_excess[1], at_head), duals_of(work, edges)};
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
    hpgc_for_edge_runs(&work->costs, piece, (choice){work->offer->keep.labels}, work->offer->take,
                       build_run, context, sums);
}

static void build_nodes(void *context, const box *piece, piece_sums *sums)
{
    const moving *work = context;
    const field *costs = &work->costs;
    FOR_EACH_ROW (row, piece) {
        const node_run nodes = nodes_of(work, row);
        costs->kernel->unary(&nodes,
                             cost_at(costs, work->planes->excess, index_of(costs->size, row.at)));
    }
    if (costs->neighbours)
        build_edges(context, piece, sums);
}

static void add_head_excess(void *context, const box *piece, piece_sums *sums)
{
    const moving *work = context;
    const field *costs = &work->costs;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(costs->size, row.at);
        for (int64_t edge = first; edge < costs->edges; edge += costs->nodes)
            costs->kernel->add(cost_at(costs, work->planes->edge_excess[1], edge), row.length,
                               cost_at(costs, work->planes->excess, first));
    }
    if (is_direct(costs))
        hpgc_load_terminals(&work->found.grid.base, piece, sums);
}

static hpgc_status for_nodes(moving *work, piece_function *visit, piece_sums *sums)
{
    return hpgc_for_pieces(work->self->call, "move", work->costs.size, visit, work, sums);
}

static hpgc_status load_directly(problem *graph, run *call, intake *found)
{
    moving *work = (moving *)((char *)graph - offsetof(moving, found.grid));
    optimiser *self = work->self;
    graph->solver = self->solver;
    self->solver = NULL;
    if (graph->solver)
        graph->solver->shape.warm = graph->shape.warm;
    else
        TRY(hpgc_solver_create(&graph->shape, call, &graph->solver));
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
    const solver *kept = work->self->solver;
    const field *costs = &work->costs;
    const hpgc_type type = costs->kernel->type;
    const int half = costs->neighbours / 2;
    grid_problem *grid = &work->found.grid;
    hpgc_array arcs[MAX_NEIGHBOURS] = {{0}};
    TRY(hpgc_grid_problem_init(grid, &costs->model->lattice, &costs->call->options));
    work->found.chosen = &grid->base;
    if (is_direct(costs)) {
        work->direct = *grid->base.class;
        work->direct.load = load_directly;
        grid->base.class = &work->direct;
        grid->base.least_lane_bits = kept ? kept->shape.lane_bits : 0;
    } else {
        TRY(for_nodes(work, build_nodes, NULL));
        TRY(for_nodes(work, add_head_excess, NULL));
        for (int d = 0; d < half; d++) {
            arcs[half + d] =
                (hpgc_array){cost_at(costs, work->planes->arcs, d * costs->nodes), type};
            arcs[half - 1 - d] = (hpgc_array){
                cost_at(costs, work->planes->arcs, costs->edges + d * costs->nodes), type};
        }
    }
    return hpgc_grid_problem_view(
        grid, &(hpgc_grid){.source = {work->planes->excess, type}, .arcs = arcs, .clip = true});
}

static hpgc_status pose_network(moving *work)
{
    enum { RUN = 1 << 16 };
    const field *costs = &work->costs;
    const hpgc_type type = costs->kernel->type;
    TRY(for_nodes(work, build_nodes, NULL));
    TRY(hpgc_for_pieces(costs->call, "move", (int64_t[]){costs->edges, 1, 1}, build_edges, work,
                        NULL));
    for (int end = 0; end < 2; end++)
        for (int64_t first = 0; first < costs->edges; first += RUN) {
            TRY(hpgc_run_poll(costs->call));
            costs->kernel->scatter(cost_at(costs, work->planes->edge_excess[end], first),
                                   costs->ends[end] + first, lesser(RUN, costs->edges - first),
                                   work->planes->excess);
        }
    if (costs->label_costs)
        TRY(hpgc_build_label_nodes(work));
    const hpgc_network network = {graph_nodes(costs),
                                  graph_edges(costs),
                                  {work->planes->excess, type},
                                  {0},
                                  {work->planes->links[0], HPGC_INT64},
                                  {work->planes->links[1], HPGC_INT64},
                                  {work->planes->arcs, type},
                                  {cost_at(costs, work->planes->arcs, graph_edges(costs)), type}};
    return hpgc_recognise(&work->found, &network, !costs->label_costs, costs->call);
}

hpgc_status hpgc_pose_move(moving *work)
{
    work->planes = work->costs.neighbours ? &work->self->on_grid : &work->self->listed;
    if (!work->planes->block)
        TRY(allocate_planes(work));
    memcpy(work->costs.ends, work->planes->links, sizeof work->costs.ends);
    return (work->costs.neighbours ? pose_grid : pose_network)(work);
}

void hpgc_end_move(moving *work, bool solved)
{
    problem *graph = work->found.chosen;
    if (solved && is_direct(&work->costs) && graph->shape.scheduler == HPGC_SCHEDULER_SWEEP) {
        work->self->solver = graph->solver;
        graph->solver = NULL;
    }
    hpgc_recognition_release(&work->found);
}
