/*
 * The tree kernel: plants a region's trees, merges solved regions, and mends the trees after edits.
 * Each then leaves the rest to the search of tree_search.h.
 *
 * A region is solved alone by closing the arcs that leave it: a closed arc holds the complement of
 * its residual, so it is negative, and nothing beyond it is ever read. A merge opens them again,
 * and only needs to wake the nodes that now face another tree or none.
 */
#include <string.h>

#include "kernels/tree_search.h"

INLINE node *first_of(const state *s, span row)
{
    return &s->g.nodes[index_of(s->graph->size, row.at)];
}

/*
 * Gives v's excess, or its deficit, to a neighbour after it, if their arc could still carry the
 * sum. So opposites cancel, and small roots gather into fewer, larger ones, which need fewer paths.
 */
INLINE void pass_on(state *restrict s, enum tree tree, node *v)
{
    const int sign = tree == SOURCE ? 1 : -1;
    const lane own = LET((lane)(sign * v->excess));
    FOR_EACH_ARC (a, v) {
        if (IS(runs_back(&s->g, v, a)) || !IS(is_open(s, v, a)))
            continue;
        node *w = LET(head(&s->g, v, a));
        const lane theirs = LET((lane)(sign * w->excess));
        if (IS(own <= *downward(s, tree, v, a, w) - (theirs > 0 ? theirs : 0))) {
            DO(w->excess += v->excess);
            DO(v->excess = 0);
            DO(*downward(s, tree, v, a, w) -= own);
            DO(*upward(s, tree, v, a, w) += own);
            return;
        }
    }
}

/* A root needs to be active only if it has a neighbour that is not a root of its own tree. */
INLINE void plant(state *restrict s, node *v)
{
    const lane excess = LET(v->excess);
    DO(v->tree = (excess > 0) * SOURCE + (excess < 0) * SINK);
    DO(v->parent = ROOT);
    DO(v->depth = (node_id)s->task->root_depth);
    DO(v->next_active = IDLE);
    if (IS(excess == 0))
        return;
    bool can_grow = LET(false);
    FOR_EACH_ARC (a, v)
        if (IS(is_open(s, v, a))) {
            const lane theirs = LET(head(&s->g, v, a)->excess);
            DO(can_grow |= (theirs == 0) | ((theirs ^ excess) < 0));
        }
    if (IS(can_grow))
        activate(s, v);
}

INLINE void fence(state *restrict s, node *v, whereabouts where)
{
    FOR_EACH_ARC (a, v)
        if (IS(leaves(&s->g, where, a)) && IS(is_open(s, v, a))) {
            const node_id id = LET(id_of(s, v));
            DO(*residual(&s->g, v, a) = (lane) ~*residual(&s->g, v, a));
            DO(s->graph->fenced[id] = true);
        }
}

/* Starts the region's trees from its excesses alone. */
static void plant_region(state *restrict s)
{
    STAGE(PLANT);
    const box region = s->task->region;
    FOR_EACH_ROW (row, &region) {
        node *v = first_of(s, row);
        for (span here = row; IS(here.at[X] < region.high[X]); DO(here.at[X]++), DO(v++)) {
            const whereabouts where = locate(&region, here.at);
            if (IS(may_leave(where)))
                fence(s, v, where);
            if (IS(v->excess > 0))
                pass_on(s, SOURCE, v);
            else if (IS(v->excess < 0) && !s->graph->anchored)
                pass_on(s, SINK, v);
            if (!carry_on(s, 1))
                return;
        }
    }
    s->active.first = NO_NODE;
    FOR_EACH_ROW (row, &region)
        for (node *v = first_of(s, row), *end = v + row.length; IS(v < end); DO(v++)) {
            plant(s, v);
            if (!carry_on(s, 1))
                return;
        }
}

static void replant(state *s)
{
    s->too_deep = false;
    s->task->root_depth = 0;
    if (s->moved)
        memset(s->moved, true, (size_t)divide_up(volume_of(&s->task->region), NODES_A_MOVED_FLAG));
    plant_region(s);
    STAGE(GROW);
}

static void grow_until_done(state *restrict s)
{
    STAGE(GROW);
    for (bool going = !s->stopped; going && IS(s->active.first != NO_NODE);) {
        node *v = LET(&s->g.nodes[s->active.first]);
        DO(s->active.first = v->next_active);
        DO(v->next_active = IDLE);
        if (IS(v->tree == SOURCE))
            grow(s, SOURCE, v);
        else if (IS(v->tree == SINK))
            grow(s, SINK, v);
        if (s->too_deep)
            replant(s);
        going = carry_on(s, steps_to_scan(v));
    }
    s->task->steps += s->steps;
}

static state start(forest *graph, search *task)
{
    COUNT_IN(task->counts);
    /* A path through every node must fit, with half the range to spare. */
    const int64_t gap = ID_MAX / 2 / greater(graph->size[X] * graph->size[Y] * graph->size[Z], 1);
    const list empty = {NO_NODE, NO_NODE};
    return (state){layout_of(graph), graph, task, empty, empty, (node_id)clamp(gap, 1, WIDEST_GAP)};
}

static void solve_region(forest *graph, search *task)
{
    state s = start(graph, task);
    plant_region(&s);
    grow_until_done(&s);
}

