/* Min-sum messages in bundles, one for each lane: floats with 32-bit lanes, doubles with 64-bit. */
#ifndef HPGC_KERNELS_MESSAGES_H
#define HPGC_KERNELS_MESSAGES_H

#include <hpgc/array.h>

#include "kernels/envelope.h"

/* V(d) = min(slope * |d|^power, cap). With power 0 it is Potts. */
typedef struct message_space {
    int labels, power;
    void *beliefs, *line, *out; /* a vector for each label */
    envelope_space parabolas;
} message_space;

INLINE void carve_message_space(arena *from, int labels, int power, message_space *space)
{
    *space = (message_space){labels, power, carve(from, labels, CACHE_LINE)};
    space->line = carve(from, labels, CACHE_LINE);
    space->out = carve(from, labels, CACHE_LINE);
    carve_envelope_space(from, labels, &space->parabolas);
}

/*
 * A 4-neighbour grid, cut into bands of one row for each lane. Each row of a band lags one node
 * behind the row above, so a step of the band is a piece of an anti-diagonal, whose nodes share no
 * edge. A step's cell holds their costs and the messages on their edges to the right and down;
 * those between two bands lie in a seam. Lanes outside the grid hold zeros.
 */
typedef struct skewed_grid {
    int64_t width, height, bands, steps;
    int labels;
    void *cells, *seams;
} skewed_grid;

enum {
    CELL_WEIGHTS = 8, /* a slope and a cap on each side */
    BLANK_STEPS = 2,  /* at each end of a band */
    SEAM_MARGIN = 32,
    MAX_TILE = 64,
};

INLINE int64_t cell_vectors(const skewed_grid *grid)
{
    return CELL_WEIGHTS + 3 * (int64_t)grid->labels;
}

/* Up to MAX_TILE steps of one band. */
typedef struct band_tile {
    int64_t band, first, end;
} band_tile;

/* A model's costs, which are stored times `scale` and rounded down. */
typedef struct grid_costs {
    hpgc_type type;
    const void *unaries; /* a plane for each label */
    const void *weights; /* a plane to the right, and one down */
    bool rows_only;
    double scale, slope, cap;
    double ceiling; /* of a node's costs, once the least is taken from them all */
} grid_costs;

/* Who sends, and to which neighbours. */
typedef enum sending {
    SEND_FORTH, /* TRW-S */
    SEND_BACK,
    SEND_LEFT, /* along rows */
    SEND_EVEN, /* one colour of the checkerboard, to all sides */
    SEND_ODD,
} sending;

typedef struct message_kernel {
    hpgc_simd simd;
    int lane_bits, lanes;
    void (*prepare)(message_space *space);

    /* Returns the sum of what it took from the nodes' costs. */
    long double (*load)(const skewed_grid *grid, band_tile tile, const grid_costs *costs);
    /* Returns what SEND_BACK adds to the bound. */
    total (*send)(const skewed_grid *grid, band_tile tile, sending how, message_space *space);
    /* Labels the nodes that `how` names, given the labels of those that come before them. */
    void (*decode)(const skewed_grid *grid, band_tile tile, sending how, int power,
                   int32_t *labels);
    /* A coarse node is 2x2 fine ones. Each of these fills a tile of `grid` from the other level. */
    void (*coarsen)(const skewed_grid *grid, band_tile tile, const skewed_grid *fine, int power);
    void (*refine)(const skewed_grid *grid, band_tile tile, const skewed_grid *coarse);

    /* For any graph: convolves `space->line` with V, given a vector each of slopes and caps.
     * Returns where the results are. */
    const void *(*convolve)(message_space *space, const void *slopes, const void *caps);
    /* One message, not a bundle: out(b) = min over a of line(a) + weight * table(a, b). */
    void (*through_table)(const double *line, const double *table, double weight, int labels,
                          double *out);
} message_kernel;

extern const message_kernel *const hpgc_message_kernels[]; /* ends with NULL */

#endif
