/*
 * The search for shapes in one picture. With d_p(w) the signed distance to the placed shape,
 *
 *     E(x, w) = misfit(w) + sum looks_p x_p + sum ramp(x_p, d_p(w)) + the boundary's cost
 *
 * A figure is an example in one attitude: a scale, an angle and a handedness. It may stand at any
 * position on a board, a coarse copy of the picture with a margin, that keeps it on the board.
 */
#ifndef HPGC_VISION_SHAPES_SEARCH_H
#define HPGC_VISION_SHAPES_SEARCH_H

#include "runtime/clock.h"
#include "vision/segment_search.h"
#include "vision/shapes.h"

enum { DIRECTIONS = 8, BLOCK = 16, LOOKS_UNIT = 32, MOST_LOOKS = 2 * LOOKS_UNIT };
/* Of a mark in the misfit, for a figure of the object's size. */
enum { LOOKS_WEIGHT = 100, EDGE_WEIGHT = 250 };

/* Positions from `low` to before `high`, along X and Y. */
typedef struct window {
    int32_t low[2], high[2];
} window;

typedef struct figure {
    window positions;
    int64_t first_block; /* in `misfits` */
    int32_t least;       /* of its blocks */
} figure;

typedef struct board {
    int64_t step; /* pixels to a square */
    int32_t size[2], margin[2];
    /* From 0 to FULL_MARK: a plane for edges across each direction, and one for looks. */
    uint8_t *marks;
    int32_t usual_edge; /* what the marks under an outline add up to by chance */
    const stamp_kernel *kernel;
    figure *figures; /* the examples in order, for each attitude */
    int64_t blocks;
    int32_t *misfits;             /* the least in each block of positions */
    atomic_bool begun, cut_short; /* its survey: has done a figure, and has had to drop one */
} board;

typedef struct shape_search {
    segmentation *task;
    const hpgc_shapes *shapes;
    int scales, angles, hands;
    double least_scale, scale_step, angle_step;
    int64_t figures;
    double deadline;
    int64_t favourite; /* the figure that fitted best in the last survey */
    double size;       /* the root of the area that the object is thought to have */

    uint16_t *kinds; /* of each pixel: its colour and its roughness */
    int8_t *looks;   /* log P(kind | background) / P(kind | object), in LOOKS_UNIT */
    board squares;

    prior_tree planted;
    int32_t *costs;                  /* of the looks and the seeds, in the tree's unit */
    int64_t constant, without_shape; /* the second is the least energy of the looks and boundary */
    /* Ramps: the cost of object that far outside the shape, and of background that far inside. */
    int32_t excess[FAR + 1], lack[FAR + 1];
    double misfit_weight;
} shape_search;

/* Learns the looks, and surveys the board. Close it whether or not this succeeds. */
hpgc_status hpgc_shape_search_open(shape_search *self, segmentation *task);
void hpgc_shape_search_close(shape_search *self);

/* shapes_looks.c */

hpgc_status hpgc_sort_pixels(shape_search *self);

/* Labels all but the picture's rim as the object. */
void hpgc_mark_middle(segmentation *task);

/* From the task's labels and seeds, where `stray` of the labelled object is background. */
hpgc_status hpgc_learn_looks(shape_search *self, double stray);

/* Fills in the board's marks. */
hpgc_status hpgc_mark_board(shape_search *self);

/* shapes_survey.c */

/* Replaces the board with one of that step, and places the figures on it. */
hpgc_status hpgc_lay_board(shape_search *self, int64_t step);
void hpgc_clear_board(board *squares);

/* Finds the least misfit in each block. Past the deadline it drops the figures that are left. */
hpgc_status hpgc_survey_board(shape_search *self);

/* How many blocks have a misfit within `reach` of the least of all. */
int64_t hpgc_count_rivals(const board *squares, double reach);

/* How many hypotheses have the favourite's least misfit. It stops counting at about `enough`. */
int64_t hpgc_count_ties(const shape_search *self, int64_t enough);

/*
 * Of a figure within a window: exact if `exactly`, within one block; else that of the blocks which
 * it touches.
 */
int32_t hpgc_least_misfit(const shape_search *self, int64_t index, window within, bool exactly);

/* Of a figure at a position, which need not be whole. */
similarity hpgc_similarity_of(const shape_search *self, int64_t index, double x, double y);

/* shapes_tree.c */

/* Its root's count is 0 if no figure fits the board. */
hpgc_tree hpgc_tree_of_shapes(shape_search *self);

/* The leaf of least misfit. */
hpgc_branch hpgc_best_fit(shape_search *self);

int64_t hpgc_figure_of_leaf(const hpgc_branch *leaf);
similarity hpgc_similarity_of_leaf(const shape_search *self, const hpgc_branch *leaf);
hpgc_placed_shape hpgc_shape_of_leaf(const shape_search *self, const hpgc_branch *leaf);

INLINE bool is_late(const shape_search *self)
{
    return seconds_now() > self->deadline;
}

INLINE void write_looks(const shape_search *self, hpgc_bound *terms)
{
    terms->constant = self->constant;
    memcpy(terms->costs, self->costs, (size_t)view_of(self->task)->pixels * sizeof *self->costs);
}

INLINE window overlap_of(window a, window b)
{
    for (int axis = X; axis <= Y; axis++) {
        a.low[axis] = (int32_t)greater(a.low[axis], b.low[axis]);
        a.high[axis] = (int32_t)lesser(a.high[axis], b.high[axis]);
    }
    return a;
}

INLINE int64_t positions_in(window a)
{
    return greater(a.high[X] - a.low[X], 0) * greater(a.high[Y] - a.low[Y], 0);
}

/* Those that a window with some positions touches. */
INLINE window blocks_of(window a)
{
    return (window){{a.low[X] / BLOCK, a.low[Y] / BLOCK},
                    {(a.high[X] - 1) / BLOCK + 1, (a.high[Y] - 1) / BLOCK + 1}};
}

#endif
