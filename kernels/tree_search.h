/*
 * Two search trees that are kept from one augmenting path to the next (Boykov and Kolmogorov 2004).
 *
 * Every node with an excess is a root of the source tree, and every deficit of the sink tree.
 * Active nodes GROW their tree over arcs with residual. Where the trees touch, flow AUGMENTs from
 * root to root; nodes whose arc to their parent is saturated become orphans, which are ADOPTed or
 * set free. With no active node left the flow is maximal, and the sink tree is the smallest sink
 * side.
 *
 * Adoption must not close a cycle. The paper walks to the root to be sure; here depths settle it:
 *
 *     a node is deeper than its parent,
 *
 * so a neighbour that is shallower than all of an orphan's children is not below it. Depths are
 * dealt out with gaps, which usually leaves room to adopt an equal without disturbing the subtree.
 * A new parent may itself hang from an orphan; if that one is set free, its turn comes again.
 *
 * DO, IS and LET are parentheses, except in the build that counts operations (tally.h).
 */
#ifndef HPGC_KERNELS_TREE_SEARCH_H
#define HPGC_KERNELS_TREE_SEARCH_H

#if NEIGHBOURS
#include "kernels/grid_nodes.h"
#else
#include "kernels/general_nodes.h"
#endif

enum tree { FREE, SOURCE, SINK };
enum { ROOT = -1, ORPHAN = -2 };  /* in place of the arc to a parent */
enum { NO_NODE = -1, IDLE = -2 }; /* the end of a list; not on the active list */
enum { STEPS_BETWEEN_POLLS = 1 << 13, WIDEST_GAP = 64 };

typedef struct list {
    node_id first, last;
} list;

typedef struct state {
    layout g;
    forest *graph;
    search *task;
    list active, orphans;
    node_id gap;    /* between the depths of a parent and a new child */
    uint8_t *moved; /* NULL unless changes of side are wanted */
    int64_t steps;  /* since the last poll */
    bool stopped;   /* the task was given up */
    bool too_deep;  /* depths have crept up to their limit, so the trees must be planted anew */
} state;

INLINE node_id id_of(const state *s, const node *v)
{
    return DO((node_id)(v - s->g.nodes));
}

INLINE bool is_open(const state *s, node *v, arc a)
{
    return DO(*residual(&s->g, v, a) >= 0);
}

/* The residual that lets v be the parent of w, its neighbour over arc a. */
INLINE lane *downward(const state *s, enum tree tree, node *v, arc a, node *w)
{
    return tree == SOURCE ? residual(&s->g, v, a) : residual(&s->g, w, sister(&s->g, a));
}

/* The residual that lets w be the parent of v. */
INLINE lane *upward(const state *s, enum tree tree, node *v, arc a, node *w)
{
    return downward(s, tree == SOURCE ? SINK : SOURCE, v, a, w);
}

INLINE void note_move(const state *s, const node *v)
{
    if (s->moved)
        s->moved[(size_t)(v - s->g.nodes) / NODES_A_MOVED_FLAG] = true;
}

INLINE void set_tree(state *restrict s, node *v, enum tree tree)
{
    DO(v->tree = tree);
    note_move(s, v);
}

INLINE void activate(state *restrict s, node *v)
{
    if (IS(v->next_active != IDLE))
        return;
    const node_id id = LET(id_of(s, v));
    DO(v->next_active = NO_NODE);
    if (IS(s->active.first == NO_NODE))
        DO(s->active.first = id);
    else
        DO(s->g.nodes[s->active.last].next_active = id);
    DO(s->active.last = id);
}

/* Orphans nearer the root go first, so that their subtrees are settled before others adopt them. */
INLINE void make_orphan(state *restrict s, node *v, bool urgent)
{
    const node_id id = LET(id_of(s, v));
    DO(v->parent = ORPHAN);
    if (IS(s->orphans.first == NO_NODE)) {
        DO(v->next_orphan = NO_NODE);
        DO(s->orphans.first = s->orphans.last = id);
    } else if (urgent) {
        DO(v->next_orphan = s->orphans.first);
        DO(s->orphans.first = id);
    } else {
        DO(v->next_orphan = NO_NODE);
        DO(s->g.nodes[s->orphans.last].next_orphan = id);
        DO(s->orphans.last = id);
    }
}

static void poll_task(state *s)
{
    s->task->steps += s->steps;
    s->steps = 0;
    s->stopped = s->stopped || s->task->give_up(s->task);
}

/* Counts steps, and says whether to go on. */
INLINE bool carry_on(state *restrict s, int64_t steps)
{
    if ((s->steps += steps) >= STEPS_BETWEEN_POLLS)
        poll_task(s);
    return !s->stopped;
}

/* Scanning the arcs of a general graph's node is a step for every few of them. */
INLINE int64_t steps_to_scan(const node *v)
{
#if NEIGHBOURS
    (void)v;
    return 1;
#else
    return 1 + (v[1].first_arc - v->first_arc) / 4;
#endif
}

INLINE lane bottleneck(state *restrict s, enum tree tree, node *v, lane amount)
{
    int64_t steps = 0;
    for (arc a; IS((a = v->parent) != ROOT); steps++) {
        node *parent = LET(parent_of(&s->g, v, a));
        const lane room = LET(*upward(s, tree, v, a, parent));
        DO(amount = room < amount ? room : amount);
        DO(v = parent);
    }
    s->steps += steps;
    const lane supply = tree == SOURCE ? LET(v->excess) : LET((lane)-v->excess);
    return DO(supply < amount ? supply : amount);
}

