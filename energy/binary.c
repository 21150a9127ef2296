/*
 * Binary energies as cuts (Kolmogorov and Zabih 2004), and QPBO for those that are not submodular
 * (Kolmogorov and Rother 2007).
 *
 * Each pairwise table is first brought to normal form: the minimum of each row, and then of each
 * column, moves to the unary costs, which leaves a zero in every row and column. Then either the
 * diagonal is zero and the other two costs are an edge, or the other two are zero and the diagonal
 * is an edge to the opposite of the head, which only QPBO's graph has.
 */
#include "energy/binary.h"

#include <inttypes.h>

#include "graph/cuts.h"
#include "graph/editable.h"
#include "runtime/status.h"

typedef struct term {
    int64_t ends[2];
    number unary[2][2]; /* for each end and label */
    number table[2][2];
} term;

static hpgc_status bad_cost(const char *what, int64_t index, double cost)
{
    return FAIL(HPGC_INVALID, "%s %" PRId64 " has a cost of %g", what, index, cost);
}

/* Moves the lesser of two costs into `unary`. Of two infinite ones, zeros remain. */
static bool take_minimum(bool real, number *a, number *b, number *unary)
{
    *unary = is_less(real, *a, *b) ? *a : *b;
    if (is_infinite(real, *unary))
        *a = *b = (number){0};
    return is_infinite(real, *unary) ||
           (subtract_numbers(real, *a, *unary, a) && subtract_numbers(real, *b, *unary, b));
}

static bool normalise(bool real, term *pair)
{
    number(*table)[2] = pair->table;
    if (pair->ends[0] == pair->ends[1]) { /* only the diagonal can happen */
        table[0][1] = table[0][0];
        table[1][0] = table[1][1];
    }
    bool fits = true;
    for (int label = 0; label < 2; label++)
        fits &= take_minimum(real, &table[label][0], &table[label][1], &pair->unary[0][label]);
    for (int label = 0; label < 2; label++)
        if (is_infinite(real, pair->unary[0][label])) /* any row will do: make it need no edge */
            memcpy(table[label], table[!label], sizeof table[label]);
    for (int label = 0; label < 2; label++)
        fits &= take_minimum(real, &table[0][label], &table[1][label], &pair->unary[1][label]);
    return fits;
}

static hpgc_status read_term(const hpgc_binary_energy *energy, bool real, int64_t edge, term *pair)
{
    *pair = (term){{number_at(false, &energy->tails, edge).whole,
                    number_at(false, &energy->heads, edge).whole}};
    for (int i = 0; i < 2; i++) {
        if (pair->ends[i] < 0 || pair->ends[i] >= energy->nodes)
            return FAIL(HPGC_INVALID,
                        "edge %" PRId64 " ends at node %" PRId64 ", but there are %" PRId64
                        " nodes, numbered from 0",
                        edge, pair->ends[i], energy->nodes);
        for (int j = 0; j < 2; j++) {
            pair->table[i][j] = number_at(real, &energy->pairwise[i][j], edge);
            if (!(value_of(real, pair->table[i][j]) > -INFINITY))
                return bad_cost("edge", edge, pair->table[i][j].real);
        }
    }
    return normalise(real, pair)
               ? HPGC_OK
               : FAIL(HPGC_OVERFLOW, "the costs of edge %" PRId64 " are too far apart", edge);
}

static bool is_submodular(bool real, const term *pair)
{
    return value_of(real, pair->table[0][0]) == 0 && value_of(real, pair->table[1][1]) == 0;
}

/* `opposite` is what to add to a node for its opposite, or 0 if the graph has none. */
static hpgc_status add_unary(hpgc_graph *graph, int64_t opposite, int64_t node,
                             const number cost[2])
{
    TRY(hpgc_edit_terminals(graph, node, (edit){{cost[1], cost[0]}, true}));
    return opposite ? hpgc_edit_terminals(graph, node + opposite, (edit){{cost[0], cost[1]}, true})
                    : HPGC_OK;
}

static hpgc_status add_term(hpgc_graph *graph, int64_t opposite, const term *pair)
{
    const int flip = !is_submodular(graph_is_real(graph), pair);
    const int64_t tail = pair->ends[0], head = pair->ends[1];
    const edit arcs = {{pair->table[0][!flip], pair->table[1][flip]}};
    TRY(add_unary(graph, opposite, tail, pair->unary[0]));
    TRY(add_unary(graph, opposite, head, pair->unary[1]));
    TRY(hpgc_add_edge(graph, tail, head + flip * opposite, arcs));
    return opposite ? hpgc_add_edge(graph, head + !flip * opposite, tail + opposite, arcs)
                    : HPGC_OK;
}

static hpgc_status fill_graph(const hpgc_binary_energy *energy, run *call, hpgc_graph *graph)
{
    enum { BETWEEN_POLLS = 1 << 14 };
    const bool real = graph_is_real(graph);
    int64_t opposite = 0;
    term pair;
    for (int64_t edge = 0; edge < energy->edges && !opposite; edge++) {
        TRY(edge % BETWEEN_POLLS ? HPGC_OK : hpgc_run_poll(call));
        TRY(read_term(energy, real, edge, &pair));
        opposite = is_submodular(real, &pair) ? 0 : energy->nodes;
    }
    TRY(hpgc_graph_add_nodes(graph, opposite));
    for (int64_t node = 0; node < energy->nodes; node++) {
        const number cost[2] = {number_at(real, &energy->unary[0], node),
                                number_at(real, &energy->unary[1], node)};
        TRY(node % BETWEEN_POLLS ? HPGC_OK : hpgc_run_poll(call));
        TRY(add_unary(graph, opposite, node, cost));
    }
    for (int64_t edge = 0; edge < energy->edges; edge++) {
        TRY(edge % BETWEEN_POLLS ? HPGC_OK : hpgc_run_poll(call));
        TRY(read_term(energy, real, edge, &pair));
        TRY(add_term(graph, opposite, &pair));
    }
    return HPGC_OK;
}

