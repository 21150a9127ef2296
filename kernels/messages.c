/*
 * The nodes of an anti-diagonal share no edge, and are one colour of the checkerboard. So with them
 * in the lanes, TRW-S in raster order and belief propagation are both plain vector code: a message
 * is a min-convolution along the labels, and nothing is ever reduced across lanes.
 *
 * A grid's costs and messages are whole numbers, small enough for `real` to hold every sum of them
 * that can be a minimum. TRW-S rounds its half of a belief down. So its arithmetic is exact, and
 * the minima that a pass takes out of beliefs and messages add up to a true lower bound.
 */
#include "kernels/envelope_lanes.h"
#include "kernels/message_cells.h"

enum { AHEAD = 4 }; /* steps; even, for the checkerboard */

static void prepare(message_space *space)
{
    prepare_parabolas(&space->parabolas, space->labels, 1);
}

INLINE double cost_in(const void *costs, hpgc_type type, int64_t i)
{
    return type == HPGC_INT32   ? ((const int32_t *)costs)[i]
           : type == HPGC_INT64 ? (double)((const int64_t *)costs)[i]
                                : ((const double *)costs)[i];
}

INLINE real fixed(const grid_costs *costs, double cost)
{
    return (real)(int64_t)(cost * costs->scale);
}

static void load_weights(const skewed_grid *grid, int64_t band, int64_t t, const grid_costs *costs)
{
    const cell nodes = cell_at(grid, band, t);
    for (int i = 0; i < LANES; i++)
        FOR_EACH_SIDE (side) {
            const int64_t own = node_at(grid, band, t, i, SIDES),
                          other = node_at(grid, band, t, i, side);
            if (own < 0 || other < 0 || (costs->rows_only && side % 2))
                continue;
            const double weight =
                cost_in(costs->weights, costs->type,
                        side % 2 * grid->width * grid->height + lesser(own, other));
            nodes.slopes[side][i] = fixed(costs, weight * costs->slope);
            nodes.caps[side][i] = fixed(costs, weight * costs->cap);
        }
}

INLINE long double load_row(const skewed_grid *grid, band_tile tile, int in_lane,
                            const grid_costs *costs, hpgc_type type)
{
    const int64_t first = greater(tile.first, in_lane), size = cell_vectors(grid);
    const int64_t count = lesser(tile.end, grid->width + in_lane) - first;
    const int64_t node = node_at(grid, tile.band, first, in_lane, SIDES);
    double lowest[MAX_TILE] = {0};
    long double taken = 0;
    if (node < 0)
        return 0;
    for (int label = 0; label < grid->labels; label++)
        for (int64_t i = 0, at = label * grid->width * grid->height + node; i < count; i++) {
            const double cost = cost_in(costs->unaries, type, at + i);
            lowest[i] = label && lowest[i] < cost ? lowest[i] : cost;
        }
    reals *unary = cell_at(grid, tile.band, first).unary;
    for (int label = 0; label < grid->labels; label++)
        for (int64_t i = 0, at = label * grid->width * grid->height + node; i < count; i++) {
            const double cost = cost_in(costs->unaries, type, at + i) - lowest[i];
            unary[i * size + label][in_lane] =
                fixed(costs, cost < costs->ceiling ? cost : costs->ceiling);
        }
    for (int64_t i = 0; i < count; i++)
        taken += lowest[i];
    return taken;
}

static long double load(const skewed_grid *grid, band_tile tile, const grid_costs *costs)
{
    long double taken = 0;
    for (int64_t t = tile.first; t < tile.end; t++)
        load_weights(grid, tile.band, t, costs);
    for (int i = 0; i < LANES; i++)
        taken += costs->type == HPGC_INT32 ? load_row(grid, tile, i, costs, HPGC_INT32)
                                           : load_row(grid, tile, i, costs, costs->type);
    return taken;
}

/* Only labels within reach of one that costs under the ceiling can end up under it. */
static __attribute__((noinline)) const reals *through_parabolas(message_space *space, reals slope,
                                                                reals cap, reals ceiling)
{
    const reals *line = space->line;
    const int labels = space->labels;
    const reals steps = square_root(greatest(cap / slope, splat_real(0)));
    const int reach =
        1 +
        (int)greatest_lane(__builtin_convertvector(least(steps, splat_real((real)labels)), vector));
    int first = 0, end = labels;
    while (first < labels && !any((vector)(line[first] < ceiling)))
        first++;
    while (end > first && !any((vector)(line[end - 1] < ceiling)))
        end--;
    first = (int)greater(first - reach, 0);
    end = (int)lesser(end + reach, labels);
    envelope_space part = space->parabolas;
    part.squares = (real *)part.squares + labels - (end - first);
    reals *out = space->out;
    convolve_parabolas(line + first, out + first, NULL, end - first, &slope, &part);
    for (int label = 0; label < first; label++)
        out[label] = ceiling;
    for (int label = end; label < labels; label++)
        out[label] = ceiling;
    return out;
}

