#include "schedulers/merging.h"

#include <string.h>

#include "kernels/preflow.h"
#include "kernels/tally.h"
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

static box whole_of(const merger *self)
{
    return self->tasks.regions[self->tasks.first[self->tasks.levels] - 1];
}

/* A search, and when to give it up. */
typedef struct watched {
    search task;
    run *call;
    int worker;
    int64_t patience; /* in steps */
} watched;

static bool give_up(search *task)
{
    const watched *self = (watched *)task;
    return hpgc_run_cancelled(self->call, self->worker) || task->steps > self->patience;
}

static watched watch(box region, run *call, int worker)
{
    return (watched){{region, give_up}, call, worker, INT64_MAX};
}

/* The graph's arcs that are a region's share, if all nodes have as many. */
static int64_t arcs_in(const merger *self, const box *region)
{
    const double fraction = (double)volume_of(region) / (double)greater(1, self->graph.size[X]);
    return (int64_t)(fraction * (double)self->base.shape.arcs);
}

/* Whether under one node in 16, of a sample, has an excess or a deficit. */
static bool has_few_roots(const merger *self)
{
    const int64_t nodes = self->graph.size[X], samples = lesser(1024, nodes / 16);
    int roots = 0;
    for (int i = 0; i < samples; i++) {
        int64_t excess = 0;
        const span node = {{(int64_t)(i * UINT64_C(2654435761) % (uint64_t)nodes), 0, 0}, 1};
        self->kernel->get(&self->graph, PLANE_EXCESS, node, &excess);
        roots += excess != 0;
    }
    return 16 * roots < samples;
}

/*
 * Where roots are everywhere, paths are short: the trees take up to some 20 steps for each node and
 * arc, and push-relabel several times as long. Where they are few, the trees win at once or never.
 */
static int64_t patience_for(const merger *self, const box *region)
{
    enum { LEAST_STEPS = 1 << 14, STEPS_AMONG_ROOTS = 64 };
    if (!self->base.shape.rescue)
        return INT64_MAX;
    const int64_t elements = volume_of(region) + arcs_in(self, region);
    return LEAST_STEPS +
           (self->few_roots ? 3 * volume_of(region) + elements / 4 : STEPS_AMONG_ROOTS * elements);
}

typedef struct merge_job {
    merger *self;
    run *call;
    tally *tallies; /* for each worker, if operations are counted */
    int32_t first;  /* the task that the job calls 0 */
    atomic_int ended;
} merge_job;

static void take_census(const merger *self, int32_t task, int worker, tally *counts)
{
    const box *region = &self->tasks.regions[task];
    task_census *row = &self->base.shape.census->tasks[task];
    while (task >= self->tasks.first[row->level + 1])
        row->level++;
    row->worker = worker;
    row->nodes = volume_of(region);
    row->bytes = row->nodes * (int64_t)(self->kernel->node_bytes + 1) +
                 arcs_in(self, region) * (int64_t)self->kernel->link_bytes;
    hpgc_tally_drain(counts, self->kernel->widths, row->stages, row->traffic);
}

static void run_task(void *context, int32_t index, int worker)
{
    merge_job *shared = context;
    merger *self = shared->self;
    const hierarchy *tasks = &self->tasks;
    const int32_t task = shared->first + index, parent = tasks->links[task].parent;
    watched own = watch(tasks->regions[task], shared->call, worker);
    own.patience = patience_for(self, &own.task.region);
    own.task.root_depth = self->root_depth;
    own.task.counts = shared->tallies ? &shared->tallies[worker] : NULL;
    if (!self->abandoned[task] && volume_of(&own.task.region))
        (task < tasks->first[1] ? self->kernel->solve : self->kernel->merge)(&self->graph,
                                                                             &own.task);
    if (self->abandoned[task] || own.task.steps > own.patience)
        self->abandoned[parent == NO_TASK ? task : parent] = true;
    if (own.task.counts)
        take_census(self, task, worker, own.task.counts);
    const double ended = ++shared->ended;
    if (worker == 0)
        hpgc_run_report(shared->call, "solving", 0.2 + 0.7 * ended / tasks->first[tasks->levels]);
}

