/* GrabCut's steps, for the methods that build on it. */
#ifndef HPGC_VISION_SEGMENT_GRABCUT_H
#define HPGC_VISION_SEGMENT_GRABCUT_H

#include "vision/segment_cut.h"

typedef struct grabcut {
    regional model;
    segmentation coarse;
    colour_sample *sample;
    float *depths, *ranks; /* for each pixel of the coarse area, up to 1 */
    int scale;             /* pixels to a coarse one, in the cut at hand */
    float balloon;         /* taken off the object's costs */
} grabcut;

/*
 * Makes GrabCut's rounds, and gives the terms of its final cut. It starts from the
 * mixtures, the background's first, unless they are zeroed; and it leaves the learnt ones there.
 * Close it, which ends the terms, whether or not this succeeds.
 */
hpgc_status hpgc_grabcut_learn(grabcut *self, segmentation *task, mixture mixtures[2],
                               cut_terms *terms);
void hpgc_grabcut_close(grabcut *self);

/* What it thins the picture by, to learn from about 16,000 pixels of the area. */
int hpgc_learning_factor(const segmentation *task);

/* The pixels that GrabCut learns from. */
box hpgc_area_with_rim(const segmentation *task);

/* Sets `depths`, once the coarse level is there. */
hpgc_status hpgc_grabcut_fathom(grabcut *self);

/* Then gives the first mixtures. */
hpgc_status hpgc_grabcut_start(grabcut *self, const segmentation *task);

/* Learns both mixtures from `level`'s labels or seeds: afresh, or by one step. */
hpgc_status hpgc_learn_sides(grabcut *self, const segmentation *level, const uint8_t *marks,
                             bool afresh);

/* The terms of a level that has `scale` pixels to a coarse one. They end any earlier terms. */
cut_terms hpgc_grabcut_terms(grabcut *self, const segmentation *level, int scale);

/* For each pixel of the area, how much colour must change on the way from a background seed. */
hpgc_status hpgc_find_depths(const segmentation *task, float *depths);

/* Erases each piece of the object that has no seed and is small beside the largest. */
hpgc_status hpgc_remove_specks(segmentation *task);

#endif
