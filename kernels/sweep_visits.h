/*
 * Push-relabel (Goldberg and Tarjan 1988) in SIMD lanes, one tile of nodes at a time.
 *
 * In place of a height a node has a closeness: NEAREST on a deficit, one less for each step away,
 * and 0 where no path to a deficit is known. So zeroed memory and lanes shifted in are both inert.
 *
 * DISCHARGE sets each lane's closeness from its neighbours' and pushes excess to closer ones. All
 * lanes move at once, so closeness is only a guide while that goes on. A relabel restores the
 * invariant that answers rest on:
 *
 *     every node with closeness has a residual arc to a closer node, or is a deficit,
 *
 * either from nothing (RESET, RELAX) or only around what changed (DISTURB, PRUNE, RELAX). RELAX
 * then spreads closeness to every node that can reach a deficit, except that it stops at nodes with
 * much excess: they will saturate their own arcs, so waking what lies behind them is wasted work.
 * When a relabel meets no excess at all, nothing stopped it, the flow is maximal, and the nodes
 * with closeness are the smallest sink side.
 */
#ifndef HPGC_KERNELS_SWEEP_VISITS_H
#define HPGC_KERNELS_SWEEP_VISITS_H

#include "kernels/sweep.h"
#include "kernels/tile.h"

static const lane NEAREST = LANE_MAX;

enum {
    RELAX_STEPS = 4, /* in a visit: the height of the larger tiles */
    /* With many directions the excess is mostly gone after a few, so testing for that pays. */
    SKIP_EMPTY_PUSHES = NEIGHBOURS > 8,
};

enum mark {
    ACTIVE = 1,   /* may hold excess that can move */
    DIRTY = 2,    /* may gain closeness */
    SHAKY = 4,    /* may have closeness with no path */
    TOUCHED = 8,  /* discharged since the last relabel */
    REACHED = 16, /* may have closeness on a node that is no deficit */
    DEFICIT = 32, /* may hold a deficit */
    MOVED = 64,   /* may have changed sides since the scheduler last asked */
};

typedef struct nodes {
    vector excess, closeness;
} nodes;

/* One tile. Its neighbours are at offsets from these pointers. */
typedef struct tile {
    nodes *own;
    vector *residual;
    uint8_t *mark;
    strides apart;
    lane trust; /* all ones, or 0 if the grid is wary */
} tile;

INLINE tile tile_at(const tile_grid *grid, ptrdiff_t index)
{
    return (tile){(nodes *)grid->nodes + index,
                  (vector *)grid->residuals + index * NEIGHBOURS,
                  grid->marks + index,
                  {grid->stride[Y], grid->stride[Z]},
                  (lane)(grid->wary - 1)};
}

INLINE uint8_t mark_if(bool condition, enum mark which)
{
    return (uint8_t)(condition * which);
}

INLINE vector deficit_closeness(vector excess)
{
    return (excess < 0) & NEAREST;
}

/* Fills `around` with the neighbours' closeness. Returns the greatest over residual arcs. */
INLINE vector look_around(tile t, vector around[NEIGHBOURS])
{
    vector best = ZERO;
    FOR_EACH_DIRECTION (k) {
        around[k] = gather(&t.own->closeness, sizeof(nodes) / sizeof(vector), t.apart, k);
        best = maximum(best, gated(around[k], t.residual[k]));
    }
    return best;
}

INLINE vector total_residual(tile t)
{
    vector sum = ZERO;
    FOR_EACH_DIRECTION (k)
        sum += t.residual[k];
    return sum;
}

/* The mask of the nodes where a relabel stops: more excess than about their mean residual. */
INLINE vector flooded(tile t)
{
    const vector mean = total_residual(t) >> (NEIGHBOURS < 8 ? 2 : NEIGHBOURS == 8 ? 3 : 5);
    return t.own->excess > (mean & t.trust);
}

