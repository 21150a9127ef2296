/* The life of an hpgc_graph: making, copying, clearing and freeing it. */
#include "graph/editable.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/options.h"
#include "runtime/status.h"

hpgc_status hpgc_check_graph(const hpgc_graph *graph)
{
    return graph ? HPGC_OK : FAIL(HPGC_INVALID, "the graph is NULL");
}

hpgc_status hpgc_check_node(const hpgc_graph *graph, int64_t node)
{
    TRY(hpgc_check_graph(graph));
    if (node < 0 || node >= graph->shape.nodes)
        return FAIL(HPGC_INVALID,
                    "there is no node %" PRId64 ": the graph has %" PRId64 ", numbered from 0",
                    node, graph->shape.nodes);
    return HPGC_OK;
}

/* The values in use in a column. */
static int64_t rows_of(const graph_shape *shape, int which)
{
    if (which < FIRST_ARC_COLUMN + shape->lattice.neighbours)
        return shape->nodes;
    return !shape->lattice.neighbours && which <= HEAD_COLUMN ? shape->edges : 0;
}

/* Arcs and their ends start narrow, being many; terminals as declared, being edited most. */
static hpgc_type first_type(const graph_shape *shape, int which)
{
    const bool ends = !shape->lattice.neighbours && which >= TAIL_COLUMN;
    if (is_real(shape->type) && !ends)
        return HPGC_FLOAT64;
    if (which >= FIRST_ARC_COLUMN || shape->type < HPGC_INT32)
        return HPGC_INT16;
    return shape->type == HPGC_INT32 ? HPGC_INT32 : HPGC_INT64;
}

static plane *plane_of_column(hpgc_graph *graph, int which)
{
    recognition *found = &graph->found;
    if (which < FIRST_ARC_COLUMN)
        return which == SOURCE_COLUMN ? &found->chosen->source : &found->chosen->sink;
    if (neighbours_of(graph))
        return &found->grid.arcs[which - FIRST_ARC_COLUMN];
    plane *const planes[] = {&found->network.forth, &found->network.back, &found->network.tails,
                             &found->network.heads};
    return planes[which - FIRST_ARC_COLUMN];
}

hpgc_status hpgc_graph_hold(hpgc_graph *graph, int which, int64_t count, number value)
{
    column *values = &graph->columns[which];
    const column before = *values;
    TRY(column_hold(&graph->account, graph->filling, values, count, value));
    if (values->data == before.data || !graph->found.chosen)
        return HPGC_OK;
    plane *view = plane_of_column(graph, which);
    const ptrdiff_t growth =
        (ptrdiff_t)(hpgc_type_size(values->type) / hpgc_type_size(before.type));
    *view = (plane){values->data,
                    values->type,
                    {view->stride[X] * growth, view->stride[Y] * growth, view->stride[Z] * growth}};
    return HPGC_OK;
}

static hpgc_status hold_nodes(hpgc_graph *graph, int64_t nodes)
{
    if (nodes > MAX_ELEMENTS)
        return FAIL(HPGC_TOO_LARGE, "the graph is too large: it has over 2^44 nodes");
    for (int which = 0; which < FIRST_ARC_COLUMN + neighbours_of(graph); which++)
        TRY(hpgc_graph_hold(graph, which, nodes, (number){0}));
    return HPGC_OK;
}

static hpgc_status create(graph_shape shape, const hpgc_options *given, hpgc_graph **created)
{
    hpgc_options options;
    TRY(hpgc_options_resolve(given, &options));
    if (!created)
        return FAIL(HPGC_INVALID, "the place for the graph is NULL");
    if (!hpgc_type_size(shape.type))
        return FAIL(HPGC_INVALID, "%d is not an element type", (int)shape.type);
    memory account = {options.allocator, options.memory_limit};
    hpgc_graph *graph;
    TRY(ALLOCATE(&account, 1, graph));
    graph->account = account;
    hpgc_rehome(graph, &graph->account);
    graph->shape = shape;
    graph->latest.labels.type = HPGC_UINT8;
    for (int which = 0; which < COLUMNS; which++)
        graph->columns[which].type = first_type(&shape, which);
    const hpgc_status status = hold_nodes(graph, shape.nodes);
    if (status == HPGC_OK)
        *created = graph;
    else
        hpgc_graph_free(graph);
    return status;
}

hpgc_status hpgc_graph_create(int64_t nodes, hpgc_type type, const hpgc_options *options,
                              hpgc_graph **graph)
{
    if (nodes < 0)
        return FAIL(HPGC_INVALID, "a graph cannot have %" PRId64 " nodes", nodes);
    return create((graph_shape){type, nodes, .size = {nodes, 1, 1}}, options, graph);
}

