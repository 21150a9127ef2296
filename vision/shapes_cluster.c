/* Top-down clustering: sort along the line between two members that are far apart, and halve. */
#include <stdlib.h>

#include "runtime/status.h"
#include "vision/shapes.h"

enum { ROW_STEP = 4 }; /* distances vary slowly, so a few rows tell shapes apart */

typedef struct ranked {
    int64_t rank;
    example shape;
} ranked;

static int64_t difference(const example *a, const example *b)
{
    int64_t sum = 0;
    for (int first = 0; first < CANVAS_CELLS; first += ROW_STEP * CANVAS) {
        int32_t row = 0;
        for (int cell = first; cell < first + CANVAS; cell++) {
            const int16_t gap = (int16_t)(a->signed_distances[cell] - b->signed_distances[cell]);
            row += gap * gap;
        }
        sum += row;
    }
    return sum;
}

static const example *farthest_from(const example *from, const example *members, int count)
{
    const example *farthest = members;
    int64_t most = 0;
    for (int i = 0; i < count; i++) {
        const int64_t apart = difference(from, &members[i]);
        farthest = apart > most ? &members[i] : farthest;
        most = greater(most, apart);
    }
    return farthest;
}

static int by_rank(const void *first, const void *second)
{
    const ranked *a = first, *b = second;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : a->shape.given - b->shape.given;
}

static void sort_members(example *members, int count, ranked *spare)
{
    const example *one = farthest_from(members, members, count);
    const example *other = farthest_from(one, members, count);
    for (int i = 0; i < count; i++)
        spare[i] =
            (ranked){difference(&members[i], one) - difference(&members[i], other), members[i]};
    qsort(spare, (size_t)count, sizeof *spare, by_rank);
    for (int i = 0; i < count; i++)
        members[i] = spare[i].shape;
}

// NOLINTNEXTLINE(misc-no-recursion): 12 deep at most
static hpgc_status divide(run *call, hpgc_shapes *shapes, cluster whole, ranked *spare)
{
    if (whole.end - whole.first == 1)
        return HPGC_OK;
    const cluster low = {whole.first, middle_of(whole)}, high = {low.end, whole.end};
    sort_members(shapes->examples + whole.first, whole.end - whole.first, spare);
    TRY(divide(call, shapes, low, spare));
    TRY(divide(call, shapes, high, spare));
    for (int greatest = 0; greatest < 2; greatest++) {
        const int8_t *a = extreme_distances(shapes, low, greatest);
        const int8_t *b = extreme_distances(shapes, high, greatest);
        int8_t *both = extreme_distances(shapes, whole, greatest);
        for (int cell = 0; cell < CANVAS_CELLS; cell++)
            both[cell] = (int8_t)((a[cell] > b[cell]) == greatest ? a[cell] : b[cell]);
    }
    return hpgc_run_poll(call);
}

hpgc_status hpgc_cluster_shapes(run *call, hpgc_shapes *shapes)
{
    ranked *spare;
    TRY(ALLOCATE(call->account, shapes->count, spare));
    const hpgc_status status = divide(call, shapes, (cluster){0, shapes->count}, spare);
    hpgc_release(spare);
    return status;
}
