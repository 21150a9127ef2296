/* One-shot cuts, in two steps for those who want to watch or change what lies between. */
#ifndef HPGC_GRAPH_CUTS_H
#define HPGC_GRAPH_CUTS_H

#include "graph/stencil.h"

/* A grid or a network, and how large it is. */
typedef struct subject {
    const hpgc_grid *grid;
    const hpgc_network *network;
    int64_t nodes;
} subject;

hpgc_status hpgc_grid_subject(const hpgc_grid *grid, subject *made);
hpgc_status hpgc_network_subject(const hpgc_network *network, subject *made);

/* Cuts it within a run that has begun. With `counts`, the tree kernel counts its operations. */
hpgc_status hpgc_cut_subject(const subject *given, run *call, struct census *counts,
                             uint8_t *labels, hpgc_cut *cut);

INLINE bool measures_gap(const hpgc_options *options)
{
    return options->measure_gap && options->scheduler == HPGC_SCHEDULER_PARTITIONED;
}

/* The same without counts, and measuring the gap if the options ask for that. */
hpgc_status hpgc_cut_within(const subject *given, run *call, uint8_t *labels, hpgc_cut *cut);

/* Cuts it in a run of its own, with memory from `account` unless that is NULL. */
hpgc_status hpgc_cut_once(const subject *given, const hpgc_options *options, memory *account,
                          uint8_t *labels, hpgc_cut *cut);

#endif
