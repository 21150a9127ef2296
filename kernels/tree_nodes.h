/* How the tree kernel finds a node's arcs. A grid stores no connectivity: an arc is a direction. */
#ifndef HPGC_KERNELS_TREE_NODES_H
#define HPGC_KERNELS_TREE_NODES_H

#include "kernels/trees.h"
#include "kernels/variant.h"

typedef int32_t node_id;
typedef int arc;
typedef int8_t stored_arc;

/* Everything about a node lies together, since the searches touch few nodes but all of each. */
typedef struct node {
    lane residual[NEIGHBOURS];
    lane excess;
    stored_arc parent; /* the arc to it, or ROOT or ORPHAN */
    uint8_t tree;
    node_id next_active;
    union {
        uint32_t stamp; /* when `depth` was last known to be true */
        node_id next_orphan;
    };
    int32_t depth;
} node;

typedef struct layout {
    node *nodes;
    ptrdiff_t bytes_to[NEIGHBOURS];
} layout;

INLINE layout layout_of(const forest *graph)
{
    layout result = {.nodes = graph->nodes};
    FOR_EACH_DIRECTION (k) {
        const int64_t offset[AXES] = {step(k, X), step(k, Y), step(k, Z)};
        result.bytes_to[k] = index_of(graph->size, offset) * (ptrdiff_t)sizeof(node);
    }
    return result;
}

#define FOR_EACH_ARC(a, v) UNROLLED for (arc a = 0; a < NEIGHBOURS; a++)

INLINE node *head(const layout *g, node *v, arc a)
{
    return (node *)((char *)v + g->bytes_to[a]);
}

/* The arc that runs the other way. It belongs to the head. */
INLINE arc sister(const layout *g, arc a)
{
    (void)g;
    return opposite(a);
}

INLINE lane *residual(const layout *g, node *v, arc a)
{
    (void)g;
    return &v->residual[a];
}

/* Whether the node at `at` might have an arc that leaves the region. */
INLINE bool on_rim(const box *region, const int64_t at[AXES])
{
    bool rim = false;
    FOR_EACH_AXIS (axis)
        rim |= axis < dimensions_of(NEIGHBOURS) &&
               (at[axis] == region->low[axis] || at[axis] + 1 == region->high[axis]);
    return rim;
}

INLINE bool leaves(const layout *g, const box *region, const int64_t at[AXES], arc a)
{
    (void)g;
    bool outside = false;
    FOR_EACH_AXIS (axis)
        outside |= (step(a, axis) < 0 && at[axis] == region->low[axis]) ||
                   (step(a, axis) > 0 && at[axis] + 1 == region->high[axis]);
    return outside;
}

#endif
