/*
 * The tasks of HPGC: blocks, and the merges that join them until one region is left. A 256x256 grid
 * in blocks of 32, joined four at a time, has 64 + 16 + 4 + 1.
 *
 * Tasks are numbered level by level, and within a level in the order of a depth-first walk. So any
 * run of blocks is a compact patch, and a merge follows its last child while both are in cache.
 */
#ifndef HPGC_SCHEDULERS_HIERARCHY_H
#define HPGC_SCHEDULERS_HIERARCHY_H

#include "kernels/geometry.h"
#include "runtime/job.h"
#include "runtime/memory.h"

enum { MAX_LEVELS = 40 };

typedef struct hierarchy {
    int64_t size[AXES];
    int levels;
    int64_t side[MAX_LEVELS][AXES]; /* of a whole region of each level, in nodes */
    int32_t first[MAX_LEVELS + 1];  /* task of each level; at `levels`, the count of all */
    box *regions;
    task_link *links;
} hierarchy;

/* Fails if there would be 2^31 tasks. */
hpgc_status hpgc_hierarchy_lay_out(hierarchy *self, const int64_t size[AXES], int64_t block,
                                   int fan_in, arena *from);

#endif
