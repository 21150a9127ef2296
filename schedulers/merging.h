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

/* The name of the jobs whose tasks are the hierarchy's, in order. */
#define TREES_JOB "trees"

/* What one task did, by the counted kernel. */
typedef struct task_census {
    int level, worker;
    int64_t nodes, bytes; /* of its region */
    hpgc_operations stages[HPGC_STAGES];
    hpgc_traffic traffic[HPGC_ARRAYS];
} task_census;

/* Given in a solver_shape, it has the solver count its operations. The caller releases `tasks`. */
typedef struct census {
    memory *account;
    int32_t count;
    task_census *tasks;
} census;

typedef struct merger {
    solver base;
    const tree_kernel *kernel;
    forest graph;
    hierarchy tasks;
    atomic_bool *abandoned; /* for each task: it, or one below it, ran out of patience */
    bool few_roots;
    int64_t root_depth; /* see `search` */
} merger;

/* A grid's side, or a general graph's count of nodes: about a second cache of nodes and links. */
INLINE int64_t block_side(const hpgc_options *options, int neighbours)
{
    const int usual = !neighbours ? 16384 : dimensions_of(neighbours) == 3 ? 16 : 32;
    return options->block ? options->block : usual;
}

#endif
