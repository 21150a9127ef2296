/* A problem whose arcs are a list of edges. */
#ifndef HPGC_GRAPH_NETWORK_PROBLEM_H
#define HPGC_GRAPH_NETWORK_PROBLEM_H

#include <hpgc/network.h>

#include "graph/column.h"
#include "graph/problem.h"
#include "kernels/links.h"
#include "schedulers/merging.h"

typedef struct network_problem {
    problem base;
    int64_t edges[AXES]; /* their count, as the size of a row */
    plane tails, heads, forth, back, blocks;
    bool has_blocks;

    /* Found by the first load, and owned: how nodes are renumbered so that blocks are runs. */
    bool numbered;
    int32_t *place, *original;
    int64_t *starts;
    column arcs; /* if the problem is kept or verified: each edge's arc from its tail */
    const link_kernel *links;
} network_problem;

INLINE const forest *forest_of(const network_problem *self)
{
    return &((const merger *)self->base.solver)->graph;
}

hpgc_status hpgc_check_counts(int64_t nodes, int64_t edges);

/* Checks the counts, and sets up everything but the planes. */
hpgc_status hpgc_network_problem_init(network_problem *self, int64_t nodes, int64_t edges,
                                      const hpgc_options *options);

/* Borrows the arrays of `network`. */
hpgc_status hpgc_network_problem_view(network_problem *self, const hpgc_network *network);

/* Fails with a message that names the first edge whose ends are not both nodes, if there is one. */
hpgc_status hpgc_check_ends(const network_problem *self, run *call);

/* Reads a strip of edges' ends, by the caller's numbers. */
void hpgc_read_ends(const network_problem *self, span edges, int64_t *tails, int64_t *heads);

/* Reads their capacities as lanes, and returns what strip_kernel.arcs does. */
uint64_t hpgc_read_capacities(const network_problem *self, span edges, lanes *forth, lanes *back);

INLINE int batches_for(const run *call)
{
    return (int)lesser(call->workers, MOST_BATCHES);
}

/* Divides the edges into that many tasks, numbered from the last. Each visits strips in order. */
typedef void edge_visitor(void *context, int batch, span edges);
hpgc_status hpgc_for_edge_batches(const network_problem *self, run *call, const char *name,
                                  edge_visitor *visit, void *context);

/* The class's `load`. */
hpgc_status hpgc_link_network(problem *base, run *call, intake *found);

/* Sets `place`, and the blocks in the shape, from the caller's blocks or from the edges. */
hpgc_status hpgc_partition(network_problem *self, run *call);

#endif
