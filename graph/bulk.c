/* Adds whole arrays to an hpgc_graph. Each is rehearsed, so that a failure changes nothing. */
#include <inttypes.h>
#include <string.h>

#include "graph/editable.h"
#include "runtime/status.h"

/* Shifting a change into a live solver costs about as much as loading this many nodes anew. */
enum { NODES_FOR_A_CHANGE = 8 };

typedef struct addition {
    hpgc_graph *graph;
    run call;
    const problem *from;
    bool rehearse;
    int64_t changes, new_edges; /* so far */
    edge_numbers pairs;         /* the strip in hand, of edges or of terminal capacities */
} addition;

static void read_pairs(addition *self, const plane *planes[2], const span parts[2])
{
    self->pairs.length = (int)parts[0].length;
    for (int i = 0; i < 2; i++)
        read_numbers(self->from->strips, graph_is_real(self->graph), planes[i], parts[i],
                     &self->pairs.values[i]);
}

static bool is_something(const addition *self, int i)
{
    return (self->pairs.values[0].whole[i] | self->pairs.values[1].whole[i]) != 0;
}

static edit edit_at(const addition *self, int i)
{
    return (edit){
        {self->pairs.values[0].each[i], self->pairs.values[1].each[i]}, true, self->rehearse};
}

/* Deals with the strip in tight loops, unless its pairs need editing one by one. */
static bool add_at_once(addition *self, const pair_place *first)
{
    hpgc_graph *graph = self->graph;
    bool done = self->rehearse || !graph->live;
    for (int i = 0; i < 2 && done; i++) {
        column *values = &graph->columns[first->columns[i]];
        if (self->rehearse)
            done = hpgc_column_can_add(values, first->rows[i], &self->pairs.values[i],
                                       self->pairs.length);
        else
            hpgc_column_add(values, first->rows[i], &self->pairs.values[i], self->pairs.length);
    }
    return done;
}

/* Adds the strip to the pairs from `place` on. Arcs have been checked not to be negative. */
static hpgc_status add_pairs(addition *self, pair_place place)
{
    for (int i = 0; self->rehearse && self->graph->live && i < self->pairs.length; i++)
        self->changes += is_something(self, i);
    if (add_at_once(self, &place))
        return HPGC_OK;
    for (int i = 0; i < self->pairs.length; i++) {
        if (is_something(self, i))
            TRY(hpgc_edit_pair(self->graph, &place, edit_at(self, i)));
        place.edge += place.edge != NO_EDGE;
        for (int end = 0; end < 2; end++)
            place.ends[end] = ++place.rows[end];
    }
    return HPGC_OK;
}

static hpgc_status add_terminals(addition *self)
{
    const problem *from = self->from;
    FOR_EACH_STRIP (row, from->shape.size) {
        TRY(hpgc_run_poll(&self->call));
        read_pairs(self, (const plane *[]){&from->source, &from->sink}, (span[]){row, row});
        TRY(add_pairs(self, terminal_place(index_of(from->shape.size, row.at))));
    }
    return HPGC_OK;
}

static hpgc_status check_new_edges(const addition *self, int64_t first)
{
    const bool real = graph_is_real(self->graph);
    const numbers *values = self->pairs.values;
    for (int i = 0; i < self->pairs.length; i++)
        if (real ? !(values[0].real[i] >= 0 && values[1].real[i] >= 0)
                 : (values[0].whole[i] | values[1].whole[i]) < 0) {
            const pair_place place =
                listed_place(first + i, self->pairs.ends[0].whole[i], self->pairs.ends[1].whole[i]);
            return hpgc_check_addend(self->graph, &place, edit_at(self, i));
        }
    return HPGC_OK;
}

/* Appends the strip to a general graph's edges. */
static hpgc_status add_new_edges(addition *self)
{
    hpgc_graph *graph = self->graph;

    const int64_t first = graph->shape.edges + self->new_edges;
    self->new_edges += self->pairs.length;
    if (self->rehearse)
        TRY(check_new_edges(self, first));
    for (int which = FORTH_COLUMN; which <= HEAD_COLUMN; which++) {
        const numbers *values = edge_column(&self->pairs, which - FORTH_COLUMN);

        if (self->rehearse)
            TRY(hpgc_graph_hold(graph, which, first + self->pairs.length,
                                hpgc_greatest_number(values, self->pairs.length)));
        else
            hpgc_column_store(&graph->columns[which], first, values, self->pairs.length);
    }
    return HPGC_OK;
}

