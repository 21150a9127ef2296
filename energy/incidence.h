/* The edges at each node, for the methods that work node by node. */
#ifndef HPGC_ENERGY_INCIDENCE_H
#define HPGC_ENERGY_INCIDENCE_H

#include "energy/field.h"

/* An edge as one of its ends sees it. */
typedef struct incidence {
    int64_t edge, other;
    bool is_tail;
} incidence;

typedef struct incidences {
    int64_t *first; /* for each node, and one more */
    incidence *edges;
} incidences;

#define FOR_EACH_INCIDENCE(at, lists, node)                           \
    for (const incidence *at = (lists)->edges + (lists)->first[node]; \
         (at) < (lists)->edges + (lists)->first[(node) + 1]; (at)++)

/* Of the first `edges` edges, those with any weight. Release them whether or not this succeeds. */
hpgc_status hpgc_list_incidences(const field *costs, int64_t edges, incidences *lists);
void hpgc_release_incidences(const incidences *lists);

/*
 * Roots each tree, and gives every node its depth. Where there is a cycle, `on_cycle` becomes a
 * node of one, and otherwise -1.
 */
hpgc_status hpgc_root_trees(const field *costs, const incidences *lists, int64_t *depths,
                            int64_t *on_cycle);

INLINE bool has_weight(const field *costs, int64_t edge)
{
    return scalar_at(costs, costs->weights, edge) > 0;
}

#endif
