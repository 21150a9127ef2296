/* Loads a list of edges into the tree kernel's general graph. */
#include "graph/network_problem.h"
#include "runtime/status.h"

typedef struct linking {
    network_problem *self;
    _Atomic uint64_t peak;
} linking;

/* Reads a strip of edges, by the solver's numbers of their ends. Returns the greatest capacity. */
static uint64_t read_placed(const network_problem *self, span edges, edge_strip *out)
{
    hpgc_read_ends(self, edges, out->tails, out->heads);
    out->length = (int)edges.length;
    for (int i = 0; self->place && i < edges.length; i++) {
        out->tails[i] = self->place[out->tails[i]];
        out->heads[i] = self->place[out->heads[i]];
    }
    return hpgc_read_capacities(self, edges, &out->forth, &out->back);
}

static bool fits_lanes(const linking *so_far)
{
    const precision *rule = &so_far->self->base.rule;
    const uint64_t peak = so_far->peak;
    return peak != BAD_ARC &&
           lesser((int64_t)peak, rule->ceiling) < excess_ceiling(rule->lane_bits);
}

static void count_strip(void *context, int batch, span edges)
{
    linking *shared = context;
    if (!fits_lanes(shared))
        return;
    edge_strip placed;
    raise_peak(&shared->peak, read_placed(shared->self, edges, &placed));
    shared->self->links->count(forest_of(shared->self), batch, &placed);
}

static void place_strip(void *context, int batch, span edges)
{
    network_problem *self = context;
    edge_strip placed;
    int64_t arcs[STRIP_LENGTH];
    read_placed(self, edges, &placed);
    self->links->place(forest_of(self), batch, &placed, arcs);
    for (int i = 0; self->arcs.data && i < edges.length; i++)
        column_set(&self->arcs, edges.at[X] + i, (number){arcs[i]});
}

static hpgc_status place_edges(network_problem *self, run *call)
{
    allotment so_far = {0, 1};
    FOR_EACH_STRIP (nodes, self->base.shape.size) {
        TRY(hpgc_run_poll(call));
        self->links->allot(forest_of(self), batches_for(call), nodes, &so_far);
    }
    self->base.degree = so_far.degree;
    TRY(hpgc_for_edge_batches(self, call, "link", place_strip, self));
    for (int64_t end = self->base.nodes + 1; end > 0; end -= STRIP_LENGTH) {
        const int64_t length = lesser(end, STRIP_LENGTH);
        TRY(hpgc_run_poll(call));
        self->links->finish(forest_of(self), (span){{end - length, 0, 0}, length});
    }
    return HPGC_OK;
}

/* The bound from the greatest arc and degree is usually low enough, and costs nothing. */
static hpgc_status find_demand(const network_problem *self, run *call, uint64_t peak, total *demand)
{
    const problem *base = &self->base;
    *demand = (total)base->degree * lesser((int64_t)peak, base->rule.ceiling);
    if (*demand < excess_ceiling(base->rule.lane_bits))
        return HPGC_OK;
    *demand = 0;
    FOR_EACH_STRIP (nodes, base->shape.size) {
        TRY(hpgc_run_poll(call));
        for (int inward = 0; inward < 2; inward++) {
            const total greatest = self->links->demand(forest_of(self), nodes, inward);
            *demand = greatest > *demand ? greatest : *demand;
        }
    }
    return HPGC_OK;
}

static void load_nodes(void *context, const box *piece, piece_sums *sums)
{
    hpgc_load_terminals(context, piece, sums);
}

static hpgc_status create_solver(network_problem *self, run *call)
{
    problem *base = &self->base;
    if (!self->numbered)
        TRY(hpgc_partition(self, call));
    self->numbered = true;
    if (base->kept || call->options.verify)
        TRY(column_hold(call->account, call, &self->arcs, self->edges[X] + 1,
                        (number){base->shape.arcs}));
    TRY(hpgc_solver_create(&base->shape, call, &base->solver));
    const tree_kernel *trees = ((merger *)base->solver)->kernel;
    const link_kernel *const *links = hpgc_link_kernels;
    while ((*links)->lane_bits != trees->lane_bits || (*links)->index_bits != trees->index_bits)
        links++;
    self->links = *links;
    return HPGC_OK;
}

hpgc_status hpgc_link_network(problem *base, run *call, intake *found)
{
    network_problem *self = (network_problem *)base;
    linking counted = {self};
    TRY(create_solver(self, call));
    TRY(hpgc_for_edge_batches(self, call, "count", count_strip, &counted));
    *found = (intake){.peak = counted.peak};
    if (!fits_lanes(&counted)) {
        found->demand = lesser((int64_t)found->peak, base->rule.ceiling);
        return HPGC_OK;
    }
    TRY(place_edges(self, call));

    piece_sums sums;
    TRY(hpgc_for_pieces(call, "load", base->shape.size, load_nodes, base, &sums));
    *found = (intake){sums.cost, sums.deficit, found->peak};
    return find_demand(self, call, found->peak, &found->demand);
}
