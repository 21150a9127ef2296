/* Smaller copies of a task, and what is worked out on them. */
#ifndef HPGC_VISION_SEGMENT_COARSE_H
#define HPGC_VISION_SEGMENT_COARSE_H

#include "vision/segment.h"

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

#endif
