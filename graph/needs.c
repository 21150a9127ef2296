/* The memory that a one-shot cut will need. */
#include "graph/cuts.h"
#include "runtime/status.h"

static hpgc_status solver_footprint(solver_shape shape, int lane_bits, const run *call,
                                    size_t *need)
{
    shape.lane_bits = lane_bits;
    TRY(hpgc_solver_bytes(&shape, call, need));
    *need = hpgc_footprint(call->account, *need);
    return HPGC_OK;
}

static size_t array_footprint(const run *call, int64_t count, size_t item_bytes)
{
    return hpgc_footprint(call->account, (size_t)count * item_bytes);
}

/* `extra` is what the kind of problem may hold beside the solver, at the most. */
static hpgc_status need_of_cut(const problem *planned, const run *call, size_t extra,
                               hpgc_memory_need *need)
{
    size_t least, most;
    TRY(solver_footprint(planned->shape, 16, call, &least));
    most = least; /* lanes that the grid is too large for are never allocated */
    for (int lane_bits = 32; lane_bits <= 64; lane_bits *= 2)
        if (solver_footprint(planned->shape, lane_bits, call, &most) != HPGC_OK)
            break;
    const size_t labels = array_footprint(call, planned->nodes, 1);
    const size_t proof =
        call->options.verify ? array_footprint(call, planned->nodes, sizeof(int64_t)) : 0;
    const bool costed =
        call->options.verify || planned->shape.scheduler == HPGC_SCHEDULER_PARTITIONED;
    *need =
        (hpgc_memory_need){least + proof + (costed ? labels : 0), most + proof + labels + extra};
    return HPGC_OK;
}

/* To measure a gap, two labellings are kept while one cut follows the other. */
static hpgc_status need_of(problem *planned, const run *call, size_t extra, hpgc_memory_need *need)
{
    if (!need)
        return FAIL(HPGC_INVALID, "the place for the memory need is NULL");
    if (!measures_gap(&call->options))
        return need_of_cut(planned, call, extra, need);
    hpgc_memory_need rough, exact;
    TRY(need_of_cut(planned, call, extra, &rough));
    planned->shape.scheduler =
        planned->shape.neighbours ? HPGC_SCHEDULER_SWEEP : HPGC_SCHEDULER_HIERARCHICAL;
    TRY(need_of_cut(planned, call, extra, &exact));
    const size_t both = array_footprint(call, planned->nodes, 2);
    *need = (hpgc_memory_need){both + (rough.least > exact.least ? rough.least : exact.least),
                               both + (rough.most > exact.most ? rough.most : exact.most)};
    return HPGC_OK;
}

hpgc_status hpgc_grid_memory(const hpgc_lattice *lattice, const hpgc_options *options,
                             hpgc_memory_need *need)
{
    grid_problem self;
    run call;
    int64_t nodes;
    TRY(hpgc_count_nodes(lattice, (int64_t[AXES]){0}, &nodes));
    TRY(hpgc_run_plan(&call, options, nodes));
    TRY(hpgc_grid_problem_init(&self, lattice, &call.options));
    return need_of(&self.base, &call, 0, need);
}

hpgc_status hpgc_network_memory(int64_t nodes, int64_t edges, const hpgc_options *options,
                                hpgc_memory_need *need)
{
    network_problem self;
    run call;
    TRY(hpgc_run_plan(&call, options, nodes));
    TRY(hpgc_network_problem_init(&self, nodes, edges, &call.options));
    if (call.options.scheduler == HPGC_SCHEDULER_SWEEP)
        return FAIL(HPGC_INVALID, "the sweep scheduler takes only grids");
    /* New numbers for the nodes, push-relabel's four lists, and each edge's arc. */
    const size_t index_bytes = greater(nodes, 2 * edges) < INT32_MAX ? 4 : 8;
    const size_t extra = array_footprint(&call, nodes, sizeof(int32_t)) +
                         array_footprint(&call, nodes + 1, 4 * index_bytes) +
                         (call.options.verify ? array_footprint(&call, edges + 1, index_bytes) : 0);
    return need_of(&self.base, &call, extra, need);
}
