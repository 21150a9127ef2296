/* The cuts of a segmentation. */
#ifndef HPGC_VISION_SEGMENT_CUT_H
#define HPGC_VISION_SEGMENT_CUT_H

#include "graph/grid_problem.h"
#include "vision/segment_terms.h"

/* A two-class cut that can go on from its flow when the excesses change. It must not be moved. */
typedef struct cutter {
    capacities planes;
    grid_problem graph;
    uint8_t *sides;
    bool live; /* the solver holds a flow for `planes` */
} cutter;

/* All around `part` must be forced to the background. Close it whether or not this succeeds. */
hpgc_status hpgc_cutter_open(cutter *self, run *call, const cut_terms *terms, const box *part);
void hpgc_cutter_close(cutter *self);

/* Replaces the excesses of a row. */
void hpgc_cutter_set(cutter *self, span row, const int16_t *excess);

/* Replaces them all, after a change of the regional model. */
hpgc_status hpgc_cutter_renew(cutter *self, run *call, const cut_terms *terms);

/* Writes the part's labels in the task, and its result. */
hpgc_status hpgc_cutter_solve(cutter *self, const cut_terms *terms, segmentation *task);

/* Labels the task's area, by one cut; or, for more than two classes, by expansion. */
hpgc_status hpgc_cut_terms(const cut_terms *terms, segmentation *task);
hpgc_status hpgc_cut_classes(const cut_terms *terms, segmentation *task);

/* Fails, saying what is needed, if the graph for that would not fit in memory. */
hpgc_status hpgc_check_room_for_terms(const segmentation *task);

/* Whether the area is first shrunk to the pixels that are not forced to the background. */
bool hpgc_seeks_forced(const segmentation *task);

/* How many times smaller a banded cut's first copy is along each axis; else 1. */
int hpgc_band_factor(const segmentation *task);

/* A view of every `factor`-th pixel along each axis. */
image hpgc_thinned(const image *view, int factor);

/* The greatest factor, up to `wanted`, that leaves the task's area some pixels along each axis. */
int hpgc_fitting_factor(const segmentation *task, int wanted);

/* The same task on such a view, with the smoothness that suits it. Close it in any case. */
hpgc_status hpgc_coarsen(const segmentation *task, double smoothness, int factor,
                         segmentation *coarse);

/* Seeds each pixel that has only one coarse label within `reach` coarse pixels with that label. */
hpgc_status hpgc_seed_outside_band(segmentation *task, const segmentation *coarse, int factor,
                                   int reach);

typedef struct grabcut {
    regional model;
    segmentation coarse;
    colour_sample *sample;
    float *depths, *ranks; /* for each coarse pixel, up to 1 */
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

/* The pixels that GrabCut learns from. */
box hpgc_area_with_rim(const segmentation *task);

/* Learns both mixtures from `level`'s labels or seeds: afresh, or by one step. */
hpgc_status hpgc_learn_sides(grabcut *self, const segmentation *level, const uint8_t *marks,
                             bool afresh);

/* The terms of a level that has `scale` pixels to a coarse one. They end any earlier terms. */
cut_terms hpgc_grabcut_terms(grabcut *self, const segmentation *level, int scale);

/* For each pixel, how much colour must change on the way from the background's seeds. */
hpgc_status hpgc_find_depths(const segmentation *task, float *depths);

/* Erases each piece of the object that has no seed and is small beside the largest. */
hpgc_status hpgc_remove_specks(segmentation *task);

#endif
