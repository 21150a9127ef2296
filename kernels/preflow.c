/*
 * Highest-label push-relabel with global relabels and gaps (Cherkassky and Goldberg 1997), for the
 * graphs on which augmenting paths are slow. It continues from the tree kernel's residual graph,
 * and borrows its nodes: `parent` is the current arc, and `next_active` links a level's active
 * nodes.
 *
 * Taking the highest node first can send drop after drop down one long path. When pushes far
 * outnumber relabels it therefore works in waves (Tarjan 1984): a relabelled node waits until the
 * front has reached the bottom, so that drops gather and travel together.
 *
 * A node's height is at most its distance to a deficit. At the count of nodes it can reach none.
 */
#include "kernels/preflow.h"

#include "kernels/general_nodes.h"

enum { NO_NODE = -1, STEPS_BETWEEN_POLLS = 1 << 15, PUSHES_IN_PERIODS = 1 };

/* Entry i heads the lists of height i, and also links node i into the list of its height. */
typedef struct level {
    node_id first_active, first;
    node_id next, previous;
} level;

typedef struct state {
    layout g;
    level *levels;
    search *task;
    node_id count, highest_active, highest_waiting, highest;
    int64_t steps, relabel_work, push_work;
    bool in_waves, stopped;
} state;

INLINE bool carry_on(state *restrict s, int64_t steps)
{
    if ((s->steps += steps) >= STEPS_BETWEEN_POLLS) {
        s->steps = 0;
        s->stopped = s->stopped || s->task->give_up(s->task);
    }
    return !s->stopped;
}

INLINE void activate(state *restrict s, node_id id)
{
    const node_id height = s->g.nodes[id].depth;
    s->g.nodes[id].next_active = s->levels[height].first_active;
    s->levels[height].first_active = id;
    s->highest_active = height > s->highest_active ? height : s->highest_active;
}

INLINE void enter(state *restrict s, node_id id, node_id height)
{
    const node_id next = s->levels[height].first;
    s->g.nodes[id].depth = height;
    s->levels[id].next = next;
    s->levels[id].previous = NO_NODE;
    if (next != NO_NODE)
        s->levels[next].previous = id;
    s->levels[height].first = id;
    s->highest = height > s->highest ? height : s->highest;
}

INLINE void leave(state *restrict s, node_id id)
{
    const node_id next = s->levels[id].next, previous = s->levels[id].previous;
    if (next != NO_NODE)
        s->levels[next].previous = previous;
    *(previous == NO_NODE ? &s->levels[s->g.nodes[id].depth].first : &s->levels[previous].next) =
        next;
}

INLINE void reach_from(state *restrict s, node *v)
{
    FOR_EACH_ARC (a, v) {
        const node_id id = s->g.links[a].head;
        node *w = &s->g.nodes[id];
        if (w->depth == s->count && s->g.links[sister(&s->g, a)].residual > 0) {
            enter(s, id, v->depth + 1);
            if (w->excess > 0)
                activate(s, id);
        }
    }
}

/* A breadth-first search from the deficits, whose queue is the lists of heights. */
INLINE void relabel_all(state *restrict s)
{
    for (node_id height = 0; height <= s->highest; height++)
        s->levels[height].first = s->levels[height].first_active = NO_NODE;
    s->highest = s->highest_active = 0;
    s->highest_waiting = -1;
    s->relabel_work = s->push_work = 0;
    for (node_id id = 0; id < s->count; id++) {
        node *v = &s->g.nodes[id];
        v->depth = s->count;
        v->parent = v->first_arc;
        if (v->excess < 0)
            enter(s, id, 0);
    }
    for (node_id height = 0; height <= s->highest; height++)
        for (node_id id = s->levels[height].first; id != NO_NODE && carry_on(s, 4);
             id = s->levels[id].next)
            reach_from(s, &s->g.nodes[id]);
}

/* No node has this height, so none above it can reach a deficit. */
INLINE void cut_off_above(state *restrict s, node_id gap)
{
    for (node_id height = gap + 1; height <= s->highest; height++) {
        for (node_id id = s->levels[height].first; id != NO_NODE; id = s->levels[id].next)
            s->g.nodes[id].depth = s->count;
        s->levels[height].first = s->levels[height].first_active = NO_NODE;
    }
    s->highest = gap;
}

/* Returns whether the node may still reach a deficit. */
INLINE bool relabel(state *restrict s, node_id id)
{
    node *v = &s->g.nodes[id];
    const node_id height = v->depth;
    node_id lowest = s->count;
    leave(s, id);
    v->depth = s->count;
    if (s->levels[height].first == NO_NODE) {
        cut_off_above(s, height);
        return false;
    }
    FOR_EACH_ARC (a, v)
        if (s->g.links[a].residual > 0 && head(&s->g, v, a)->depth < lowest) {
            lowest = head(&s->g, v, a)->depth;
            v->parent = a;
        }
    s->relabel_work += 12 + v[1].first_arc - v->first_arc;
    if (lowest + 1 >= s->count)
        return false;
    enter(s, id, lowest + 1);
    return true;
}

/* Pushes along the admissible arcs from the current one on. Returns whether excess is left. */
INLINE bool push(state *restrict s, node *v)
{
    const node_id below = v->depth - 1;
    for (arc a = v->parent, end = v[1].first_arc; a < end; a++) {
        graph_link *out = &s->g.links[a];
        node *w = &s->g.nodes[out->head];
        if (out->residual == 0 || w->depth != below)
            continue;
        const lane amount = v->excess < out->residual ? v->excess : out->residual;
        out->residual -= amount;
        s->g.links[out->sister].residual += amount;
        if (w->excess <= 0 && w->excess + amount > 0)
            activate(s, out->head);
        w->excess += amount;
        if ((v->excess -= amount) == 0) {
            v->parent = a;
            return false;
        }
    }
    return true;
}

INLINE void discharge(state *restrict s, node_id id)
{
    node *v = &s->g.nodes[id];
    s->push_work++;
    while (carry_on(s, 1 + v[1].first_arc - v->parent) && push(s, v) && relabel(s, id))
        if (s->in_waves) {
            const node_id front = s->highest_active;
            activate(s, id);
            s->highest_active = front;
            s->highest_waiting = v->depth > s->highest_waiting ? v->depth : s->highest_waiting;
            return;
        }
}

static void maximise(forest *graph, search *task, void *scratch)
{
    const node_id count = (node_id)graph->size[X];
    state s = {layout_of(graph), scratch, task, count, .highest = count};
    const arc arcs = s.g.nodes[count].first_arc;
    for (arc a = 0; a < arcs; a++)
        if (s.g.links[a].residual < 0)
            s.g.links[a].residual = (lane)~s.g.links[a].residual;

    const int64_t period = 12 * (int64_t)count + arcs; /* the paper's, as is the 12 in relabel */
    for (s.relabel_work = INT64_MAX; !s.stopped;) {
        if (s.relabel_work > period || s.push_work > PUSHES_IN_PERIODS * period) {
            s.in_waves = s.relabel_work < period / 8;
            relabel_all(&s);
        }
        if (s.highest_active < 0) {
            if (s.highest_waiting < 0)
                break;
            s.highest_active = s.highest_waiting;
            s.highest_waiting = -1;
        }
        const node_id id = s.levels[s.highest_active].first_active;
        if (id == NO_NODE) {
            s.highest_active--;
            s.push_work++;
        } else {
            s.levels[s.highest_active].first_active = s.g.nodes[id].next_active;
            discharge(&s, id);
        }
    }
}

const preflow_kernel VARIANT = {LANE_BITS, INDEX_BITS, sizeof(level), maximise};
