/*
 * Best-first branch-and-bound, with one queue for all workers.
 *
 * A branch waits with the best floor that is known for it, at first its parent's. A worker takes
 * the lowest, and raises its floor by the cheapest means that rules it out: the tree's estimate,
 * the last flow, a cut. If none does, a leaf is the new best, and any other branch waits again, to
 * be split.
 *
 * Energies and indices are compared as pairs, and only what cannot win is dropped. So the order of
 * the work changes the number of cuts, but never the answer.
 *
 * Best-first alone would meet no leaf until the end, and so could abandon no cut. So now and then a
 * worker dives: it keeps children on its own stack, and follows the lowest down. It does the same
 * while the queue is full.
 */
#include "energy/branch_search.h"

#include "runtime/clock.h"
#include "runtime/status.h"

static const int64_t MOST_CONSTANT = INT64_C(1) << 61;
static const double WAIT_SECONDS = 0.005;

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

bool hpgc_search_halts(void *context, const hpgc_progress *unused)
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
    next->bounded = true;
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

/* Of siblings, the most promising is on top. */
static void stack_up(searcher *own, candidate added)
{
    candidate *at = own->stack + own->stacked++;
    for (; at > own->stack && at[-1].depth == added.depth && precedes(at - 1, &added); at--)
        at[0] = at[-1];
    *at = added;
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
    for (int i = 0; i < count; i++) {
        candidate child = {parts[i], parent->floor, parent->depth + 1};
        if (tree->estimate)
            child.floor = greater(child.floor, tree->estimate(tree->context, &parts[i]));
        stack_up(own, child);
    }
    return true;
}

static bool visit(searcher *own, candidate *next)
{
    tree_search *self = own->shared;
    const bool fresh = !next->bounded;
    if (fresh && next->floor < enough_for(self, &next->branch) && !raise_floor(own, next))
        return false;
    if (next->branch.count > 1 && next->floor < enough_for(self, &next->branch)) {
        if (fresh)
            stack_up(own, *next);
        return fresh || split(own, next);
    }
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

/* Hands the stack to the queue if it may, and replaces `next`. Under the lock. */
static bool take(searcher *own, candidate *next)
{
    tree_search *self = own->shared;
    if (own->worker == 0)
        hpgc_run_report(self->call, "searching",
                        (double)self->covered / (double)self->tree->root.count);
    const bool diving = own->bounded >= own->next_dive;
    if (diving && own->stacked && own->stack[own->stacked - 1].depth < next->depth)
        own->next_dive = DIVE_GAP + own->bounded * 5 / 4;
    /* Siblings have like flows, so they stay together unless that starves others or the order. */
    const bool kept = diving || (own->stacked && self->waiting &&
                                 own->stack[own->stacked - 1].floor <= self->heap[0].floor);
    if (self->has_mask && !kept && self->waiting + own->stacked <= self->room)
        while (own->stacked)
            push(self, own->stack[--own->stacked]);
    if (!own->stacked && !self->waiting)
        return false;
    *next = own->stacked ? own->stack[--own->stacked] : pop(self);
    return true;
}

static void search(void *context, int32_t task, int worker)
{
    tree_search *self = context;
    searcher *own = &self->team[task];
    own->worker = worker;
    candidate next = {0};
    for (bool held = false; !hpgc_search_halts(own, NULL);) {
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

hpgc_status hpgc_run_search(tree_search *self)
{
    const hpgc_tree *tree = self->tree;
    candidate root = {tree->root, -2 * MOST_CONSTANT};
    if (tree->estimate) { /* no cut can rule the root out, so this is floor enough */
        root.floor = greater(root.floor, tree->estimate(tree->context, &tree->root));
        root.bounded = root.branch.count > 1;
    }
    push(self, root);
    if (tree->guess && !visit(self->team, &(candidate){*tree->guess, root.floor, -1}))
        self->halted = true;
    TRY(hpgc_run_job(self->call, &(job){"search", search, self, self->size}));
    if (self->fault) /* a function that fails may be asking to cancel, which keeps the best mask */
        self->call->next_report = 0;
    TRY(hpgc_run_poll(self->call));
    return self->fault ? FAIL(HPGC_INVALID, "%s", self->fault) : HPGC_OK;
}
