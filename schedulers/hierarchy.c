#include "schedulers/hierarchy.h"

#include <string.h>

#include "runtime/status.h"

static int64_t count_regions(const hierarchy *self, int level)
{
    int64_t count = 1;
    FOR_EACH_AXIS (axis)
        count *= greater(1, divide_up(self->size[axis], self->side[level][axis]));
    return count;
}

/* Doubles the shortest side that does not yet span the grid, which keeps seams short. */
static void double_region(const int64_t size[AXES], int64_t side[AXES])
{
    int shortest = AXES;
    FOR_EACH_AXIS (axis)
        if (side[axis] < size[axis] && (shortest == AXES || side[axis] < side[shortest]))
            shortest = axis;
    if (shortest < AXES)
        side[shortest] *= 2;
}

static void add_children(hierarchy *self, int level, int32_t parent, int32_t *next)
{
    const box whole = self->regions[parent];
    const int64_t *side = self->side[level];
    int64_t parts[AXES];
    FOR_EACH_AXIS (axis)
        parts[axis] = divide_up(whole.high[axis] - whole.low[axis], side[axis]);
    const int32_t children = (int32_t)(parts[X] * parts[Y] * parts[Z]);
    self->links[parent].children = children;
    for (int32_t child = 0; child < children; child++, ++*next) {
        const span place = span_of_node(parts, child);
        box *part = &self->regions[*next];
        FOR_EACH_AXIS (axis) {
            part->low[axis] = whole.low[axis] + place.at[axis] * side[axis];
            part->high[axis] = lesser(part->low[axis] + side[axis], whole.high[axis]);
        }
        self->links[*next].parent = parent;
    }
}

hpgc_status hpgc_hierarchy_lay_out(hierarchy *self, const int64_t size[AXES], int64_t block,
                                   int fan_in, arena *from)
{
    int64_t side[AXES] = {block, block, block}, tasks = 0, count;
    memcpy(self->size, size, sizeof self->size);
    self->levels = 0;
    do {
        memcpy(self->side[self->levels], side, sizeof side);
        self->first[self->levels] = (int32_t)tasks;
        count = count_regions(self, self->levels++);
        tasks += count;
        if (tasks > INT32_MAX)
            return FAIL(HPGC_TOO_LARGE, "blocks of %lld make over 2^31 tasks", (long long)block);
        for (int joined = 1; joined < fan_in; joined *= 2)
            double_region(size, side);
    } while (count > 1);
    self->first[self->levels] = (int32_t)tasks;
    CARVE(from, tasks, self->regions);
    CARVE(from, tasks, self->links);
    if (!from->base)
        return HPGC_OK;

    self->regions[tasks - 1] = (box){{0, 0, 0}, {size[X], size[Y], size[Z]}};
    self->links[tasks - 1].parent = NO_TASK;
    for (int level = self->levels - 1; level > 0; level--) {
        int32_t next = self->first[level - 1];
        for (int32_t parent = self->first[level]; parent < self->first[level + 1]; parent++)
            add_children(self, level - 1, parent, &next);
    }
    return HPGC_OK;
}
