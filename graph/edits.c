/* Changing an hpgc_graph's capacities, one node or edge at a time. */
#include <inttypes.h>

#include "graph/editable.h"
#include "runtime/status.h"

static hpgc_status bad_value(const pair_place *place, double value)
{
    if (place->edge == NO_EDGE)
        return FAIL(HPGC_INVALID, "node %" PRId64 " cannot have a terminal capacity of %g",
                    place->ends[0], value);
    return FAIL(HPGC_INVALID,
                "edge %" PRId64 ", from node %" PRId64 " to %" PRId64
                ", cannot have a capacity of %g",
                place->edge, place->ends[0], place->ends[1], value);
}

/* A new edge's row may lie past the end of its column, and is 0 if it does not. */
static number value_at(const hpgc_graph *graph, const pair_place *place, int i)
{
    const column *values = &graph->columns[place->columns[i]];
    return place->rows[i] < values->room ? column_get(values, place->rows[i]) : (number){0};
}

INLINE hpgc_status edit_pair(hpgc_graph *graph, const pair_place *place, edit change)
{
    const bool real = graph_is_real(graph);
    const number before[2] = {value_at(graph, place, 0), value_at(graph, place, 1)};
    number *after = change.values;
    for (int i = 0; i < 2; i++) {
        if (change.add && !add_numbers(real, before[i], after[i], &after[i]))
            return FAIL(HPGC_OVERFLOW, "a capacity at node %" PRId64 " would overflow",
                        place->ends[i]);
        const double value = value_of(real, after[i]);
        if (place->edge == NO_EDGE ? !(value > -INFINITY) : !(value >= 0))
            return bad_value(place, value);
        if (!column_holds(&graph->columns[place->columns[i]], place->rows[i] + 1, after[i]))
            TRY(hpgc_graph_hold(graph, place->columns[i], place->rows[i] + 1, after[i]));
    }
    if (change.rehearse)
        return HPGC_OK;
    for (int i = 0; i < 2; i++)
        column_set(&graph->columns[place->columns[i]], place->rows[i], after[i]);
    graph->solved = false;
    if (graph->live && (before[0].whole != after[0].whole || before[1].whole != after[1].whole))
        hpgc_shift_pair(graph, place, before, after);
    return HPGC_OK;
}

hpgc_status hpgc_edit_terminals(hpgc_graph *graph, int64_t node, edit change)
{
    TRY(hpgc_check_node(graph, node));
    const pair_place place = terminal_place(node);
    return edit_pair(graph, &place, change);
}

pair_place hpgc_place_of_edge(const hpgc_graph *graph, int64_t edge)
{
    const int neighbours = neighbours_of(graph);
    if (!neighbours)
        return listed_place(edge, column_get(&graph->columns[TAIL_COLUMN], edge).whole,
                            column_get(&graph->columns[HEAD_COLUMN], edge).whole);
    const int64_t *size = graph->shape.size, tail = edge % graph->shape.nodes;
    const int k = neighbours / 2 + (int)(edge / graph->shape.nodes);
    span head = span_of_node(size, tail);
    bool inside = true;
    FOR_EACH_AXIS (axis) {
        head.at[axis] += step_of(neighbours, k, axis);
        inside &= head.at[axis] >= 0 && head.at[axis] < size[axis];
    }
    return grid_place(graph, k, tail, inside ? index_of(size, head.at) : tail);
}

hpgc_status hpgc_edit_pair(hpgc_graph *graph, const pair_place *place, edit change)
{
    return edit_pair(graph, place, change);
}

hpgc_status hpgc_check_addend(const hpgc_graph *graph, const pair_place *place, edit change)
{
    for (int i = 0; i < 2; i++)
        if (!(value_of(graph_is_real(graph), change.values[i]) >= 0))
            return bad_value(place, value_of(graph_is_real(graph), change.values[i]));
    return HPGC_OK;
}

static hpgc_status add_grid_edge(hpgc_graph *graph, int64_t tail, int64_t head, edit change)
{
    if (tail > head) {
        change = (edit){{change.values[1], change.values[0]}, change.add};
        const int64_t higher = tail;
        tail = head;
        head = higher;
    }
    const span from = span_of_node(graph->shape.size, tail),
               to = span_of_node(graph->shape.size, head);
    const int64_t step[AXES] = {to.at[X] - from.at[X], to.at[Y] - from.at[Y],
                                to.at[Z] - from.at[Z]};
    const int k =
        tail == head ? neighbours_of(graph) / 2 : direction_of(neighbours_of(graph), step);
    if (k < 0)
        return FAIL(HPGC_INVALID,
                    "nodes %" PRId64 " and %" PRId64 " are not neighbours in the grid", tail, head);
    const pair_place place = grid_place(graph, k, tail, head);
    TRY(hpgc_check_addend(graph, &place, change));
    return tail == head ? HPGC_OK : hpgc_edit_pair(graph, &place, change);
}

