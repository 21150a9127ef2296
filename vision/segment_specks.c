/* The pieces of an object, found by joining its runs along x with those that touch them. */
#include "runtime/status.h"
#include "vision/segment_grabcut.h"

static const double SPECK = 0.1; /* of the largest piece */

typedef struct object_run {
    int64_t first, end; /* pixels */
    int64_t parent, pixels;
    bool seeded;
} object_run;

/* Lists the runs, unless `runs` is NULL, and counts them. */
static int64_t find_runs(const segmentation *task, object_run *runs)
{
    int64_t count = 0;
    FOR_EACH_ROW (row, &task->area) {
        const uint8_t *at = task->labels + index_of(view_of(task)->size, row.at);
        const uint8_t *const end = at + row.length;
        for (; (at = memchr(at, 1, (size_t)(end - at))); count++) {
            const uint8_t *gap = memchr(at, 0, (size_t)(end - at));
            const int64_t first = at - task->labels, length = (gap ? gap : end) - at;
            if (runs)
                runs[count] =
                    (object_run){first, first + length, count, length,
                                 memchr(task->seeds + first, HPGC_OBJECT, (size_t)length)};
            at += length;
        }
    }
    return count;
}

static object_run *root_of(object_run *runs, int64_t i)
{
    while (runs[i].parent != i)
        i = runs[i].parent = runs[runs[i].parent].parent;
    return &runs[i];
}

static void join(object_run *root, object_run *other)
{
    if (root == other)
        return;
    other->parent = root->parent;
    root->pixels += other->pixels;
    root->seeded |= other->seeded;
}

/* Joins each run to those in the row before it along an axis. */
static void join_along(object_run *runs, int64_t count, int64_t stride, int64_t side)
{
    for (int64_t i = 0, behind = 0; i < count; i++) {
        if (runs[i].first / stride % side == 0)
            continue;
        while (runs[behind].end <= runs[i].first - stride)
            behind++;
        for (int64_t j = behind; runs[j].first < runs[i].end - stride; j++)
            join(root_of(runs, j), root_of(runs, i));
    }
}

hpgc_status hpgc_remove_specks(segmentation *task)
{
    const int64_t count = find_runs(task, NULL), *size = view_of(task)->size;
    object_run *runs;
    if (count < 2)
        return HPGC_OK;
    TRY(ALLOCATE(task->call->account, count, runs));
    find_runs(task, runs);
    join_along(runs, count, size[X], size[Y]);
    join_along(runs, count, size[X] * size[Y], size[Z]);
    int64_t largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = greater(largest, runs[i].pixels);
    for (int64_t i = 0; i < count; i++) {
        const object_run *piece = root_of(runs, i);
        if (!piece->seeded && (double)piece->pixels < SPECK * (double)largest)
            memset(task->labels + runs[i].first, 0, (size_t)(runs[i].end - runs[i].first));
    }
    hpgc_release(runs);
    return HPGC_OK;
}
