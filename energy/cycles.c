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

typedef struct swapping {
    const optimiser *self;
    int32_t pair[2];
} swapping;

/* In spare 1 the nodes with either label have the first, and in spare 2 the second. */
static void offer_swap(void *context, const box *piece, piece_sums *sums)
{
    const swapping work = *(const swapping *)context;
    const field *costs = &work.self->costs;
    uint8_t either[STRIP_LENGTH];
    int32_t offered[2][STRIP_LENGTH];
    (void)sums;
    for (int64_t i = 0; i < first_row(piece).length; i++) {
        offered[0][i] = work.pair[0];
        offered[1][i] = work.pair[1];
    }
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(costs->size, row.at);
        const int32_t *now = work.self->now.labels + first;
        for (int64_t i = 0; i < row.length; i++)
            either[i] = (now[i] == work.pair[0]) | (now[i] == work.pair[1]);
        for (int which = 0; which < 2; which++) {
            const assignment out = work.self->spare[1 + which];
            const node_run nodes = {
                row.length, now, offered[which], cost_at(costs, work.self->now.costs, first),
                cost_at(costs, costs->unaries, work.pair[which] * costs->nodes + first)};
            costs->kernel->apply(&nodes, either, out.labels + first,
                                 cost_at(costs, out.costs, first));
        }
    }
}

static hpgc_status swap_pair(cycling *work, int32_t a, int32_t b)
{
    optimiser *self = work->self;
    if (!work->population[a] && !work->population[b])
        return HPGC_OK;
    const assignment keep = self->spare[1], take = self->spare[2];
    bool improved;
    TRY(hpgc_for_pieces(self->call, "swap", self->costs.size, offer_swap, &(swapping){self, {a, b}},
                        NULL));
    TRY(hpgc_try_move(self, &(move){keep, {take.labels}, take.costs, -1}, &improved));
    work->version += improved;
    if (improved) {
        int64_t firsts = 0;
        for (int64_t v = 0, nodes = self->costs.nodes; v < nodes; v++)
            firsts += self->now.labels[v] == a;
        work->population[b] += work->population[a] - firsts;
        work->population[a] = firsts;
    }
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
