#include "mpi/cli/job.h"

#include <stdlib.h>

#include "graph/grid_problem.h"
#include "runtime/status.h"

hpgc_status take_share(slab_job *self, const hpgc_lattice *lattice)
{
    TRY(hpgc_count_nodes(lattice, (int64_t[AXES]){0}, &(int64_t){0}));
    self->whole = (tensor){.type = HPGC_UINT8, .rank = lattice->dimensions};
    memcpy(self->whole.shape, lattice->shape, sizeof lattice->shape);
    self->slice_nodes = lattice->shape[1] * (lattice->dimensions == 3 ? lattice->shape[2] : 1);
    self->first = share(lattice->shape[0], world.rank, world.size);
    self->slab.grid.lattice = *lattice;
    self->slab.grid.lattice.shape[0] =
        share(lattice->shape[0], world.rank + 1, world.size) - self->first;
    self->labels = malloc((size_t)(slices_of(self) * self->slice_nodes) + 1);
    return self->labels ? HPGC_OK : FAIL(HPGC_NO_MEMORY, "out of memory for the labels");
}

typedef struct attempt {
    slab_job *job;
    hpgc_status (*prepare)(slab_job *, const hpgc_options *);
} attempt;

static hpgc_status cut_once(void *context, const hpgc_options *options)
{
    const attempt *now = context;
    slab_job *self = now->job;
    self->reading = 0;
    TRY(hpgc_agree(&world, now->prepare ? now->prepare(self, options) : HPGC_OK));
    const hpgc_status status =
        hpgc_mpi_cut(world.ranks, &self->slab, options, self->labels, &self->cut, &self->traffic);
    world.failed = status != HPGC_OK;
    return status;
}

hpgc_status cut_slabs(const settings *chosen, slab_job *self,
                      hpgc_status (*prepare)(slab_job *, const hpgc_options *), double *seconds)
{
    TRY(hpgc_agree(&world, HPGC_OK)); /* so that none starts its clock while others still read */
    TRY(time_repeats(chosen, cut_once, &(attempt){self, prepare}, seconds));
    TRY(hpgc_combine(&world, &self->reading, 1, MPI_DOUBLE, MPI_MIN));
    *seconds = fmax(*seconds - self->reading, 0);
    return HPGC_OK;
}

hpgc_status finish_job(const settings *chosen, slab_job *self, int scale, json_t *report)
{
    const int64_t count = slices_of(self) * self->slice_nodes;
    for (int64_t v = 0; scale != 1 && v < count; v++)
        self->labels[v] *= scale;
    if (chosen->output)
        TRY(write_shared(&world, chosen->output, &self->whole, self->first * self->slice_nodes,
                         count, self->labels));
    json_object_update_new(report, json_pack("{si sI sI}", "ranks", world.size, "rounds",
                                             (json_int_t)self->traffic.rounds, "bytes_exchanged",
                                             (json_int_t)self->traffic.bytes));
    return HPGC_OK;
}
