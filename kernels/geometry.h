/* Boxes, rows and stencils. Inside the library axis 0 is x, the one along which rows run. */
#ifndef HPGC_KERNELS_GEOMETRY_H
#define HPGC_KERNELS_GEOMETRY_H

#include "runtime/base.h"

enum { X, Y, Z, AXES };
enum { MAX_NEIGHBOURS = 26 };

#define FOR_EACH_AXIS(axis) \
    UNROLLED                \
    for (int axis = 0; axis < AXES; axis++)

/* From `low` up to, but without, `high`. A general graph's nodes are one long row. */
typedef struct box {
    int64_t low[AXES], high[AXES];
} box;

/* Part of a row. */
typedef struct span {
    int64_t at[AXES];
    int64_t length;
} span;

INLINE int64_t volume_of(const box *area)
{
    return (area->high[X] - area->low[X]) * (area->high[Y] - area->low[Y]) *
           (area->high[Z] - area->low[Z]);
}

INLINE span first_row(const box *area)
{
    return (span){{area->low[X], area->low[Y], area->low[Z]}, area->high[X] - area->low[X]};
}

INLINE span next_row(const box *area, span row)
{
    if (++row.at[Y] == area->high[Y]) {
        row.at[Y] = area->low[Y];
        row.at[Z]++;
    }
    return row;
}

#define FOR_EACH_ROW(row, area) \
    for (span row = first_row(area); (row).at[Z] < (area)->high[Z]; (row) = next_row(area, row))

INLINE int64_t index_of(const int64_t size[AXES], const int64_t at[AXES])
{
    return (at[Z] * size[Y] + at[Y]) * size[X] + at[X];
}

INLINE span span_of_node(const int64_t size[AXES], int64_t node)
{
    return (span){{node % size[X], node / size[X] % size[Y], node / size[X] / size[Y]}, 1};
}

/* Part `index`, in C order, of a grid of `size` that is cut into `parts` nearly equal boxes. */
INLINE box part_of(const int64_t size[AXES], const int64_t parts[AXES], int64_t index)
{
    const span place = span_of_node(parts, index);
    box part;
    FOR_EACH_AXIS (axis) {
        part.low[axis] = share(size[axis], place.at[axis], parts[axis]);
        part.high[axis] = share(size[axis], place.at[axis] + 1, parts[axis]);
    }
    return part;
}

INLINE int dimensions_of(int neighbours)
{
    return neighbours == 4 || neighbours == 8 ? 2 : 3;
}

/* The step (-1, 0 or 1) along `axis` of a direction; these are in lexicographic (z, y, x) order. */
INLINE int step_of(int neighbours, int direction, int axis)
{
    const int half = neighbours / 2;
    if (axis >= dimensions_of(neighbours))
        return 0;
    if (half == dimensions_of(neighbours))
        return (direction == half + axis) - (direction == half - 1 - axis);
    const int cell = direction + (direction >= half); /* of the 3x3[x3] cube, skipping its centre */
    return cell / (axis == X ? 1 : axis == Y ? 3 : 9) % 3 - 1;
}

INLINE int opposite_of(int neighbours, int direction)
{
    return neighbours - 1 - direction;
}

/* The direction that has `step`, or -1. */
INLINE int direction_of(int neighbours, const int64_t step[AXES])
{
    int k = neighbours - 1;
    while (k >= 0 && (step_of(neighbours, k, X) != step[X] ||
                      step_of(neighbours, k, Y) != step[Y] || step_of(neighbours, k, Z) != step[Z]))
        k--;
    return k;
}

/* How much greater the number of a node's neighbour is than its own. */
INLINE int64_t stride_of(const int64_t size[AXES], int neighbours, int k)
{
    return index_of(size, (int64_t[]){step_of(neighbours, k, X), step_of(neighbours, k, Y),
                                      step_of(neighbours, k, Z)});
}

/* What a residual graph holds for each node: planes 0 and up are its directions' residuals. */
enum {
    PLANE_EXCESS = -1, /* negative: a deficit */
    PLANE_SIDE = -2,   /* after a solve, positive on the sink side */
};

#endif
