/*
 * Fusion (Lempitsky et al. 2010): the choice between two labellings is a binary energy, which QPBO
 * solves as far as it can. Nodes that it leaves undecided keep the better labelling's labels, and
 * that is never worse than it.
 */
#include "energy/binary.h"
#include "energy/optimiser.h"
#include "runtime/status.h"

typedef struct fusing {
    int64_t *ends[2];
    number *tables; /* four for each edge */
    uint8_t *taken;
} fusing;

static void lay_out(fusing *work, const field *costs, arena *block)
{
    CARVE(block, costs->edges, work->ends[0]);
    CARVE(block, costs->edges, work->ends[1]);
    CARVE(block, 4 * costs->edges, work->tables);
    CARVE(block, costs->nodes, work->taken);
}

static hpgc_status fuse(optimiser *self, const assignment *other, const fusing *work)
{
    const field *costs = &self->costs;
    const int32_t *const labels[2] = {self->now.labels, other->labels};
    const hpgc_type type = costs->kernel->type, wide = costs->real ? HPGC_FLOAT64 : HPGC_INT64;
    hpgc_binary_energy choice_energy = {costs->nodes,
                                        0,
                                        {{self->now.costs, type}, {other->costs, type}},
                                        {work->ends[0], HPGC_INT64},
                                        {work->ends[1], HPGC_INT64}};
    for (int i = 0; i < 4; i++)
        choice_energy.pairwise[i / 2][i % 2] = (hpgc_array){work->tables + i * costs->edges, wide};
    for (int64_t edge = 0, ends[2]; edge < costs->edges; edge++) {
        TRY(poll_at(costs, edge));
        if (!hpgc_edge_ends(costs, edge, ends))
            continue;
        const int64_t listed = choice_energy.edges++;
        work->ends[0][listed] = ends[0];
        work->ends[1][listed] = ends[1];
        for (int i = 0; i < 4; i++)
            work->tables[i * costs->edges + listed] = number_from(
                costs, pairwise_of(costs, edge, labels[i / 2][ends[0]], labels[i % 2][ends[1]]));
    }
    hpgc_binary_result found;
    TRY(hpgc_minimise_within(self->call, &choice_energy, work->taken, &found));
    self->result.cuts++;
    self->result.converged = !found.undecided;
    for (int64_t v = 0; v < costs->nodes; v++)
        self->spare[0].labels[v] = labels[work->taken[v] == 1][v];
    return hpgc_try_labelling(self, &self->spare[0], true, &(bool){false});
}

hpgc_status hpgc_fuse_into(optimiser *self, assignment *other)
{
    TRY(hpgc_try_labelling(self, other, true, &(bool){false}));
    fusing work;
    arena block = {0};
    lay_out(&work, &self->costs, &block);
    TRY(ALLOCATE(self->call->account, block.bytes, block.base));
    lay_out(&work, &self->costs, &(arena){block.base});
    const hpgc_status status = fuse(self, other, &work);
    hpgc_release(block.base);
    return status;
}
