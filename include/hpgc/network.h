/* Minimum cuts of general graphs, straight from the caller's arrays. */
#ifndef HPGC_NETWORK_H
#define HPGC_NETWORK_H

#include <hpgc/array.h>
#include <hpgc/cut.h>
#include <hpgc/status.h>

HPGC_BEGIN_DECLS

/* Edges that repeat add up, and one from a node to itself is ignored. */
typedef struct hpgc_network {
    int64_t nodes, edges;
    hpgc_array source, sink; /* for each node, as in hpgc_grid */
    hpgc_array tails, heads; /* for each edge, integers from 0 to nodes - 1 */
    hpgc_array forth, back;  /* for each edge, the capacities from its tail and from its head */
    /*
     * Optional: for each node its block, an integer from 0 to nodes - 1. Blocks whose numbers are
     * near merge first. Without it hpgc finds blocks of hpgc_options.block nodes.
     */
    hpgc_array blocks;
} hpgc_network;

/*
 * As hpgc_cut_grid. A network that is a 2D or 3D grid numbered in C order is recognised and solved
 * as one, unless it has `blocks`; HPGC_SCHEDULER_SWEEP takes no other.
 */
HPGC_API hpgc_status hpgc_cut_network(const hpgc_network *network, const hpgc_options *options,
                                      uint8_t *labels, hpgc_cut *cut);

/* As hpgc_grid_memory, for a network that is no grid. */
HPGC_API hpgc_status hpgc_network_memory(int64_t nodes, int64_t edges, const hpgc_options *options,
                                         hpgc_memory_need *need);

HPGC_END_DECLS

#endif
