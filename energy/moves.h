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
    /* NULL unless flows are kept: the label's duals, and those that it starts from. */
    int16_t *duals;
    const int16_t *earlier_duals;
    _Atomic uint64_t peaks[MAX_NEIGHBOURS];
} moving;

/* Sets `found`. End the move whether or not this succeeds. */
hpgc_status hpgc_pose_move(moving *work);
void hpgc_end_move(moving *work, bool solved);

INLINE node_run nodes_of(const moving *work, span row)
{
    const field *costs = &work->self->costs;
    const move *offer = work->offer;
    const int64_t first = index_of(costs->size, row.at);
    return (node_run){row.length, offer->keep.labels + first, labels_at(offer->take, first),
                      cost_at(costs, offer->keep.costs, first),
                      cost_at(costs, offer->take_costs, first)};
}

#endif
