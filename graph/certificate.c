/*
 * The flow's half of the cut-equals-flow certificate.
 *
 * Take any flow on the arcs that is within their capacities. It changes no cut's cost if each
 * node's excess is lowered by what flows out of it, so no cut costs less than the deficit that the
 * flow fills, less the deficit that it makes. The solver's own excesses play no part.
 */
#include "graph/problem.h"
#include "runtime/status.h"

hpgc_status hpgc_sum_outflows(const problem *self, run *call, int64_t *outflows)
{
    edge_states edges;
    for (int64_t first = 0; first < self->edges; first += edges.length) {
        self->class->read_edges(self, first, &edges);
        for (int i = 0; i < edges.length; i++) {
            const int64_t flow = flow_along(&edges, 0, i);
            if (edges.residuals[0][i] < 0 || edges.residuals[1][i] < 0 ||
                flow != -flow_along(&edges, 1, i))
                return FAIL(HPGC_UNCERTIFIED,
                            "verification failed: the flow breaks an arc's capacity");
            outflows[edges.ends[0][i]] += flow;
            outflows[edges.ends[1][i]] -= flow;
        }
        TRY(hpgc_run_poll(call));
    }
    return HPGC_OK;
}

hpgc_status hpgc_check_carried(total carried, total flow)
{
    if (carried != flow)
        return FAIL(HPGC_UNCERTIFIED, "verification failed: the arcs carry %.0f, not %.0f",
                    (double)carried, (double)flow);
    return HPGC_OK;
}

static hpgc_status check_bound(const problem *self, run *call, int64_t *outflows, total flow)
{
    TRY(hpgc_sum_outflows(self, call, outflows));
    total bound = 0;
    int64_t excess[STRIP_LENGTH];
    FOR_EACH_STRIP (row, self->shape.size) {
        const int64_t *out = outflows + index_of(self->shape.size, row.at);
        hpgc_given_excesses(self, row, excess);
        for (int i = 0; i < row.length; i++)
            bound += (total)lesser(excess[i] - out[i], 0) - lesser(excess[i], 0);
        TRY(hpgc_run_poll(call));
    }
    return hpgc_check_carried(bound, flow);
}

hpgc_status hpgc_certify_flow(const problem *self, run *call, total flow)
{
    int64_t *outflows;
    TRY(ALLOCATE(call->account, self->nodes, outflows));
    const hpgc_status status = check_bound(self, call, outflows, flow);
    hpgc_release(outflows);
    return status;
}
