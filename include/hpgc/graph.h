/*
 * A graph that hpgc owns: built piece by piece, solved, changed, and solved again from the flow and
 * trees that it kept. Five calls make a cut:
 *
 *     hpgc_graph_create(2, HPGC_INT32, NULL, &graph);
 *     hpgc_graph_add_terminals(graph, 0, 9, 0);  ...
 *     hpgc_graph_add_edge(graph, 0, 1, 2, 7);
 *     hpgc_graph_solve(graph, NULL, &cut);
 *     hpgc_graph_labels(graph, labels);
 *
 * One thread at a time may use a graph. A call that fails leaves its capacities as they were.
 * Functions that end in _real are for graphs of a floating-point type; the others take either kind.
 */
#ifndef HPGC_GRAPH_H
#define HPGC_GRAPH_H

#include <hpgc/grid.h>
#include <hpgc/network.h>

HPGC_BEGIN_DECLS

typedef struct hpgc_graph hpgc_graph;

/*
 * A graph with no capacities. A floating-point `type` sets the tolerance of its cuts; any integer
 * type holds all 64-bit values. It keeps the allocator and memory limit of `options` for life.
 */
HPGC_API hpgc_status hpgc_graph_create(int64_t nodes, hpgc_type type, const hpgc_options *options,
                                       hpgc_graph **graph);

/*
 * A graph whose edges are those of a lattice, so that it takes far less memory and time. Edge
 * `d * nodes + v` leads from node v in direction `neighbours / 2 + d`; those that would leave the
 * grid have numbers, but never any capacity.
 */
HPGC_API hpgc_status hpgc_graph_create_grid(const hpgc_lattice *lattice, hpgc_type type,
                                            const hpgc_options *options, hpgc_graph **graph);

HPGC_API void hpgc_graph_free(hpgc_graph *graph);

/* Sets every capacity to 0 and, unless it is a grid, removes the edges. It keeps its memory. */
HPGC_API hpgc_status hpgc_graph_reset(hpgc_graph *graph);

/* Gives `to` the shape, type and capacities of `from`, in its own memory if that is enough. */
HPGC_API hpgc_status hpgc_graph_copy(hpgc_graph *to, const hpgc_graph *from);

HPGC_API int64_t hpgc_graph_nodes(const hpgc_graph *graph);
HPGC_API int64_t hpgc_graph_edges(const hpgc_graph *graph);

/* Borrows the capacities of a graph that is no grid, until it is next changed. */
HPGC_API hpgc_status hpgc_graph_view(const hpgc_graph *graph, hpgc_network *network);

/* Building and editing */

/* Not for grids. */
HPGC_API hpgc_status hpgc_graph_add_nodes(hpgc_graph *graph, int64_t count);

/* Terminal capacities may have any sign. */
HPGC_API hpgc_status hpgc_graph_add_terminals(hpgc_graph *graph, int64_t node, int64_t source,
                                              int64_t sink);
HPGC_API hpgc_status hpgc_graph_add_terminals_real(hpgc_graph *graph, int64_t node, double source,
                                                   double sink);
HPGC_API hpgc_status hpgc_graph_set_terminals(hpgc_graph *graph, int64_t node, int64_t source,
                                              int64_t sink);
HPGC_API hpgc_status hpgc_graph_set_terminals_real(hpgc_graph *graph, int64_t node, double source,
                                                   double sink);

/*
 * In a grid, adds to the edge between two neighbours. In any other graph, makes a new edge, which
 * takes the next number from 0 up; the next solve is then from scratch.
 */
HPGC_API hpgc_status hpgc_graph_add_edge(hpgc_graph *graph, int64_t tail, int64_t head,
                                         int64_t forth, int64_t back);
HPGC_API hpgc_status hpgc_graph_add_edge_real(hpgc_graph *graph, int64_t tail, int64_t head,
                                              double forth, double back);

/* Change an edge by its number. What is added may be negative, but the capacities may not. */
HPGC_API hpgc_status hpgc_graph_set_edge(hpgc_graph *graph, int64_t edge, int64_t forth,
                                         int64_t back);
HPGC_API hpgc_status hpgc_graph_set_edge_real(hpgc_graph *graph, int64_t edge, double forth,
                                              double back);
HPGC_API hpgc_status hpgc_graph_add_to_edge(hpgc_graph *graph, int64_t edge, int64_t forth,
                                            int64_t back);
HPGC_API hpgc_status hpgc_graph_add_to_edge_real(hpgc_graph *graph, int64_t edge, double forth,
                                                 double back);

/* An edge's ends. One that would leave a grid has its tail for its head. */
HPGC_API hpgc_status hpgc_graph_edge_ends(const hpgc_graph *graph, int64_t edge, int64_t *tail,
                                          int64_t *head);

/* Adds all of a network with the graph's nodes. Not for grids. */
HPGC_API hpgc_status hpgc_graph_add_network(hpgc_graph *graph, const hpgc_network *network,
                                            const hpgc_options *options);

/*
 * Adds all of a plain grid (no mask, periodic axis or offsets) with the graph's nodes or lattice.
 */
HPGC_API hpgc_status hpgc_graph_add_grid(hpgc_graph *graph, const hpgc_grid *grid,
                                         const hpgc_options *options);

/* Solving */

/*
 * Finds the cut, as hpgc_cut_grid does. After changes of capacity only, and under the same
 * scheduler, it goes on from the previous solve. The result is always what a solve from scratch
 * would give: the same labels for integers, the same cost within the tolerance for reals.
 */
HPGC_API hpgc_status hpgc_graph_solve(hpgc_graph *graph, const hpgc_options *options,
                                      hpgc_cut *cut);

/* Results. Each fails with HPGC_NOT_SOLVED unless the graph is as its latest solve left it. */

HPGC_API hpgc_status hpgc_graph_labels(const hpgc_graph *graph, uint8_t *labels);
HPGC_API hpgc_status hpgc_graph_label(const hpgc_graph *graph, int64_t node, uint8_t *label);

/*
 * Lists, in order, the nodes whose labels the latest solve changed; all start at 0. `count` is set
 * to how many there are, of which the first `room` are written.
 */
HPGC_API hpgc_status hpgc_graph_changed(const hpgc_graph *graph, int64_t *nodes, int64_t room,
                                        int64_t *count);

/* Lists in the same way the edges whose ends have different labels. */
HPGC_API hpgc_status hpgc_graph_cut_edges(const hpgc_graph *graph, int64_t *edges, int64_t room,
                                          int64_t *count);

/*
 * The minimum cut with the largest sink side. Where it agrees with the labels, all minimum cuts do.
 */
HPGC_API hpgc_status hpgc_graph_other_labels(hpgc_graph *graph, const hpgc_options *options,
                                             uint8_t *labels);

/* Arrays of int64_t for an integer graph, and of double for a real one. Any may be NULL. */
typedef struct hpgc_flows {
    void *flows;              /* for each edge, from tail to head; negative if the other way */
    void *forth, *back;       /* for each edge, the residuals: forth - flow, and back + flow */
    void *terminal_residuals; /* for each node, source - sink - the flow out of it */
} hpgc_flows;

/*
 * A maximum flow that is conserved: what leaves a node lies between 0 and its source - sink.
 * Infinite capacities leave infinite residuals. Takes about as long as a solve of a general graph.
 */
HPGC_API hpgc_status hpgc_graph_flows(hpgc_graph *graph, const hpgc_options *options,
                                      const hpgc_flows *flows);

HPGC_END_DECLS

#endif