/* Marks the tiles next to lanes for which `concerns[k]` holds in direction k, and maybe others. */
INLINE void mark_neighbours(tile t, const vector concerns[NEIGHBOURS], enum mark which)
{
    vector towards[AXES][3] = {{{0}}};
    FOR_EACH_DIRECTION (k)
        FOR_EACH_AXIS (axis)
            towards[axis][1 + step(k, axis)] |= concerns[k];
    FOR_EACH_DIRECTION (k) {
        vector lanes = ~ZERO, faces = ~ZERO;
        FOR_EACH_AXIS (axis)
            if (step(k, axis)) {
                lanes &= towards[axis][1 + step(k, axis)];
                faces &= face(axis, step(k, axis));
            }
        t.mark[neighbour_offset(t.apart, k)] |= mark_if(overlap(lanes, faces), which);
    }
}

/* Excess on its way to the 3x3x3 tiles around one. */
typedef struct spill {
    vector to[3][3][3];
} spill;

/*
 * Moves `amount` of residual from the arcs in direction k to their reverses. The tile's own are in
 * `residual`, so that they can stay in registers. Returns what its own nodes receive.
 */
INLINE vector send(tile t, vector residual[NEIGHBOURS], int k, vector amount, spill *spilled)
{
    UNROLLED
    for (int crossed = 1; crossed < CROSSINGS; crossed++) {
        if (!can_land(k, crossed))
            continue;
        const int x = crossing_step(k, crossed, X), y = crossing_step(k, crossed, Y),
                  z = crossing_step(k, crossed, Z);
        const vector part = landing(amount, k, crossed);
        t.residual[tile_offset(t.apart, x, y, z) * NEIGHBOURS + opposite(k)] += part;
        spilled->to[1 + z][1 + y][1 + x] += part;
    }
    const vector staying = landing(amount, k, 0);
    residual[k] -= amount;
    residual[opposite(k)] += staying;
    return staying;
}

INLINE void copy_residuals(vector *to, const vector *from)
{
    FOR_EACH_DIRECTION (k)
        to[k] = from[k];
}

INLINE void discharge(tile t, sweep_work *work)
{
    vector around[NEIGHBOURS], residual[NEIGHBOURS];
    vector excess = t.own->excess;
    const vector closeness = lowered(look_around(t, around), 1) | deficit_closeness(excess);
    copy_residuals(residual, t.residual);

    /* What arrives from one direction can leave in the next: a quarter fewer visits. */
    spill spilled = {{{{{0}}}}};
    FOR_EACH_DIRECTION (k) {
        const vector amount = minimum(maximum(excess, ZERO), residual[k] & (around[k] > closeness));
        if (!SKIP_EMPTY_PUSHES || any(amount))
            excess += send(t, residual, k, amount, &spilled) - amount;
    }
    FOR_EACH_DIRECTION (k) {
        const vector arriving = spilled.to[1 + step(k, Z)][1 + step(k, Y)][1 + step(k, X)];
        t.own[neighbour_offset(t.apart, k)].excess += arriving;
        t.mark[neighbour_offset(t.apart, k)] |= mark_if(any(arriving), ACTIVE);
    }
    copy_residuals(t.residual, residual);
    *t.own = (nodes){excess, closeness};
    work->fresh += !(*t.mark & TOUCHED);
    *t.mark =
        (*t.mark & DEFICIT) | TOUCHED | REACHED | mark_if(overlap(excess > 0, closeness), ACTIVE);
}

INLINE void reset(tile t, sweep_work *work)
{
    (void)work;
    const vector closeness = t.own->closeness = deficit_closeness(t.own->excess);
    uint8_t nearby = *t.mark = MOVED | mark_if(any(closeness), DEFICIT);
    FOR_EACH_DIRECTION (k)
        nearby |= t.mark[neighbour_offset(t.apart, k)];
    *t.mark |= mark_if(((nearby & DEFICIT) != 0) & any(closeness == 0), DIRTY);
}

