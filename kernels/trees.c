#include "kernels/tree_nodes.h"

#include <string.h>

enum tree { FREE, SOURCE, SINK };
enum { ROOT = -1, ORPHAN = -2 };
enum { NO_NODE = -1, IDLE = -2 };
enum { STEPS_BETWEEN_POLLS = 1 << 13 };

typedef struct list {
    node_id first, last;
} list;

typedef struct state {
    layout g;
    const forest *graph;
    search *task;
    list active, orphans;
    uint32_t clock;
    int64_t steps;
    bool stopped;
} state;

INLINE node_id id_of(const state *s, const node *v)
{
    return (node_id)(v - s->g.nodes);
}

INLINE bool is_closed(const state *s, node *v, arc a)
{
    return *residual(&s->g, v, a) < 0;
}

/* The residual that lets v be the parent of its neighbour w over arc a. */
INLINE lane *downward(const state *s, enum tree tree, node *v, arc a, node *w)
{
    return tree == SOURCE ? residual(&s->g, v, a) : residual(&s->g, w, sister(&s->g, a));
}

INLINE lane *upward(const state *s, enum tree tree, node *v, arc a, node *w)
{
    return downward(s, tree == SOURCE ? SINK : SOURCE, v, a, w);
}

INLINE void activate(state *s, node *v)
{
    if (v->next_active != IDLE)
        return;
    const node_id id = id_of(s, v);
    v->next_active = NO_NODE;
    if (s->active.first == NO_NODE)
        s->active.first = id;
    else
        s->g.nodes[s->active.last].next_active = id;
    s->active.last = id;
}

INLINE void orphan_first(state *s, node *v)
{
    const node_id id = id_of(s, v);
    v->parent = ORPHAN;
    v->next_orphan = s->orphans.first;
    if (s->orphans.first == NO_NODE)
        s->orphans.last = id;
    s->orphans.first = id;
}

INLINE void orphan_last(state *s, node *v)
{
    const node_id id = id_of(s, v);
    v->parent = ORPHAN;
    v->next_orphan = NO_NODE;
    if (s->orphans.first == NO_NODE)
        s->orphans.first = id;
    else
        s->g.nodes[s->orphans.last].next_orphan = id;
    s->orphans.last = id;
}

static void poll(state *s)
{
    s->task->steps += s->steps;
    s->stopped |= s->task->give_up(s->task->context, s->steps);
    s->steps = 0;
}

static void restart_clock(state *s)
{
    FOR_EACH_ROW (row, &s->task->region)
        for (int64_t i = 0; i < row.length; i++)
            s->g.nodes[index_of(s->graph->size, row.at) + i].stamp = 0;
    s->clock = 0;
}

INLINE lane bottleneck(state *s, enum tree tree, node *v, lane amount)
{
    for (arc a; (a = v->parent) != ROOT; s->steps++) {
        node *parent = head(&s->g, v, a);
        const lane room = *upward(s, tree, v, a, parent);
        amount = room < amount ? room : amount;
        v = parent;
    }
    const lane supply = tree == SOURCE ? v->excess : -v->excess;
    return supply < amount ? supply : amount;
}

INLINE void push_to_root(state *s, enum tree tree, node *v, lane amount)
{
    for (arc a; (a = v->parent) != ROOT;) {
        node *parent = head(&s->g, v, a);
        *downward(s, tree, v, a, parent) += amount;
        if ((*upward(s, tree, v, a, parent) -= amount) == 0)
            orphan_first(s, v);
        v = parent;
    }
    if ((v->excess -= tree == SOURCE ? amount : -amount) == 0)
        orphan_first(s, v);
}

INLINE void augment(state *s, node *v, arc a)
{
    node *w = head(&s->g, v, a);
    lane amount = *residual(&s->g, v, a);
    amount = bottleneck(s, SOURCE, v, amount);
    amount = bottleneck(s, SINK, w, amount);
    *residual(&s->g, v, a) -= amount;
    *residual(&s->g, w, sister(&s->g, a)) += amount;
    push_to_root(s, SOURCE, v, amount);
    push_to_root(s, SINK, w, amount);
}

