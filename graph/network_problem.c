#include "graph/network_problem.h"

#include <inttypes.h>

#include "runtime/status.h"

void hpgc_read_ends(const network_problem *self, span edges, int64_t *tails, int64_t *heads)
{
    const strip from = strip_of(&self->tails, edges), to = strip_of(&self->heads, edges);
    self->base.strips->integers(&from, tails);
    self->base.strips->integers(&to, heads);
}

uint64_t hpgc_read_capacities(const network_problem *self, span edges, lanes *forth, lanes *back)
{
    const problem *base = &self->base;
    const strip there = strip_of(&self->forth, edges), home = strip_of(&self->back, edges);
    const uint64_t first = base->strips->arcs(&there, &base->rule, forth);
    const uint64_t second = base->strips->arcs(&home, &base->rule, back);
    return first > second ? first : second;
}

typedef struct edge_job {
    run *call;
    int64_t edges;
    edge_visitor *visit;
    void *context;
} edge_job;

static void visit_batch(void *context, int32_t index, int worker)
{
    const edge_job *self = context;
    const int batches = batches_for(self->call);
    const int64_t end = share(self->edges, index + 1, batches);
    for (int64_t first = share(self->edges, index, batches);
         first < end && !hpgc_run_cancelled(self->call, worker); first += STRIP_LENGTH)
        self->visit(self->context, batches - 1 - index,
                    (span){{first, 0, 0}, lesser(STRIP_LENGTH, end - first)});
}

hpgc_status hpgc_for_edge_batches(const network_problem *self, run *call, const char *name,
                                  edge_visitor *visit, void *context)
{
    edge_job shared = {call, self->edges[X], visit, context};
    return hpgc_run_job(call, &(job){name, visit_batch, &shared, batches_for(call)});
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
    hpgc_sample_plane(base->strips, &base->source, base->shape.size, false, &seen);
    hpgc_sample_plane(base->strips, &base->sink, base->shape.size, false, &seen);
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
    hpgc_read_capacities(self, edges, &given[0], &given[1]);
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

static const problem_class NETWORK = {
    hpgc_link_network, release,   check_arcs,    take_sample,   cost_edges,
    read_edges,        find_arcs, hpgc_read_cut, hpgc_cut_cost, hpgc_certify_flow};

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
