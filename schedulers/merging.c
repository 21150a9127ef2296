#include "schedulers/merging.h"

#include "runtime/status.h"

static void put(solver *base, int plane, span nodes, const void *lanes)
{
    const merger *self = (merger *)base;
    self->kernel->put(&self->graph, plane, nodes, lanes);
}

static void get(const solver *base, int plane, span nodes, void *lanes)
{
    const merger *self = (const merger *)base;
    self->kernel->get(&self->graph, plane, nodes, lanes);
}

typedef struct merge_job {
    merger *self;
    run *call;
    int32_t first; /* the task that the job calls 0 */
    atomic_int ended;
} merge_job;

typedef struct watch {
    merge_job *shared;
    int worker;
} watch;

static bool give_up(void *context, int64_t steps)
{
    const watch *own = context;
    (void)steps;
    return hpgc_run_cancelled(own->shared->call, own->worker);
}

static void raise_clock(_Atomic uint32_t *clock, uint32_t to)
{
    uint32_t seen = *clock;
    while (seen < to && !atomic_compare_exchange_weak(clock, &seen, to)) {
    }
}

static void run_task(void *context, int32_t index, int worker)
{
    merge_job *shared = context;
    merger *self = shared->self;
    const hierarchy *tasks = &self->tasks;
    const int32_t task = shared->first + index, parent = tasks->links[task].parent;
    search own = {tasks->regions[task], self->clocks[task], give_up, &(watch){shared, worker}};
    (task < tasks->first[1] ? self->kernel->solve : self->kernel->merge)(&self->graph, &own);
    self->task_steps[task] = own.steps;
    raise_clock(&self->clocks[parent == NO_TASK ? task : parent], own.clock);
    const double ended = ++shared->ended;
    if (worker == 0)
        hpgc_run_report(shared->call, "solving", 0.2 + 0.7 * ended / tasks->first[tasks->levels]);
}

static hpgc_status solve(solver *base, run *call)
{
    merger *self = (merger *)base;
    const hierarchy *tasks = &self->tasks;
    const bool merges = base->shape.scheduler != HPGC_SCHEDULER_PARTITIONED;
    const bool by_level = call->options.policy == HPGC_POLICY_LEVELS;
    merge_job shared = {self, call, 0, 0};
    job work = {"trees", run_task, &shared,
                .no_stealing = call->options.policy == HPGC_POLICY_STATIC};
    if (merges && !by_level) {
        work.tasks = tasks->first[tasks->levels];
        work.links = tasks->links;
    }
    for (int level = 0; level < (merges && by_level ? tasks->levels : 1); level++) {
        shared.first = tasks->first[level];
        work.leaves = tasks->first[level + 1] - shared.first;
        TRY(hpgc_run_job(call, &work));
    }
    for (int32_t task = 0; task < tasks->first[tasks->levels]; task++)
        base->steps += self->task_steps[task];
    return HPGC_OK;
}

static const solver_class MERGER = {put, get, NULL, solve};

static const tree_kernel *find_kernel(const solver_shape *shape)
{
    const tree_kernel *const *kernel = hpgc_tree_kernels;
    while ((*kernel)->neighbours != shape->neighbours || (*kernel)->lane_bits != shape->lane_bits)
        kernel++;
    return *kernel;
}

hpgc_status hpgc_lay_out_trees(const solver_shape *shape, const run *call, arena *block)
{
    const int64_t *size = shape->size, nodes = size[X] * size[Y] * size[Z];
    if (nodes > INT32_MAX)
        return FAIL(HPGC_TOO_LARGE, "the %s scheduler takes grids of under 2^31 nodes, not %lld",
                    hpgc_scheduler_name(shape->scheduler), (long long)nodes);
    const bool flat = dimensions_of(shape->neighbours) == 2;
    const int64_t side = shape->scheduler == HPGC_SCHEDULER_SERIAL ? nodes
                         : call->options.block                     ? call->options.block
                                                                   : (flat ? 32 : 16);
    const int fan_in = call->options.fan_in ? call->options.fan_in : flat ? 4 : 8;

    merger laid = {{&MERGER, *shape}, find_kernel(shape), {.size = {size[X], size[Y], size[Z]}}};
    merger *self = carve(block, 1, sizeof *self);
    TRY(hpgc_hierarchy_lay_out(&laid.tasks, size, side, fan_in, block));
    CARVE(block, laid.tasks.first[laid.tasks.levels], laid.clocks);
    CARVE(block, laid.tasks.first[laid.tasks.levels], laid.task_steps);
    CARVE(block, nodes, laid.graph.fenced);
    laid.graph.nodes = carve(block, nodes, laid.kernel->node_bytes);
    if (self)
        *self = laid;
    return HPGC_OK;
}
