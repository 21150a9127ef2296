/* A segmentation that outlives its call. It needs no picture: a stroke only changes excesses. */
#include <inttypes.h>

#include "runtime/options.h"
#include "runtime/status.h"
#include "vision/segment_grabcut.h"

struct hpgc_scribbler {
    memory account;
    segmentation task;
    cut_terms terms; /* only their unit lasts */
    cutter work;
    int16_t *unmarked; /* each pixel's excess without a seed */
};

static hpgc_status load(hpgc_scribbler *self)
{
    segmentation *task = &self->task;
    task->area = whole_of(view_of(task));
    TRY(hpgc_cutter_open(&self->work, task->call, &self->terms, &task->area));
    TRY(ALLOCATE(&self->account, view_of(task)->pixels, self->unmarked));
    self->terms.seeds = task->labels; /* all zeros as yet */
    return hpgc_write_capacities(task->call, &self->terms,
                                 &(capacities){task->area, self->unmarked});
}

static hpgc_status learn_and_load(hpgc_scribbler *self)
{
    segmentation *task = &self->task;
    task->least_bytes = hpgc_least_for_scribbler;
    TRY(hpgc_segmentation_open(task));
    if (task->classes > 2)
        return FAIL(HPGC_INVALID, "a scribbler takes two classes, not %d", task->classes);
    grabcut loop = {0};
    regional model = {0};
    mixture mixtures[2] = {0};
    hpgc_status status;
    if (task->asked.method == HPGC_SEGMENT_GRABCUT) {
        status = hpgc_grabcut_learn(&loop, task, mixtures, &self->terms);
    } else {
        status = hpgc_regional_learn(&model, task);
        self->terms = hpgc_terms_of(&task->edges, task->seeds, &model, &task->asked);
    }
    if (status == HPGC_OK)
        status = load(self);
    hpgc_grabcut_close(&loop);
    hpgc_regional_release(&model);
    return status;
}

hpgc_status hpgc_scribbler_create(const hpgc_image *picture, const hpgc_segmenter *segmenter,
                                  const hpgc_options *options, hpgc_scribbler **scribbler)
{
    run call;
    segmentation task;
    hpgc_scribbler *self = NULL;
    TRY(hpgc_segmentation_check(&task, picture, segmenter));
    if (!scribbler)
        return FAIL(HPGC_INVALID, "the place for the scribbler is NULL");
    if (task.asked.method > HPGC_SEGMENT_GRABCUT || task.asked.band)
        return FAIL(HPGC_INVALID, "a scribbler takes the cut or grabcut method, with no band");
    TRY(hpgc_run_begin(&call, options, view_of(&task)->pixels));
    hpgc_status status = ALLOCATE(call.account, 1, self);
    if (status == HPGC_OK) {
        self->account = *call.account;
        hpgc_rehome(self, call.account = &self->account);
        self->task = task;
        self->task.call = &call;
        status = learn_and_load(self);
        self->task.call = NULL;
    }
    hpgc_run_end(&call);
    if (status == HPGC_OK)
        *scribbler = self;
    else
        hpgc_scribbler_free(self);
    return status;
}

void hpgc_scribbler_free(hpgc_scribbler *scribbler)
{
    if (!scribbler)
        return;
    hpgc_cutter_close(&scribbler->work);
    hpgc_segmentation_close(&scribbler->task);
    hpgc_release(scribbler->unmarked);
    memory last = scribbler->account;
    hpgc_rehome(scribbler, &last);
    hpgc_release(scribbler);
}

hpgc_status hpgc_scribbler_paint(hpgc_scribbler *scribbler, const int64_t *pixels, int64_t count,
                                 int seed)
{
    if (!scribbler || count < 0 || (count && !pixels))
        return FAIL(HPGC_INVALID, "the scribbler or its stroke is missing");
    if (seed < HPGC_UNMARKED || seed > HPGC_OBJECT)
        return FAIL(HPGC_INVALID, "a stroke's seed is 0, 1 or 2, not %d", seed);
    const image *view = view_of(&scribbler->task);
    for (int64_t i = 0; i < count; i++)
        if (pixels[i] < 0 || pixels[i] >= view->pixels)
            return FAIL(HPGC_INVALID, "the stroke has pixel %" PRId64 ", of only %" PRId64,
                        pixels[i], view->pixels);
    for (int64_t i = 0; i < count; i++) {
        const int16_t excess = seeded_excess(seed, scribbler->unmarked[pixels[i]]);
        scribbler->task.seeds[pixels[i]] = (uint8_t)seed;
        hpgc_cutter_set(&scribbler->work, span_of_node(view->size, pixels[i]), &excess);
    }
    return HPGC_OK;
}

hpgc_status hpgc_scribbler_solve(hpgc_scribbler *scribbler, const hpgc_options *options,
                                 uint8_t *labels, hpgc_segmented *result)
{
    if (!scribbler || !labels)
        return FAIL(HPGC_INVALID, "the scribbler or the place for the labels is NULL");
    segmentation *task = &scribbler->task;
    hpgc_options own;
    TRY(hpgc_options_resolve(options, &own));
    if (scribbler->work.live) /* the solver has scratch for so many */
        own.threads =
            (int)lesser(own.threads ? own.threads : HPGC_MAX_THREADS, task->result.threads);
    run call;
    TRY(hpgc_run_begin(&call, &own, view_of(task)->pixels));
    call.account = &scribbler->account;
    task->call = &call;
    task->result.cuts = 0;
    hpgc_status status = hpgc_cutter_solve(&scribbler->work, &scribbler->terms, task);
    if (status == HPGC_OK && task->asked.method == HPGC_SEGMENT_GRABCUT) {
        task->result.exact = false;
        status = hpgc_remove_specks(task);
    }
    return hpgc_segmentation_end(task, status, labels, result);
}
