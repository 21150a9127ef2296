/*
 * The order in which nodes send messages. Those of one rank share no edge: for BP it is a colour,
 * for TRW-S the longest path of earlier nodes, and in a tree the depth.
 */
#ifndef HPGC_ENERGY_RANKING_H
#define HPGC_ENERGY_RANKING_H

#include "energy/incidence.h"

/* The caller provides zeroed arrays with an item for each node, and two more in `starts`. */
typedef struct ranking {
    int64_t *ranks;
    int64_t *order;  /* the nodes, rank by rank */
    int64_t *starts; /* of each rank in the order */
} ranking;

/* Fails if the method takes only trees, and there is a cycle. */
hpgc_status hpgc_rank_nodes(const field *costs, const incidences *lists, hpgc_method method,
                            const ranking *self);

#endif
