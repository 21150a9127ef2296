#include "formats/instance.h"

#include <inttypes.h>

#include "formats/npy.h"
#include "runtime/status.h"

static hpgc_status view_planes(instance *self)
{
    const tensor *planes = &self->planes;
    if (planes->rank != 3 && planes->rank != 4)
        return FAIL(HPGC_INVALID, "a grid has shape (2 + neighbours, [Z,] Y, X), but this has %d %s",
                    planes->rank, planes->rank == 1 ? "axis" : "axes");
    const int dimensions = planes->rank - 1;
    const int64_t count = planes->shape[0], few = 2 + 2 * dimensions, many = dimensions == 2 ? 10 : 28;
    if (count != few && count != many)
        return FAIL(HPGC_INVALID,
                    "a %dD grid has %" PRId64 " or %" PRId64 " planes along its first axis (source, "
                    "sink and one for each neighbour), but this has %" PRId64,
                    dimensions, few, many, count);
    self->grid = (hpgc_grid){{dimensions, {0}, (int)count - 2},
                             slice_of(planes, 0), slice_of(planes, 1), self->arcs};
    self->labels = (tensor){.type = HPGC_UINT8, .rank = dimensions};
    for (int axis = 0; axis < dimensions; axis++)
        self->labels.shape[axis] = self->grid.lattice.shape[axis] = planes->shape[1 + axis];
    for (int k = 0; k < count - 2; k++)
        self->arcs[k] = slice_of(planes, 2 + k);
    self->real = planes->type >= HPGC_FLOAT32;
    return HPGC_OK;
}

static hpgc_status read_instance(const char *path, instance *self)
{
    TRY(hpgc_input_open(path, &self->file));
    TRY(hpgc_read_npy(&self->file, &self->planes));
    return view_planes(self);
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
}
