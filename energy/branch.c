/*
 * Best-first branch-and-bound, with one queue for all workers.
 *
 * A branch waits with the best floor that is known for it, at first its parent's. A worker takes
 * the lowest, and raises its floor by the cheapest means that rules it out: the tree's estimate,
 * the last flow, a cut. If none does, the branch is split or, if it is a leaf, is the new best.
 *
 * Energies and indices are compared as pairs, and only what cannot win is dropped. So the order of
 * the work changes the number of cuts, but never the answer.
 *
 * Until there is a mask, and while the queue is full, children go to the worker's own stack.
 */
#include "energy/branch.h"

#include <string.h>

#include "energy/branch_cut.h"
#include "graph/grid_problem.h"
#include "runtime/beacon.h"
#include "runtime/clock.h"
#include "runtime/status.h"

enum { USUAL_QUEUE = 1 << 18, STACK = HPGC_MAX_DEPTH * HPGC_MAX_CHILDREN };

static const int64_t MOST_CONSTANT = INT64_C(1) << 61;
static const double WAIT_SECONDS = 0.005;

typedef struct candidate {
    hpgc_branch branch;
    int64_t floor;
    int32_t depth; /* -1 for the guess */
} candidate;

typedef struct searcher {
    alignas(CACHE_LINE) run own; /* its cuts run in this */
    struct tree_search *shared;
    int worker;
    bounder bounds;
    candidate *stack;
    int64_t stacked, bounded, cuts;
} searcher;

typedef struct tree_search {
    beacon news; /* for idle workers */
    run *call;
    const hpgc_tree *tree;
    double deadline;
    searcher *team;
    int size;
    atomic_bool halted, has_mask;

    pthread_mutex_t lock; /* for all that follows */
    candidate *heap;
    int64_t waiting, room;
    int busy;
    candidate best;
    uint8_t *labels;
    int64_t covered;
    const char *fault; /* of the tree */
} tree_search;

static bool precedes(const candidate *a, const candidate *b)
{
    return a->floor != b->floor ? a->floor < b->floor : a->branch.first < b->branch.first;
}

static void push(tree_search *self, candidate added)
{
    int64_t at = self->waiting++;
    for (; at && precedes(&added, &self->heap[(at - 1) / 2]); at = (at - 1) / 2)
        self->heap[at] = self->heap[(at - 1) / 2];
    self->heap[at] = added;
}

