/* A move on its way from labels to a graph, and back. */
#ifndef HPGC_ENERGY_MOVES_H
#define HPGC_ENERGY_MOVES_H

#include "energy/optimiser.h"
#include "graph/recognise.h"

typedef struct moving {
    recognition found;
    problem_class direct; /* the grid's, but for how it is loaded */
    optimiser *self;
    const move *offer;
    field costs; /* the optimiser's, but with no neighbours if a grid is cut as a general graph */
    move_planes *planes;
    /* NULL unless flows are kept: the label's duals, and those that it starts from. */
    int16_t *duals;
    const int16_t *earlier_duals;
    _Atomic uint64_t peaks[MAX_NEIGHBOURS];
} moving;

/* Sets `found`. End the move whether or not this succeeds. */
hpgc_status hpgc_pose_move(moving *work);
void hpgc_end_move(moving *work, bool solved);

/* Nodes reach their label's through groups, one for each label in each run of so many nodes. */
INLINE int64_t nodes_in_group(const field *costs)
{
    return greater(256, 16 * (int64_t)costs->labels);
}

INLINE int64_t label_groups(const field *costs)
{
    return divide_up(costs->nodes, nodes_in_group(costs)) * costs->labels;
}

/* Adds the nodes of the labels to the graph of a move whose edges are listed. */
hpgc_status hpgc_build_label_nodes(const moving *work);

/* Whether a grid's expansion, which was cut without those nodes, might be another with them. */
hpgc_status hpgc_needs_label_nodes(const moving *work, bool *needs);

INLINE node_run nodes_of(const moving *work, span row)
{
    const field *costs = &work->costs;
    const move *offer = work->offer;
    const int64_t first = index_of(costs->size, row.at);
    return (node_run){row.length, offer->keep.labels + first, labels_at(offer->take, first),
                      cost_at(costs, offer->keep.costs, first),
                      cost_at(costs, offer->take_costs, first)};
}

#endif
