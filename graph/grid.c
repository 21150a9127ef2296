/* One-shot cuts of grids. */
#include <hpgc/grid.h>

#include "graph/grid_problem.h"
#include "runtime/status.h"

hpgc_status hpgc_cut_grid(const hpgc_grid *grid, const hpgc_options *options, uint8_t *labels,
                          hpgc_cut *cut)
{
    grid_problem self;
    run call;
    TRY(hpgc_grid_problem_init(&self, grid ? &grid->lattice : NULL, options));
    TRY(hpgc_grid_problem_view(&self, grid));
    TRY(hpgc_run_begin(&call, options, self.base.nodes));
    const hpgc_status status = hpgc_solve_problem(&self.base, &call, labels, cut);
    hpgc_release(self.base.solver);
    hpgc_run_end(&call);
    return status;
}

static hpgc_status solver_footprint(solver_shape shape, int lane_bits, const run *call, size_t *need)
{
    shape.lane_bits = lane_bits;
    TRY(hpgc_solver_bytes(&shape, call, need));
    *need = hpgc_footprint(call->account, *need);
    return HPGC_OK;
}

hpgc_status hpgc_grid_memory(const hpgc_lattice *lattice, const hpgc_options *options,
                             hpgc_memory_need *need)
{
    grid_problem self;
    run call;
    size_t least, most;
    if (!need)
        return FAIL(HPGC_INVALID, "the place for the memory need is NULL");
    TRY(hpgc_grid_problem_init(&self, lattice, options));
    TRY(hpgc_run_plan(&call, options, self.base.nodes));
    TRY(solver_footprint(self.base.shape, 16, &call, &least));
    TRY(solver_footprint(self.base.shape, 64, &call, &most));
    const size_t labels = hpgc_footprint(call.account, (size_t)self.base.nodes);
    const bool checked = call.options.verify || call.options.scheduler == HPGC_SCHEDULER_PARTITIONED;
    *need = (hpgc_memory_need){least + (checked ? labels : 0), most + labels};
    return HPGC_OK;
}
