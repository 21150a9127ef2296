/*
 * The strips of a move, in which each node keeps one label or takes another. Costs are int32, int64
 * or double, as the variant says.
 */
#ifndef HPGC_KERNELS_MOVES_H
#define HPGC_KERNELS_MOVES_H

#include "kernels/strips.h"
#include "runtime/number.h"

/* V(a, b): from a table, or min(d * (linear + quadratic * d), cap) with d = |a - b|. */
typedef struct smoothness {
    const void *table;  /* NULL for the formula */
    int64_t table_step; /* from one edge's table to the next; 0 if they share one */
    int labels;
    number linear, quadratic, cap;
} smoothness;

/* A run of edges. Index 0 is for their tails, and 1 for their heads. */
typedef struct edge_run {
    int64_t first, length;
    const void *weights;
    const int32_t *keep[2], *take[2];
} edge_run;

/* Of a run of edges, at their tails. They wrap round, since only their differences matter. */
typedef struct move_duals {
    int16_t *held;    /* of the labels that the tails have */
    int16_t *offered; /* from `pairwise` until `settle`, less the residual of `forth` */
} move_duals;

/* Where a run's part of the move's graph goes. */
typedef struct move_arcs {
    void *forth, *back;
    void *tail_excess; /* is added to */
    void *head_excess;
    move_duals duals; /* NULL for a fresh start */
} move_arcs;

/* A run of nodes. */
typedef struct node_run {
    int64_t length;
    const int32_t *keep, *take;
    const void *keep_costs, *take_costs;
} node_run;

/* The finite costs seen so far. */
typedef struct cost_range {
    double least, greatest;
    double least_positive;
    bool infinite; /* some were */
    bool bad;      /* NaN or minus infinity */
} cost_range;

typedef struct move_kernel {
    hpgc_simd simd;
    hpgc_type type;
    /* Converts int64 or double values, putting `infinity` for infinite ones. */
    void (*store)(const number *values, int64_t length, number infinity, void *out,
                  cost_range *range);
    /* Each node's cost of taking, less that of keeping. */
    void (*unary)(const node_run *nodes, void *excess);
    /* A term that is not submodular is raised until it is, but never where both ends keep. */
    void (*pairwise)(const smoothness *rule, const edge_run *edges, const move_arcs *out);
    void (*add)(const void *terms, int64_t length, void *sums);
    /* Adds each term to the sum that it names. */
    void (*scatter)(const void *terms, const int64_t *places, int64_t length, void *sums);
    /* The outputs may be the arrays that are kept. */
    void (*apply)(const node_run *nodes, const uint8_t *taken, int32_t *labels, void *costs);
    /* Brings duals up to date with the residuals that a cut left, and with the tails that moved. */
    void (*settle)(move_duals duals, const lanes *residuals, int lane_bits, const uint8_t *taken,
                   int64_t length);
    /* From planes that are `plane_size` apart, one for each label. */
    void (*look_up)(const void *planes, int64_t plane_size, const int32_t *labels, int64_t length,
                    void *costs);
    amount (*sum)(const void *costs, int64_t length);
    /* The sum of w V for the labels that are kept. */
    amount (*sum_pairwise)(const smoothness *rule, const edge_run *edges);
} move_kernel;

extern const move_kernel *const hpgc_move_kernels[]; /* ends with NULL */

#endif
