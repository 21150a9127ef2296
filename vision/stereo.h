/* The stages of stereo matching, and what they share. stereo.c runs them in order. */
#ifndef HPGC_VISION_STEREO_H
#define HPGC_VISION_STEREO_H

#include <stdlib.h>

#include "kernels/disparity.h"
#include "runtime/status.h"
#include "vision/image.h"

typedef enum side { LEFT, RIGHT } side;

enum { MARGIN = 4, LEVELS = 256, COLOURS = 3, ROWS_IN_PIECE = 4 };

/* A pixel that is off by one is filled like an occluded one, which helps, but is not reported. */
enum verdict { CONSISTENT, OFF_BY_ONE, OCCLUDED };

/* Planes whose rows have MARGIN more pixels at each end. */
typedef struct view {
    int16_t *features[FEATURES];
    int16_t *guide[COLOURS]; /* the colours without their noise, which say where edges are */
} view;

typedef struct matcher {
    run *call;
    hpgc_matching plan; /* with nothing left to the preset; a window of 0 is edge-aware */
    const disparity_kernel *kernel;
    int64_t width, height, pixels;
    int depth;
    int shift; /* costs, and the plan's weight, count in units of 2^shift */
    view views[2];

    side reference;    /* whose pixels the costs belong to */
    int16_t *costs;    /* `depth` for each pixel */
    int16_t *edges[2]; /* the guide's contrast with the next pixel along x, and along y */
    float *support;    /* the weight that the edge-aware mean has gathered at each pixel */

    int32_t *labels[2], *spare_labels;
    uint8_t *verdicts; /* of the left-right check */
    float *disparity;
    int32_t *weights; /* of the smoothness along x, then along y */
    int16_t *slices;  /* some labels' costs as planes, unless the optimiser copies them all */
    char *scratch;    /* `scratch_bytes` for each worker */
    size_t scratch_bytes;
    hpgc_stereo_result result;
} matcher;

/* Where row y, or the nearest that there is, starts in a view's planes. */
INLINE int64_t row_start(const matcher *self, int64_t y)
{
    return clamp(y, 0, self->height - 1) * (self->width + 2 * MARGIN) + MARGIN;
}

INLINE int contrast_between(int16_t *const colours[COLOURS], int64_t a, int64_t b)
{
    const int red = abs(colours[RED][a] - colours[RED][b]);
    const int green = abs(colours[GREEN][a] - colours[GREEN][b]);
    const int blue = abs(colours[BLUE][a] - colours[BLUE][b]);
    const int most = red > green ? red : green;
    return most > blue ? most : blue;
}

INLINE void *scratch_of(const matcher *self, int worker)
{
    return self->scratch + (size_t)worker * self->scratch_bytes;
}

INLINE hpgc_status for_rows(matcher *self, const char *name, range_function *work, void *context)
{
    return hpgc_run_ranges(self->call, name, self->height, ROWS_IN_PIECE, work, context);
}

/* Means of small whole costs would round to nothing, so they are counted in sixteenths. */
INLINE int scale_of(const hpgc_matching *plan)
{
    return plan->window || plan->cost == HPGC_COST_AD_CENSUS ? 1 : 16;
}

/* Checks what was asked for, and fills in the rest from its preset. */
hpgc_status hpgc_plan_matching(const hpgc_matching *asked, hpgc_matching *plan);

/* The bits that a plan's sums must drop to fit 16, which it then takes off the weight too. */
int hpgc_coarsen_plan(hpgc_matching *plan);

hpgc_status hpgc_load_views(matcher *self, const image pictures[2]);

/* A picture of any type as 8-bit RGB, on the scale that matching reads it in. */
hpgc_status hpgc_colours_of(const hpgc_image *given, uint8_t *colours);

/* Sets the costs and edges of one side's pixels, and gives each its cheapest label. */
hpgc_status hpgc_match_side(matcher *self, side reference);

/*
 * Minimises the energy of that side's labels, from those that it has unless the labeller is `warm`.
 */
hpgc_status hpgc_smooth_labels(matcher *self, hpgc_search search, hpgc_labeller *labeller,
                               bool warm);

/* Marks the left pixels whose match does not match them, and labels them as the background. */
hpgc_status hpgc_check_and_fill(matcher *self);

hpgc_status hpgc_weighted_median(matcher *self);

/* Turns the left labels into disparities. */
hpgc_status hpgc_finish_disparities(matcher *self);

/* Views a finished map of disparities. */
hpgc_status hpgc_disparity_map_of(const hpgc_image *given, image *map);

void hpgc_lay_out_smoothing(matcher *self, arena *block);

/* The bytes that the optimiser adds, at the least. */
double hpgc_least_for_smoothing(const matcher *self);

#endif