hpgc_status hpgc_add_edge(hpgc_graph *graph, int64_t tail, int64_t head, edit change)
{
    TRY(hpgc_check_node(graph, tail));
    TRY(hpgc_check_node(graph, head));
    if (neighbours_of(graph))
        return add_grid_edge(graph, tail, head, change);
    const pair_place place = listed_place(graph->shape.edges, tail, head);
    for (int i = 0; i < 2; i++)
        if (!column_holds(&graph->columns[TAIL_COLUMN + i], place.edge + 1,
                          (number){place.ends[i]}))
            TRY(hpgc_graph_hold(graph, TAIL_COLUMN + i, place.edge + 1, (number){place.ends[i]}));
    TRY(edit_pair(graph, &place, (edit){{change.values[0], change.values[1]}, .rehearse = true}));
    const number row[] = {change.values[0], change.values[1], {tail}, {head}};
    for (int which = FORTH_COLUMN; which <= HEAD_COLUMN; which++)
        column_set(&graph->columns[which], place.edge, row[which - FORTH_COLUMN]);
    graph->shape.edges++;
    graph->live = graph->solved = false;
    return HPGC_OK;
}

static hpgc_status find_edge(const hpgc_graph *graph, int64_t edge, pair_place *place)
{
    TRY(hpgc_check_graph(graph));
    if (edge < 0 || edge >= graph->shape.edges)
        return FAIL(HPGC_INVALID,
                    "there is no edge %" PRId64 ": the graph has %" PRId64 ", numbered from 0",
                    edge, graph->shape.edges);
    *place = hpgc_place_of_edge(graph, edge);
    return HPGC_OK;
}

static hpgc_status edit_numbered_edge(hpgc_graph *graph, int64_t edge, edit change)
{
    pair_place place;
    TRY(find_edge(graph, edge, &place));
    if (neighbours_of(graph) && place.ends[0] == place.ends[1])
        return FAIL(HPGC_INVALID, "edge %" PRId64 ", from node %" PRId64 ", leaves the grid", edge,
                    place.ends[0]);
    return hpgc_edit_pair(graph, &place, change);
}

hpgc_status hpgc_graph_edge_ends(const hpgc_graph *graph, int64_t edge, int64_t *tail,
                                 int64_t *head)
{
    pair_place place;
    TRY(find_edge(graph, edge, &place));
    if (!tail || !head)
        return FAIL(HPGC_INVALID, "the place for an end is NULL");
    *tail = place.ends[0];
    *head = place.ends[1];
    return HPGC_OK;
}

enum { SET, ADD };

static edit wholes(const hpgc_graph *graph, int64_t first, int64_t second, bool add)
{
    const bool real = graph && graph_is_real(graph);
    return (edit){{number_of(real, first), number_of(real, second)}, add};
}

static edit reals(double first, double second, bool add)
{
    return (edit){{{.real = first}, {.real = second}}, add};
}

static hpgc_status check_real(const hpgc_graph *graph)
{
    TRY(hpgc_check_graph(graph));
    return graph_is_real(graph)
               ? HPGC_OK
               : FAIL(HPGC_INVALID, "a graph of integers cannot take real capacities");
}

hpgc_status hpgc_graph_add_terminals(hpgc_graph *graph, int64_t node, int64_t source, int64_t sink)
{
    return hpgc_edit_terminals(graph, node, wholes(graph, source, sink, ADD));
}

hpgc_status hpgc_graph_add_terminals_real(hpgc_graph *graph, int64_t node, double source,
                                          double sink)
{
    TRY(check_real(graph));
    return hpgc_edit_terminals(graph, node, reals(source, sink, ADD));
}

hpgc_status hpgc_graph_set_terminals(hpgc_graph *graph, int64_t node, int64_t source, int64_t sink)
{
    return hpgc_edit_terminals(graph, node, wholes(graph, source, sink, SET));
}

hpgc_status hpgc_graph_set_terminals_real(hpgc_graph *graph, int64_t node, double source,
                                          double sink)
{
    TRY(check_real(graph));
    return hpgc_edit_terminals(graph, node, reals(source, sink, SET));
}

hpgc_status hpgc_graph_add_edge(hpgc_graph *graph, int64_t tail, int64_t head, int64_t forth,
                                int64_t back)
{
    return hpgc_add_edge(graph, tail, head, wholes(graph, forth, back, ADD));
}

hpgc_status hpgc_graph_add_edge_real(hpgc_graph *graph, int64_t tail, int64_t head, double forth,
                                     double back)
{
    TRY(check_real(graph));
    return hpgc_add_edge(graph, tail, head, reals(forth, back, ADD));
}

hpgc_status hpgc_graph_set_edge(hpgc_graph *graph, int64_t edge, int64_t forth, int64_t back)
{
    return edit_numbered_edge(graph, edge, wholes(graph, forth, back, SET));
}

hpgc_status hpgc_graph_set_edge_real(hpgc_graph *graph, int64_t edge, double forth, double back)
{
    TRY(check_real(graph));
    return edit_numbered_edge(graph, edge, reals(forth, back, SET));
}

hpgc_status hpgc_graph_add_to_edge(hpgc_graph *graph, int64_t edge, int64_t forth, int64_t back)
{
    return edit_numbered_edge(graph, edge, wholes(graph, forth, back, ADD));
}

hpgc_status hpgc_graph_add_to_edge_real(hpgc_graph *graph, int64_t edge, double forth, double back)
{
    TRY(check_real(graph));
    return edit_numbered_edge(graph, edge, reals(forth, back, ADD));
}
