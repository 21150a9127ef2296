/* What the methods that search by branch-and-mincut have in common. */
#ifndef HPGC_VISION_SEGMENT_SEARCH_H
#define HPGC_VISION_SEGMENT_SEARCH_H

#include "energy/branch.h"
#include "vision/segment_terms.h"

/*
 * Searches the whole picture. `tree` needs its root and functions, which must be safe on all
 * workers at once; its arcs are those of `terms`, in whose unit the bounds are. Writes the task's
 * labels and the common part of its result, if `found->best.count` is not 0, even when cancelled.
 */
hpgc_status hpgc_search_prior(segmentation *task, const cut_terms *terms, hpgc_tree tree,
                              hpgc_searched *found);

#endif
