/* hpgc-mpi cut */
#include <stdlib.h>

#include "formats/instance.h"
#include "mpi/cli/job.h"
#include "runtime/clock.h"
#include "runtime/status.h"

/* A larger part is read again, a few slices at a time, whenever it is needed. */
static const size_t MOST_BYTES_HELD = (size_t)256 << 20;

typedef struct cutting {
    slab_job job;
    shared_file file;
    instance part;
} cutting;

static hpgc_status read_slices(void *context, int64_t first, int64_t count, hpgc_grid *slices)
{
    cutting *self = context;
    const double start = seconds_now();
    TRY(read_shared(&self->file, 1, self->job.first + first, count, &self->part.planes));
    TRY(hpgc_instance_view_planes(&self->part));
    *slices = self->part.grid;
    self->job.reading += seconds_now() - start;
    return HPGC_OK;
}

static hpgc_status cut_file(const settings *chosen, cutting *self, json_t *report)
{
    slab_job *own = &self->job;
    TRY(check_shared_output(chosen->output));
    TRY(open_shared(chosen->operands[0], &self->file));
    self->part.planes = self->file.whole;
    self->part.planes.data = (const char *)self; /* only the shape is wanted yet */
    TRY(hpgc_instance_view_planes(&self->part));
    TRY(take_share(own, &self->part.grid.lattice));
    if (bytes_in(&self->file.whole) / (size_t)world.size > MOST_BYTES_HELD)
        own->slab = (hpgc_slab){own->slab.grid, read_slices, self};
    else if (slices_of(own))
        TRY(read_slices(self, 0, slices_of(own), &own->slab.grid));

    double seconds;
    TRY(cut_slabs(chosen, own, NULL, &seconds));
    describe_cut(chosen, &own->cut, self->part.real, elements_in(&own->whole), seconds, report);
    return finish_job(chosen, own, 1, report);
}

static hpgc_status run_cut(const settings *chosen, json_t *report)
{
    cutting self = {0};
    const hpgc_status status = hpgc_agree(&world, cut_file(chosen, &self, report));
    free(self.job.labels);
    close_shared(&self.file);
    return status;
}

const command SLAB_CUT_COMMAND = {
    "cut",
    {"file"},
    "Find the minimum cut of a grid, a slab of it on each rank",
    "FILE is a .npy of shape (2 + K, [Z,] Y, X), as for 'hpgc cut', and -o writes the\n"
    "same labels as .npy. The scheduler is always the sweep. --threads and\n"
    "--memory-limit are for each rank.\n\n"
    "Example: mpirun -n 4 hpgc-mpi cut volume.npy -o labels.npy",
    {{SCHEDULER_OPTIONS}, {PROOF_OPTIONS}, {RUNTIME_OPTIONS}},
    sizeof(settings),
    run_cut,
    print_members,
};
