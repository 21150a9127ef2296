/*
 * The certificate of graph/certificate.c, for capacities that no process sees all of.
 *
 * Each node works out its own outflow from its own arcs. That the two ends of every edge agree on
 * its flow is checked by a fingerprint: each adds its flow times a hash of the edge, and the terms
 * cancel. A flow on which they differ passes with a chance of about 2^-64.
 */
#include "mpi/slab.h"
#include "runtime/random.h"
#include "runtime/status.h"

static hpgc_status add_outflows(const window *part, span row, int k, int64_t *excess,
                                uint64_t *fingerprint)
{
    const problem *base = &part->grid.base;
    const int neighbours = base->shape.neighbours;
    arc_row arcs = hpgc_arcs_from(&base->shape, row, k);
    if (!arcs.tails.length)
        return HPGC_OK;
    int64_t capacities[STRIP_LENGTH], residuals[STRIP_LENGTH];
    hpgc_read_arcs(&part->grid, k, arcs.tails, capacities, residuals);
    span earlier = k < neighbours / 2 ? arcs.heads : arcs.tails;
    earlier.at[base->dimensions - 1] += base->first_slice;
    const int64_t edge = index_of(part->slab->whole, earlier.at) * neighbours +
                         lesser(k, opposite_of(neighbours, k));
    for (int i = 0; i < arcs.tails.length; i++) {
        if (residuals[i] < 0)
            return FAIL(HPGC_UNCERTIFIED, "verification failed: the flow breaks an arc's capacity");
        const int64_t flow = capacities[i] - residuals[i];
        excess[arcs.tails.at[X] - row.at[X] + i] -= flow;
        *fingerprint +=
            (uint64_t)flow * (next_random(&(uint64_t){(uint64_t)(edge + i * neighbours)}) | 1);
    }
    return HPGC_OK;
}

static hpgc_status certify_window(const window *part, void *fingerprint, piece_sums *sums)
{
    const problem *base = &part->grid.base;
    int64_t excess[STRIP_LENGTH];
    FOR_EACH_STRIP (row, base->shape.size) {
        hpgc_given_excesses(base, row, excess);
        for (int i = 0; i < row.length; i++)
            sums->deficit -= lesser(excess[i], 0);
        for (int k = 0; k < base->shape.neighbours; k++)
            TRY(add_outflows(part, row, k, excess, fingerprint));
        for (int i = 0; i < row.length; i++)
            sums->deficit += lesser(excess[i], 0);
        TRY(hpgc_run_poll(part->slab->call));
    }
    return HPGC_OK;
}

hpgc_status hpgc_certify_slabs(const problem *base, run *call, total flow)
{
    (void)call;
    const slab_problem *self = (const slab_problem *)base;
    uint64_t fingerprint = 0;
    piece_sums filled;
    TRY(hpgc_for_windows(self, certify_window, &fingerprint, &filled));
    TRY(hpgc_combine(self->ranks, &fingerprint, 1, MPI_UINT64_T, MPI_SUM));
    if (fingerprint)
        return FAIL(HPGC_UNCERTIFIED,
                    "verification failed: the ends of an edge differ on its flow");
    return hpgc_check_carried(filled.deficit, flow);
}
