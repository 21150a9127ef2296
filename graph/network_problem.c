#include "graph/network_problem.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/status.h"
#include "schedulers/merging.h"

void hpgc_read_ends(const network_problem *self, span edges, int64_t *tails, int64_t *heads)
{
    const strip from = strip_of(&self->tails, edges), to = strip_of(&self->heads, edges);
    self->base.strips->integers(&from, tails);
    self->base.strips->integers(&to, heads);
}

static void count_bad_ends(void *context, const box *piece, piece_sums *sums)
{
    const network_problem *self = context;
    const span edges = first_row(piece);
    const uint64_t nodes = (uint64_t)self->base.nodes;
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH], bad = 0;
    hpgc_read_ends(self, edges, tails, heads);
    for (int i = 0; i < edges.length; i++)
        bad += ((uint64_t)tails[i] >= nodes) | ((uint64_t)heads[i] >= nodes);
    sums->count += bad;
}

hpgc_status hpgc_check_ends(const network_problem *self, run *call)
{
    const int64_t nodes = self->base.nodes;
    piece_sums bad;
    TRY(hpgc_for_pieces(call, "check", self->edges, count_bad_ends, (void *)self, &bad));
    if (!bad.count)
        return HPGC_OK;
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
    FOR_EACH_STRIP (edges, self->edges) {
        hpgc_read_ends(self, edges, tails, heads);
        for (int i = 0; i < edges.length; i++)
            if (lesser(tails[i], heads[i]) < 0 || greater(tails[i], heads[i]) >= nodes)
                return FAIL(HPGC_INVALID,
                            "edge %" PRId64 " joins nodes %" PRId64 " and %" PRId64
                            ", but there are %" PRId64 " nodes, numbered from 0",
                            edges.at[X] + i, tails[i], heads[i], nodes);
    }
    return HPGC_OK;
}

static hpgc_status check_arcs(const problem *base)
{
    const network_problem *self = (const network_problem *)base;
    numbers forth, back;
    FOR_EACH_STRIP (edges, self->edges) {
        read_numbers(base->strips, true, &self->forth, edges, &forth);
        read_numbers(base->strips, true, &self->back, edges, &back);
        for (int i = 0; i < edges.length; i++)
            if (!(forth.real[i] >= 0 && back.real[i] >= 0))
                return FAIL(HPGC_INVALID,
                            "edge %" PRId64 " has capacities %g and %g, but must have 0 or more",
                            edges.at[X] + i, forth.real[i], back.real[i]);
    }
    return HPGC_OK;
}

static const forest *forest_of(const network_problem *self)
{
    return &((const merger *)self->base.solver)->graph;
}

/* A strip of edges, by the solver's numbers of their ends. */
typedef struct placed_edges {
    edge_strip strip;
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
} placed_edges;

static void read_placed(const network_problem *self, span edges, placed_edges *out)
{
    hpgc_read_ends(self, edges, out->tails, out->heads);
    out->strip = (edge_strip){out->tails, out->heads, (int)edges.length};
    for (int i = 0; self->place && i < edges.length; i++) {
        out->tails[i] = self->place[out->tails[i]];
        out->heads[i] = self->place[out->heads[i]];
    }
}

static uint64_t read_capacities(const network_problem *self, span edges, lanes *forth, lanes *back)
{
    const problem *base = &self->base;
    const strip there = strip_of(&self->forth, edges), home = strip_of(&self->back, edges);
    const uint64_t first = base->strips->arcs(&there, &base->rule, forth);
    const uint64_t second = base->strips->arcs(&home, &base->rule, back);
    return first > second ? first : second;
}

typedef struct measuring {
    const network_problem *self;
    _Atomic uint64_t peak;
} measuring;

static void measure_edges(void *context, const box *piece, piece_sums *sums)
{
    measuring *shared = context;
    lanes unused;
    (void)sums;
    raise_peak(&shared->peak, read_capacities(shared->self, first_row(piece), &unused, &unused));
}

