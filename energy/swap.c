/*
 * The swaps of one label with each greater one. A swap cuts only the patches of nodes that may
 * change, unless they are so many that the whole grid, in SIMD lanes, is quicker.
 */
#include "energy/swap.h"

#include "runtime/status.h"

static int64_t room_for_candidates(const optimiser *self)
{
    enum { ALWAYS = 64 };
    const field *costs = &self->costs;
    /* Patches are judged in doubles, and a profile adds up cuts of one shape. */
    if (!self->traits.semimetric || (!costs->real && costs->node_most >= 0x1p53) || self->watcher)
        return 0;
    /* A candidate takes as long as this many nodes of a whole grid. */
    const int64_t nodes = costs->cost_bytes == sizeof(int32_t) ? 12 : 3;
    return costs->neighbours ? greater(ALWAYS, costs->nodes / nodes) : costs->nodes;
}

static void lay_out(swapping *work, arena *block)
{
    const field *costs = &work->costs;
    CARVE(block, costs->nodes, work->sorted);
    CARVE(block, costs->labels + 2, work->starts);
    CARVE(block, costs->nodes, work->members[0]);
    CARVE(block, costs->nodes, work->touched);
    CARVE(block, work->room, work->candidates);
    CARVE(block, work->room ? costs->nodes : 0, work->indices);
    CARVE(block, work->room + 1, work->stack);
    CARVE(block, 1 + (costs->neighbours ? work->room * costs->neighbours : 2 * costs->edges),
          work->ties);
}

hpgc_status hpgc_swap_open(swapping *work, optimiser *self, int64_t *version)
{
    const field *costs = &self->costs;
    const int half = costs->neighbours / 2;
    *work = (swapping){self, *costs, .room = room_for_candidates(self)};
    work->version = version;
    for (int d = 0; d < half; d++)
        work->strides[d] = stride_of(costs->size, costs->neighbours, half + d);
    arena block = {0};
    lay_out(work, &block);
    TRY(hpgc_allocate(self->call->account, block.bytes, 1, &work->block));
    lay_out(work, &(arena){work->block});
    return half || !work->room ? HPGC_OK : hpgc_list_incidences(costs, costs->edges, &work->lists);
}

void hpgc_swap_close(const swapping *work)
{
    hpgc_release(work->block);
    hpgc_release_incidences(&work->lists);
}

/* In spare 1 the nodes with either label have the first, and in spare 2 the second. */
static void offer_swap(void *context, const box *piece, piece_sums *sums)
{
    const swapping *work = context;
    const field *costs = &work->costs;
    const int32_t pair[2] = {work->pair[0], work->pair[1]};
    uint8_t either[STRIP_LENGTH];
    int32_t offered[2][STRIP_LENGTH];
    (void)sums;
    for (int64_t i = 0; i < first_row(piece).length; i++) {
        offered[0][i] = pair[0];
        offered[1][i] = pair[1];
    }
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(costs->size, row.at);
        const int32_t *now = work->self->now.labels + first;
        for (int64_t i = 0; i < row.length; i++)
            either[i] = (now[i] == pair[0]) | (now[i] == pair[1]);
        for (int which = 0; which < 2; which++) {
            const assignment out = work->self->spare[1 + which];
            const node_run nodes = {
                row.length, now, offered[which], cost_at(costs, work->self->now.costs, first),
                cost_at(costs, costs->unaries, pair[which] * costs->nodes + first)};
            costs->kernel->apply(&nodes, either, out.labels + first,
                                 cost_at(costs, out.costs, first));
        }
    }
}

static hpgc_status swap_whole(swapping *work, bool *improved)
{
    optimiser *self = work->self;
    const assignment keep = self->spare[1], take = self->spare[2];
    if (work->stale)
        TRY(hpgc_evaluate(&self->costs, self->now.labels, self->now.costs, &self->energy));
    work->stale = false;
    TRY(hpgc_for_pieces(self->call, "swap", self->costs.size, offer_swap, work, NULL));
    TRY(hpgc_try_move(self, &(move){keep, {take.labels}, take.costs, -1}, improved));
    for (int which = 0; which < 2 && *improved && work->room; which++)
        for (int64_t i = 0; i < work->counts[which]; i++) {
            TRY(poll_at(&self->costs, i + 1));
            if (self->now.labels[work->members[which][i]] != work->pair[which])
                touch(work, work->members[which][i]);
        }
    return HPGC_OK;
}

static hpgc_status sort_by_label(const swapping *work)
{
    const field *costs = &work->costs;
    const int32_t *labels = work->self->now.labels;
    int64_t *next = work->starts + 1; /* where each label's next node goes: at last, its end */
    memset(work->starts, 0, (size_t)(costs->labels + 2) * sizeof *work->starts);
    for (int64_t v = 0, nodes = costs->nodes; v < nodes; v++)
        next[labels[v] + 1]++;
    for (int label = 1; label < costs->labels; label++)
        next[label] += next[label - 1];
    for (int64_t v = 0, nodes = costs->nodes; v < nodes; v++) {
        TRY(poll_at(costs, v));
        work->sorted[next[labels[v]]++] = v;
    }
    return HPGC_OK;
}

static void choose_second(swapping *work, int label)
{
    work->pair[1] = label;
    work->members[1] = work->sorted + work->starts[label];
    work->counts[1] = work->starts[label + 1] - work->starts[label];
}

/* The second label's list goes stale, but is not needed until the nodes are sorted again. */
static void list_first(swapping *work)
{
    const int32_t *labels = work->self->now.labels;
    int64_t count = 0;
    for (int which = 0; which < 2; which++)
        for (int64_t i = 0; i < work->counts[which]; i++) {
            const int64_t node = work->members[0][count] = work->members[which][i];
            count += labels[node] == work->pair[0];
        }
    work->counts[0] = count;
}

hpgc_status hpgc_swap_label(swapping *work, int label, const int32_t *order, int64_t since)
{
    TRY(sort_by_label(work));
    work->since = since;
    work->pair[0] = label;
    work->counts[0] = 0;
    choose_second(work, label);
    list_first(work);
    for (int i = 0; i < work->costs.labels; i++) {
        choose_second(work, order[i]);
        if (order[i] <= label || work->counts[0] + work->counts[1] == 0)
            continue;
        TRY(hpgc_run_poll(work->self->call));
        bool whole = true, improved = false;
        if (work->room)
            TRY(hpgc_swap_patches(work, &whole, &improved));
        work->stale |= improved;
        if (whole)
            TRY(swap_whole(work, &improved));
        if (improved)
            list_first(work);
        *work->version += improved;
    }
    return HPGC_OK;
}
