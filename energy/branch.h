/* Branch-and-mincut inside another call's run. */
#ifndef HPGC_ENERGY_BRANCH_H
#define HPGC_ENERGY_BRANCH_H

#include <hpgc/branch.h>

#include "runtime/run.h"

/* Fixed arcs that add up to no more than this at any pixel are cut in 16 bits, which is fastest. */
enum { NARROW_ARCS = 16000 };

/* The least bytes that a search of it takes. The functions and the arcs need not be set. */
double hpgc_least_for_tree(const run *call, const hpgc_tree *tree);

/* For a valid tree. `result` is needed, and any failure may leave `labels` changed. */
hpgc_status hpgc_search_tree(run *call, const hpgc_tree *tree, uint8_t *labels,
                             hpgc_searched *result);

#endif
