/*
 * Alpha-expansion and alpha-beta swap (Boykov, Veksler and Zabih 2001): cycles of moves over the
 * labels.
 */
#include "energy/swap.h"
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
    swapping swaps;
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

static hpgc_status swap_label(cycling *work, int label)
{
    const int64_t since = work->tried[label];
    work->tried[label] = work->version;
    return since == work->version ? HPGC_OK
                                  : hpgc_swap_label(&work->swaps, label, work->order, since);
}

static bool has_one_label(const optimiser *self)
{
    const int32_t *labels = self->now.labels;
    return memcmp(labels, labels + 1, (size_t)(self->costs.nodes - 1) * sizeof *labels) == 0;
}

static hpgc_status run_cycles(cycling *work, hpgc_status (*move_label)(cycling *, int))
{
    optimiser *self = work->self;
    const int labels = self->costs.labels;
    for (int label = 0; label < labels; label++)
        work->order[label] = label;
    if (move_label == swap_label)
        TRY(hpgc_swap_open(&work->swaps, self, &work->version));
    else if (has_one_label(self))
        work->tried[self->now.labels[0]] = work->version; /* it has nowhere to go */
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
    TRY(ALLOCATE(self->call->account, 2 * labels, work.tried));
    work.order = (int32_t *)(work.tried + labels);
    const hpgc_status status = run_cycles(&work, move_label);
    hpgc_swap_close(&work.swaps);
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