static hpgc_status run_levels(merger *self, run *call, int levels, tally *tallies)
{
    const hierarchy *tasks = &self->tasks;
    const bool by_level = call->options.policy == HPGC_POLICY_LEVELS || levels == 1;
    merge_job shared = {self, call, tallies};
    job work = {TREES_JOB,
                run_task,
                &shared,
                .tasks = tasks->first[levels],
                .links = by_level ? NULL : tasks->links,
                .no_stealing = call->options.policy == HPGC_POLICY_STATIC};
    for (int level = 0; level < (by_level ? levels : 1); level++) {
        shared.first = tasks->first[level];
        work.leaves = tasks->first[level + 1] - shared.first;
        TRY(hpgc_run_job(call, &work));
    }
    return HPGC_OK;
}

static hpgc_status run_counted(merger *self, run *call, int levels)
{
    census *counts = self->base.shape.census;
    tally *tallies;
    hpgc_release(counts->tasks);
    counts->tasks = NULL;
    counts->count = self->tasks.first[levels];
    TRY(ALLOCATE(counts->account, counts->count, counts->tasks));
    TRY(ALLOCATE(counts->account, call->workers, tallies));
    const hpgc_status status = run_levels(self, call, levels, tallies);
    hpgc_release(tallies);
    return status;
}

static void mark_all_moved(merger *self)
{
    const box whole = whole_of(self);
    memset(self->graph.moved, true, (size_t)divide_up(volume_of(&whole), NODES_A_MOVED_FLAG));
}

/* Finishes the flow by push-relabel, and then grows the trees, which meet nowhere. */
static hpgc_status rescue(merger *self, run *call)
{
    const preflow_kernel *const *kernel = hpgc_preflow_kernels;
    while ((*kernel)->lane_bits != self->kernel->lane_bits ||
           (*kernel)->index_bits != self->kernel->index_bits)
        kernel++;
    void *scratch;
    watched own = watch(whole_of(self), call, 0);
    TRY(hpgc_allocate(call->account, (size_t)self->graph.size[X] + 1, (*kernel)->scratch_bytes,
                      &scratch));
    (*kernel)->maximise(&self->graph, &own.task, scratch);
    hpgc_release(scratch);
    TRY(hpgc_run_poll(call));
    self->kernel->solve(&self->graph, &own.task);
    mark_all_moved(self);
    return hpgc_run_poll(call);
}

static hpgc_status solve(solver *base, run *call)
{
    merger *self = (merger *)base;
    const int levels = base->shape.scheduler == HPGC_SCHEDULER_PARTITIONED ? 1 : self->tasks.levels;
    self->few_roots = base->shape.rescue && has_few_roots(self);
    mark_all_moved(self);
    TRY(base->shape.census ? run_counted(self, call, levels)
                           : run_levels(self, call, levels, NULL));
    return self->abandoned[self->tasks.first[self->tasks.levels] - 1] ? rescue(self, call)
                                                                      : HPGC_OK;
}

static int64_t shift(solver *base, const int64_t node[AXES], int64_t arc_or_excess, int64_t amount)
{
    merger *self = (merger *)base;
    const int64_t id = index_of(self->graph.size, node);
    return self->kernel->shift(&self->graph, self->graph.place ? self->graph.place[id] : id,
                               arc_or_excess, amount);
}

static hpgc_status solve_again(solver *base, run *call)
{
    merger *self = (merger *)base;
    watched own = watch(whole_of(self), call, 0);
    own.patience = patience_for(self, &own.task.region);
    self->kernel->repair(&self->graph, &own.task);
    TRY(hpgc_run_poll(call));
    return own.task.steps > own.patience ? rescue(self, call) : HPGC_OK;
}

static void visit_run(const merger *self, int64_t id, int64_t end, span_visitor *visit,
                      void *context)
{
    const int32_t *original = self->base.shape.original;
    while (id < end) {
        span nodes = span_of_node(self->graph.size, original ? original[id] : id);
        if (!original)
            nodes.length = lesser(end - id, self->graph.size[X] - nodes.at[X]);
        visit(context, nodes);
        id += nodes.length;
    }
}

