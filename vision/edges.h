/* The edges of a drawing or a photograph. */
#ifndef HPGC_VISION_EDGES_H
#define HPGC_VISION_EDGES_H

#include <hpgc/match.h>

#include "vision/image.h"

/*
 * Sets each of a 2D picture's `marks` to 0 or 1, and counts the ones. A detected edge is a step of
 * at least `contrast` times `range`, which is first widened to the picture's own range of values.
 */
hpgc_status hpgc_find_edges(run *call, const image *view, hpgc_edges how, double contrast,
                            double *range, uint8_t *marks, int64_t *count);

#endif