INLINE const reals *through_v(message_space *space, reals slope, reals cap, reals *lowest)
{
    *lowest = convolve_potts(space->line, space->labels, cap);
    if (space->power == 1)
        convolve_cones(space->line, NULL, space->labels, slope);
    return space->power == 2 ? through_parabolas(space, slope, cap, *lowest + cap) : space->line;
}

/* Of a whole number, rounded down: reals as large as SHIFT have no fraction. */
INLINE reals half_of(reals whole)
{
    const real SHIFT = LANE_BITS == 32 ? 0x1.8p23 : 0x1.8p52;
    return (whole * (real)0.5 - (real)0.25 + SHIFT) - SHIFT;
}

INLINE bool sends_to(sending how, int side)
{
    return how == SEND_FORTH  ? side >= RIGHT
           : how == SEND_BACK ? side < RIGHT
                              : how != SEND_LEFT || side == LEFT;
}

/* Returns the minima that it took out. Fetching `soon` is spread over the work. */
INLINE reals visit(const cell *nodes, const cell *soon, sending how, message_space *space)
{
    const int labels = space->labels;
    reals *beliefs = space->beliefs, *line = space->line, taken = splat_real(INFINITY);
    for (int label = 0; label < labels; label++) {
        reals belief = nodes->unary[label];
        FOR_EACH_SIDE (side)
            if (how != SEND_LEFT || side % 2 == 0)
                belief += message_at(nodes, side, label);
        beliefs[label] = belief;
        __builtin_prefetch(soon->unary + label);
        taken = least(taken, belief);
    }
    for (int label = 0; how <= SEND_BACK && label < labels; label++)
        beliefs[label] = half_of(beliefs[label] - taken);
    FOR_EACH_SIDE (side) {
        if (!sends_to(how, side))
            continue;
        reals lowest;
        for (int label = 0; label < labels; label++)
            line[label] = beliefs[label] - message_at(nodes, side, label);
        const reals *out = through_v(space, nodes->slopes[side], nodes->caps[side], &lowest);
        for (int label = 0; label < labels; label++) {
            set_message(nodes, side, label, out[label] - lowest);
            __builtin_prefetch(soon->edges[side] + label);
        }
        taken += lowest;
    }
    return taken;
}

INLINE bool takes_part(sending how, int64_t t)
{
    return how < SEND_EVEN || t % 2 == (how == SEND_ODD);
}

INLINE total send_tile(const skewed_grid *grid, band_tile tile, sending how, message_space *space)
{
    const bool backwards = how == SEND_BACK || how == SEND_LEFT;
    int64_t sums[LANES] = {0};
    total sum = 0;
    for (int64_t done = 0; done < tile.end - tile.first; done++) {
        const int64_t t = backwards ? tile.end - 1 - done : tile.first + done;
        if (!takes_part(how, t))
            continue;
        const cell nodes = cell_at(grid, tile.band, t);
        const cell soon =
            cell_at(grid, tile.band, clamp(backwards ? t - AHEAD : t + AHEAD, 0, grid->steps));
        __builtin_prefetch(soon.above);
        __builtin_prefetch(soon.below);
        for (int i = 0; i < CELL_WEIGHTS; i++)
            __builtin_prefetch(soon.slopes + i);
        const reals taken = visit(&nodes, &soon, how, space);
        for (int i = 0; how == SEND_BACK && i < LANES; i++)
            sums[i] += (int64_t)taken[i];
    }
    for (int i = 0; i < LANES; i++)
        sum += sums[i];
    return sum;
}

static total send(const skewed_grid *grid, band_tile tile, sending how, message_space *space)
{
    return how == SEND_FORTH  ? send_tile(grid, tile, SEND_FORTH, space)
           : how == SEND_BACK ? send_tile(grid, tile, SEND_BACK, space)
           : how == SEND_LEFT ? send_tile(grid, tile, SEND_LEFT, space)
           : how == SEND_EVEN ? send_tile(grid, tile, SEND_EVEN, space)
                              : send_tile(grid, tile, SEND_ODD, space);
}

INLINE bool is_labelled(sending how, int side)
{
    return how == SEND_ODD || (how == SEND_FORTH && side < RIGHT);
}

INLINE void decode_step(const skewed_grid *grid, int64_t band, int64_t t, sending how, int power,
                        int32_t *labels)
{
    const cell nodes = cell_at(grid, band, t);
    reals theirs[SIDES] = {0}, best = splat_real(INFINITY);
    vector choice = ZERO;
    FOR_EACH_SIDE (side)
        for (int i = 0; is_labelled(how, side) && i < LANES; i++) {
            const int64_t other = node_at(grid, band, t, i, side);
            theirs[side][i] = other < 0 ? 0 : (real)labels[other];
        }
    for (int label = 0; label < grid->labels; label++) {
        reals cost = nodes.unary[label];
        FOR_EACH_SIDE (side) {
            const reals d = theirs[side] - (real)label, far = power == 2 ? d * d : greatest(d, -d);
            cost += is_labelled(how, side) ? least(far * nodes.slopes[side], nodes.caps[side])
                                           : message_at(&nodes, side, label);
        }
        improve(&best, &choice, cost, splat(label));
    }
    for (int i = 0; i < LANES; i++) {
        const int64_t node = node_at(grid, band, t, i, SIDES);
        if (node >= 0)
            labels[node] = (int32_t)choice[i];
    }
}