/*
 * A front must advance as far in a visit whichever way it runs, and no further than into the next
 * tile. Otherwise fronts overtake each other, and tiles are visited up to ten times as often.
 */
INLINE void relax(tile t, sweep_work *work)
{
    vector around[NEIGHBOURS];
    const vector before = t.own->closeness, open = ~flooded(t), has_excess = t.own->excess > 0;
    vector offer = lowered(look_around(t, around), 1);
    vector previous = before, closeness = maximum(before, offer & open);
    const uint8_t mark = *t.mark & ~DIRTY;
    if (!any(closeness ^ before)) {
        *t.mark = mark | mark_if(overlap(has_excess, offer), ACTIVE);
        return;
    }
    const int64_t steps = lesser(extent(X), RELAX_STEPS);
    UNROLLED
    for (int i = 1; i < steps; i++) {
        vector best = ZERO;
        FOR_EACH_DIRECTION (k)
            best = maximum(best, gated(gather_inside(closeness, k), t.residual[k]));
        offer = maximum(offer, lowered(best, 1));
        previous = closeness;
        closeness = maximum(before, offer & open);
    }
    t.own->closeness = closeness;
    *t.mark = mark | REACHED | MOVED | mark_if(overlap(has_excess, offer), ACTIVE) |
              mark_if(any(closeness ^ previous), DIRTY);
    work->fresh += !(mark & REACHED);

    const vector gained = closeness > before, news = lowered(closeness, SWEEP_SLACK + 1) & gained;
    work->too_deep |= overlap(gained, news == 0);
    FOR_EACH_DIRECTION (k)
        around[k] = news > around[k];
    mark_neighbours(t, around, DIRTY);
}

INLINE void disturb(tile t, sweep_work *work)
{
    (void)work;
    *t.mark = (*t.mark & ~(TOUCHED | ACTIVE)) | REACHED | SHAKY | MOVED;
    FOR_EACH_DIRECTION (k)
        t.mark[neighbour_offset(t.apart, k)] |= REACHED | SHAKY;
}

INLINE void prune(tile t, sweep_work *work)
{
    (void)work;
    vector around[NEIGHBOURS];
    const vector before = t.own->closeness;
    const vector supported = (look_around(t, around) > before) & ~flooded(t);
    const vector closeness = (before & supported) | deficit_closeness(t.own->excess);
    const vector lost = before & (closeness == 0);
    t.own->closeness = closeness;
    *t.mark = (*t.mark & ~SHAKY) | DIRTY;
    if (!any(lost))
        return;
    *t.mark |= SHAKY | MOVED;
    FOR_EACH_DIRECTION (k)
        around[k] = (lost > around[k]) & (around[k] > 0);
    mark_neighbours(t, around, SHAKY);
}

/* The first discharges run before any relabel, on the guess that a deficit is next door. */
INLINE void wake(tile t)
{
    const vector excess = t.own->excess;
    t.own->closeness = splat(NEAREST - 1) | deficit_closeness(excess);
    *t.mark = REACHED | mark_if(any(excess < 0), DEFICIT) | mark_if(any(excess > 0), ACTIVE);
}

/*
 * An arc and its reverse exchange their residuals when the difference is sent from one to the
 * other.
 */
INLINE void reverse(tile t, sweep_work *work)
{
    (void)work;
    spill unused = {{{{{0}}}}};
    FOR_EACH_DIRECTION (k) {
        if (k < NEIGHBOURS / 2)
            continue;
        const vector back = gather(&t.residual[opposite(k)], NEIGHBOURS, t.apart, k);
        if (any(t.residual[k] ^ back))
            send(t, t.residual, k, t.residual[k] - back, &unused);
    }
    t.own->excess = -t.own->excess;
    wake(t);
}

INLINE void sever(tile t, sweep_work *work)
{
    (void)work;
    vector around[NEIGHBOURS];
    look_around(t, around);
    FOR_EACH_DIRECTION (k)
        t.residual[k] &= (around[k] == 0) == (t.own->closeness == 0);
}

#endif