static hpgc_status check_energy(const hpgc_binary_energy *energy, hpgc_type *widest)
{
    if (!energy || energy->edges < 0)
        return FAIL(HPGC_INVALID, energy ? "the count of edges is negative" : "the energy is NULL");
    const hpgc_array *arrays[] = {&energy->tails,          &energy->heads,
                                  &energy->unary[0],       &energy->unary[1],
                                  &energy->pairwise[0][0], &energy->pairwise[0][1],
                                  &energy->pairwise[1][0], &energy->pairwise[1][1]};
    *widest = HPGC_INT16;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        const hpgc_type type = arrays[i]->type;
        if (i < 2 && energy->edges && (!arrays[i]->data || is_real(type)))
            return FAIL(HPGC_INVALID, "the tails and heads must be arrays of integers");
        if (arrays[i]->data && !hpgc_type_size(type))
            return FAIL(HPGC_INVALID, "%d is not an element type", (int)type);
        if (arrays[i]->data && is_real(type) && type > *widest)
            *widest = type;
    }
    return HPGC_OK;
}

static hpgc_status build(const hpgc_binary_energy *energy, hpgc_type type, run *call,
                         hpgc_graph **graph)
{
    hpgc_graph *made;
    TRY(hpgc_graph_create(energy->nodes, type, &call->options, &made));
    made->filling = call;
    const hpgc_status status = fill_graph(energy, call, made);
    made->filling = NULL;
    if (status == HPGC_OK)
        *graph = made;
    else
        hpgc_graph_free(made);
    return status;
}

hpgc_status hpgc_binary_graph(const hpgc_binary_energy *energy, const hpgc_options *options,
                              hpgc_graph **graph)
{
    hpgc_type type;
    run call;
    TRY(check_energy(energy, &type));
    if (!graph)
        return FAIL(HPGC_INVALID, "the place for the graph is NULL");
    TRY(hpgc_run_begin(&call, options, 0));
    const hpgc_status status = build(energy, type, &call, graph);
    hpgc_run_end(&call);
    return status;
}

/* A node is decided if it or its opposite can reach the sink; both never can. */
static void decode(int64_t nodes, uint8_t *sides, hpgc_binary_result *found)
{
    hpgc_cut *cut = &found->cut;
    cut->sink_nodes = 0;
    for (int64_t v = 0; v < nodes; v++) {
        sides[v] = sides[v] == sides[nodes + v] ? HPGC_UNDECIDED : sides[v];
        found->undecided += sides[v] == HPGC_UNDECIDED;
        cut->sink_nodes += sides[v] == 1;
    }
    cut->exact = cut->exact && !found->undecided;
    const int64_t bound = cut->flow / 2 + (cut->flow % 2 > 0); /* an integer energy's rounds up */
    cut->real_flow = cut->flow ? (double)bound : cut->real_flow / 2;
    cut->flow = bound;
}

static hpgc_status cut_graph(hpgc_graph *graph, int64_t nodes, run *call, uint8_t *sides,
                             hpgc_binary_result *found)
{
    hpgc_network network;
    TRY(hpgc_graph_view(graph, &network));
    *found = (hpgc_binary_result){.submodular = network.nodes == nodes};
    TRY(hpgc_cut_within(&(subject){NULL, &network, network.nodes}, call, sides, &found->cut));
    if (!found->submodular)
        decode(nodes, sides, found);
    return HPGC_OK;
}

hpgc_status hpgc_minimise_within(run *call, const hpgc_binary_energy *energy, uint8_t *labels,
                                 hpgc_binary_result *result)
{
    hpgc_type type;
    hpgc_graph *graph;
    hpgc_binary_result found;
    uint8_t *sides = NULL;
    TRY(check_energy(energy, &type));
    TRY(build(energy, type, call, &graph));
    memory *const account = call->account;
    call->account = &graph->account;
    hpgc_status status = ALLOCATE(call->account, graph->shape.nodes, sides);
    if (status == HPGC_OK)
        status = cut_graph(graph, energy->nodes, call, sides, &found);
    if (status == HPGC_OK && labels)
        memcpy(labels, sides, (size_t)energy->nodes);
    if (status == HPGC_OK && result)
        *result = found;
    call->account = account;
    hpgc_release(sides);
    hpgc_graph_free(graph);
    return status;
}

hpgc_status hpgc_minimise_binary(const hpgc_binary_energy *energy, const hpgc_options *options,
                                 uint8_t *labels, hpgc_binary_result *result)
{
    run call;
    TRY(hpgc_run_begin(&call, options, energy ? energy->nodes : 0));
    const hpgc_status status = hpgc_minimise_within(&call, energy, labels, result);
    hpgc_run_end(&call);
    return status;
}
