/* The caller's arrays, checked, and with their strides in the library's order of axes. */
#ifndef HPGC_GRAPH_PLANE_H
#define HPGC_GRAPH_PLANE_H

#include <hpgc/status.h>

#include "kernels/geometry.h"
#include "kernels/strips.h"
#include "runtime/number.h"

typedef struct plane {
    const char *data;
    hpgc_type type;
    ptrdiff_t stride[AXES];
    const struct plane *mask; /* or NULL: packed bytes, 0 where a value counts as 0, and else 1 */
} plane;

/* Views `array`, which has `dimensions` axes and is called `name` in messages. */
hpgc_status hpgc_plane_of(const hpgc_array *array, const char *name, int dimensions,
                          const int64_t size[AXES], plane *view);

INLINE const char *address_in(const plane *from, const int64_t at[AXES])
{
    const char *data = from->data;
    FOR_EACH_AXIS (axis)
        data += at[axis] * from->stride[axis];
    return data;
}

INLINE const uint8_t *mask_at(const plane *from, const int64_t at[AXES])
{
    return from->mask ? (const uint8_t *)address_in(from->mask, at) : NULL;
}

/* `part` is at most STRIP_LENGTH long. */
INLINE strip strip_of(const plane *from, span part)
{
    return (strip){address_in(from, part.at),
                   from->stride[X],
                   from->type,
                   (int)part.length,
                   {mask_at(from, part.at)}};
}

/* A strip of arcs, which the mask leaves out if it does either of their ends. */
INLINE strip arcs_between(const plane *from, span tails, span heads)
{
    strip arcs = strip_of(from, tails);
    arcs.masks[1] = mask_at(from, heads.at);
    return arcs;
}

/* Asks for a strip ahead of its use: a piece's rows are too short for the processor to foresee. */
INLINE void prefetch_strip(const plane *from, span part)
{
    const strip ahead = strip_of(from, part);
    if (ahead.stride <= (ptrdiff_t)sizeof(double))
        for (ptrdiff_t byte = 0; byte < ahead.stride * ahead.length; byte += CACHE_LINE)
            __builtin_prefetch(ahead.data + byte, 0, 2);
}

/* The strip that starts at node `index`. Past the last node it is empty. */
INLINE span strip_at(const int64_t size[AXES], int64_t index)
{
    if (index == size[X] * size[Y] * size[Z])
        return (span){{0, 0, 0}, 0};
    span part = span_of_node(size, index);
    part.length = lesser(STRIP_LENGTH, size[X] - part.at[X]);
    return part;
}

/* Walks a whole array in order, on one thread. */
#define FOR_EACH_STRIP(part, size)                     \
    for (span part = strip_at(size, 0); (part).length; \
         (part) = strip_at(size, index_of(size, (part).at) + (part).length))

/* For messages: "(y, x)" or "(z, y, x)", or the bare index if there is one dimension. */
typedef struct position {
    char text[80];
} position;

position hpgc_position(int dimensions, const int64_t at[AXES]);

#endif
