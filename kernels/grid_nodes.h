/* A grid as the tree kernel holds it. No connectivity is stored: an arc is a direction. */
#ifndef HPGC_KERNELS_GRID_NODES_H
#define HPGC_KERNELS_GRID_NODES_H

#include "kernels/tally.h"
#include "kernels/trees.h"
#include "kernels/variant.h"

#define INDEX_BITS 32
#define ID_MAX     INT32_MAX
#define LINK_BYTES 0

enum { LAST_DIRECTION = NEIGHBOURS - 1, HALF_THE_DIRECTIONS = NEIGHBOURS / 2 };

typedef int32_t node_id;
typedef int arc;
typedef int8_t stored_arc;

/* Everything about a node lies together, since a search touches few nodes but all of each. */
typedef struct node {
    lane residual[NEIGHBOURS];
    lane excess;
    stored_arc parent;
    uint8_t tree;
    node_id next_active;
    union {
        node_id depth;
        node_id next_orphan;
    };
} node;

typedef struct layout {
    node *nodes;
    ptrdiff_t bytes_to[NEIGHBOURS];
} layout;

INLINE layout layout_of(const forest *graph)
{
    layout result = {.nodes = graph->nodes};
    for (int k = 0; k < NEIGHBOURS; k++)
        result.bytes_to[k] = stride_of(graph->size, NEIGHBOURS, k) * (ptrdiff_t)sizeof(node);
    return result;
}

#if COUNTED
#define FOR_EACH_ARC(a, v) for (arc a = LET(0); IS(a < NEIGHBOURS); DO(a++))
#else
#define FOR_EACH_ARC(a, v) _Pragma("GCC unroll 8") for (arc a = 0; a < NEIGHBOURS; a++)
#endif

INLINE node *head(const layout *g, node *v, arc a)
{
    return DO((node *)((char *)v + g->bytes_to[a]));
}

/* Makes the head of arc a the parent of v. */
INLINE void attach(const layout *g, node *v, arc a)
{
    (void)g;
    DO(v->parent = (stored_arc)a);
}

/* The head of a, which is v's arc to its parent. */
INLINE node *parent_of(const layout *g, node *v, arc a)
{
    return head(g, v, a);
}

/* The arc that runs the other way. It belongs to the head. */
INLINE arc sister(const layout *g, arc a)
{
    (void)g;
    return DO(LAST_DIRECTION - a);
}

INLINE lane *residual(const layout *g, node *v, arc a)
{
    (void)g;
    return &v->residual[a];
}

/* Whether the head comes before the tail in memory. */
INLINE bool runs_back(const layout *g, node *v, arc a)
{
    (void)g;
    (void)v;
    return DO(a < HALF_THE_DIRECTIONS);
}

/* Where a node lies in a region: a bit for each direction in which a step would leave it. */
typedef uint32_t whereabouts;

INLINE whereabouts directions_with(int axis, int sign)
{
    whereabouts found = 0;
    FOR_EACH_DIRECTION (k)
        found |= (whereabouts)(step(k, axis) == sign) << k;
    return found;
}

INLINE whereabouts locate(const box *region, const int64_t at[AXES])
{
    whereabouts exits = LET(0);
    FOR_EACH_AXIS (axis) {
        if (axis >= dimensions_of(NEIGHBOURS))
            break;
        if (IS(at[axis] == region->low[axis]))
            DO(exits |= directions_with(axis, -1));
        if (IS(at[axis] + 1 == region->high[axis]))
            DO(exits |= directions_with(axis, 1));
    }
    return exits;
}

/* False if no arc of the node leaves. */
INLINE bool may_leave(whereabouts exits)
{
    return DO(exits != 0);
}

INLINE bool leaves(const layout *g, whereabouts exits, arc a)
{
    (void)g;
    return DO(exits >> a & 1);
}

#endif
