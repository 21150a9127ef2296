#include "kernels/variation.h"

#include "kernels/simd.h"
#include "kernels/strips.h"

INLINE vector swap_pairs(vector values)
{
    return (vector)((vector_u64)values << 32 | (vector_u64)values >> 32);
}

INLINE vector flow_for(vector difference, vector residual, lane both, int damping)
{
    const vector wanted = difference - ((difference + (1 << damping >> 1)) >> damping);
    return minimum(maximum(wanted, residual - both), residual);
}

INLINE arc_run row_after(arc_run arcs)
{
    arcs.residuals += arcs.pitch;
    arcs.excess += arcs.pitch;
    return arcs;
}

INLINE void spread_one(arc_run arcs, int64_t i, lane both, int damping)
{
    lane *tail = arcs.excess + i, *head = tail + arcs.stride;
    const lane flow = flow_for(splat(*tail - *head), splat(arcs.residuals[i]), both, damping)[0];
    arcs.residuals[i] -= flow;
    *tail -= flow;
    *head += flow;
}

INLINE void spread_pairs(arc_run arcs, int64_t i, vector tails, lane both, int damping)
{
    const vector excess = load_vector(arcs.excess + i), residual = load_vector(arcs.residuals + i);
    const vector flow = flow_for(excess - swap_pairs(excess), residual, both, damping) & tails;
    store_vector(arcs.residuals + i, residual - flow);
    store_vector(arcs.excess + i, excess - flow + swap_pairs(flow));
}

/* Arcs along a row share their ends, so every other one moves at a time. */
INLINE void spread_along(arc_run arcs, int first, lane both, int damping)
{
    const int64_t ends = (arcs.length + 1 - first) / 2 * 2, last = first + ends - LANES;
    vector tails = ZERO, last_tails = ZERO; /* the last vector overlaps the one before */
    for (int k = 0; k < LANES; k += 2) {
        tails[k] = -1;
        last_tails[k] = -(k >= (LANES - ends % LANES) % LANES);
    }
    for (int64_t row = 0; row < arcs.rows; row++, arcs = row_after(arcs)) {
        for (int64_t i = first; last < first && i < arcs.length; i += 2)
            spread_one(arcs, i, both, damping);
        for (int64_t i = first; i < last; i += LANES)
            spread_pairs(arcs, i, tails, both, damping);
        if (last >= first)
            spread_pairs(arcs, last, last_tails, both, damping);
    }
}

INLINE void spread_across(arc_run arcs, lane both, int damping)
{
    int64_t i = 0;
    for (lane *heads = arcs.excess + arcs.stride; i + LANES <= arcs.length; i += LANES) {
        const vector tail = load_vector(arcs.excess + i), head = load_vector(heads + i);
        const vector residual = load_vector(arcs.residuals + i);
        const vector flow = flow_for(tail - head, residual, both, damping);
        store_vector(arcs.residuals + i, residual - flow);
        store_vector(arcs.excess + i, tail - flow);
        store_vector(heads + i, head + flow);
    }
    for (; i < arcs.length; i++)
        spread_one(arcs, i, both, damping);
}

static void spread(const arc_run *given, int32_t both, int damping)
{
    arc_run arcs = *given;
    for (int first = 0; arcs.stride == 1 && first < 2; first++)
        spread_along(arcs, first, both, damping);
    for (int64_t row = 0; arcs.stride != 1 && row < arcs.rows; row++, arcs = row_after(arcs))
        spread_across(arcs, both, damping);
}

INLINE void move_lanes(pixel_run pixels, slopes rule, int32_t rise, int lane_bits,
                       const void *restrict sides, void *restrict excess)
{
    const int32_t most = (int32_t)excess_ceiling(lane_bits), *targets = pixels.targets;
    int32_t *restrict levels = pixels.levels, *restrict surplus = pixels.surplus;
    for (int64_t i = 0; i < pixels.length; i++) {
        const int32_t next = levels[i] + ((int32_t)lane_of(sides, lane_bits, i) > 0 ? rise : -rise);
        const int32_t change =
            slope_at(rule, next, targets[i]) - slope_at(rule, levels[i], targets[i]);
        const int32_t whole = (int32_t)lane_of(excess, lane_bits, i) + surplus[i] + change;
        const int32_t capped = whole < most ? whole : most, part = capped > -most ? capped : -most;
        set_lane(excess, lane_bits, i, part);
        surplus[i] = whole - part;
        levels[i] = next;
    }
}

static void move(pixel_run pixels, slopes rule, int32_t rise, int lane_bits, const void *sides,
                 void *excess)
{
    if (lane_bits == 16)
        move_lanes(pixels, rule, rise, 16, sides, excess);
    else
        move_lanes(pixels, rule, rise, 32, sides, excess);
}

const variation_kernel VARIANT = {SIMD, spread, move};
