/* The push-relabel kernel for general graphs as schedulers see it. preflow.c explains it. */
#ifndef HPGC_KERNELS_PREFLOW_H
#define HPGC_KERNELS_PREFLOW_H

#include "kernels/trees.h"

typedef struct preflow_kernel {
    int lane_bits, index_bits;
    size_t scratch_bytes; /* for each node, and one more */
    /* Opens every arc and makes the flow maximal. The trees are lost. */
    void (*maximise)(forest *graph, search *task, void *scratch);
} preflow_kernel;

extern const preflow_kernel *const hpgc_preflow_kernels[]; /* ends with NULL */

#endif
