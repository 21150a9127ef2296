#include "vision/segment_search.h"

#include "runtime/status.h"

enum { SHARED_PIXELS = 1 << 20 }; /* from here on, the workers do better to share each cut */

typedef struct planting {
    const prior_tree *planted;
    const cut_terms *terms;
} planting;

static void write_arcs(void *context, span row, piece_sums *sums)
{
    const planting *self = context;
    const box *part = &self->planted->part;
    int32_t *arcs = self->planted->arcs + index_within(part, row.at);
    edge_rows affinities;
    (void)sums;
    hpgc_edge_affinities(&self->terms->edges, row, &affinities);
    for (int d = 0; d < self->terms->edges.neighbours / 2; d++, arcs += volume_of(part))
        for (int64_t i = 0; i < row.length; i++)
            arcs[i] = arc_of(self->terms->arcs[d], affinities.along[d][i]);
}

hpgc_status hpgc_plant_tree(prior_tree *self, const segmentation *task, const cut_terms *terms,
                            const box *part)
{
    self->part = *part;
    self->unit = terms->unit;
    TRY(ALLOCATE(task->call->account, terms->edges.neighbours / 2 * volume_of(part), self->arcs));
    self->tree.lattice = hpgc_lattice_within(terms, part);
    self->tree.arcs = self->arcs;
    self->tree.concurrent = volume_of(part) < SHARED_PIXELS;
    self->tree.time_limit = task->asked.time_limit;
    return hpgc_for_rows(task->call, "capacities", part, write_arcs, &(planting){self, terms},
                         NULL);
}

hpgc_status hpgc_search_planted(const prior_tree *self, segmentation *task, hpgc_searched *found)
{
    uint8_t *mask;
    *found = (hpgc_searched){0};
    TRY(ALLOCATE(task->call->account, volume_of(&self->part), mask));
    const hpgc_status status = hpgc_search_tree(task->call, &self->tree, mask, found);
    FOR_EACH_ROW (row, &self->part)
        memcpy(task->labels + index_of(view_of(task)->size, row.at),
               mask + index_within(&self->part, row.at), (size_t)row.length);
    hpgc_release(mask);
    task->result.energy = (double)found->energy / self->unit;
    task->result.gap = (double)found->gap / self->unit;
    task->result.exact = found->exact;
    task->result.cuts += found->cuts;
    task->result.hypotheses = found->hypotheses;
    task->result.hypothesis = found->best.first;
    return status;
}
