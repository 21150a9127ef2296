/* What the methods that search by branch-and-mincut have in common. */
#ifndef HPGC_VISION_SEGMENT_SEARCH_H
#define HPGC_VISION_SEGMENT_SEARCH_H

#include "energy/branch.h"
#include "vision/segment_grabcut.h"

/* A prior's tree over a part of the picture, in the unit of some terms, and with their arcs. */
typedef struct prior_tree {
    hpgc_tree tree;
    hpgc_branch guess;
    box part;
    float unit;
    int32_t *arcs; /* to be released */
} prior_tree;

/* Completes `tree`, which has its root and functions. They must be safe on all workers at once. */
hpgc_status hpgc_plant_tree(prior_tree *self, const segmentation *task, const cut_terms *terms,
                            const box *part);

/* If it finds a mask, even when cancelled, writes the part's labels and the task's result. */
hpgc_status hpgc_search_planted(const prior_tree *self, segmentation *task, hpgc_searched *found);

enum { SHORT_QUEUE = 4096 }; /* for priors that leave few branches in doubt */

enum { LEVELS = 256 };

/* Hypothesis `LEVELS * b + f` has the level b for the background, and f for the object. */
typedef struct chan_vese {
    prior_tree planted;
    uint16_t *keys; /* each pixel's `LEVELS * seed + level` */
    int64_t pixels, counts[HPGC_OBJECT + 1][LEVELS];
    int32_t gain; /* the cost of a squared level */
    bool seeded;
} chan_vese;

/* Priors must not be moved. Close them whether or not they open. */
hpgc_status hpgc_chan_vese_open(chan_vese *self, const segmentation *task);
void hpgc_chan_vese_close(chan_vese *self);

/* A hypothesis has a bit for each Gaussian, the heaviest's highest, that gives it to the object. */
typedef struct colour_prior {
    prior_tree planted;
    int64_t pixels;
    int gaussians;
    /* For the background's seeds, the object's, and then each bit from the lowest: */
    double weights[2 + HPGC_MAX_COMPONENTS];
    float *planes; /* -log(weight * density) */
    float *leaning;
    uint8_t *seeds;
} colour_prior;

/* For the coarse level of a GrabCut that has learnt, whose terms this ends. */
hpgc_status hpgc_colour_prior_open(colour_prior *self, grabcut *plain, int gaussians);
void hpgc_colour_prior_close(colour_prior *self);

/* More than any pixel's arcs: the cost of leaving a seed's class. */
enum { SEED_COST = 1 << 30 };

#endif