static candidate pop(tree_search *self)
{
    candidate *heap = self->heap;
    const candidate top = heap[0], last = heap[--self->waiting];
    int64_t at = 0;
    for (int64_t child; (child = 2 * at + 1) < self->waiting; at = child) {
        child += child + 1 < self->waiting && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return top;
}

/* The floor that rules a branch out. */
static int64_t enough_for(tree_search *self, const hpgc_branch *branch)
{
    pthread_mutex_lock(&self->lock);
    const int64_t enough = self->best.floor + (branch->first < self->best.branch.first);
    pthread_mutex_unlock(&self->lock);
    return enough;
}

static bool blame(tree_search *self, const char *fault)
{
    pthread_mutex_lock(&self->lock);
    self->fault = self->fault ? self->fault : fault;
    pthread_mutex_unlock(&self->lock);
    return false;
}

static bool should_halt(void *context, const hpgc_progress *unused)
{
    (void)unused;
    const searcher *own = context;
    tree_search *self = own->shared;
    if (hpgc_run_cancelled(self->call, own->worker) ||
        (self->has_mask && seconds_now() > self->deadline))
        self->halted = true;
    return self->halted;
}

/* Like the next few, returns false if the search must halt. */
static bool raise_floor(searcher *own, candidate *next)
{
    tree_search *self = own->shared;
    const hpgc_tree *tree = self->tree;
    bounder *bounds = &own->bounds;
    hpgc_bound *terms = &bounds->terms;
    terms->constant = terms->first = 0;
    terms->end = volume_of(&bounds->whole);
    own->bounded++;
    if (!tree->bound(tree->context, &next->branch, terms))
        return blame(self, "the tree could not bound a branch");
    if (terms->constant < -MOST_CONSTANT || terms->constant > MOST_CONSTANT)
        return blame(self, "a bound's constant is beyond 2^61");
    if (hpgc_weigh_arcs(&bounds->solver->shape, terms->arcs) < 0)
        return blame(self, "a bound has a pairwise term that is not from 0 to 2^24");
    hpgc_bounder_load(bounds, &own->own);
    const int64_t enough = enough_for(self, &next->branch);
    int64_t floor = hpgc_bounder_floor(bounds);
    if (floor < enough) {
        own->cuts++;
        if (hpgc_bounder_cut(bounds, &own->own, enough) != HPGC_OK || bounds->solver->gave_up)
            return false;
        floor = hpgc_bounder_floor(bounds);
    }
    if (own->own.cancelled)
        return false;
    next->floor = next->branch.count == 1 ? floor : greater(next->floor, floor);
    return true;
}

static bool are_parts(const hpgc_branch *whole, const hpgc_branch *parts, int count)
{
    total sum = 0;
    for (int i = 0; i < count; i++) {
        if (parts[i].count < 1 || parts[i].first < whole->first)
            return false;
        sum += parts[i].count;
    }
    return sum == whole->count;
}

static bool split(searcher *own, const candidate *parent)
{
    tree_search *self = own->shared;
    const hpgc_tree *tree = self->tree;
    hpgc_branch parts[HPGC_MAX_CHILDREN] = {{0}};
    const int count = tree->split(tree->context, &parent->branch, parts);
    if (count < 2 || count > HPGC_MAX_CHILDREN)
        return blame(self, "a branch must split into from 2 to 16 children");
    if (!are_parts(&parent->branch, parts, count))
        return blame(self, "a branch's children must share out its hypotheses");
    if (parent->depth == HPGC_MAX_DEPTH)
        return blame(self, "the tree is more than 1024 levels deep");
    candidate *children = own->stack + own->stacked; /* the most promising last */
    for (int i = 0; i < count; i++) {
        candidate child = {parts[i], parent->floor, parent->depth + 1};
        if (tree->estimate)
            child.floor = greater(child.floor, tree->estimate(tree->context, &parts[i]));
        int at = i;
        for (; at && precedes(&children[at - 1], &child); at--)
            children[at] = children[at - 1];
        children[at] = child;
    }
    own->stacked += count;
    return true;
}

static bool visit(searcher *own, candidate *next)
{
    tree_search *self = own->shared;
    if (next->floor < enough_for(self, &next->branch) && !raise_floor(own, next))
        return false;
    if (next->branch.count > 1 && next->floor < enough_for(self, &next->branch))
        return split(own, next);
    pthread_mutex_lock(&self->lock);
    if (precedes(next, &self->best)) {
        self->best = *next;
        hpgc_bounder_read(&own->bounds, self->labels);
        self->has_mask = true;
    }
    self->covered += next->depth < 0 ? 0 : next->branch.count;
    pthread_mutex_unlock(&self->lock);
    return true;
}

/* Hands the stack to the queue if it may, and finds the next branch. Under the lock. */
static bool take(searcher *own, candidate *next)
{
    tree_search *self = own->shared;
    if (own->worker == 0)
        hpgc_run_report(self->call, "searching",
                        (double)self->covered / (double)self->tree->root.count);
    if (self->has_mask && self->waiting + own->stacked <= self->room)
        while (own->stacked)
            push(self, own->stack[--own->stacked]);
    if (!own->stacked && !self->waiting)
        return false;
    *next = own->stacked ? own->stack[--own->stacked] : pop(self);
    return true;
}

static void search(void *context, int32_t task, int worker)
{
    (void)task;
    tree_search *self = context;
    searcher *own = &self->team[worker];
    for (bool held = false; !should_halt(own, NULL);) {
        candidate next;
        const unsigned seen = self->news.count;
        pthread_mutex_lock(&self->lock);
        self->busy -= held;
        held = take(own, &next);
        self->busy += held;
        const bool over = !self->busy, spare = self->waiting;
        pthread_mutex_unlock(&self->lock);
        if (over || spare)
            hpgc_beacon_flash(&self->news);
        if (over)
            return;
        if (!held) {
            hpgc_beacon_await(&self->news, seen, WAIT_SECONDS);
        } else if (!visit(own, &next)) {
            own->stack[own->stacked++] = next;
            self->halted = true;
        }
    }
}

/* Concurrent searchers cut alone, and a single one with all the workers. */
static hpgc_status equip(tree_search *self, int worker, const solver_shape *shape, int32_t ceiling)
{
    searcher *own = &self->team[worker];
    const run *call = self->call;
    own->shared = self;
    own->worker = worker;
    own->own = (run){call->options, call->account, .workers = self->size > 1 ? 1 : call->workers,
                     .hired = call->hired};
    own->own.options.progress = should_halt;
    own->own.options.progress_context = self->team; /* the calling thread sets everyone up */
    if (!own->stack)
        TRY(ALLOCATE(call->account, STACK, own->stack));
    hpgc_bounder_close(&own->bounds);
    TRY(hpgc_bounder_open(&own->bounds, &own->own, self->tree, shape, ceiling));
    own->own.options.progress_context = own;
    return HPGC_OK;
}

static hpgc_status search_in_lanes(tree_search *self, const solver_shape *shape, int32_t ceiling)
{
    const hpgc_tree *tree = self->tree;
    self->halted = self->has_mask = false;
    self->waiting = self->covered = self->busy = 0;
    self->best = (candidate){{0}, INT64_MAX};
    for (int worker = 0; worker < self->size; worker++) {
        self->team[worker].stacked = 0;
        TRY(equip(self, worker, shape, ceiling));
    }
    candidate root = {tree->root, -2 * MOST_CONSTANT};
    if (tree->estimate)
        root.floor = greater(root.floor, tree->estimate(tree->context, &tree->root));
    push(self, root);
    if (tree->guess && !visit(self->team, &(candidate){*tree->guess, root.floor, -1}))
        self->halted = true;
    TRY(hpgc_run_job(self->call, &(job){"search", search, self, self->size}));
    return self->fault ? FAIL(HPGC_INVALID, "%s", self->fault) : HPGC_OK;
}

static hpgc_status search_all(tree_search *self)
{
    const hpgc_tree *tree = self->tree;
    solver_shape shape = {
        .neighbours = tree->lattice.neighbours, .scheduler = HPGC_SCHEDULER_SWEEP, .warm = true};
    TRY(hpgc_count_nodes(&tree->lattice, shape.size, &(int64_t){0}));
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
    TRY(check_tree(tree));
    tree_search self = {
        .call = call,
        .tree = tree,
        .deadline = tree->time_limit > 0 ? seconds_now() + tree->time_limit : INFINITY,
        .size = tree->concurrent ? call->workers : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .room = lesser(tree->queue ? tree->queue : USUAL_QUEUE, tree->root.count),
    };
    self.labels = labels;
    TRY(ALLOCATE(call->account, self.size, self.team));
    hpgc_beacon_init(&self.news);
    const hpgc_status status = search_all(&self);
    *result = sum_up(&self);
    for (int worker = 0; worker < self.size; worker++) {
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
    const int64_t at_once = tree->concurrent ? clamp(tree->root.count, 1, HPGC_MAX_THREADS) : 1;
    run call;
    uint8_t *mask = NULL;
    hpgc_searched found = {0};
    hpgc_status status = hpgc_run_begin(&call, options, pixels * at_once);
    if (status == HPGC_OK) {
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
