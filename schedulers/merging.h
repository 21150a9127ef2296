/*
 * The schedulers of the tree kernel. `hierarchical` (HPGC) solves blocks as if each were alone and
 * merges them, keeping their flow and trees; `partitioned` stops before the first merge; `serial`
 * has one block.
 */
#ifndef HPGC_SCHEDULERS_MERGING_H
#define HPGC_SCHEDULERS_MERGING_H

#include "kernels/trees.h"
#include "schedulers/hierarchy.h"
#include "schedulers/solver.h"

typedef struct merger {
    solver base;
    const tree_kernel *kernel;
    forest graph;
    hierarchy tasks;
    _Atomic uint32_t *clocks; /* for each task, the latest stamp in its region */
    int64_t *task_steps;
} merger;

#endif
