#include "schedulers/solver.h"

#include "runtime/status.h"

static solver_layout *const LAYOUTS[] = {
    [HPGC_SCHEDULER_SWEEP] = hpgc_lay_out_sweeps,
    [HPGC_SCHEDULER_HIERARCHICAL] = hpgc_lay_out_trees,
    [HPGC_SCHEDULER_SERIAL] = hpgc_lay_out_trees,
    [HPGC_SCHEDULER_PARTITIONED] = hpgc_lay_out_trees,
};

hpgc_status hpgc_solver_bytes(const solver_shape *shape, const run *call, size_t *bytes)
{
    arena measured = {0};
    TRY(LAYOUTS[shape->scheduler](shape, call, &measured));
    *bytes = measured.bytes;
    return HPGC_OK;
}

hpgc_status hpgc_solver_create(const solver_shape *shape, run *call, solver **created)
{
    size_t bytes;
    TRY(hpgc_solver_bytes(shape, call, &bytes));
    arena block = {0};
    TRY(ALLOCATE(call->account, bytes, block.base));
    *created = (solver *)block.base;
    return LAYOUTS[shape->scheduler](shape, call, &block);
}
