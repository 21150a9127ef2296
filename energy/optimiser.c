/* Setting an optimiser up, choosing its method, and running it. */
#include "energy/optimiser.h"

#include "runtime/status.h"
#include "schedulers/merging.h"

static hpgc_status solve_exactly(optimiser *self)
{
    self->result.method =
        self->traits.convex && self->costs.labels > 2 ? HPGC_METHOD_DESCENT : HPGC_METHOD_ISHIKAWA;
    return (self->result.method == HPGC_METHOD_DESCENT ? hpgc_descend : hpgc_ishikawa)(self);
}

static const struct method {
    const char *name;
    method_function *run;
    bool starts_at_best_unaries; /* and not at label 0, unless it is given a start */
} METHODS[] = {
    [HPGC_METHOD_AUTO] = {"auto"},
    [HPGC_METHOD_EXPANSION] = {"expansion", hpgc_expand},
    [HPGC_METHOD_SWAP] = {"swap", hpgc_swap, true},
    [HPGC_METHOD_EXACT] = {"exact", solve_exactly, true},
    [HPGC_METHOD_ISHIKAWA] = {"ishikawa", hpgc_ishikawa},
    [HPGC_METHOD_DESCENT] = {"descent", hpgc_descend, true},
    [HPGC_METHOD_ICM] = {"icm", hpgc_icm, true},
    [HPGC_METHOD_EXHAUSTIVE] = {"exhaustive", hpgc_exhaust},
    [HPGC_METHOD_PYRAMID] = {"pyramid", hpgc_pyramid},
    [HPGC_METHOD_BP] = {"bp", hpgc_pass_messages},
    [HPGC_METHOD_TRWS] = {"trws", hpgc_pass_messages},
    [HPGC_METHOD_DP] = {"dp", hpgc_pass_messages},
    [HPGC_METHOD_SCANLINE] = {"scanline", hpgc_pass_messages},
};

const char *hpgc_method_name(hpgc_method method)
{
    return (size_t)method < COUNT_OF(METHODS) ? METHODS[method].name : NULL;
}

static hpgc_method method_for(const optimiser *self)
{
    static const double CHEAP_LAYER_EDGES = 1 << 23; /* a few seconds, and under a gigabyte */
    const field_traits *traits = &self->traits;
    const bool cheap = self->costs.labels <= 2 || traits->layer_edges <= CHEAP_LAYER_EDGES;
    if (traits->convex || (traits->submodular && cheap))
        return HPGC_METHOD_EXACT;
    return traits->semimetric && !traits->metric ? HPGC_METHOD_SWAP : HPGC_METHOD_EXPANSION;
}

hpgc_status hpgc_refresh(optimiser *self)
{
    TRY(hpgc_look_up_costs(&self->costs, self->now.labels, self->now.costs));
    return hpgc_evaluate(&self->costs, self->now.labels, self->now.costs, &self->energy);
}

void hpgc_end_cycle(optimiser *self)
{
    self->result.cycles++;
    if (self->search.after_cycle)
        self->search.after_cycle(self->search.context, self->result.cycles,
                                 hpgc_public_energy(&self->costs, self->energy));
}

static void lay_out(optimiser *self, arena *block)
{
    for (size_t i = 0; i <= COUNT_OF(self->spare); i++) {
        assignment *one = i ? &self->spare[i - 1] : &self->now;
        CARVE(block, self->costs.nodes, one->labels);
        one->costs = carve(block, self->costs.nodes, self->costs.cost_bytes);
    }
}

hpgc_status hpgc_optimiser_open(optimiser *self, const hpgc_model *model, const hpgc_search *asked,
                                run *call)
{
    *self = (optimiser){.call = call,
                        .search = asked ? *asked : (hpgc_search){0},
                        .result = {.bound = -INFINITY, .gap = INFINITY},
                        .bound = -INFINITY};
    if (!hpgc_method_name(self->search.method))
        return FAIL(HPGC_INVALID, "%d is not a method", (int)self->search.method);
    if (self->search.cycles < 0)
        return FAIL(HPGC_INVALID, "the cycles must be 0 or more, not %d", self->search.cycles);
    hpgc_run_report(call, "loading", 0);
    TRY(hpgc_field_load(&self->costs, model, self->search.method != HPGC_METHOD_EXPANSION, call));
    arena block = {0};
    lay_out(self, &block);
    TRY(ALLOCATE(call->account, block.bytes, self->assignments));
    lay_out(self, &(arena){self->assignments});
    self->started = self->search.start.data != NULL;
    return self->started ? hpgc_read_labelling(&self->costs, &self->search.start, self->now.labels)
                         : HPGC_OK;
}

void hpgc_optimiser_close(optimiser *self)
{
    hpgc_field_release(&self->costs);
    hpgc_release(self->assignments);
    hpgc_release(self->on_grid.block);
    hpgc_release(self->listed.block);
    hpgc_release(self->solver);
}

static hpgc_status start_at_best_unaries(optimiser *self)
{
    const field *costs = &self->costs;
    int32_t *best = self->now.labels;
    for (int label = 1; label < costs->labels; label++)
        for (int64_t v = 0; v < costs->nodes; v++) {
            TRY(poll_at(costs, v));
            best[v] = unary_of(costs, v, label) < unary_of(costs, v, best[v]) ? label : best[v];
        }
    return HPGC_OK;
}

