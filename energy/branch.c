/* Checks a tree, equips the workers that search it, and sums up what they found. */
#include <string.h>

#include "energy/branch_search.h"
#include "graph/grid_problem.h"
#include "runtime/clock.h"
#include "runtime/status.h"

enum { USUAL_QUEUE = 1 << 18 };

/* Concurrent searchers cut alone, and a single one with all the workers. */
static hpgc_status equip(tree_search *self, searcher *own, const solver_shape *shape,
                         int32_t ceiling)
{
    const run *call = self->call;
    own->shared = self;
    own->stacked = own->worker = 0;
    own->next_dive = self->tree->guess ? DIVE_GAP : 0;
    own->own = (run){call->options, call->account, .workers = self->size > 1 ? 1 : call->workers,
                     .hired = call->hired};
    own->own.options.progress = hpgc_search_halts;
    own->own.options.progress_context = own;
    if (!own->stack)
        TRY(ALLOCATE(call->account, STACK, own->stack));
    return hpgc_bounder_open(&own->bounds, &own->own, self->tree, shape, ceiling);
}

static solver_shape shape_of(const hpgc_tree *tree)
{
    const hpgc_lattice *lattice = &tree->lattice;
    solver_shape shape = {{1, 1, 1}, lattice->neighbours, 16, HPGC_SCHEDULER_SWEEP, .warm = true};
    for (int axis = 0; axis < lattice->dimensions; axis++)
        shape.size[axis] = lattice->shape[lattice->dimensions - 1 - axis];
    return shape;
}

static int64_t queue_room(const hpgc_tree *tree)
{
    return lesser(tree->queue ? tree->queue : USUAL_QUEUE, tree->root.count);
}

static double searcher_bytes(const run *call, const hpgc_tree *tree, const solver_shape *shape)
{
    return hpgc_bounder_bytes(call, tree, shape) +
           (double)hpgc_footprint(call->account, STACK * sizeof(candidate));
}

double hpgc_least_for_tree(const run *call, const hpgc_tree *tree)
{
    const solver_shape shape = shape_of(tree);
    return searcher_bytes(call, tree, &shape) + (double)queue_room(tree) * sizeof(candidate);
}

static hpgc_status search_in_lanes(tree_search *self, const solver_shape *shape, int32_t ceiling)
{
    self->halted = self->has_mask = false;
    self->waiting = self->covered = self->busy = 0;
    self->best = (candidate){{0}, INT64_MAX};
    for (int i = 0; i < self->size; i++)
        hpgc_bounder_close(&self->team[i].bounds);
    /* As many as may work at once, if twice their memory is there. */
    const double each = searcher_bytes(self->call, self->tree, shape);
    while (self->size > 1 && hpgc_check_room(self->call->account, 2 * self->size * each) != HPGC_OK)
        self->size--;
    for (int i = 0; i < self->size; i++)
        TRY(equip(self, &self->team[i], shape, ceiling));
    return hpgc_run_search(self);
}

static hpgc_status search_all(tree_search *self)
{
    const hpgc_tree *tree = self->tree;
    solver_shape shape = shape_of(tree);
    const int64_t arcs = hpgc_weigh_arcs(&shape, tree->arcs);
    if (arcs < 0)
        return FAIL(HPGC_INVALID, "pairwise terms must be from 0 to %d", HPGC_MAX_PAIRWISE);
    const int32_t ceiling =
        1 + (int32_t)(tree->arcs_vary ? (int64_t)shape.neighbours * HPGC_MAX_PAIRWISE : arcs);
    TRY(ALLOCATE(self->call->account, self->room, self->heap));
    shape.lane_bits = ceiling <= NARROW_ARCS + 1 ? 16 : 32;
    TRY(search_in_lanes(self, &shape, ceiling));
    for (int worker = 0; worker < self->size; worker++)
        if (self->team[worker].bounds.solver->gave_up) {
            shape.lane_bits = 32;
            return search_in_lanes(self, &shape, ceiling);
        }
    return HPGC_OK;
}

