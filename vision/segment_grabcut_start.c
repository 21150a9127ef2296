/*
 * GrabCut only finds a local minimum, so its start matters. The background is learnt from a rim
 * around the box. Pixels inside are ranked by how strange they are to it, and how deep they lie
 * behind edges; the object starts from the top ranks, and the background gains the bottom ones
 * (after Lempitsky et al. 2009).
 */
#include <stdlib.h>

#include "runtime/status.h"
#include "vision/segment_grabcut.h"

enum { SAMPLED = 1024, NEITHER = 2 };

/* Quantiles, among the unmarked pixels. */
static const double BACKGROUND_BELOW = 0.33, OBJECT_ABOVE = 0.6, FAMILIAR = 0.1, EXTREME = 0.8;
static const float DEPTH_SHARE = 0.25F; /* of a pixel's rank */

static int compare_values(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

typedef struct interval {
    float low, high;
} interval;

static interval quantiles_of(const segmentation *level, const float *values, double low,
                             double high)
{
    const int64_t unmarked = level->seeded[HPGC_UNMARKED], wanted = lesser(unmarked, SAMPLED);
    float sorted[SAMPLED] = {0};
    int64_t seen = 0, taken = 0, next = 0;
    FOR_EACH_ROW (row, &level->area) {
        const uint8_t *seeds = level->seeds + index_of(view_of(level)->size, row.at);
        for (int64_t i = 0; i < row.length; i++, values++)
            if (!seeds[i] && seen++ == next) {
                sorted[taken++] = *values;
                next = share(unmarked, taken, wanted);
            }
    }
    qsort(sorted, (size_t)wanted, sizeof *sorted, compare_values);
    return (interval){sorted[(int)(low * (double)wanted)], sorted[(int)(high * (double)wanted)]};
}

/* Maps the interval to run from 0 to 1, and caps the values there. */
static void normalise(const segmentation *level, float *values, interval range)
{
    const float scale = 1 / (range.high - range.low + 1e-6F);
    for (int64_t v = 0; v < volume_of(&level->area); v++)
        values[v] = values[v] <= range.high ? (values[v] - range.low) * scale : 1;
}

hpgc_status hpgc_grabcut_fathom(grabcut *self)
{
    const segmentation *coarse = &self->coarse;
    TRY(ALLOCATE(coarse->call->account, 2 * volume_of(&coarse->area), self->depths));
    self->ranks = self->depths + volume_of(&coarse->area);
    TRY(hpgc_find_depths(coarse, self->depths));
    normalise(coarse, self->depths,
              (interval){0, quantiles_of(coarse, self->depths, 0, EXTREME).high});
    return HPGC_OK;
}

static void cost_as_background(void *context, span row, piece_sums *sums)
{
    const grabcut *self = context;
    float costs[1][STRIP_LENGTH];
    (void)sums;
    hpgc_regional_costs(&self->model, row, 0, 1, costs);
    memcpy(self->ranks + index_within(&self->coarse.area, row.at), costs,
           (size_t)row.length * sizeof(float));
}

hpgc_status hpgc_grabcut_start(grabcut *self, const segmentation *task)
{
    const segmentation *coarse = &self->coarse;
    float *ranks = self->ranks;
    TRY(hpgc_learn_sides(self, task, task->seeds, true));
    if (task->seeded[HPGC_OBJECT] && !is_framed(task))
        return HPGC_OK;
    TRY(hpgc_for_rows(task->call, "rank", &coarse->area, cost_as_background, self, NULL));
    normalise(coarse, ranks, quantiles_of(coarse, ranks, FAMILIAR, EXTREME));
    for (int64_t v = 0; v < volume_of(&coarse->area); v++)
        ranks[v] += DEPTH_SHARE * (self->depths[v] - ranks[v]);
    const interval unsure = quantiles_of(coarse, ranks, BACKGROUND_BELOW, OBJECT_ABOVE);
    /* A small object on a flat background is above the quantile, but the background is at it. */
    const bool flat = unsure.high <= 0;
    FOR_EACH_ROW (row, &coarse->area)
        for (int64_t i = 0, v = index_of(view_of(coarse)->size, row.at); i < row.length; i++, v++) {
            const float rank = *ranks++;
            const bool object = flat ? rank > 0 : rank >= unsure.high;
            const int guess = object ? 1 : rank <= unsure.low ? 0 : NEITHER;
            coarse->labels[v] = (uint8_t)(coarse->seeds[v] ? coarse->seeds[v] - 1 : guess);
        }
    return hpgc_learn_sides(self, coarse, coarse->labels, true);
}
