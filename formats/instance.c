#include "formats/instance.h"

#include <inttypes.h>

#include "formats/gzip.h"
#include "formats/npy.h"
#include "runtime/status.h"

hpgc_status hpgc_instance_view_planes(instance *self)
{
    const tensor *planes = &self->planes;
    if (planes->rank != 3 && planes->rank != 4)
        return FAIL(HPGC_INVALID,
                    "a grid has shape (2 + neighbours, [Z,] Y, X), but this has %d %s",
                    planes->rank, planes->rank == 1 ? "axis" : "axes");
    const int dimensions = planes->rank - 1;
    const int64_t count = planes->shape[0], few = 2 + 2 * dimensions,
                  many = dimensions == 2 ? 10 : 28;
    if (count != few && count != many)
        return FAIL(HPGC_INVALID,
                    "a %dD grid has %" PRId64 " or %" PRId64
                    " planes along its first axis (source, "
                    "sink and one for each neighbour), but this has %" PRId64,
                    dimensions, few, many, count);
    self->grid = (hpgc_grid){
        {dimensions, {0}, (int)count - 2}, slice_of(planes, 0), slice_of(planes, 1), self->arcs};
    self->labels = (tensor){.type = HPGC_UINT8, .rank = dimensions};
    for (int axis = 0; axis < dimensions; axis++)
        self->labels.shape[axis] = self->grid.lattice.shape[axis] = planes->shape[1 + axis];
    for (int k = 0; k < count - 2; k++)
        self->arcs[k] = slice_of(planes, 2 + k);
    self->real = is_real(planes->type);
    return HPGC_OK;
}

static hpgc_status read_instance(const char *path, instance *self)
{
    TRY(hpgc_input_open(path, &self->file));
    TRY(hpgc_gunzip(&self->file));
    if (hpgc_is_records(&self->file))
        return hpgc_read_records(self);
    if (hpgc_input_starts_with(&self->file, "PK\3\4"))
        return FAIL(HPGC_INVALID,
                    "this is a .zip or .npz: unpack it, or write the grid with numpy.save");
    if (!hpgc_is_npy(&self->file))
        return hpgc_read_dimacs(self);
    TRY(hpgc_read_npy(&self->file, &self->planes));
    return hpgc_instance_view_planes(self);
}

hpgc_status hpgc_instance_open(const char *path, instance *opened)
{
    *opened = (instance){0};
    const hpgc_status status = read_instance(path, opened);
    return status ? FAIL(status, "%s: %s", path, hpgc_error_message()) : HPGC_OK;
}

void hpgc_instance_close(instance *opened)
{
    hpgc_input_close(&opened->file);
    hpgc_graph_free(opened->graph);
    for (int i = 0; i < 2; i++) {
        hpgc_release(opened->terms.values[i]);
        hpgc_release(opened->records[i]);
    }
}

hpgc_status hpgc_instance_cut(const instance *opened, const hpgc_options *options, uint8_t *labels,
                              hpgc_binary_result *result)
{
    if (opened->kind == GRID_INSTANCE)
        return hpgc_cut_grid(&opened->grid, options, labels, &result->cut);
    if (opened->kind == NETWORK_INSTANCE)
        return hpgc_cut_network(&opened->network, options, labels, &result->cut);
    return hpgc_minimise_binary(&opened->energy, options, labels, result);
}

/* Going through a graph also checks every capacity. */
hpgc_status hpgc_instance_as_network(instance *opened)
{
    const bool grid = opened->kind == GRID_INSTANCE;
    if (opened->kind == ENERGY_INSTANCE) {
        TRY(hpgc_binary_graph(&opened->energy, NULL, &opened->graph));
    } else {
        TRY(hpgc_graph_create(grid ? elements_in(&opened->labels) : opened->network.nodes,
                              opened->real ? HPGC_FLOAT64 : HPGC_INT32, NULL, &opened->graph));
        TRY(grid ? hpgc_graph_add_grid(opened->graph, &opened->grid, NULL)
                 : hpgc_graph_add_network(opened->graph, &opened->network, NULL));
    }
    return hpgc_graph_view(opened->graph, &opened->network);
}

void hpgc_instance_insert_terminals(const instance *opened, uint8_t *labels)
{
    const int first = opened->terminals[1] < opened->terminals[0];
    for (int inserted = 0; inserted < 2; inserted++) {
        const int which = first ^ inserted;
        const int64_t at = opened->terminals[which], count = opened->labels.shape[0] - 2 + inserted;
        memmove(labels + at + 1, labels + at, (size_t)(count - at));
        labels[at] = (uint8_t)which;
    }
}