/* For two labels that are not submodular, QPBO decides what it can before any move is made. */
static hpgc_status start_from_qpbo(optimiser *self)
{
    for (int64_t v = 0; v < self->costs.nodes; v++)
        self->spare[1].labels[v] = !self->now.labels[v];
    TRY(hpgc_fuse_into(self, &self->spare[1]));
    self->result.exact = self->result.converged && !self->costs.label_costs;
    self->result.converged = false;
    return HPGC_OK;
}

/* Runs one method for a start, in the first half of the progress. Its cycles are not reported. */
static hpgc_status start_from(optimiser *self, hpgc_search first)
{
    const hpgc_search asked = self->search;
    hpgc_labelling before = self->result;
    double *part = self->call->part;
    const double end = part[1];
    TRY(hpgc_refresh(self));
    self->search = first;
    self->result.method = first.method;
    part[1] = (part[0] + end) / 2;
    const hpgc_status status = METHODS[first.method].run(self);
    part[0] = part[1];
    part[1] = end;
    self->search = asked;
    before.cuts = self->result.cuts;
    self->result = before;
    return status;
}
static hpgc_status run_method(optimiser *self)
{
    const bool automatic = self->search.method == HPGC_METHOD_AUTO;
    if (METHODS[self->search.method].run != hpgc_pass_messages)
        TRY(hpgc_traits_of(&self->costs, &self->traits));
    /* A few cuts are quicker than messages even on a forest, and a watcher needs cuts. */
    const bool cuts = self->watcher || self->traits.convex ||
                      (self->traits.submodular && self->costs.labels == 2);
    bool acyclic = false;
    if ((automatic || self->search.method == HPGC_METHOD_EXACT) && !cuts)
        TRY(hpgc_suits_dp(&self->costs, &acyclic));
    if (acyclic) {
        self->result.method = HPGC_METHOD_DP;
        return hpgc_pass_messages(self);
    }
    self->result.method = automatic ? method_for(self) : self->search.method;
    /* Expansions move whole regions, which swaps of a noisy start leave in pieces. */
    const bool expands = automatic && self->result.method == HPGC_METHOD_SWAP && !self->started;
    /* Where edges favour different labels, moves see only part of the energy; modes see all. */
    const bool modes = automatic && !self->traits.submodular && !self->traits.semimetric &&
                       !self->costs.label_costs;
    if (expands)
        TRY(start_from(
            self, (hpgc_search){HPGC_METHOD_EXPANSION, self->search.cycles, self->search.seed}));
    else if (!self->started && (modes || METHODS[self->result.method].starts_at_best_unaries))
        TRY(start_at_best_unaries(self));
    if (modes)
        TRY(start_from(self, (hpgc_search){HPGC_METHOD_ICM}));
    TRY(hpgc_refresh(self));
    if (automatic && self->costs.labels == 2 && !self->traits.submodular)
        TRY(start_from_qpbo(self));
    return METHODS[self->result.method].run(self);
}

static bool crosses_blocks(const field *costs, int64_t edge, int64_t side)
{
    int64_t ends[2];
    hpgc_edge_ends(costs, edge, ends);
    const span tail = span_of_node(costs->size, ends[0]), head = span_of_node(costs->size, ends[1]);
    bool crosses = false;
    FOR_EACH_AXIS (axis)
        crosses |= tail.at[axis] / side != head.at[axis] / side;
    return crosses;
}

/* Blocks are labelled on their own when the edges between them weigh nothing. */
static hpgc_status run_partitioned(optimiser *self)
{
    field *costs = &self->costs;
    hpgc_options *options = &self->call->options;
    char *const weights = costs->weights;
    char *within;
    TRY(hpgc_allocate(self->call->account, (size_t)costs->edges, costs->cost_bytes, &within));
    const int64_t side = block_side(options, costs->model->lattice.neighbours);
    for (int64_t edge = 0; edge < costs->edges && poll_at(costs, edge) == HPGC_OK; edge++)
        if (!crosses_blocks(costs, edge, side))
            memcpy(cost_at(costs, within, edge), cost_at(costs, weights, edge), costs->cost_bytes);
    costs->weights = within;
    /* A profile is of the blocks' tasks, whose merges find nothing to do. */
    options->scheduler = self->watcher ? HPGC_SCHEDULER_HIERARCHICAL : HPGC_SCHEDULER_AUTO;
    const hpgc_status status = run_method(self);
    options->scheduler = HPGC_SCHEDULER_PARTITIONED;
    costs->weights = weights;
    hpgc_release(within);
    TRY(status);
    self->result.exact = self->result.converged = false;
    self->bound = -INFINITY;
    return hpgc_refresh(self);
}

static void report_bound(optimiser *self)
{
    hpgc_labelling *result = &self->result;
    const scalar least = self->costs.real ? self->bound : ceill(self->bound);
    const scalar bound = result->exact ? self->energy : least;
    const bool infinite = self->energy > self->costs.finite_most;
    result->bound = infinite && result->exact ? INFINITY : (double)bound;
    if (result->bound > bound && !result->exact)
        result->bound = nextafter(result->bound, -INFINITY);
    result->gap = result->exact ? 0 : infinite ? INFINITY : (double)(self->energy - bound);
}

hpgc_status hpgc_optimise(optimiser *self)
{
    const bool partitioned = self->call->options.scheduler == HPGC_SCHEDULER_PARTITIONED;
    TRY((partitioned ? run_partitioned : run_method)(self));
    report_bound(self);
    return HPGC_OK;
}
