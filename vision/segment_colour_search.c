/*
 * GrabCut twice: from its own start, and from the best mask of the colour prior, which is searched
 * on GrabCut's thinned view. The lower energy wins.
 *
 * A cut's energy leaves out each pixel's cheapest cost, which depends on the mixtures. So that is
 * added back to compare them, and the first run's is taken off the winner.
 */
#include "runtime/status.h"
#include "vision/segment_search.h"

enum { FIXED_POINT = 1024 }; /* sums of integers are the same in any order */

typedef struct attempt {
    segmentation task; /* a copy, with labels of its own */
    mixture mixtures[2];
    grabcut learner;
    cut_terms terms;
    double left_out;
} attempt;

static void add_left_out(void *context, span row, piece_sums *sums)
{
    const attempt *self = context;
    const cut_terms *terms = &self->terms;
    const int64_t first = index_of(view_of(&self->task)->size, row.at);
    float costs[2][STRIP_LENGTH];
    hpgc_regional_costs(terms->model, row, 0, 2, costs);
    terms->lean(terms->context, row, costs[1]);
    for (int64_t i = 0; i < row.length; i++) {
        const int seed = terms->seeds[first + i];
        const float cheapest = seed ? costs[seed - 1][i] : fminf(costs[0][i], costs[1][i]);
        const float discount = self->task.labels[first + i] ? self->learner.balloon : 0;
        sums->count += (int64_t)(FIXED_POINT * fminf(cheapest + discount, 1e6F));
    }
}

static hpgc_status grab(attempt *self, const segmentation *task)
{
    const box around = hpgc_area_with_rim(task);
    piece_sums sums;
    self->task = *task;
    self->task.labels = NULL;
    self->task.result.cuts = 0;
    TRY(ALLOCATE(task->call->account, view_of(task)->pixels, self->task.labels));
    TRY(hpgc_grabcut_learn(&self->learner, &self->task, self->mixtures, &self->terms));
    TRY(hpgc_cut_terms(&self->terms, &self->task));
    TRY(hpgc_for_rows(task->call, "energy", &around, add_left_out, self, &sums));
    self->left_out = (double)sums.count / FIXED_POINT;
    return hpgc_remove_specks(&self->task);
}

static hpgc_status search_colours(attempt *plain, segmentation *task)
{
    segmentation *coarse = &plain->learner.coarse;
    colour_prior prior;
    hpgc_searched found = {0};
    hpgc_status status = hpgc_colour_prior_open(&prior, &plain->learner, HPGC_MAX_COMPONENTS);
    if (status == HPGC_OK)
        status = hpgc_search_planted(&prior.planted, coarse, &found);
    hpgc_colour_prior_close(&prior);
    task->result.cuts += found.cuts;
    task->result.hypotheses = found.hypotheses;
    task->result.hypothesis = found.best.first;
    task->result.gap = coarse->result.gap;
    return status;
}

static void adopt(segmentation *task, const attempt *winner, const attempt *plain)
{
    memcpy(task->labels, winner->task.labels, (size_t)view_of(task)->pixels);
    task->result.energy = winner->task.result.energy + (winner->left_out - plain->left_out);
}

static hpgc_status compete(segmentation *task, attempt *plain, attempt *searched)
{
    run *call = task->call;
    const segmentation *coarse = &plain->learner.coarse;
    hpgc_run_begin_step(call);
    TRY(grab(plain, task));
    adopt(task, plain, plain);
    task->result.cuts = plain->task.result.cuts;
    hpgc_run_end_step(call);
    TRY(search_colours(plain, task));
    hpgc_run_begin_step(call);
    if (!memchr(coarse->labels, 1, (size_t)view_of(coarse)->pixels))
        return HPGC_OK;
    TRY(hpgc_learn_sides(&plain->learner, coarse, coarse->labels, true));
    memcpy(searched->mixtures, plain->mixtures, sizeof plain->mixtures);
    TRY(grab(searched, task));
    task->result.cuts += searched->task.result.cuts;
    if (searched->task.result.energy + (searched->left_out - plain->left_out) <
            task->result.energy &&
        memchr(searched->task.labels, 1, (size_t)view_of(task)->pixels))
        adopt(task, searched, plain);
    return HPGC_OK;
}

hpgc_status hpgc_colour_search(segmentation *task)
{
    attempt *attempts;
    TRY(ALLOCATE(task->call->account, 2, attempts));
    const hpgc_status status = compete(task, &attempts[0], &attempts[1]);
    for (int i = 0; i < 2; i++) {
        hpgc_grabcut_close(&attempts[i].learner);
        hpgc_release(attempts[i].task.labels);
    }
    hpgc_release(attempts);
    return status;
}