hpgc_status hpgc_graph_create_grid(const hpgc_lattice *lattice, hpgc_type type,
                                   const hpgc_options *options, hpgc_graph **graph)
{
    graph_shape shape = {type};
    TRY(hpgc_count_nodes(lattice, shape.size, &shape.nodes));
    TRY(hpgc_check_stencil(lattice));
    shape.lattice = *lattice;
    shape.edges = shape.nodes * (lattice->neighbours / 2);
    return create(shape, options, graph);
}

void hpgc_graph_free(hpgc_graph *graph)
{
    if (!graph)
        return;
    hpgc_stop_recycling(&graph->account);
    hpgc_recognition_release(&graph->found);
    for (int which = 0; which < COLUMNS; which++)
        hpgc_release(graph->columns[which].data);
    hpgc_release(graph->latest.labels.data);
    hpgc_release(graph->latest.excesses);
    hpgc_release(graph);
}

hpgc_status hpgc_graph_add_nodes(hpgc_graph *graph, int64_t count)
{
    TRY(hpgc_check_graph(graph));
    if (neighbours_of(graph) || count < 0)
        return FAIL(HPGC_INVALID, "cannot add %" PRId64 " nodes to a %s", count,
                    neighbours_of(graph) ? "grid" : "graph");
    TRY(hold_nodes(graph, graph->shape.nodes + lesser(count, MAX_ELEMENTS + 1)));
    graph->shape.size[X] = graph->shape.nodes += count;
    graph->live = graph->solved = false;
    return HPGC_OK;
}

static void clear(column *values, int64_t rows)
{
    if (rows)
        memset(values->data, 0, (size_t)rows * hpgc_type_size(values->type));
}

hpgc_status hpgc_graph_reset(hpgc_graph *graph)
{
    TRY(hpgc_check_graph(graph));
    for (int which = 0; which < COLUMNS; which++)
        clear(&graph->columns[which], rows_of(&graph->shape, which));
    clear(&graph->latest.labels, graph->latest.labels.room);
    if (!neighbours_of(graph))
        graph->shape.edges = 0;
    graph->live = graph->solved = graph->edges_change = false;
    graph->least_lane_bits = 0;
    graph->account.hoards = graph->account.recycles;
    return HPGC_OK;
}

/* Allocates the columns for which `to` has none that is large enough. */
static hpgc_status find_room(hpgc_graph *to, const hpgc_graph *from, void *fresh[COLUMNS])
{
    for (int which = 0; which < COLUMNS; which++) {
        const column *own = &to->columns[which];
        const size_t rows = (size_t)rows_of(&from->shape, which);
        const size_t size = hpgc_type_size(from->columns[which].type);
        if (rows * size > (size_t)own->room * hpgc_type_size(own->type))
            TRY(hpgc_allocate(&to->account, rows, size, &fresh[which]));
    }
    return HPGC_OK;
}

hpgc_status hpgc_graph_copy(hpgc_graph *to, const hpgc_graph *from)
{
    TRY(hpgc_check_graph(to));
    TRY(hpgc_check_graph(from));
    if (to == from)
        return HPGC_OK;
    void *fresh[COLUMNS] = {0};
    const hpgc_status status = find_room(to, from, fresh);
    for (int which = 0; status != HPGC_OK && which < COLUMNS; which++)
        hpgc_release(fresh[which]);
    TRY(status);

    hpgc_graph_reset(to);
    hpgc_recognition_release(&to->found);
    to->shape = from->shape;
    for (int which = 0; which < COLUMNS; which++) {
        column *own = &to->columns[which];
        const column *theirs = &from->columns[which];
        const int64_t rows = rows_of(&from->shape, which),
                      size = (int64_t)hpgc_type_size(theirs->type);
        if (fresh[which])
            hpgc_release(own->data);
        *own = fresh[which] ? (column){fresh[which], theirs->type, rows}
                            : (column){own->data, theirs->type,
                                       own->room * (int64_t)hpgc_type_size(own->type) / size};
        if (rows)
            memcpy(own->data, theirs->data, (size_t)(rows * size));
    }
    return HPGC_OK;
}

int64_t hpgc_graph_nodes(const hpgc_graph *graph)
{
    return graph ? graph->shape.nodes : 0;
}

int64_t hpgc_graph_edges(const hpgc_graph *graph)
{
    return graph ? graph->shape.edges : 0;
}

hpgc_status hpgc_graph_view(const hpgc_graph *graph, hpgc_network *network)
{
    TRY(hpgc_check_graph(graph));
    if (neighbours_of(graph) || !network)
        return FAIL(HPGC_INVALID,
                    network ? "a grid has no list of edges to view" : "the network is NULL");
    const column *columns = graph->columns;
    *network = (hpgc_network){graph->shape.nodes,
                              graph->shape.edges,
                              array_of(&columns[SOURCE_COLUMN]),
                              array_of(&columns[SINK_COLUMN]),
                              array_of(&columns[TAIL_COLUMN]),
                              array_of(&columns[HEAD_COLUMN]),
                              array_of(&columns[FORTH_COLUMN]),
                              array_of(&columns[BACK_COLUMN])};
    return HPGC_OK;
}
