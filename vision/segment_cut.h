/* The cuts of a segmentation. */
#ifndef HPGC_VISION_SEGMENT_CUT_H
#define HPGC_VISION_SEGMENT_CUT_H

#include "graph/grid_problem.h"
#include "vision/segment_coarse.h"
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

/* Those with seeds or probabilities, in order; no other gets a pixel. Returns their count. */
int hpgc_list_known_classes(const segmentation *task, uint8_t classes[HPGC_MAX_CLASSES]);

/* Fails, saying what is needed, if the graph for that would not fit in memory. */
hpgc_status hpgc_check_room_for_terms(const segmentation *task);

/* Whether the area is first shrunk to the pixels that are not forced to the background. */
bool hpgc_seeks_forced(const segmentation *task);

/* How many times smaller a banded cut's first copy is along each axis; else 1. */
int hpgc_band_factor(const segmentation *task);

#endif