INLINE void push_to_root(state *restrict s, enum tree tree, node *v, lane amount)
{
    for (arc a; IS((a = v->parent) != ROOT);) {
        node *parent = LET(parent_of(&s->g, v, a));
        DO(*downward(s, tree, v, a, parent) += amount);
        if (IS((*upward(s, tree, v, a, parent) -= amount) == 0))
            make_orphan(s, v, true);
        DO(v = parent);
    }
    note_move(s, v);
    if (tree == SOURCE ? IS((v->excess -= amount) == 0) : IS((v->excess += amount) == 0))
        make_orphan(s, v, true);
}

/* Arc a runs from v, in the source tree, into the sink tree. */
INLINE void augment(state *restrict s, node *v, arc a)
{
    node *w = LET(head(&s->g, v, a));
    lane amount = LET(*residual(&s->g, v, a));
    DO(amount = bottleneck(s, SOURCE, v, amount));
    DO(amount = bottleneck(s, SINK, w, amount));
    const arc back = LET(sister(&s->g, a));
    DO(*residual(&s->g, v, a) -= amount);
    DO(*residual(&s->g, w, back) += amount);
    push_to_root(s, SOURCE, v, amount);
    push_to_root(s, SINK, w, amount);
}

/* Takes v out of its tree. Its children become orphans, and neighbours may grow into it again. */
INLINE void set_free(state *restrict s, enum tree tree, node *v)
{
    set_tree(s, v, FREE);
    FOR_EACH_ARC (a, v) {
        if (!IS(is_open(s, v, a)))
            continue;
        node *w = LET(head(&s->g, v, a));
        const bool kin = LET(w->tree == tree);
        if (IS(kin & (*upward(s, tree, v, a, w) != 0) & (w->next_active == IDLE)))
            activate(s, w);
        if (IS(kin & (w->parent == sister(&s->g, a))))
            make_orphan(s, w, false);
    }
}

/* `depth` if `applies`, and otherwise more than any depth; without a branch, which would miss. */
INLINE node_id depth_if(bool applies, node_id depth)
{
    return DO((depth | (applies - 1)) & ID_MAX);
}

INLINE void adopt(state *restrict s, enum tree tree, node *v)
{
    arc best = LET(ORPHAN);
    node_id parent_depth = LET(ID_MAX), child_depth = LET(ID_MAX);
    FOR_EACH_ARC (a, v) {
        if (!IS(is_open(s, v, a)))
            continue;
        node *w = LET(head(&s->g, v, a));
        const bool kin = LET(w->tree == tree);
        const bool is_child = LET(kin & (w->parent == sister(&s->g, a)));
        const bool may_adopt = LET(kin & (w->parent != ORPHAN) & (*upward(s, tree, v, a, w) != 0));
        const node_id depth = LET(w->depth);
        const node_id child = LET(depth_if(is_child, depth)),
                      offer = LET(depth_if(may_adopt, depth));
        DO(child_depth = child < child_depth ? child : child_depth);
        DO(best = offer < parent_depth ? a : best);
        DO(parent_depth = offer < parent_depth ? offer : parent_depth);
    }
    const node_id room = LET((child_depth - parent_depth) / 2);
    if (IS(room > 0)) {
        attach(&s->g, v, best);
        DO(v->depth = parent_depth + (room < s->gap ? room : s->gap));
    } else {
        set_free(s, tree, v);
    }
}

INLINE node *next_orphan(state *restrict s)
{
    node *v = LET(&s->g.nodes[s->orphans.first]);
    DO(s->orphans.first = v->next_orphan);
    return v;
}

INLINE void settle(state *restrict s, node *orphan)
{
    if (IS(orphan->tree == SOURCE))
        adopt(s, SOURCE, orphan);
    else
        adopt(s, SINK, orphan);
}

static void augment_and_adopt(state *restrict s, node *from, arc a)
{
    STAGE(AUGMENT);
    augment(s, from, a);
    STAGE(ADOPT);
    for (bool going = true; going && IS(s->orphans.first != NO_NODE);) {
        node *v = next_orphan(s);
        settle(s, v);
        going = carry_on(s, steps_to_scan(v));
    }
    STAGE(GROW);
}

/* Claims v's free neighbours, and those of its own tree that it brings nearer the root. */
INLINE void grow(state *restrict s, enum tree tree, node *v)
{
    const enum tree other = tree == SOURCE ? SINK : SOURCE;
    FOR_EACH_ARC (a, v) {
        if (!IS(is_open(s, v, a)))
            continue;
        node *w = LET(head(&s->g, v, a));
        while (IS((*downward(s, tree, v, a, w) != 0) &
                  ((w->tree != tree) | (w->depth - s->gap > v->depth)))) {
            if (IS(w->tree == other)) {
                augment_and_adopt(s, tree == SOURCE ? v : w, tree == SOURCE ? a : sister(&s->g, a));
                if (IS(v->tree != tree) || s->stopped)
                    return;
                continue;
            }
            if ((s->too_deep = v->depth >= ID_MAX - s->gap))
                return;
            attach(&s->g, w, sister(&s->g, a));
            DO(w->depth = v->depth + s->gap);
            if (IS(w->tree == FREE)) {
                set_tree(s, w, tree);
                activate(s, w);
            }
            break;
        }
    }
}

#endif
