/* A min-cut problem read from a file, whose format is told by its content. */
#ifndef HPGC_FORMATS_INSTANCE_H
#define HPGC_FORMATS_INSTANCE_H

#include <hpgc/binary.h>

#include "formats/input.h"
#include "formats/tensor.h"
#include "formats/terms.h"

typedef enum instance_kind { GRID_INSTANCE, NETWORK_INSTANCE, ENERGY_INSTANCE } instance_kind;

/* It points into itself, so it must not be moved. */
typedef struct instance {
    instance_kind kind;
    hpgc_grid grid;
    hpgc_network network;
    hpgc_binary_energy energy;
    bool real;     /* the capacities are floating-point */
    tensor labels; /* the shape of the result, which for DIMACS has the terminals too; no data */
    bool has_terminals;
    int64_t terminals[2]; /* the source's and the sink's places among those labels */

    /* What the above borrow from. */
    input file;
    memory account;
    tensor planes;
    hpgc_array arcs[26];
    node_terms terms;
    void *records[2];
    ptrdiff_t record_bytes;
    hpgc_graph *graph;
} instance;

/* Close the instance whether or not this succeeds. Messages start with the path. */
hpgc_status hpgc_instance_open(const char *path, instance *opened);
void hpgc_instance_close(instance *opened);

/* Makes a grid of `planes`. */
hpgc_status hpgc_instance_view_planes(instance *self);

/* Solves it as whatever it is. Only an energy fills in more of `result` than its cut. */
hpgc_status hpgc_instance_cut(const instance *opened, const hpgc_options *options, uint8_t *labels,
                              hpgc_binary_result *result);

/* Makes `network` stand for a grid or an energy too. */
hpgc_status hpgc_instance_as_network(instance *opened);

/* Makes room for the terminals among the labels of the network's nodes, and labels them. */
void hpgc_instance_insert_terminals(const instance *opened, uint8_t *labels);

/* The readers, which find their input in `file`. */
hpgc_status hpgc_read_dimacs(instance *opened);
bool hpgc_is_records(const input *file);
hpgc_status hpgc_read_records(instance *opened);

#endif
