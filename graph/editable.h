/*
 * The inside of an hpgc_graph. It owns its capacities in columns, which its problem borrows just as
 * a one-shot cut borrows the caller's arrays.
 *
 * While the solver is `live`, each edit is also shifted into the residual graph, so that always
 *
 *     excess = (source - sink) - outflow,    residual = capacity - flow,
 *
 * in lanes. An edit that the lanes cannot take just ends that, and the next solve is from scratch.
 */
#ifndef HPGC_GRAPH_EDITABLE_H
#define HPGC_GRAPH_EDITABLE_H

#include <hpgc/graph.h>

#include "graph/recognise.h"

/* A grid has a column for each direction in place of the last four. */
enum { SOURCE_COLUMN, SINK_COLUMN, FORTH_COLUMN, BACK_COLUMN, TAIL_COLUMN, HEAD_COLUMN };
enum { FIRST_ARC_COLUMN = FORTH_COLUMN, COLUMNS = FIRST_ARC_COLUMN + MAX_NEIGHBOURS };

/* What a copy copies, beside the columns. */
typedef struct graph_shape {
    hpgc_type type;
    int64_t nodes, edges;
    hpgc_lattice lattice; /* of 0 neighbours if it is no grid */
    int64_t size[AXES];
} graph_shape;

/* The latest solve, as the nodes that have moved since are compared with it. */
typedef struct snapshot {
    column labels;  /* one byte a node, with CHANGED */
    char *excesses; /* lanes */
    piece_sums sums;
    int64_t first_changed, end_changed;
    bool reported; /* the caller has seen these labels, so the next changes start from them */
} snapshot;

enum { CHANGED = 2 };

struct hpgc_graph {
    memory account;
    graph_shape shape;
    column columns[COLUMNS];
    run *filling; /* NULL, or the call that is adding to them */

    recognition found;
    hpgc_options solved_with; /* with `threads` as the solver was laid out for */
    bool live, solved;
    int64_t edits;       /* since the latest solve */
    total arcs_grown;    /* since the solver was loaded: all that arcs have gained, */
    int64_t grown_peak;  /* and the greatest that one has become */
    double paid_churn;   /* and the magnitudes that have gone in and out of found.paid */
    int least_lane_bits; /* raised when edits outgrow the lanes */
    bool edges_change;   /* so it must not be turned into a grid, whose arcs are copies */
    snapshot latest;
};

INLINE bool graph_is_real(const hpgc_graph *graph)
{
    return is_real(graph->shape.type);
}

INLINE int neighbours_of(const hpgc_graph *graph)
{
    return graph->shape.lattice.neighbours;
}

INLINE uint8_t label_of(const hpgc_graph *graph, int64_t node)
{
    return ((const uint8_t *)graph->latest.labels.data)[node] & 1;
}

/* Where two capacities that are edited together lie: a node's terminals, or an edge's arcs. */
typedef struct pair_place {
    int64_t edge; /* or NO_EDGE */
    int64_t ends[2];
    int columns[2];
    int64_t rows[2];
} pair_place;

enum { NO_EDGE = -1 };

INLINE pair_place terminal_place(int64_t node)
{
    return (pair_place){NO_EDGE, {node, node}, {SOURCE_COLUMN, SINK_COLUMN}, {node, node}};
}

INLINE pair_place listed_place(int64_t edge, int64_t tail, int64_t head)
{
    return (pair_place){edge, {tail, head}, {FORTH_COLUMN, BACK_COLUMN}, {edge, edge}};
}

/* For a direction that leads to later nodes. */
INLINE pair_place grid_place(const hpgc_graph *graph, int k, int64_t tail, int64_t head)
{
    const int neighbours = neighbours_of(graph);
    return (pair_place){(k - neighbours / 2) * graph->shape.nodes + tail,
                        {tail, head},
                        {FIRST_ARC_COLUMN + k, FIRST_ARC_COLUMN + opposite_of(neighbours, k)},
                        {tail, head}};
}

pair_place hpgc_place_of_edge(const hpgc_graph *graph, int64_t edge);

/* An edit of a pair of capacities. With `rehearse` it is checked and given room, but not made. */
typedef struct edit {
    number values[2];
    bool add, rehearse;
} edit;

hpgc_status hpgc_edit_pair(hpgc_graph *graph, const pair_place *place, edit change);
hpgc_status hpgc_edit_terminals(hpgc_graph *graph, int64_t node, edit change);

/* As hpgc_graph_add_edge. It cannot be rehearsed. */
hpgc_status hpgc_add_edge(hpgc_graph *graph, int64_t tail, int64_t head, edit change);

/* Fails if what would be added to an edge is negative or NaN. */
hpgc_status hpgc_check_addend(const hpgc_graph *graph, const pair_place *place, edit change);

/* Makes room in a column, and keeps the problem's view of it true. */
hpgc_status hpgc_graph_hold(hpgc_graph *graph, int which, int64_t count, number value);

/* Brings a live solver up to date with a pair of capacities that were `before` and are `after`. */
void hpgc_shift_pair(hpgc_graph *graph, const pair_place *place, const number before[2],
                     const number after[2]);

/* Lets go of the solver, and sets up the problem of the graph as it is now. */
hpgc_status hpgc_graph_prepare(hpgc_graph *graph, run *call);

hpgc_status hpgc_check_graph(const hpgc_graph *graph);
hpgc_status hpgc_check_node(const hpgc_graph *graph, int64_t node);

/* Checks that the graph is solved, by an exact scheduler, and that `output` is not NULL. */
hpgc_status hpgc_check_exact(const hpgc_graph *graph, const void *output);

#endif