static void decode(const skewed_grid *grid, band_tile tile, sending how, int power, int32_t *labels)
{
    for (int64_t t = tile.first; t < tile.end; t++)
        if (how == SEND_FORTH)
            decode_step(grid, tile.band, t, SEND_FORTH, power, labels);
        else if (takes_part(how, t))
            t % 2 ? decode_step(grid, tile.band, t, SEND_ODD, power, labels)
                  : decode_step(grid, tile.band, t, SEND_EVEN, power, labels);
}

/* Vector `i` of the cells of the children that lie (dx, dy) into each of a coarse step's nodes. */
INLINE reals of_children(const reals *cells[3][2], int dx, int dy, int i)
{
    return shuffled_reals(cells[dx + dy][0][i], cells[dx + dy][1][i], 2 * lane_numbers() + dy);
}

/* Two edges join neighbouring blocks. A parabola keeps their mean, as its steps are then halved. */
static void coarsen(const skewed_grid *grid, band_tile tile, const skewed_grid *fine, int power)
{
    for (int64_t t = tile.first; t < tile.end; t++) {
        const cell nodes = cell_at(grid, tile.band, t);
        const reals *cells[3][2];
        for (int i = 0; i < 6; i++) {
            const int64_t band = 2 * tile.band + i % 2,
                          step = 2 * t - i % 2 * (int64_t)LANES + i / 2;
            const bool inside = band < fine->bands && step >= 0 && step < fine->steps;
            cells[i / 2][i % 2] = cell_at(fine, inside ? band : 0, inside ? step : -1).slopes;
        }
        for (int i = CELL_WEIGHTS; i < CELL_WEIGHTS + grid->labels; i++)
            nodes.slopes[i] = of_children(cells, 0, 0, i) + of_children(cells, 1, 0, i) +
                              of_children(cells, 0, 1, i) + of_children(cells, 1, 1, i);
        UNROLLED
        for (int i = 0; i < CELL_WEIGHTS; i++) {
            const int side = i % SIDES;
            const reals sum = of_children(cells, side == RIGHT, side == DOWN, i) +
                              of_children(cells, side != LEFT, side != UP, i);
            nodes.slopes[i] = power == 2 && i < SIDES ? sum * (real)0.5 : sum;
        }
    }
}

/* What last travelled from a side: into even nodes, and on out of the far side of odd ones. */
INLINE reals heading_from(const cell *nodes, bool odd, int side, int label)
{
    return odd ? message_at(nodes, side ^ 2, label) : message_at(nodes, side, label);
}

/* The parents of an even step's nodes lie in two steps, by turns, in one half of the lanes. */
static void refine(const skewed_grid *grid, band_tile tile, const skewed_grid *coarse)
{
    const vector upper = (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES;
    const bool lower = tile.band % 2;
    for (int64_t t = tile.first + tile.first % 2; t < tile.end; t += 2) {
        const int64_t step = (t + (lower ? LANES : 0)) / 2;
        const cell nodes = cell_at(grid, tile.band, t),
                   first = cell_at(coarse, tile.band / 2, step),
                   second = cell_at(coarse, tile.band / 2, step - 1);
        FOR_EACH_SIDE (side)
            for (int label = 0; label < grid->labels; label++) {
                const reals a = heading_from(&first, step % 2, side, label),
                            b = heading_from(&second, step % 2 == 0, side, label);
                const reals parents =
                    lower ? shuffled_reals(a, b, upper + LANES / 2) : shuffled_reals(a, b, upper);
                set_message(&nodes, side, label, least(parents, nodes.caps[side]));
            }
    }
}

static const void *convolve(message_space *space, const void *slopes, const void *caps)
{
    reals lowest;
    return through_v(space, *(const reals *)slopes, *(const reals *)caps, &lowest);
}

static void through_table(const double *restrict line, const double *restrict table, double weight,
                          int labels, double *restrict out)
{
    for (int b = 0; b < labels; b++)
        out[b] = INFINITY;
    for (int a = 0; a < labels; a++, table += labels)
        for (int b = 0; b < labels; b++) {
            const double cost = line[a] + weight * table[b];
            out[b] = cost < out[b] ? cost : out[b];
        }
}

const message_kernel VARIANT = {SIMD,   LANE_BITS, LANES,  prepare,  load,         send,
                                decode, coarsen,   refine, convolve, through_table};
