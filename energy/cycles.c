/*
 * Alpha-expansion and alpha-beta swap (Boykov, Veksler and Zabih 2001): cycles of moves over the
 * labels.
 */
#include "energy/optimiser.h"
#include "runtime/random.h"
#include "runtime/status.h"

typedef struct cycling {
    optimiser *self;
    uint64_t random;
    int32_t *order;
    /*
     * The count of improvements so far, from 1; and for each label, what it was at its latest move.
     */
    int64_t version, *tried;
    int64_t *population; /* swap: the nodes with each label */
} cycling;

static void shuffle(cycling *work)
{
    for (int i = work->self->costs.labels - 1; work->self->search.seed && i > 0; i--) {
        const int other = (int)(next_random(&work->random) % (uint64_t)(i + 1));
        const int32_t kept = work->order[i];
        work->order[i] = work->order[other];
        work->order[other] = kept;
    }
}

static void report_progress(const cycling *work, int done)
{
    const optimiser *self = work->self;
    const double cycles = self->result.cycles + (double)done / self->costs.labels;
    hpgc_run_report(self->call, "labelling",
                    self->search.cycles ? cycles / self->search.cycles : cycles / (cycles + 2));
}

hpgc_status hpgc_expand_once(optimiser *self, int label, bool *improved)
{
    int32_t everywhere[STRIP_LENGTH];
    for (int i = 0; i < STRIP_LENGTH; i++)
        everywhere[i] = label;
    move offer = {
        self->now, {everywhere, true}, NULL, label, !self->costs.real && !self->costs.label_costs};
    TRY(hpgc_unary_plane(&self->costs, label, &offer.take_costs));
    return hpgc_try_move(self, &offer, improved);
}

/* Whether one exact expansion of a label leaves nothing for a second to do. */
static bool is_idempotent(const optimiser *self)
{
    return self->traits.metric && !self->costs.real;
}

static hpgc_status expand_label(cycling *work, int label)
{
    optimiser *self = work->self;
    if (work->tried[label] == work->version) /* nothing has changed since it last moved */
        return HPGC_OK;
    bool improved;
    TRY(hpgc_expand_once(self, label, &improved));
    work->version += improved;
    work->tried[label] = improved && !is_idempotent(self) ? 0 : work->version;
    return HPGC_OK;
}

static void count_labels(cycling *work)
{
    const optimiser *self = work->self;
    memset(work->population, 0, (size_t)self->costs.labels * sizeof *work->population);
    for (int64_t v = 0; v < self->costs.nodes; v++)
        work->population[self->now.labels[v]]++;
}

static hpgc_status swap_pair(cycling *work, int32_t a, int32_t b)
{
    optimiser *self = work->self;
    if (!work->population[a] && !work->population[b])
        return HPGC_OK;
    const assignment keep = self->spare[1], take = self->spare[2];
    const int32_t *now = self->now.labels;
    for (int64_t v = 0, nodes = self->costs.nodes; v < nodes; v++) {
        const int32_t label = now[v];
        keep.labels[v] = label == b ? a : label;
        take.labels[v] = label == a ? b : label;
    }
    bool improved;
    TRY(hpgc_look_up_costs(&self->costs, keep.labels, keep.costs));
    TRY(hpgc_look_up_costs(&self->costs, take.labels, take.costs));
    TRY(hpgc_try_move(self, &(move){keep, {take.labels}, take.costs, -1}, &improved));
    work->version += improved;
    if (improved)
        count_labels(work);
    return HPGC_OK;
}

/* Swaps a label with each greater one. */
static hpgc_status swap_label(cycling *work, int label)
{
    if (work->tried[label] == work->version)
        return HPGC_OK;
    work->tried[label] = work->version;
    for (int i = 0; i < work->self->costs.labels; i++)
        if (work->order[i] > label)
            TRY(swap_pair(work, label, work->order[i]));
    return HPGC_OK;
}

static hpgc_status run_cycles(cycling *work, hpgc_status (*move_label)(cycling *, int))
{
    optimiser *self = work->self;
    const int labels = self->costs.labels;
    for (int label = 0; label < labels; label++)
        work->order[label] = label;
    count_labels(work);
    for (int label = 0; label < labels && move_label == expand_label; label++)
        work->tried[label] =
            work->population[label] == self->costs.nodes; /* it has nowhere to go */
    while (!self->result.converged && has_cycles_left(self)) {
        shuffle(work);
        for (int i = 0; i < labels; i++) {
            report_progress(work, i);
            TRY(move_label(work, work->order[i]));
        }
        TRY(hpgc_evaluate(&self->costs, self->now.labels, self->now.costs, &self->energy));
        hpgc_end_cycle(self);
        self->result.converged = true;
        for (int label = 0; label < labels; label++)
            self->result.converged &= work->tried[label] == work->version;
    }
    return HPGC_OK;
}

static hpgc_status cycle(optimiser *self, hpgc_status (*move_label)(cycling *, int))
{
    const size_t labels = (size_t)self->costs.labels;
    cycling work = {self, self->search.seed, .version = 1};
    TRY(ALLOCATE(self->call->account, 3 * labels, work.tried));
    work.population = work.tried + labels;
    work.order = (int32_t *)(work.population + labels);
    const hpgc_status status = run_cycles(&work, move_label);
    hpgc_release(work.tried);
    return status;
}

hpgc_status hpgc_expand(optimiser *self)
{
    return cycle(self, expand_label);
}

hpgc_status hpgc_swap(optimiser *self)
{
    return cycle(self, swap_label);
}
