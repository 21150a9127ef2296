/* What the files of pictorial structures share. */
#ifndef HPGC_VISION_POSE_H
#define HPGC_VISION_POSE_H

#include <hpgc/pose.h>
#include <math.h>

#include "vision/image.h"

enum { NO_PART = -1 };

typedef struct skeleton {
    const hpgc_part *parts;
    int count;
    int16_t parent[HPGC_MAX_PARTS];
    int16_t order[HPGC_MAX_PARTS];  /* depth first, so that a subtree is a run of it */
    int16_t extent[HPGC_MAX_PARTS]; /* the parts in each part's subtree */
} skeleton;

/* Checks a figure, and links its parts. */
hpgc_status hpgc_skeleton_of(const hpgc_figure *figure, skeleton *tree);

/* Placements are numbered by (scale, angle, row, column). A sheet is one scale at one angle. */
typedef struct lattice {
    hpgc_pose_grid grid;
    double left, top;
    int64_t rows, columns;
    bool confined; /* the margin for joints need only suit a part at the middle */
} lattice;

INLINE int64_t sheets_in(const lattice *space)
{
    return (int64_t)space->grid.scales * space->grid.angles;
}

INLINE int64_t positions_in(const lattice *space)
{
    return space->rows * space->columns;
}

INLINE double log_scale_step(const hpgc_pose_grid *grid)
{
    return grid->scales > 1 ? log(grid->largest / grid->smallest) / (grid->scales - 1) : 0;
}

INLINE double middle_scale(const hpgc_pose_grid *grid)
{
    return sqrt(grid->smallest * grid->largest);
}

INLINE double scale_of(const hpgc_pose_grid *grid, int64_t sheet)
{
    const int64_t level = sheet / grid->angles;
    return grid->scales > 1 ? grid->smallest * exp((double)level * log_scale_step(grid))
                            : middle_scale(grid);
}

INLINE double radians_of(const hpgc_pose_grid *grid, int64_t sheet)
{
    return 2 * M_PI * (double)(sheet % grid->angles) / grid->angles;
}

/* A search of one lattice. Its arrays lie in `block`. */
typedef struct poser {
    run *call;
    const skeleton *tree;
    lattice space;
    bool mirrored;
    void *block;
    float *beliefs; /* for each part and placement: its cost, and then that of its subtree too */
    float *joints;  /* the lattice with a margin all round */
    int64_t margin;
    char *envelopes; /* what its transforms work in */
    int64_t *chosen; /* each part's placement */
} poser;

/* Checks the size of the lattice, and sets the margin. */
hpgc_status hpgc_poser_plan(poser *self);

/* Allocates, if there is room for that and for `more` bytes. */
hpgc_status hpgc_poser_open(poser *self, size_t more);

INLINE float *beliefs_of(const poser *self, int part, int64_t sheet)
{
    return self->beliefs + (part * sheets_in(&self->space) + sheet) * positions_in(&self->space);
}

/* Places the subtree at `order[rank]`, whose beliefs hold costs, given its parent's placement. */
hpgc_status hpgc_place_subtree(poser *self, int rank, double *energy);

void hpgc_list_placements(const poser *self, hpgc_placement *placements);

/* A thresholded picture, and what it shows of the figure's whereabouts. */
typedef struct sighting {
    const image *view;
    float threshold;
    bool dark;
    double ground, figure; /* the share of pixels that are set, off the figure and on it */
    double area;
    int64_t low[2], high[2]; /* of its box, in x and y */
} sighting;

hpgc_status hpgc_survey_silhouette(run *call, const image *view, bool dark, sighting *found);

typedef struct window {
    int64_t left, right, top, bottom;
} window;

/* Of the pixels that are set in a part of a silhouette. It has a first row and column of zeros. */
typedef struct summed_area {
    window over;
    uint32_t *sums;
} summed_area;

/* Adds the silhouette's row y to a table that has all the rows above it. */
void hpgc_sum_row(const sighting *shape, const summed_area *table, int64_t y);

/* How much of a square is figure: about 0 to 1, with the bias of noise taken out. */
float hpgc_silhouette_share(const sighting *shape, const summed_area *table, double x, double y,
                            double side);

/* Opens a search, chooses its placements, and says how well they fit. */
hpgc_status hpgc_fit_silhouette(poser *search, const sighting *found, bool either_way, int refine,
                                hpgc_posed *result);

/* A placed part, as a shape. */
typedef struct rectangle {
    double x, y, cosine, sine, half_length, half_width;
    double reach; /* of its corners from its centre */
} rectangle;

INLINE rectangle rectangle_of(const hpgc_placement *at)
{
    const double radians = at->angle * M_PI / 180;
    return (rectangle){at->x,
                       at->y,
                       cos(radians),
                       sin(radians),
                       at->length / 2,
                       at->width / 2,
                       hypot(at->length, at->width) / 2};
}

/* How far a point is inside the nearest side; negative outside. */
INLINE double depth_in(const rectangle *shape, double x, double y)
{
    const double dx = x - shape->x, dy = y - shape->y;
    const double along = shape->half_length - fabs(dx * shape->cosine + dy * shape->sine);
    const double across = shape->half_width - fabs(dy * shape->cosine - dx * shape->sine);
    return along < across ? along : across;
}

INLINE int64_t index_within(double index, int64_t count)
{
    return (int64_t)fmax(0, fmin(index, (double)count));
}

/* The points of a raster, `pitch` apart from (left, top), that a shape may cover. */
INLINE window window_of(const rectangle *shape, double left, double top, double pitch,
                        int64_t columns, int64_t rows)
{
    const double x = (shape->x - left) / pitch, y = (shape->y - top) / pitch;
    const double reach = shape->reach / pitch + 2;
    return (window){index_within(x - reach, columns), index_within(x + reach, columns),
                    index_within(y - reach, rows), index_within(y + reach, rows)};
}

#endif
