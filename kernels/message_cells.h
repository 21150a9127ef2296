/* Finding the costs and messages of a skewed grid's nodes, for kernels/messages.c. */
#ifndef HPGC_KERNELS_MESSAGE_CELLS_H
#define HPGC_KERNELS_MESSAGE_CELLS_H

#include "kernels/messages.h"
#include "kernels/reals.h"

enum { LEFT, UP, RIGHT, DOWN, SIDES };

#define FOR_EACH_SIDE(side) \
    UNROLLED                \
    for (int side = 0; (side) < SIDES; (side)++)

typedef struct cell {
    reals *slopes, *caps; /* for each side */
    reals *unary;         /* these and the rest, for each label */
    reals *edges[SIDES];  /* those upwards are the last step's downwards, so one lane off */
    real *above, *below;  /* the first lane's edge up, and the last one's down */
} cell;

INLINE cell cell_at(const skewed_grid *grid, int64_t band, int64_t t)
{
    const int64_t labels = grid->labels, size = cell_vectors(grid);
    const int64_t seam = grid->width + 2 * (int64_t)SEAM_MARGIN;
    reals *start = (reals *)grid->cells +
                   (band * (grid->steps + 2 * (int64_t)BLANK_STEPS) + BLANK_STEPS + t) * size;
    reals *unary = start + CELL_WEIGHTS, *right = unary + labels, *down = right + labels;
    real *above = (real *)grid->seams + (band * seam + SEAM_MARGIN + t) * labels;
    return (cell){start, start + SIDES,
                  unary, {right - size, down - size, right, down},
                  above, above + (seam - (LANES - 1)) * labels};
}

INLINE reals shuffled_reals(reals a, reals b, vector from)
{
    return (reals)shuffled((vector)a, (vector)b, from);
}

INLINE reals message_at(const cell *nodes, int side, int label)
{
    const vector lanes = lane_numbers();
    const reals stored = nodes->edges[side][label];
    if (side == UP)
        return shuffled_reals(stored, splat_real(nodes->above[label]),
                              choose(lanes == 0, splat(LANES), lanes - 1));
    if (side == DOWN)
        return choose_real(lanes == LANES - 1, splat_real(nodes->below[label]), stored);
    return stored;
}

INLINE void set_message(const cell *nodes, int side, int label, reals message)
{
    nodes->edges[side][label] =
        side == UP ? shuffled_reals(message, message, (lane_numbers() + 1) & (LANES - 1)) : message;
    if (side == UP)
        nodes->above[label] = message[0];
    if (side == DOWN)
        nodes->below[label] = message[LANES - 1];
}

/*
 * The node in a lane of a step, or its neighbour on a side other than SIDES; -1 if there is none.
 */
INLINE int64_t node_at(const skewed_grid *grid, int64_t band, int64_t t, int in_lane, int side)
{
    const int64_t x = t - in_lane + (side == RIGHT) - (side == LEFT);
    const int64_t y = band * LANES + in_lane + (side == DOWN) - (side == UP);
    return x >= 0 && x < grid->width && y >= 0 && y < grid->height ? y * grid->width + x : -1;
}

#endif
