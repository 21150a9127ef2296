/*
 * Adding whole arrays to an hpgc_graph. Each is rehearsed first, so that a failure changes nothing.
 */
#include <inttypes.h>
#include <string.h>

#include "graph/editable.h"
#include "runtime/status.h"

static bool is_nothing(const edit *change)
{
    return !change->values[0].whole && !change->values[1].whole;
}

/* A strip from each of two planes. */
typedef struct paired_strips {
    numbers values[2];
    bool rehearse;
} paired_strips;

static edit edit_of(const paired_strips *strips, int i)
{
    return (edit){{strips->values[0].each[i], strips->values[1].each[i]}, true, strips->rehearse};
}

/* Whether every sum is a good capacity that the column can hold as it is. */
INLINE bool sums_fit(column values, int64_t first, const numbers *addends, int64_t length)
{
    const bool real = values.type == HPGC_FLOAT64;
    bool fit = true;
    for (int64_t i = 0; i < length; i++) {
        number sum;
        fit &= add_numbers(real, column_get(&values, first + i), addends->each[i], &sum);
        fit &= real ? sum.real > -INFINITY : type_to_hold(&values, sum) == values.type;
    }
    return fit;
}

INLINE void add_sums(column values, int64_t first, const numbers *addends, int64_t length)
{
    for (int64_t i = 0; i < length; i++) {
        number sum;
        add_numbers(values.type == HPGC_FLOAT64, column_get(&values, first + i), addends->each[i],
                    &sum);
        column_set(&values, first + i, sum);
    }
}

/*
 * Adds a strip of pairs from `place` on in two tight loops, where nothing else needs doing.
 * Otherwise returns false, and they must be edited one by one. Arcs have been checked not to be
 * negative.
 */
static bool add_at_once(hpgc_graph *graph, const pair_place *place, const paired_strips *given,
                        int64_t length)
{
    bool done = !graph->live;
    for (int i = 0; i < 2 && done; i++) {
        const column values = graph->columns[place->columns[i]];
        if (given->rehearse)
            done = sums_fit(values, place->rows[i], &given->values[i], length);
        else
            add_sums(values, place->rows[i], &given->values[i], length);
    }
    graph->solved &= given->rehearse;
    return done;
}

static hpgc_status add_terminals(hpgc_graph *graph, const problem *from, run *call, bool rehearse)
{
    const bool real = graph_is_real(graph);
    if (from->nodes != graph->shape.nodes)
        return FAIL(HPGC_INVALID,
                    "cannot add capacities for %" PRId64 " nodes to a graph of %" PRId64,
                    from->nodes, graph->shape.nodes);
    if (is_real(from->widest) && !real)
        return FAIL(HPGC_INVALID, "a graph of integers cannot take real capacities");
    paired_strips given;
    given.rehearse = rehearse;
    FOR_EACH_STRIP (row, from->shape.size) {
        TRY(hpgc_run_poll(call));
        read_numbers(from->strips, real, &from->source, row, &given.values[0]);
        read_numbers(from->strips, real, &from->sink, row, &given.values[1]);
        const int64_t first = index_of(from->shape.size, row.at);
        const pair_place place = {.columns = {SOURCE_COLUMN, SINK_COLUMN}, .rows = {first, first}};
        if (add_at_once(graph, &place, &given, row.length))
            continue;
        for (int i = 0; i < row.length; i++)
            TRY(hpgc_edit_terminals(graph, first + i, edit_of(&given, i)));
    }
    return HPGC_OK;
}

static hpgc_status add_network(hpgc_graph *graph, const network_problem *from, run *call,
                               bool rehearse)
{
    TRY(add_terminals(graph, &from->base, call, rehearse));
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
    paired_strips given;
    given.rehearse = rehearse;
    FOR_EACH_STRIP (edges, from->edges) {
        TRY(hpgc_run_poll(call));
        hpgc_read_ends(from, edges, tails, heads);
        read_numbers(from->base.strips, graph_is_real(graph), &from->forth, edges,
                     &given.values[0]);
        read_numbers(from->base.strips, graph_is_real(graph), &from->back, edges, &given.values[1]);
        for (int i = 0; i < edges.length; i++)
            TRY(hpgc_add_edge(graph, tails[i], heads[i], edit_of(&given, i),
                              rehearse ? edges.at[X] + i : 0));
    }
    return HPGC_OK;
}

