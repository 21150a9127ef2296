/* The units in which the tree kernel's work is counted. docs/profiling.md has the rules. */
#ifndef HPGC_COUNTS_H
#define HPGC_COUNTS_H

#include <stdint.h>

#include <hpgc/export.h>

HPGC_BEGIN_DECLS

typedef enum hpgc_operation {
    HPGC_READ,
    HPGC_WRITE,
    HPGC_ARITHMETIC,
    HPGC_LOGIC,
    HPGC_COMPARE,
    HPGC_BRANCH,
    HPGC_OPERATIONS
} hpgc_operation;

typedef struct hpgc_operations {
    int64_t of[HPGC_OPERATIONS];
} hpgc_operations;

typedef enum hpgc_stage {
    HPGC_STAGE_PLANT, /* fencing a block, gathering neighbouring excess, making the roots */
    HPGC_STAGE_GROW,
    HPGC_STAGE_AUGMENT,
    HPGC_STAGE_ADOPT,
    HPGC_STAGE_MERGE, /* opening the seams of a merge, and activating their nodes */
    HPGC_STAGES
} hpgc_stage;

/* What the kernel keeps for each node or arc. */
typedef enum hpgc_kernel_array {
    HPGC_ARRAY_RESIDUAL,
    HPGC_ARRAY_EXCESS,
    HPGC_ARRAY_TREE,
    HPGC_ARRAY_PARENT,
    HPGC_ARRAY_DEPTH,
    HPGC_ARRAY_QUEUES,   /* the links of the active and orphan lists */
    HPGC_ARRAY_TOPOLOGY, /* a general graph's heads, sisters and first arcs */
    HPGC_ARRAY_FENCES,
    HPGC_ARRAYS
} hpgc_kernel_array;

typedef struct hpgc_traffic {
    int64_t bytes_read, bytes_written;
} hpgc_traffic;

/* Lower-case names, as reports print them; NULL past the last. */
HPGC_API const char *hpgc_operation_name(hpgc_operation operation);
HPGC_API const char *hpgc_stage_name(hpgc_stage stage);
HPGC_API const char *hpgc_kernel_array_name(hpgc_kernel_array array);

/* The sum of all kinds. */
HPGC_API int64_t hpgc_operations_total(const hpgc_operations *operations);

HPGC_END_DECLS

#endif