static void take_moved(solver *base, span_visitor *visit, void *context)
{
    const merger *self = (merger *)base;
    const box whole = whole_of(self);
    uint8_t *const flags = self->graph.moved;
    uint8_t *const end = flags + divide_up(volume_of(&whole), NODES_A_MOVED_FLAG);
    for (uint8_t *flag = flags; (flag = memchr(flag, true, (size_t)(end - flag)));) {
        const int64_t first = (flag - flags) * NODES_A_MOVED_FLAG;
        if (visit)
            visit_run(self, first, lesser(first + NODES_A_MOVED_FLAG, volume_of(&whole)), visit,
                      context);
        *flag++ = false;
    }
}

static const solver_class MERGER = {put, get, NULL, solve, shift, solve_again, take_moved};

static const tree_kernel *find_kernel(const solver_shape *shape)
{
    const bool wide = shape->wide_indices || greater(shape->size[X], shape->arcs) >= INT32_MAX;
    const int index_bits = wide && !shape->neighbours ? 64 : 32;
    const tree_kernel *const *kernel =
        shape->neighbours ? hpgc_grid_tree_kernels : hpgc_general_tree_kernels;
    while ((*kernel)->neighbours != shape->neighbours || (*kernel)->lane_bits != shape->lane_bits ||
           (*kernel)->index_bits != index_bits || (*kernel)->counted != (shape->census != NULL))
        kernel++;
    return *kernel;
}

static hpgc_status lay_out_tasks(const solver_shape *shape, const hpgc_options *options,
                                 hierarchy *tasks, arena *block)
{
    const int64_t *size = shape->size;
    const bool solid = shape->neighbours && dimensions_of(shape->neighbours) == 3;
    const int fan_in = options->fan_in ? options->fan_in : solid ? 8 : 4;
    if (shape->scheduler == HPGC_SCHEDULER_SERIAL)
        return hpgc_hierarchy_lay_out(tasks, size, size[X] + size[Y] + size[Z], fan_in, block);
    if (!shape->parts)
        return hpgc_hierarchy_lay_out(tasks, size, block_side(options, shape->neighbours), fan_in,
                                      block);
    TRY(hpgc_hierarchy_lay_out(tasks, (int64_t[]){shape->parts, 1, 1}, 1, fan_in, block));
    for (int32_t task = 0; block->base && task < tasks->first[tasks->levels]; task++) {
        box *region = &tasks->regions[task];
        region->low[X] = shape->starts[region->low[X]];
        region->high[X] = shape->starts[region->high[X]];
    }
    return HPGC_OK;
}

hpgc_status hpgc_lay_out_trees(const solver_shape *shape, const run *call, arena *block)
{
    const int64_t *size = shape->size, nodes = size[X] * size[Y] * size[Z];
    if (shape->neighbours && nodes >= INT32_MAX)
        return FAIL(HPGC_TOO_LARGE,
                    "the grid is too large for the %s scheduler, which takes under 2^31 nodes",
                    hpgc_scheduler_name(shape->scheduler));
    merger laid = {
        {&MERGER, *shape},
        find_kernel(shape),
        {.size = {size[X], size[Y], size[Z]}, .place = shape->place, .anchored = shape->anchored}};
    merger *self = carve(block, 1, sizeof *self);
    TRY(lay_out_tasks(shape, &call->options, &laid.tasks, block));
    CARVE(block, laid.tasks.first[laid.tasks.levels], laid.abandoned);
    CARVE(block, nodes, laid.graph.fenced);
    CARVE(block, divide_up(nodes, NODES_A_MOVED_FLAG), laid.graph.moved);
    laid.graph.nodes = carve(block, nodes + 1, laid.kernel->node_bytes);
    laid.graph.links = carve(block, shape->arcs, laid.kernel->link_bytes);
    if (self)
        *self = laid;
    return HPGC_OK;
}
