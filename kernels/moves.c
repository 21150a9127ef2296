/*
 * Plain loops for the compiler to vectorise, built for each SIMD level and COST_BITS (0 for
 * double).
 *
 * An edge whose ends keep (0) or take (1) costs A, B, C, D for 00, 01, 10, 11. Its two arcs add up
 * to S = B + C - A - D, and any `forth` from 0 to S will do, with excesses of
 *
 *     D - B + forth at the tail,    B - A - forth at the head.
 *
 * To choose `forth` is to choose a flow on the edge. A fresh start shares the excess equally. With
 * duals, the tail's is as near as can be to the offered dual less the held one.
 */
#include "kernels/moves.h"

#if COST_BITS == 32
typedef int32_t cost;
typedef int64_t cost_sum;
#define COST_TYPE HPGC_INT32
#elif COST_BITS == 64
typedef int64_t cost;
typedef int64_t cost_sum;
#define COST_TYPE HPGC_INT64
#else
typedef double cost;
typedef double cost_sum;
#define COST_TYPE HPGC_FLOAT64
#endif

enum { REAL = COST_BITS == 0 };

INLINE cost cost_of(number value)
{
    return REAL ? (cost)value.real : (cost)value.whole;
}

INLINE amount amount_of(cost_sum sum)
{
    return REAL ? (amount){.real = (double)sum} : (amount){.whole = (total)sum};
}

INLINE cost least_of(cost a, cost b)
{
    return a < b ? a : b;
}

INLINE cost not_negative(cost value)
{
    return value > 0 ? value : 0;
}

static void widen_range(cost_range *range, double least, double greatest)
{
    range->least = least < range->least ? least : range->least;
    range->greatest = greatest > range->greatest ? greatest : range->greatest;
}

static void store_costs(const number *values, int64_t length, number infinity, void *out,
                        cost_range *range)
{
    cost *restrict costs = out;
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (int64_t i = 0; !REAL && i < length; i++) {
        least = lesser(least, values[i].whole);
        greatest = greater(greatest, values[i].whole);
        costs[i] = cost_of(values[i]);
    }
    if (!REAL && length && greatest < HPGC_INFINITE) {
        widen_range(range, (double)least, (double)greatest);
        range->least_positive = 1;
        return;
    }
    for (int64_t i = 0; i < length; i++) {
        const double value = value_of(REAL, values[i]);
        costs[i] = cost_of(value == INFINITY ? infinity : values[i]);
        range->infinite |= value == INFINITY;
        range->bad |= !(value > -INFINITY);
        if (isfinite(value))
            widen_range(range, value, value);
        if (value > 0 && value < range->least_positive)
            range->least_positive = value;
    }
}

static void unary_excess(const node_run *nodes, void *out)
{
    const cost *keep = nodes->keep_costs, *take = nodes->take_costs;
    cost *restrict excess = out;
    for (int64_t i = 0, length = nodes->length; i < length; i++)
        excess[i] = take[i] - keep[i];
}

/* A smoothness in the variant's type, at the first edge of a run. */
typedef struct rule_here {
    const cost *table;
    int64_t step;
    int32_t labels;
    cost linear, quadratic, cap;
} rule_here;

typedef enum form { TABLE, LINEAR, QUADRATIC } form;

INLINE rule_here rule_at(const smoothness *rule, int64_t edge)
{
    const cost *table = rule->table;
    return (rule_here){table ? table + edge * rule->table_step : NULL,
                       rule->table_step,
                       rule->labels,
                       cost_of(rule->linear),
                       cost_of(rule->quadratic),
                       cost_of(rule->cap)};
}

INLINE form form_of(const smoothness *rule)
{
    return rule->table ? TABLE : cost_of(rule->quadratic) != 0 ? QUADRATIC : LINEAR;
}

INLINE cost v_of(form kind, const rule_here *rule, int64_t i, int32_t a, int32_t b)
{
    if (kind == TABLE)
        return rule->table[i * rule->step + (int64_t)a * rule->labels + b];
    const cost d = (cost)(a > b ? a - b : b - a);
    return least_of(kind == LINEAR ? d * rule->linear : d * d * rule->quadratic, rule->cap);
}

/* V at 00, 01, 10 or 11. */
INLINE cost term_of(form kind, const rule_here *rule, const edge_run *run, int64_t i, int which)
{
    return v_of(kind, rule, i, (which / 2 ? run->take : run->keep)[0][i],
                (which % 2 ? run->take : run->keep)[1][i]);
}