static hpgc_status link_edges(network_problem *self, run *call)
{
    const forest *graph = forest_of(self);
    placed_edges placed;
    FOR_EACH_STRIP (edges, self->edges) {
        read_placed(self, edges, &placed);
        self->links->count(graph, &placed.strip);
        TRY(hpgc_run_poll(call));
    }
    self->base.degree = greater(1, self->links->allot(graph));
    lanes forth, back;
    int64_t arcs[STRIP_LENGTH];
    FOR_EACH_STRIP (edges, self->edges) {
        read_placed(self, edges, &placed);
        read_capacities(self, edges, &forth, &back);
        self->links->place(graph, &placed.strip, &forth, &back, arcs);
        for (int i = 0; self->arcs.data && i < edges.length; i++)
            column_set(&self->arcs, edges.at[X] + i, (number){arcs[i]});
        TRY(hpgc_run_poll(call));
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

static hpgc_status load(problem *base, run *call, intake *found)
{
    network_problem *self = (network_problem *)base;
    measuring measured = {self};
    TRY(hpgc_for_pieces(call, "check", self->edges, measure_edges, &measured, NULL));
    *found = (intake){.peak = measured.peak};
    if (found->peak == BAD_ARC)
        return HPGC_OK;
    found->demand = lesser((int64_t)found->peak, base->rule.ceiling);
    if (found->demand >= excess_ceiling(base->rule.lane_bits))
        return HPGC_OK;

    piece_sums sums;
    TRY(create_solver(self, call));
    TRY(hpgc_for_pieces(call, "load", base->shape.size, load_nodes, base, &sums));
    TRY(link_edges(self, call));
    *found = (intake){sums.cost, sums.deficit, found->peak};
    return find_demand(self, call, found->peak, &found->demand);
}

static void release(problem *base)
{
    network_problem *self = (network_problem *)base;
    hpgc_release(self->place);
    hpgc_release(self->original);
    hpgc_release(self->starts);
    hpgc_release(self->arcs.data);
}

static capacity_sample take_sample(const problem *base)
{
    const network_problem *self = (const network_problem *)base;
    capacity_sample seen = {0};
    hpgc_sample_plane(base->strips, &self->forth, self->edges, true, &seen);
    hpgc_sample_plane(base->strips, &self->back, self->edges, true, &seen);
    hpgc_sample_terminals(base, &seen);
    return seen;
}

static void cost_edges(void *context, const box *piece, piece_sums *sums)
{
    const labelling *given = context;
    const network_problem *self = (const network_problem *)given->self;
    const span edges = first_row(piece);
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
    uint8_t forth_cut[STRIP_LENGTH], back_cut[STRIP_LENGTH];
    hpgc_read_ends(self, edges, tails, heads);
    for (int i = 0; i < edges.length; i++) {
        forth_cut[i] = given->labels[tails[i]] < given->labels[heads[i]];
        back_cut[i] = given->labels[tails[i]] > given->labels[heads[i]];
    }
    const strip forth = strip_of(&self->forth, edges), back = strip_of(&self->back, edges);
    hpgc_add_cut(&self->base, &forth, forth_cut, &sums->cost);
    hpgc_add_cut(&self->base, &back, back_cut, &sums->cost);
}

static void find_arcs(const problem *base, int64_t edge, int64_t arcs[2])
{
    const network_problem *self = (const network_problem *)base;
    arcs[0] = column_get(&self->arcs, edge).whole;
    arcs[1] = arcs[0] == NO_ARC ? NO_ARC : self->links->sister(forest_of(self), arcs[0]);
}

static void read_edges(const problem *base, int64_t first, edge_states *out)
{
    const network_problem *self = (const network_problem *)base;
    const span edges = strip_at(self->edges, first);
    lanes given[2];
    out->length = (int)edges.length;
    hpgc_read_ends(self, edges, out->ends[0], out->ends[1]);
    read_capacities(self, edges, &given[0], &given[1]);
    hpgc_widen(base, &given[0], out->length, out->capacities[0]);
    hpgc_widen(base, &given[1], out->length, out->capacities[1]);
    for (int i = 0; i < out->length; i++) {
        int64_t arcs[2];
        find_arcs(base, first + i, arcs);
        for (int way = 0; way < 2; way++)
            out->residuals[way][i] = arcs[way] == NO_ARC
                                         ? out->capacities[way][i]
                                         : self->links->residual(forest_of(self), arcs[way]);
    }
}

static const problem_class NETWORK = {load,          release,          check_arcs, take_sample,
                                      cost_edges,    read_edges,       find_arcs,  hpgc_read_cut,
                                      hpgc_cut_cost, hpgc_certify_flow};

hpgc_status hpgc_check_counts(int64_t nodes, int64_t edges)
{
    if (nodes < 0 || edges < 0)
        return FAIL(HPGC_INVALID, "a graph cannot have %" PRId64 " nodes and %" PRId64 " edges",
                    nodes, edges);
    if (nodes > MAX_ELEMENTS || edges > MAX_ELEMENTS)
        return FAIL(HPGC_TOO_LARGE, "the graph is too large: it has over 2^44 nodes or edges");
    return HPGC_OK;
}

hpgc_status hpgc_network_problem_init(network_problem *self, int64_t nodes, int64_t edges,
                                      const hpgc_options *options)
{
    TRY(hpgc_check_counts(nodes, edges));
    const bool automatic = options->scheduler == HPGC_SCHEDULER_AUTO;
    const solver_shape shape = {{nodes, 1, 1},
                                .scheduler =
                                    automatic ? HPGC_SCHEDULER_HIERARCHICAL : options->scheduler,
                                .arcs = 2 * edges,
                                .rescue = automatic};
    *self = (network_problem){{&NETWORK,
                               shape,
                               1,
                               nodes,
                               edges,
                               {edges, 1, 1},
                               divide_up(2 * edges + 1, nodes + 1),
                               strip_kernel_for(options->simd)},
                              {edges, 1, 1},
                              .arcs = empty_column(false)};
    return HPGC_OK;
}

static hpgc_status view_ids(const hpgc_array *array, const char *name, int64_t count, plane *view)
{
    if (count && !array->data)
        return FAIL(HPGC_INVALID, "the %s are NULL", name);
    TRY(hpgc_plane_of(array, name, 1, (int64_t[]){count, 1, 1}, view));
    return is_real(view->type) ? FAIL(HPGC_INVALID, "the %s must be integers", name) : HPGC_OK;
}

hpgc_status hpgc_network_problem_view(network_problem *self, const hpgc_network *network)
{
    problem *base = &self->base;
    TRY(hpgc_problem_plane(base, &network->source, "source", base->shape.size, &base->source));
    TRY(hpgc_problem_plane(base, &network->sink, "sink", base->shape.size, &base->sink));
    TRY(hpgc_problem_plane(base, &network->forth, "forth", self->edges, &self->forth));
    TRY(hpgc_problem_plane(base, &network->back, "back", self->edges, &self->back));
    TRY(view_ids(&network->tails, "tails", network->edges, &self->tails));
    TRY(view_ids(&network->heads, "heads", network->edges, &self->heads));
    self->has_blocks = network->blocks.data != NULL;
    return self->has_blocks ? view_ids(&network->blocks, "blocks", base->nodes, &self->blocks)
                            : HPGC_OK;
}
