/*
 * What every solve returns.
 *
 * Labels are one byte for each node: 0 on the source side, 1 on the sink side. Of all minimum cuts
 * an exact solve returns the one with the smallest sink side, so the labels do not depend on the
 * scheduler, the thread count or the processor.
 */
#ifndef HPGC_CUT_H
#define HPGC_CUT_H

#include <stdint.h>

#include <hpgc/options.h>

HPGC_BEGIN_DECLS

typedef struct hpgc_cut {
    int64_t flow;     /* the cost of the cut, for integer capacities; otherwise 0 */
    double real_flow; /* the cost of the cut, for any capacities */
    int64_t sink_nodes;
    bool exact;               /* false only under HPGC_SCHEDULER_PARTITIONED */
    hpgc_scheduler scheduler; /* the one that ran */
    hpgc_simd simd;           /* the level that ran */
    int threads;              /* those used: a small problem gets fewer than were asked for */
    int lane_bits;            /* 16, 32 or 64: the width of the residual graph's numbers */
    size_t peak_bytes;
    /* With hpgc_options.measure_gap; 0 for an exact cut: */
    double gap;              /* the cost above the minimum */
    int64_t differing_nodes; /* whose labels are not the minimum cut's */
    /*
     * real_flow less each node's lesser terminal capacity, without the error of subtracting them.
     */
    double routed_flow;
} hpgc_cut;

/* `least` is for integers whose arcs add up to under 2^14 at any node, and `most` is for any. */
typedef struct hpgc_memory_need {
    size_t least, most;
} hpgc_memory_need;

HPGC_END_DECLS

#endif
