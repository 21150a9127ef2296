/* A general graph as the kernels hold it: each node's arcs are a run of one array of links. */
#ifndef HPGC_KERNELS_GENERAL_NODES_H
#define HPGC_KERNELS_GENERAL_NODES_H

#include "kernels/tally.h"
#include "kernels/trees.h"
#include "kernels/variant.h"

#if INDEX_BITS == 32
typedef int32_t node_id;
#define ID_MAX INT32_MAX
#else
typedef int64_t node_id;
#define ID_MAX INT64_MAX
#endif

typedef node_id arc;
typedef node_id stored_arc;

typedef struct node {
    arc first_arc;
    stored_arc parent;
    node_id parent_node; /* the head of that arc: a walk to the root waits for one load a step */
    node_id next_active;
    union {
        node_id depth;
        node_id next_orphan;
    };
    lane excess;
    uint8_t tree;
} node;

/* Aligned only as its residual needs, so that a 16-bit link takes 10 bytes. */
typedef node_id loose_id __attribute__((aligned(2)));

typedef struct graph_link {
    loose_id head, sister;
    lane residual;
} graph_link;

#define LINK_BYTES sizeof(graph_link)

typedef struct layout {
    node *nodes;
    graph_link *links;
} layout;

INLINE layout layout_of(const forest *graph)
{
    return (layout){graph->nodes, graph->links};
}

INLINE arc first_arc_of(const node *v)
{
    return DO(v->first_arc);
}

#define FOR_EACH_ARC(a, v) \
    for (arc a = LET(first_arc_of(v)), end_ = LET(first_arc_of((v) + 1)); IS(a < end_); DO(a++))

INLINE node *head(const layout *g, node *v, arc a)
{
    (void)v;
    return DO(&g->nodes[g->links[a].head]);
}

/* Makes the head of arc a the parent of v. */
INLINE void attach(const layout *g, node *v, arc a)
{
    DO(v->parent = a);
    DO(v->parent_node = g->links[a].head);
}

/* The head of a, which is v's arc to its parent. */
INLINE node *parent_of(const layout *g, node *v, arc a)
{
    (void)a;
    return DO(&g->nodes[v->parent_node]);
}

/* The arc that runs the other way. It belongs to the head. */
INLINE arc sister(const layout *g, arc a)
{
    return DO(g->links[a].sister);
}

INLINE lane *residual(const layout *g, node *v, arc a)
{
    (void)v;
    return &g->links[a].residual;
}

/* Whether the head comes before the tail in memory. */
INLINE bool runs_back(const layout *g, node *v, arc a)
{
    (void)v;
    return DO(g->links[a].sister < a);
}

/* A region is a run of nodes. */
typedef const box *whereabouts;

INLINE whereabouts locate(const box *region, const int64_t at[AXES])
{
    (void)at;
    return region;
}

INLINE bool may_leave(whereabouts region)
{
    (void)region;
    return true;
}

INLINE bool leaves(const layout *g, whereabouts region, arc a)
{
    const node_id to = LET(g->links[a].head);
    return DO((to < region->low[X]) | (to >= region->high[X]));
}

#endif
