/* Alpha-beta swaps: the nodes that have either of two labels choose between them. */
#ifndef HPGC_ENERGY_SWAP_H
#define HPGC_ENERGY_SWAP_H

#include "energy/incidence.h"
#include "energy/optimiser.h"

/* An edge to a node of the same label. */
typedef struct tie {
    int64_t node;
    double bond;
} tie;

enum { RULED_OUT = -1 };

/* A node that a swap has looked at: see swap_patches.c. */
typedef struct candidate {
    int64_t node;
    double alone;  /* the change of energy if only it takes the other label */
    double hope;   /* and if its live neighbours of the same label have done so */
    int64_t place; /* in the patches' graph; or RULED_OUT */
    tie *ties, *end;
} candidate;

typedef struct swapping {
    optimiser *self;
    field costs;      /* a copy of the optimiser's */
    int64_t *version; /* the count of improvements so far, from 1 */
    int32_t pair[2];
    double bond; /* of the pair, for a weight of 1, if the edges share V */
    bool stale;  /* patches have changed since the optimiser's energy was worked out */
    void *block;

    int64_t *sorted, *starts; /* the nodes by label, as they were when the first label was chosen */
    int64_t *members[2], counts[2];
    int64_t *touched; /* the version in which each node, or a neighbour, last changed */
    int64_t since;    /* no swap of the pair helped in this version */

    incidences lists; /* of a general graph */
    int64_t strides[MAX_NEIGHBOURS / 2];

    int64_t room; /* for candidates; 0 if every swap cuts the whole graph */
    int64_t seen, live;
    candidate *candidates;
    int64_t *indices; /* of each node's candidate, from 1; or 0 */
    int64_t *stack;
    tie *ties;
} swapping;

/* Close it whether or not this succeeds. */
hpgc_status hpgc_swap_open(swapping *work, optimiser *self, int64_t *version);
void hpgc_swap_close(const swapping *work);

/* Swaps a label with each greater one, in `order`. It last did so in version `since`, or 0. */
hpgc_status hpgc_swap_label(swapping *work, int label, const int32_t *order, int64_t since);

/* Makes the pair's swap by cutting only the nodes that may change, unless it must be `whole`. */
hpgc_status hpgc_swap_patches(swapping *work, bool *whole, bool *improved);

/* Its last step. */
hpgc_status hpgc_cut_patches(const swapping *work, bool *improved);

INLINE int64_t degree_of(const swapping *work, int64_t node)
{
    const int neighbours = work->costs.neighbours;
    return neighbours ? neighbours : work->lists.first[node + 1] - work->lists.first[node];
}

/* A node's edge `i` and its weight, which is 0 for those that would leave a grid. */
INLINE double edge_of(const swapping *work, int64_t node, int64_t i, incidence *at)
{
    const field *costs = &work->costs;
    if (costs->neighbours) {
        const bool is_tail = i & 1;
        const int64_t other = node + (is_tail ? 1 : -1) * work->strides[i >> 1];
        *at = (incidence){(i >> 1) * costs->nodes + (is_tail ? node : other), other, is_tail};
        if ((uint64_t)other >= (uint64_t)costs->nodes)
            return 0;
    } else {
        *at = work->lists.edges[work->lists.first[node] + i];
    }
    return double_at(costs, costs->weights, at->edge);
}

INLINE double v_at(const field *costs, const incidence *at, int own, int theirs)
{
    const int64_t a = at->is_tail ? own : theirs, b = at->is_tail ? theirs : own;
    return double_at(costs, costs->table,
                     at->edge * costs->rule.table_step + a * costs->labels + b);
}

INLINE double unit_bond(const swapping *work, int64_t edge)
{
    const field *costs = &work->costs;
    const incidence at = {edge};
    const int a = work->pair[0], b = work->pair[1];
    const double bond = (v_at(costs, &at, a, b) - v_at(costs, &at, a, a)) +
                        (v_at(costs, &at, b, a) - v_at(costs, &at, b, b));
    return bond > 0 ? bond : 0; /* but for the rounding of reals, it is */
}

INLINE double bond_of(const swapping *work, const incidence *at, double weight)
{
    return weight * (work->costs.rule.table_step ? unit_bond(work, at->edge) : work->bond);
}

INLINE int other_label(const swapping *work, int label)
{
    return label ^ work->pair[0] ^ work->pair[1];
}

INLINE void touch(const swapping *work, int64_t node)
{
    incidence at;
    work->touched[node] = *work->version;
    for (int64_t i = 0; i < degree_of(work, node); i++)
        if (edge_of(work, node, i, &at) > 0)
            work->touched[at.other] = *work->version;
}

#endif