INLINE int32_t true_depth(state *s, node *start)
{
    int32_t depth = 0;
    node *v = start;
    for (; v->parent >= 0 && v->stamp != s->clock; depth++)
        v = head(&s->g, v, v->parent);
    s->steps += depth;
    if (v->parent == ORPHAN)
        return INT32_MAX;
    const node *known = v;
    depth += v->depth;
    int32_t d = depth;
    for (v = start; v != known; v = head(&s->g, v, v->parent)) {
        v->stamp = s->clock;
        v->depth = d--;
    }
    v->stamp = s->clock;
    return depth;
}

INLINE void adopt(state *s, enum tree tree, node *v)
{
    arc best = ORPHAN;
    int32_t least = INT32_MAX;
    FOR_EACH_ARC (a, v) {
        if (is_closed(s, v, a))
            continue;
        node *w = head(&s->g, v, a);
        if (w->tree != tree || *upward(s, tree, v, a, w) == 0)
            continue;
        const int32_t depth = true_depth(s, w);
        if (depth < least) {
            least = depth;
            best = a;
        }
    }
    if (best != ORPHAN) {
        v->parent = (stored_arc)best;
        v->stamp = s->clock;
        v->depth = least + 1;
        return;
    }
    v->tree = FREE;
    FOR_EACH_ARC (a, v) {
        if (is_closed(s, v, a))
            continue;
        node *w = head(&s->g, v, a);
        if (w->tree != tree)
            continue;
        if (*upward(s, tree, v, a, w) != 0)
            activate(s, w);
        if (w->parent == sister(&s->g, a))
            orphan_last(s, w);
    }
}

static void augment_and_adopt(state *s, node *from, arc a)
{
    if (s->clock == UINT32_MAX)
        restart_clock(s);
    s->clock++;
    augment(s, from, a);
    while (s->orphans.first != NO_NODE) {
        node *v = &s->g.nodes[s->orphans.first];
        s->orphans.first = v->next_orphan;
        if (v->tree == SOURCE)
            adopt(s, SOURCE, v);
        else
            adopt(s, SINK, v);
        if (++s->steps >= STEPS_BETWEEN_POLLS) {
            poll(s);
            if (s->stopped)
                return;
        }
    }
}

INLINE void grow(state *s, enum tree tree, node *v)
{
    FOR_EACH_ARC (a, v) {
        if (is_closed(s, v, a))
            continue;
        node *w = head(&s->g, v, a);
        while (*downward(s, tree, v, a, w) != 0) {
            if (w->tree == tree) {
#ifndef NOREP
                if (w->stamp <= v->stamp && w->depth > v->depth + 1) {
                    w->parent = (stored_arc)sister(&s->g, a);
                    w->stamp = v->stamp;
                    w->depth = v->depth + 1;
                }
#endif
                break;
            }
            if (w->tree == FREE) {
                w->tree = tree;
                w->parent = (stored_arc)sister(&s->g, a);
                w->stamp = v->stamp;
                w->depth = v->depth + 1;
                activate(s, w);
                break;
            }
            if (tree == SOURCE)
                augment_and_adopt(s, v, a);
            else
                augment_and_adopt(s, w, sister(&s->g, a));
            if (v->tree != tree || s->stopped)
                return;
        }
    }
}

static void search_all(state *s)
{
    while (s->active.first != NO_NODE && !s->stopped) {
        node *v = &s->g.nodes[s->active.first];
        s->active.first = v->next_active;
        v->next_active = IDLE;
        if (v->tree == SOURCE)
            grow(s, SOURCE, v);
        else if (v->tree == SINK)
            grow(s, SINK, v);
        if (++s->steps >= STEPS_BETWEEN_POLLS)
            poll(s);
    }
    poll(s);
    s->task->clock = s->clock;
}