/* Returns whether the node is still fenced. */
INLINE bool open_seam(state *restrict s, node *v, whereabouts where)
{
    bool fenced = LET(false);
    FOR_EACH_ARC (a, v) {
        if (IS(is_open(s, v, a)))
            continue;
        if (IS(leaves(&s->g, where, a))) {
            DO(fenced = true);
            continue;
        }
        DO(*residual(&s->g, v, a) = (lane) ~*residual(&s->g, v, a));
        if (IS((v->tree != FREE) & (v->tree != head(&s->g, v, a)->tree)))
            activate(s, v);
    }
    return fenced;
}

static void merge_region(forest *graph, search *task)
{
    state s = start(graph, task);
    STAGE(MERGE);
    const box region = task->region;
    FOR_EACH_ROW (row, &region) {
        const int64_t first = index_of(graph->size, row.at);
        const uint8_t *const flags = graph->fenced + first, *const end = flags + row.length;
        for (const uint8_t *flag = flags; (flag = memchr(flag, true, (size_t)(end - flag)));
             flag++) {
            const int64_t id = LET(first + (flag - flags));
            const int64_t at[AXES] = {row.at[X] + (flag - flags), row.at[Y], row.at[Z]};
            DO(graph->fenced[id] = open_seam(&s, &s.g.nodes[id], locate(&region, at)));
            if (!carry_on(&s, 1))
                return;
        }
    }
    grow_until_done(&s);
}

/* Between solves the active list is empty, so its links can hold the shifted nodes. */
static int64_t shift_value(forest *graph, int64_t id, int64_t arc_or_excess, int64_t amount)
{
    node *v = (node *)graph->nodes + id;
    if (v->next_active == IDLE) {
        v->next_active = (node_id)(graph->shifted - 1);
        graph->shifted = id + 1;
    }
    const layout g = layout_of(graph);
    return *(arc_or_excess == PLANE_EXCESS ? &v->excess : residual(&g, v, (arc)arc_or_excess)) +=
           (lane)amount;
}

INLINE void make_root(state *s, node *v)
{
    const enum tree tree = v->excess > 0 ? SOURCE : SINK;
    if (v->tree != tree && v->tree != FREE)
        set_free(s, v->tree, v);
    set_tree(s, v, tree);
    v->parent = ROOT;
    v->depth = 0;
}

/* Every shifted node is made active and an orphan, and then a root if it has an excess. */
static void repair_trees(forest *graph, search *task)
{
    state s = start(graph, task);
    STAGE(ADOPT);
    s.moved = graph->moved;
    s.active.first = (node_id)(graph->shifted - 1);
    graph->shifted = 0;
    for (node_id id = s.active.first; id != NO_NODE; id = s.g.nodes[id].next_active) {
        node *v = &s.g.nodes[s.active.last = id];
        note_move(&s, v);
        if (v->tree != FREE || v->excess)
            make_orphan(&s, v, false);
    }
    while (s.orphans.first != NO_NODE && carry_on(&s, 1)) {
        node *v = next_orphan(&s);
        if (v->excess)
            make_root(&s, v);
        else
            settle(&s, v);
    }
    grow_until_done(&s);
}

INLINE node *node_at(const forest *graph, int64_t index)
{
    return (node *)graph->nodes + (!NEIGHBOURS && graph->place ? graph->place[index] : index);
}

static void put_row(const forest *shared, int plane, span row, const void *lanes)
{
    const forest graph = *shared;
    const int64_t first = index_of(graph.size, row.at);
    const lane *values = lanes;
    for (int64_t i = 0; plane == PLANE_EXCESS && i < row.length; i++)
        node_at(&graph, first + i)->excess = values[i];
#if NEIGHBOURS
    for (int64_t i = 0; plane >= 0 && i < row.length; i++)
        node_at(&graph, first + i)->residual[plane] = values[i];
#endif
}

static void get_row(const forest *shared, int plane, span row, void *lanes)
{
    const forest graph = *shared;
    const int64_t first = index_of(graph.size, row.at);
    lane *values = lanes;
    for (int64_t i = 0; plane == PLANE_EXCESS && i < row.length; i++)
        values[i] = node_at(&graph, first + i)->excess;
    for (int64_t i = 0; plane == PLANE_SIDE && i < row.length; i++)
        values[i] = node_at(&graph, first + i)->tree == SINK;
#if NEIGHBOURS
    for (int64_t i = 0; plane >= 0 && i < row.length; i++)
        values[i] = node_at(&graph, first + i)->residual[plane];
#endif
}

const tree_kernel VARIANT = {
    .neighbours = NEIGHBOURS,
    .lane_bits = LANE_BITS,
    .index_bits = INDEX_BITS,
    .counted = COUNTED,
    .node_bytes = sizeof(node),
    .link_bytes = LINK_BYTES,
    .widths = {[HPGC_ARRAY_RESIDUAL] = sizeof(lane),
               [HPGC_ARRAY_EXCESS] = sizeof(lane),
               [HPGC_ARRAY_TREE] = 1,
               [HPGC_ARRAY_PARENT] = sizeof(stored_arc),
               [HPGC_ARRAY_DEPTH] = sizeof(node_id),
               [HPGC_ARRAY_QUEUES] = sizeof(node_id),
               [HPGC_ARRAY_TOPOLOGY] = sizeof(node_id),
               [HPGC_ARRAY_FENCES] = 1},
    .put = put_row,
    .get = get_row,
    .solve = solve_region,
    .merge = merge_region,
    .shift = shift_value,
    .repair = repair_trees,
};

_Static_assert(__COUNTER__ <= MAX_SITES, "raise MAX_SITES");
