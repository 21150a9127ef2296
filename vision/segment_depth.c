/*
 * How deep each pixel lies behind edges, seen from the background (after Wei et al. 2012): the
 * least sum of changes in colour along a path from a background seed. Changes no greater than half
 * the picture's mean one are free, so that shading and noise do not add up.
 */
#include "runtime/status.h"
#include "vision/segment_grabcut.h"

enum { SCANS = 4 };

typedef struct terrain {
    boundary edges;
    const box *area;
    float *steps[AXES]; /* from each pixel to the next along an axis */
} terrain;

static void measure_steps(void *context, span row, piece_sums *sums)
{
    const terrain *self = context;
    const int64_t first = index_within(self->area, row.at);
    edge_rows contrasts;
    hpgc_edge_contrasts(&self->edges, row, &contrasts);
    for (int axis = 0; axis < self->edges.neighbours / 2; axis++)
        for (int64_t i = 0; i < row.length; i++) {
            const float contrast = contrasts.along[axis][i];
            sums->cost.real += self->steps[axis][first + i] = contrast > 0 ? sqrtf(contrast) : 0;
            sums->count++;
        }
}

/* In C order if `way` is 1, and backwards if it is -1. */
static void scan(const terrain *self, int way, float free_step, float *depths)
{
    const box *area = self->area;
    const int64_t width = area->high[X] - area->low[X];
    const int64_t strides[AXES] = {1, width, width * (area->high[Y] - area->low[Y])};
    FOR_EACH_ROW (forwards, area) {
        int64_t at[AXES];
        FOR_EACH_AXIS (axis)
            at[axis] = way > 0 ? forwards.at[axis]
                               : area->low[axis] + area->high[axis] - 1 - forwards.at[axis];
        const int64_t first = index_within(area, at);
        for (int axis = Z; axis >= X; axis--) {
            if (axis != X && forwards.at[axis] == area->low[axis])
                continue;
            for (int64_t i = axis == X; i < forwards.length; i++) {
                const int64_t v = first + way * i, from = v - way * strides[axis];
                const float step = self->steps[axis][lesser(v, from)] - free_step;
                const float depth = depths[from] + (step > 0 ? step : 0);
                depths[v] = depth < depths[v] ? depth : depths[v];
            }
        }
    }
}

hpgc_status hpgc_find_depths(const segmentation *task, float *depths)
{
    const image *view = view_of(task);
    const int64_t pixels = volume_of(&task->area);
    terrain self = {{task->edges.picture, 2 * view->dimensions}, &task->area};
    piece_sums sums;
    TRY(ALLOCATE(task->call->account, view->dimensions * pixels, self.steps[X]));
    for (int axis = Y; axis < view->dimensions; axis++)
        self.steps[axis] = self.steps[X] + axis * pixels;
    FOR_EACH_ROW (row, &task->area) {
        const uint8_t *seeds = task->seeds + index_of(view->size, row.at);
        for (int64_t i = 0, v = index_within(&task->area, row.at); i < row.length; i++, v++)
            depths[v] = seeds[i] == HPGC_BACKGROUND ? 0 : 1e6F;
    }
    hpgc_status status =
        hpgc_for_rows(task->call, "depth", &task->area, measure_steps, &self, &sums);
    for (int pass = 0; pass < SCANS && status == HPGC_OK; pass++) {
        scan(&self, pass % 2 ? -1 : 1, (float)(sums.cost.real / 2 / (double)sums.count), depths);
        status = hpgc_run_poll(task->call);
    }
    hpgc_release(self.steps[X]);
    return status;
}