static hpgc_status add_network_edges(addition *self)
{
    const network_problem *from = (const network_problem *)self->from;
    FOR_EACH_STRIP (edges, from->edges) {
        TRY(hpgc_run_poll(&self->call));
        hpgc_read_ends(from, edges, self->pairs.ends[0].whole, self->pairs.ends[1].whole);
        read_pairs(self, (const plane *[]){&from->forth, &from->back}, (span[]){edges, edges});
        TRY(add_new_edges(self));
    }
    return HPGC_OK;
}

/* Adds the edges in direction k from a strip of nodes. */
static hpgc_status add_direction(addition *self, int k, span row)
{
    const grid_problem *from = (const grid_problem *)self->from;
    const solver_shape *shape = &from->base.shape;
    const arc_row arcs = hpgc_arcs_from(shape, row, k);
    if (!arcs.tails.length)
        return HPGC_OK;
    read_pairs(self,
               (const plane *[]){&from->arcs[k], &from->arcs[opposite_of(shape->neighbours, k)]},
               (span[]){arcs.tails, arcs.heads});
    const int64_t tail = index_of(shape->size, arcs.tails.at);
    const int64_t head = index_of(shape->size, arcs.heads.at);
    if (neighbours_of(self->graph))
        return add_pairs(self, grid_place(self->graph, k, tail, head));
    hpgc_number_edges(&self->pairs, tail, head);
    return add_new_edges(self);
}

static hpgc_status add_grid_edges(addition *self)
{
    const solver_shape *shape = &self->from->shape;
    FOR_EACH_STRIP (row, shape->size) {
        TRY(hpgc_run_poll(&self->call));
        for (int k = shape->neighbours / 2; k < shape->neighbours; k++)
            TRY(add_direction(self, k, row));
    }
    return HPGC_OK;
}

static hpgc_status rehearse_and_add(addition *self, const problem *from,
                                    hpgc_status (*add_edges)(addition *))
{
    hpgc_graph *graph = self->graph;
    if (from->nodes != graph->shape.nodes)
        return FAIL(HPGC_INVALID,
                    "cannot add capacities for %" PRId64 " nodes to a graph of %" PRId64,
                    from->nodes, graph->shape.nodes);
    if (is_real(from->widest) && !graph_is_real(graph))
        return FAIL(HPGC_INVALID, "a graph of integers cannot take real capacities");
    self->from = from;
    self->rehearse = true;
    self->changes = self->new_edges = 0;
    TRY(add_terminals(self));
    TRY(add_edges(self));

    hpgc_run_begin_writing(&self->call);
    graph->solved = false;
    graph->live &= !self->new_edges && self->changes <= from->nodes / NODES_FOR_A_CHANGE;
    self->rehearse = false;
    self->new_edges = 0;
    TRY(add_terminals(self));
    TRY(add_edges(self));
    graph->shape.edges += self->new_edges;
    return HPGC_OK;
}

static hpgc_status take_network(addition *self, const hpgc_network *network)
{
    network_problem from;
    TRY(hpgc_network_problem_init(&from, network->nodes, network->edges, &self->call.options));
    TRY(hpgc_network_problem_view(&from, network));
    TRY(hpgc_check_ends(&from, &self->call));
    return rehearse_and_add(self, &from.base, add_network_edges);
}

static hpgc_status take_grid(addition *self, const hpgc_grid *grid)
{
    const hpgc_graph *graph = self->graph;
    grid_problem from;
    TRY(hpgc_grid_problem_init(&from, &grid->lattice, &self->call.options));
    TRY(hpgc_grid_problem_view(&from, grid));
    if (neighbours_of(graph) &&
        (neighbours_of(graph) != grid->lattice.neighbours ||
         memcmp(graph->shape.size, from.base.shape.size, sizeof graph->shape.size) != 0))
        return FAIL(HPGC_INVALID, "the grid's shape or neighbours differ from the graph's");
    TRY(from.base.class->check_arcs(&from.base));
    return rehearse_and_add(self, &from.base, add_grid_edges);
}

/* One of `grid` and `network` is NULL. */
static hpgc_status add(hpgc_graph *graph, const hpgc_grid *grid, const hpgc_network *network,
                       const hpgc_options *options)
{
    addition self;
    self.graph = graph;
    TRY(hpgc_run_begin(&self.call, options, 0));
    graph->filling = &self.call;
    const hpgc_status status = grid ? take_grid(&self, grid) : take_network(&self, network);
    graph->filling = NULL;
    hpgc_run_end(&self.call);
    return status;
}

hpgc_status hpgc_graph_add_network(hpgc_graph *graph, const hpgc_network *network,
                                   const hpgc_options *options)
{
    TRY(hpgc_check_graph(graph));
    if (!network || neighbours_of(graph))
        return FAIL(HPGC_INVALID,
                    network ? "a grid cannot take a list of edges" : "the network is NULL");
    return add(graph, NULL, network, options);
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
    return add(graph, grid, NULL, options);
}
