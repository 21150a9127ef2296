/* The seeded cut (Boykov and Jolly 2001), and its banded form (Lombaert et al. 2005). */
#include "vision/segment_cut.h"

#include "runtime/status.h"

enum { SURVEYED_PIXELS = 1 << 20 }; /* with fewer, a smaller graph would not repay the survey */
enum { CHEAP_BOUNDARY = 3 }; /* a histogram's greatest odds, 9.7, over the length around a pixel */

typedef struct survey {
    const cut_terms *terms;
    _Atomic uint64_t high[AXES], from_end[AXES]; /* the second is the size less the low side */
} survey;

static void survey_row(void *context, span row, piece_sums *sums)
{
    survey *self = context;
    const int64_t *size = self->terms->edges.picture.view.size;
    int16_t excess[STRIP_LENGTH];
    hpgc_excess_row(self->terms, row, excess);
    while (row.length && excess[row.length - 1] == FORCED)
        row.length--;
    for (const int16_t *first = excess; row.length && *first == FORCED; first++, row.length--)
        row.at[X]++;
    if (!row.length)
        return;
    box around = {{size[X], size[Y], size[Z]}, {0}};
    include_with_rim(&around, row, size);
    sums->count++;
    FOR_EACH_AXIS (axis) {
        raise_peak(&self->high[axis], (uint64_t)around.high[axis]);
        raise_peak(&self->from_end[axis], (uint64_t)(size[axis] - around.low[axis]));
    }
}

/* A pixel whose excess is more than all its arcs is background in every minimum cut. */
static hpgc_status leave_out_forced(const cut_terms *terms, segmentation *task)
{
    survey self = {terms};
    piece_sums rows;
    TRY(hpgc_for_rows(task->call, "forced", &task->area, survey_row, &self, &rows));
    for (int axis = 0; rows.count && axis < AXES; axis++) {
        task->area.low[axis] = view_of(task)->size[axis] - (int64_t)self.from_end[axis];
        task->area.high[axis] = (int64_t)self.high[axis];
    }
    return HPGC_OK;
}

/* Histograms are too mild to force a pixel unless boundaries are cheap, and a box is tight. */
bool hpgc_seeks_forced(const segmentation *task)
{
    const hpgc_segmenter *asked = &task->asked;
    const bool sharp = asked->probabilities.data || asked->regional == HPGC_REGIONAL_MIXTURES ||
                       (asked->smoothness > 0 && asked->smoothness < CHEAP_BOUNDARY);
    return sharp && asked->method == HPGC_SEGMENT_CUT && task->classes == 2 &&
           volume_of(&task->area) >= SURVEYED_PIXELS;
}

hpgc_status hpgc_cut_terms(const cut_terms *terms, segmentation *task)
{
    if (hpgc_seeks_forced(task))
        TRY(leave_out_forced(terms, task));
    TRY(hpgc_check_room_for_terms(task));
    if (task->classes > 2)
        return hpgc_cut_classes(terms, task);
    cutter work;
    hpgc_status status = hpgc_cutter_open(&work, task->call, terms, &task->area);
    if (status == HPGC_OK)
        status = hpgc_cutter_solve(&work, terms, task);
    hpgc_cutter_close(&work);
    return status;
}

static hpgc_status narrow_to_band(const cut_terms *terms, segmentation *task, int factor)
{
    segmentation coarse;
    regional model = *terms->model;
    model.source.view = hpgc_thinned(&model.source.view, factor);
    hpgc_run_begin_step(task->call);
    hpgc_status status = hpgc_coarsen(task, terms->smoothness, factor, &coarse);
    if (status == HPGC_OK) {
        const cut_terms rough = hpgc_terms_of(&coarse.edges, coarse.seeds, &model, &coarse.asked);
        status = hpgc_cut_terms(&rough, &coarse);
    }
    hpgc_run_end_step(task->call);
    if (status == HPGC_OK)
        status =
            hpgc_seed_outside_band(task, &coarse, factor, (int)divide_up(task->asked.band, factor));
    task->result.cuts += coarse.result.cuts;
    hpgc_segmentation_close(&coarse);
    return status;
}

int hpgc_band_factor(const segmentation *task)
{
    return hpgc_fitting_factor(task, (int)lesser(task->asked.band + 1, 4));
}

static hpgc_status cut_with(const regional *model, segmentation *task)
{
    const cut_terms terms = hpgc_terms_of(&task->edges, task->seeds, model, &task->asked);
    const int factor = hpgc_band_factor(task);
    if (factor > 1)
        TRY(narrow_to_band(&terms, task, factor));
    TRY(hpgc_cut_terms(&terms, task));
    task->result.exact &= factor == 1;
    return HPGC_OK;
}

hpgc_status hpgc_seeded_cut(segmentation *task)
{
    regional model;
    hpgc_status status = hpgc_regional_learn(&model, task);
    if (status == HPGC_OK)
        status = cut_with(&model, task);
    hpgc_regional_release(&model);
    return status;
}