static hpgc_status take_network(hpgc_graph *graph, const hpgc_network *network, run *call)
{
    network_problem from;
    TRY(hpgc_network_problem_init(&from, network->nodes, network->edges, &call->options));
    TRY(hpgc_network_problem_view(&from, network));
    TRY(hpgc_check_ends(&from, call));
    TRY(add_network(graph, &from, call, true));
    hpgc_run_begin_writing(call);
    return add_network(graph, &from, call, false);
}

hpgc_status hpgc_graph_add_network(hpgc_graph *graph, const hpgc_network *network,
                                   const hpgc_options *options)
{
    TRY(hpgc_check_graph(graph));
    if (!network || neighbours_of(graph))
        return FAIL(HPGC_INVALID,
                    network ? "a grid cannot take a list of edges" : "the network is NULL");
    run call;
    TRY(hpgc_run_begin(&call, options, 0));
    graph->filling = &call;
    const hpgc_status status = take_network(graph, network, &call);
    graph->filling = NULL;
    hpgc_run_end(&call);
    return status;
}

/* Adds the edges in direction k from a strip of nodes. `ahead` counts those rehearsed as new. */
static hpgc_status add_grid_edges(hpgc_graph *graph, const grid_problem *from, int k, span row,
                                  paired_strips *given, int64_t *ahead)
{
    const solver_shape *shape = &from->base.shape;
    const arc_row arcs = hpgc_arcs_from(shape, row, k);
    if (!arcs.tails.length)
        return HPGC_OK;
    const int back = opposite_of(shape->neighbours, k);
    read_numbers(from->base.strips, graph_is_real(graph), &from->arcs[k], arcs.tails,
                 &given->values[0]);
    read_numbers(from->base.strips, graph_is_real(graph), &from->arcs[back], arcs.heads,
                 &given->values[1]);
    int64_t tail = index_of(shape->size, arcs.tails.at),
            head = index_of(shape->size, arcs.heads.at);
    const pair_place first = grid_place(graph, k, tail, head);
    if (neighbours_of(graph) && add_at_once(graph, &first, given, arcs.tails.length))
        return HPGC_OK;
    for (int i = 0; i < arcs.tails.length; i++, tail++, head++) {
        const edit change = edit_of(given, i);
        if (is_nothing(&change))
            continue;
        const pair_place place = grid_place(graph, k, tail, head);
        TRY(neighbours_of(graph) ? hpgc_edit_edge(graph, &place, change)
                                 : hpgc_add_edge(graph, tail, head, change, *ahead));
        *ahead += given->rehearse;
    }
    return HPGC_OK;
}

static hpgc_status add_grid(hpgc_graph *graph, const grid_problem *from, run *call, bool rehearse)
{
    const solver_shape *shape = &from->base.shape;
    TRY(add_terminals(graph, &from->base, call, rehearse));
    paired_strips given;
    given.rehearse = rehearse;
    int64_t ahead = 0;
    FOR_EACH_STRIP (row, shape->size) {
        TRY(hpgc_run_poll(call));
        for (int k = shape->neighbours / 2; k < shape->neighbours; k++)
            TRY(add_grid_edges(graph, from, k, row, &given, &ahead));
    }
    return HPGC_OK;
}

static hpgc_status take_grid(hpgc_graph *graph, const hpgc_grid *grid, run *call)
{
    grid_problem from;
    TRY(hpgc_grid_problem_init(&from, &grid->lattice, &call->options));
    TRY(hpgc_grid_problem_view(&from, grid));
    if (neighbours_of(graph) &&
        (neighbours_of(graph) != grid->lattice.neighbours ||
         memcmp(graph->shape.size, from.base.shape.size, sizeof graph->shape.size) != 0))
        return FAIL(HPGC_INVALID, "the grid's shape or neighbours differ from the graph's");
    TRY(from.base.class->check_arcs(&from.base));
    TRY(add_grid(graph, &from, call, true));
    hpgc_run_begin_writing(call);
    return add_grid(graph, &from, call, false);
}

hpgc_status hpgc_graph_add_grid(hpgc_graph *graph, const hpgc_grid *grid,
                                const hpgc_options *options)
{
    TRY(hpgc_check_graph(graph));
    if (!grid || !grid->arcs)
        return FAIL(HPGC_INVALID, "the grid, or its arcs, are NULL");
    if (grid->mask.data || grid->offsets || grid->periodic[0] || grid->periodic[1] ||
        grid->periodic[2])
        return FAIL(HPGC_INVALID,
                    "only a grid with no mask, periodic axis or offsets can be added");
    run call;
    TRY(hpgc_run_begin(&call, options, 0));
    graph->filling = &call;
    const hpgc_status status = take_grid(graph, grid, &call);
    graph->filling = NULL;
    hpgc_run_end(&call);
    return status;
}