static hpgc_searched sum_up(const tree_search *self)
{
    hpgc_searched result = {self->best.branch,
                            self->best.floor,
                            .exact = self->covered == self->tree->root.count,
                            .hypotheses = greater(self->covered, self->has_mask),
                            .threads = self->call->workers,
                            .peak_bytes = self->call->account->peak};
    int64_t floor = self->waiting ? lesser(self->heap[0].floor, result.energy) : result.energy;
    for (const searcher *own = self->team; own < self->team + self->size; own++) {
        result.bounds += own->bounded;
        result.cuts += own->cuts;
        for (int64_t i = 0; i < own->stacked; i++)
            floor = lesser(floor, own->stack[i].floor);
    }
    result.gap = self->has_mask ? result.energy - floor : INT64_MAX;
    return result;
}

static hpgc_status check_tree(const hpgc_tree *tree)
{
    if (!tree->split || !tree->bound)
        return FAIL(HPGC_INVALID, "a tree needs both its split and its bound");
    if (tree->root.count < 1 || tree->root.first < 0)
        return FAIL(HPGC_INVALID, "a tree needs a hypothesis, and indices from 0 up");
    if (tree->guess && (tree->guess->count != 1 || tree->guess->first < tree->root.first))
        return FAIL(HPGC_INVALID, "the guess is no leaf of the tree");
    if (!(tree->time_limit >= 0) || tree->queue < 0)
        return FAIL(HPGC_INVALID, "the time limit and the queue must be at least 0");
    return hpgc_check_stencil(&tree->lattice);
}

hpgc_status hpgc_search_tree(run *call, const hpgc_tree *tree, uint8_t *labels,
                             hpgc_searched *result)
{
    *result = (hpgc_searched){0};
    tree_search self = {
        .call = call,
        .tree = tree,
        .deadline = tree->time_limit > 0 ? seconds_now() + tree->time_limit : INFINITY,
        .size = tree->concurrent ? (int)lesser(call->workers, tree->root.count) : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .room = queue_room(tree),
    };
    self.labels = labels;
    TRY(ALLOCATE(call->account, call->workers, self.team));
    hpgc_beacon_init(&self.news);
    const hpgc_status status = search_all(&self);
    *result = sum_up(&self);
    for (int worker = 0; worker < call->workers; worker++) {
        hpgc_bounder_close(&self.team[worker].bounds);
        hpgc_release(self.team[worker].stack);
    }
    hpgc_beacon_destroy(&self.news);
    pthread_mutex_destroy(&self.lock);
    hpgc_release(self.team);
    hpgc_release(self.heap);
    return status;
}

hpgc_status hpgc_branch_and_mincut(const hpgc_tree *tree, const hpgc_options *options,
                                   uint8_t *labels, hpgc_searched *result)
{
    if (!tree || !labels)
        return FAIL(HPGC_INVALID, "the tree or the place for the labels is NULL");
    int64_t size[AXES], pixels;
    TRY(hpgc_count_nodes(&tree->lattice, size, &pixels));
    TRY(check_tree(tree));
    const int64_t at_once = tree->concurrent ? clamp(tree->root.count, 1, HPGC_MAX_THREADS) : 1;
    run call;
    uint8_t *mask = NULL;
    hpgc_searched found = {0};
    hpgc_status status = hpgc_run_begin(&call, options, pixels * at_once);
    if (status == HPGC_OK) {
        status = hpgc_check_room(call.account, (double)pixels + hpgc_least_for_tree(&call, tree));
        if (status == HPGC_OK)
            status = ALLOCATE(call.account, pixels, mask);
        if (status == HPGC_OK)
            status = hpgc_search_tree(&call, tree, mask, &found);
        hpgc_run_end(&call);
    }
    const bool answered = status == HPGC_OK || status == HPGC_CANCELLED;
    if (answered && mask && found.best.count)
        memcpy(labels, mask, (size_t)pixels);
    if (answered && result)
        *result = found;
    hpgc_release(mask);
    return status;
}
