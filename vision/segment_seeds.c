/* Seeds, a box and a lasso become one byte for each pixel. */
#include <inttypes.h>

#include "runtime/status.h"
#include "vision/segment.h"

typedef struct marking {
    segmentation *task;
    image seeds, lasso;
    box inside;
} marking;

static bool is_seed(float value)
{
    return value >= 0 && value <= HPGC_MAX_CLASSES && value == (float)(int)value;
}

/* `seeds` start as zeros. Returns whether any of the caller's is bad. */
static bool mark_strip(const marking *self, span row, uint8_t *restrict seeds)
{
    const int64_t first = index_of(view_of(self->task)->size, row.at);
    float values[STRIP_LENGTH];
    int bad = 0;
    if (self->task->asked.seeds.data) {
        hpgc_image_read(&self->seeds, 0, first, row.length, values);
        for (int64_t i = 0; i < row.length; i++) {
            const float above = values[i] > 0 ? values[i] : 0;
            const int seed = (int)(above < HPGC_MAX_CLASSES ? above : HPGC_MAX_CLASSES);
            bad |= (float)seed != values[i];
            seeds[i] = (uint8_t)seed;
        }
    }
    if (self->task->asked.lasso.data) {
        hpgc_image_read(&self->lasso, 0, first, row.length, values);
        for (int64_t i = 0; i < row.length; i++)
            seeds[i] |= !seeds[i] & (values[i] == 0);
    }
    int64_t low = clamp(self->inside.low[X] - row.at[X], 0, row.length);
    for (int axis = Y; axis < AXES; axis++)
        if (row.at[axis] < self->inside.low[axis] || row.at[axis] >= self->inside.high[axis])
            low = row.length;
    for (int64_t i = 0; i < low; i++)
        seeds[i] |= !seeds[i];
    for (int64_t i = greater(low, self->inside.high[X] - row.at[X]); i < row.length; i++)
        seeds[i] |= !seeds[i];
    return bad;
}

static void mark_row(void *context, span row, piece_sums *sums)
{
    const marking *self = context;
    uint8_t *seeds = self->task->seeds + index_of(view_of(self->task)->size, row.at);
    sums->count += mark_strip(self, row, seeds);
}

static hpgc_status explain_bad_seed(const image *seeds)
{
    float values[STRIP_LENGTH];
    FOR_EACH_STRIP (row, seeds->size) {
        hpgc_image_read(seeds, 0, index_of(seeds->size, row.at), row.length, values);
        for (int64_t i = 0; i < row.length; i++) {
            const int64_t at[AXES] = {row.at[X] + i, row.at[Y], row.at[Z]};
            if (!is_seed(values[i]))
                return FAIL(HPGC_INVALID, "the seed at %s is %g, not a whole number from 0 to %d",
                            hpgc_position(seeds->dimensions, at).text, values[i], HPGC_MAX_CLASSES);
        }
    }
    return HPGC_OK;
}

/* What lies outside the picture is left off. */
static hpgc_status read_box(const int64_t *given, const image *view, box *inside)
{
    const int dimensions = view->dimensions;
    *inside = whole_of(view);
    for (int axis = 0; given && axis < dimensions; axis++) {
        const int64_t start = given[dimensions - 1 - axis], size = given[2 * dimensions - 1 - axis];
        const total end = (total)start + size;
        if (size < 1 || end < 1 || start >= view->size[axis])
            return FAIL(HPGC_INVALID,
                        "the object class is empty: the box has no pixel of the picture, with a "
                        "size of %" PRId64 " from %c = %" PRId64,
                        size, "xyz"[axis], start);
        inside->low[axis] = greater(start, 0);
        inside->high[axis] = end < view->size[axis] ? (int64_t)end : view->size[axis];
    }
    return HPGC_OK;
}

static hpgc_status view_marks(marking *self, segmentation *task)
{
    const image *view = view_of(task);
    self->task = task;
    TRY(hpgc_image_like(view, &task->asked.seeds, "the seeds", &self->seeds));
    TRY(hpgc_image_like(view, &task->asked.lasso, "the lasso", &self->lasso));
    return read_box(task->asked.box, view, &self->inside);
}

hpgc_status hpgc_read_seeds(segmentation *task)
{
    const image *view = view_of(task);
    const box whole = whole_of(view);
    marking self;
    piece_sums bad;
    TRY(view_marks(&self, task));
    TRY(ALLOCATE(task->call->account, view->pixels, task->seeds));
    TRY(hpgc_for_rows(task->call, "seeds", &whole, mark_row, &self, &bad));
    if (bad.count)
        TRY(explain_bad_seed(&self.seeds));
    return hpgc_survey_seeds(task);
}

/* Seeds come in long runs, which are skipped a word at a time. */
static int64_t run_length(const uint8_t *seeds, int64_t most)
{
    enum { WORD = sizeof(uint64_t) };
    int64_t length = 1;
    while (length + WORD <= most && memcmp(seeds + length - 1, seeds + length, WORD) == 0)
        length += WORD;
    while (length < most && seeds[length] == seeds[0])
        length++;
    return length;
}

/* Of the task's seeds; or, unless it is NULL, of what `marks` would make them. */
static hpgc_status survey(segmentation *task, const marking *marks)
{
    const int64_t *size = view_of(task)->size;
    box area = {{size[X], size[Y], size[Z]}, {0}};
    int64_t strips = 0;
    memset(task->seeded, 0, sizeof task->seeded);
    task->classes = (int)greater(HPGC_OBJECT, task->asked.classes);
    FOR_EACH_STRIP (row, size) {
        uint8_t made[STRIP_LENGTH];
        if (marks && mark_strip(marks, row, memset(made, 0, sizeof made)))
            TRY(explain_bad_seed(&marks->seeds));
        const uint8_t *seeds = marks ? made : task->seeds + index_of(size, row.at);
        for (int64_t i = 0, length; i < row.length; i += length) {
            length = run_length(seeds + i, row.length - i);
            task->seeded[seeds[i]] += length;
            task->classes = (int)greater(task->classes, seeds[i]);
            if (seeds[i] != HPGC_BACKGROUND)
                include_with_rim(&area, (span){{row.at[X] + i, row.at[Y], row.at[Z]}, length},
                                 size);
        }
        if (strips++ % 256 == 0)
            TRY(hpgc_run_poll(task->call));
    }
    task->area = area.high[X] ? area : (box){{0}, {1, 1, 1}};
    return HPGC_OK;
}

hpgc_status hpgc_survey_seeds(segmentation *task)
{
    return survey(task, NULL);
}

hpgc_status hpgc_preview_seeds(segmentation *task)
{
    marking marks;
    TRY(view_marks(&marks, task));
    return survey(task, &marks);
}

int hpgc_seeded_classes(const segmentation *task)
{
    int present = 0;
    for (int seed = HPGC_BACKGROUND; seed <= task->classes; seed++)
        present += task->seeded[seed] > 0;
    return present;
}

hpgc_status hpgc_require_seeds(const segmentation *task)
{
    if (hpgc_seeded_classes(task) >= 2)
        return HPGC_OK;
    const bool background = !task->seeded[HPGC_BACKGROUND];
    return FAIL(HPGC_INVALID, "the %s class is empty: no pixel has the seed %d",
                background ? "background" : "object", background ? HPGC_BACKGROUND : HPGC_OBJECT);
}