INLINE void pairwise_as(form kind, bool warm, const smoothness *shared, const edge_run *edges,
                        const int16_t *restrict held, int16_t *restrict offered,
                        cost *restrict forth, cost *restrict back, cost *restrict tail_excess,
                        cost *restrict head_excess)
{
    const rule_here rule = rule_at(shared, edges->first);
    const edge_run run = *edges;
    const cost *weights = run.weights;
    cost looked_up[4][STRIP_LENGTH]; /* first, or the whole loop would be as scalar as that is */
    for (int64_t i = 0; kind == TABLE && i < run.length; i++) {
        UNROLLED
        for (int which = 0; which < 4; which++)
            looked_up[which][i] = term_of(kind, &rule, &run, i, which);
    }
    for (int64_t i = 0; i < run.length; i++) {
        const cost a = kind == TABLE ? looked_up[0][i] : term_of(kind, &rule, &run, i, 0);
        const cost b = kind == TABLE ? looked_up[1][i] : term_of(kind, &rule, &run, i, 1);
        const cost c = kind == TABLE ? looked_up[2][i] : term_of(kind, &rule, &run, i, 2);
        const cost d = kind == TABLE ? looked_up[3][i] : term_of(kind, &rule, &run, i, 3);
        const cost both = weights[i] * ((b - a) + (c - d)), arcs = not_negative(both);
        const cost raise = (arcs - both) / 2;
        if (REAL) { /* the same, but a huge B or C does not swallow the other terms */
            const cost half = (d - a) / 2, there = weights[i] * (b - a - half) + raise,
                       home = weights[i] * (c - a - half) + raise;
            const cost flow = not_negative(-there) - not_negative(-home);
            forth[i] = not_negative(there + flow);
            back[i] = not_negative(home - flow);
            tail_excess[i] += weights[i] * half + flow;
            head_excess[i] = weights[i] * half - flow;
            continue;
        }
        const cost over_keeping = weights[i] * (b - a) + raise,
                   over_taking = weights[i] * (b - d) + raise;
        const cost wish =
            warm ? (int16_t)(offered[i] - held[i]) + over_taking : (over_keeping + over_taking) / 2;
        if (warm)
            offered[i] = (int16_t)(held[i] - (int64_t)over_taking);
        forth[i] = least_of(not_negative(wish), arcs);
        back[i] = arcs - forth[i];
        tail_excess[i] += forth[i] - over_taking;
        head_excess[i] = over_keeping - forth[i];
    }
}

INLINE void pairwise_in(form kind, const smoothness *rule, const edge_run *edges,
                        const move_arcs *out)
{
    if (!REAL && out->duals.held)
        pairwise_as(kind, true, rule, edges, out->duals.held, out->duals.offered, out->forth,
                    out->back, out->tail_excess, out->head_excess);
    else
        pairwise_as(kind, false, rule, edges, NULL, NULL, out->forth, out->back, out->tail_excess,
                    out->head_excess);
}

static void pairwise_arcs(const smoothness *rule, const edge_run *edges, const move_arcs *out)
{
    if (form_of(rule) == TABLE)
        pairwise_in(TABLE, rule, edges, out);
    else if (form_of(rule) == LINEAR)
        pairwise_in(LINEAR, rule, edges, out);
    else
        pairwise_in(QUADRATIC, rule, edges, out);
}

static void add_costs(const void *terms, int64_t length, void *restrict sums)
{
    for (int64_t i = 0; i < length; i++)
        ((cost *)sums)[i] += ((const cost *)terms)[i];
}

static void scatter_costs(const void *terms, const int64_t *places, int64_t length, void *sums)
{
    for (int64_t i = 0; i < length; i++)
        ((cost *)sums)[places[i]] += ((const cost *)terms)[i];
}

static void apply_move(const node_run *nodes, const uint8_t *taken, int32_t *labels, void *out)
{
    const node_run run = *nodes;
    const cost *keep = run.keep_costs, *take = run.take_costs;
    cost *costs = out;
    for (int64_t i = 0; i < run.length; i++) {
        const int32_t kept = run.keep[i], offered = run.take[i];
        labels[i] = taken[i] ? offered : kept;
    }
    for (int64_t i = 0; i < run.length; i++) {
        const cost kept = keep[i], offered = take[i];
        costs[i] = taken[i] ? offered : kept;
    }
}

INLINE void settle_as(int lane_bits, int16_t *restrict held, int16_t *restrict offered,
                      const lanes *restrict residuals, const uint8_t *restrict taken,
                      int64_t length)
{
    for (int64_t i = 0; i < length; i++) {
        const int16_t kept = held[i];
        const int16_t dual = offered[i] = (int16_t)(offered[i] + lane_of(residuals, lane_bits, i));
        held[i] = (int16_t)(taken[i] ? dual : kept);
    }
}

static void settle_duals(move_duals duals, const lanes *residuals, int lane_bits,
                         const uint8_t *taken, int64_t length)
{
    if (lane_bits == 16)
        settle_as(16, duals.held, duals.offered, residuals, taken, length);
    else
        settle_as(lane_bits, duals.held, duals.offered, residuals, taken, length);
}

static void look_up_costs(const void *planes, int64_t plane_size, const int32_t *labels,
                          int64_t length, void *restrict costs)
{
    for (int64_t i = 0; i < length; i++)
        ((cost *)costs)[i] = ((const cost *)planes)[labels[i] * plane_size + i];
}

static amount sum_costs(const void *costs, int64_t length)
{
    cost_sum sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += ((const cost *)costs)[i];
    return amount_of(sum);
}

INLINE amount sum_as(form kind, const smoothness *shared, const edge_run *edges)
{
    const rule_here rule = rule_at(shared, edges->first);
    const cost *weights = edges->weights;
    cost_sum sum = 0;
    for (int64_t i = 0; i < edges->length; i++)
        sum += (cost_sum)(weights[i] * v_of(kind, &rule, i, edges->keep[0][i], edges->keep[1][i]));
    return amount_of(sum);
}

static amount sum_pairwise(const smoothness *rule, const edge_run *edges)
{
    return form_of(rule) == TABLE    ? sum_as(TABLE, rule, edges)
           : form_of(rule) == LINEAR ? sum_as(LINEAR, rule, edges)
                                     : sum_as(QUADRATIC, rule, edges);
}

const move_kernel VARIANT = {
    .simd = SIMD,
    .type = COST_TYPE,
    .store = store_costs,
    .unary = unary_excess,
    .pairwise = pairwise_arcs,
    .add = add_costs,
    .scatter = scatter_costs,
    .apply = apply_move,
    .settle = settle_duals,
    .look_up = look_up_costs,
    .sum = sum_costs,
    .sum_pairwise = sum_pairwise,
};