static state state_of(const forest *graph, search *task)
{
    const list empty = {NO_NODE, NO_NODE};
    return (state){layout_of(graph), graph, task, empty, empty, task->clock, 0, false};
}

static void solve_region(const forest *graph, search *task)
{
    state s = state_of(graph, task);
    const box region = task->region;
    FOR_EACH_ROW (row, &region) {
        int64_t id = index_of(graph->size, row.at);
        for (span here = row; here.at[X] < region.high[X]; here.at[X]++, id++) {
            node *v = &s.g.nodes[id];
            if (on_rim(&region, here.at)) {
                FOR_EACH_ARC (a, v)
                    if (leaves(&s.g, &region, here.at, a)) {
                        *residual(&s.g, v, a) = ~*residual(&s.g, v, a);
                        graph->fenced[id] = true;
                    }
            }
            v->tree = (v->excess > 0) * SOURCE + (v->excess < 0) * SINK;
            v->parent = ROOT;
            v->next_active = IDLE;
            if (v->excess)
                activate(&s, v);
        }
        if ((s.steps += row.length) >= STEPS_BETWEEN_POLLS)
            poll(&s);
        if (s.stopped)
            return;
    }
    search_all(&s);
}

static void merge_region(const forest *graph, search *task)
{
    state s = state_of(graph, task);
    const box region = task->region;
    FOR_EACH_ROW (row, &region) {
        const int64_t first = index_of(graph->size, row.at);
        uint8_t *const fences = graph->fenced + first, *const end = fences + row.length;
        for (uint8_t *fence = fences; (fence = memchr(fence, true, (size_t)(end - fence))); fence++) {
            node *v = &s.g.nodes[first + (fence - fences)];
            const int64_t at[AXES] = {row.at[X] + (fence - fences), row.at[Y], row.at[Z]};
            *fence = false;
            FOR_EACH_ARC (a, v) {
                if (!is_closed(&s, v, a))
                    continue;
                if (leaves(&s.g, &region, at, a)) {
                    *fence = true;
                    continue;
                }
                *residual(&s.g, v, a) = ~*residual(&s.g, v, a);
                if (v->tree != FREE && v->tree != head(&s.g, v, a)->tree)
                    activate(&s, v);
            }
            s.steps++;
        }
        if (s.steps >= STEPS_BETWEEN_POLLS)
            poll(&s);
        if (s.stopped)
            return;
    }
    search_all(&s);
}

static void put_row(const forest *graph, int plane, span row, const void *lanes)
{
    node *first = (node *)graph->nodes + index_of(graph->size, row.at);
    const lane *values = lanes;
    for (int64_t i = 0; plane == PLANE_EXCESS && i < row.length; i++)
        first[i].excess = values[i];
    for (int64_t i = 0; plane >= 0 && i < row.length; i++)
        first[i].residual[plane] = values[i];
}

static void get_row(const forest *graph, int plane, span row, void *lanes)
{
    const node *first = (node *)graph->nodes + index_of(graph->size, row.at);
    lane *values = lanes;
    for (int64_t i = 0; plane == PLANE_EXCESS && i < row.length; i++)
        values[i] = first[i].excess;
    for (int64_t i = 0; plane == PLANE_SIDE && i < row.length; i++)
        values[i] = first[i].tree == SINK;
    for (int64_t i = 0; plane >= 0 && i < row.length; i++) {
        const lane value = first[i].residual[plane];
        values[i] = value < 0 ? ~value : value;
    }
}

const tree_kernel VARIANT = {
    .neighbours = NEIGHBOURS,
    .lane_bits = LANE_BITS,
    .node_bytes = sizeof(node),
    .put = put_row,
    .get = get_row,
    .solve = solve_region,
    .merge = merge_region,
};
