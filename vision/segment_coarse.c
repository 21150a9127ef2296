/* A smaller copy of a task. Each coarse pixel is the first of its cell of fine ones. */
#include "vision/segment_coarse.h"

#include "runtime/status.h"

enum { LEAST_SIDE = 8 };

image hpgc_thinned(const image *view, int factor)
{
    image thin = *view;
    thin.pixels = 1;
    FOR_EACH_AXIS (axis) {
        thin.pixels *= thin.size[axis] = divide_up(view->size[axis], factor);
        thin.first.stride[axis] *= factor;
    }
    return thin;
}

int hpgc_fitting_factor(const segmentation *task, int wanted)
{
    for (int axis = 0; axis < view_of(task)->dimensions; axis++)
        wanted = (int)lesser(wanted, (task->area.high[axis] - task->area.low[axis]) / LEAST_SIDE);
    return (int)greater(wanted, 1);
}

typedef struct two_scales {
    const segmentation *fine, *coarse;
    int factor;
    const uint8_t *from;
    uint8_t *to;
    int axis, reach;
} two_scales;

/*
 * A thin stroke would fall between the samples, so any in the cell counts. But not the outside of a
 * box or a lasso, which would then eat into the object.
 */
static void pool_seeds(void *context, span row, piece_sums *sums)
{
    const two_scales *self = context;
    const int64_t *size = view_of(self->fine)->size, factor = self->factor;
    uint8_t *pooled = self->to + index_of(view_of(self->coarse)->size, row.at);
    const uint8_t ignored = is_framed(self->fine) ? HPGC_BACKGROUND : HPGC_UNMARKED;
    box cells;
    (void)sums;
    FOR_EACH_AXIS (axis) {
        cells.low[axis] = row.at[axis] * factor;
        cells.high[axis] =
            lesser(cells.low[axis] + factor * (axis == X ? row.length : 1), size[axis]);
    }
    for (int64_t i = 0; i < row.length; i++)
        pooled[i] = self->from[index_of(size, cells.low) + i * factor];
    FOR_EACH_ROW (line, &cells) {
        const uint8_t *seeds = self->from + index_of(size, line.at);
        uint8_t all = 0;
        for (int64_t x = 0; x < line.length; x++)
            all |= seeds[x];
        for (int64_t x = 0; all > ignored && x < line.length; x++)
            if (seeds[x] > ignored && seeds[x] > pooled[x / factor])
                pooled[x / factor] = seeds[x];
    }
}

hpgc_status hpgc_coarsen(const segmentation *task, double smoothness, int factor,
                         segmentation *coarse)
{
    *coarse = (segmentation){task->call, task->asked, .edges = task->edges};
    coarse->edges.picture.view = hpgc_thinned(view_of(task), factor);
    coarse->asked.smoothness = smoothness / factor;
    coarse->asked.flux /= factor;
    const box whole = whole_of(view_of(coarse));
    TRY(ALLOCATE(task->call->account, view_of(coarse)->pixels, coarse->seeds));
    TRY(ALLOCATE(task->call->account, view_of(coarse)->pixels, coarse->labels));
    two_scales self = {task, coarse, factor, task->seeds, coarse->seeds};
    TRY(hpgc_for_rows(task->call, "coarsen", &whole, pool_seeds, &self, NULL));
    TRY(hpgc_survey_seeds(coarse));
    return factor > 1 ? hpgc_choose_beta(coarse) : HPGC_OK;
}

enum { MIXED = UINT8_MAX }; /* no label, and as a seed it wraps round to HPGC_UNMARKED */

static void erode_row(void *context, span row, piece_sums *sums)
{
    const two_scales *self = context;
    const int64_t *size = view_of(self->coarse)->size, first = index_of(size, row.at);
    const int axis = self->axis;
    const int64_t stride = axis == X ? 1 : axis == Y ? size[X] : size[X] * size[Y];
    (void)sums;
    for (int64_t v = first; v < first + row.length; v++, row.at[X]++) {
        const int64_t last = lesser(self->reach, size[axis] - 1 - row.at[axis]);
        int64_t step = -lesser(self->reach, row.at[axis]);
        while (step <= last && self->from[v + step * stride] == self->from[v])
            step++;
        self->to[v] = step > last ? self->from[v] : MIXED;
    }
}

static void seed_row(void *context, span row, piece_sums *sums)
{
    const two_scales *self = context;
    const int factor = self->factor;
    const int64_t cell[AXES] = {row.at[X] / factor, row.at[Y] / factor, row.at[Z] / factor};
    const uint8_t *label = self->from + index_of(view_of(self->coarse)->size, cell);
    uint8_t *seeds = self->fine->seeds + index_of(view_of(self->fine)->size, row.at);
    (void)sums;
    for (int64_t i = 0, end = factor - row.at[X] % factor; i < row.length; end += factor, label++)
        for (; i < lesser(end, row.length); i++)
            seeds[i] = seeds[i] ? seeds[i] : (uint8_t)(*label + 1);
}

/* The coarse seeds and labels take turns as scratch. */
hpgc_status hpgc_seed_outside_band(segmentation *task, const segmentation *coarse, int factor,
                                   int reach)
{
    const box whole = whole_of(view_of(coarse));
    two_scales self = {task, coarse, factor, coarse->labels, .reach = reach};
    for (; self.axis < view_of(task)->dimensions; self.axis++, self.from = self.to) {
        self.to = self.axis % 2 ? coarse->labels : coarse->seeds;
        TRY(hpgc_for_rows(task->call, "band", &whole, erode_row, &self, NULL));
    }
    TRY(hpgc_for_rows(task->call, "band", &task->area, seed_row, &self, NULL));
    return hpgc_survey_seeds(task);
}
