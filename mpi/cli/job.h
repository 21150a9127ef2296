/* What the commands of hpgc-mpi share: each cuts one slab on each rank, and writes its labels. */
#ifndef HPGC_MPI_CLI_JOB_H
#define HPGC_MPI_CLI_JOB_H

#include <hpgc/mpi.h>

#include "cli/command.h"
#include "mpi/cli/files.h"

extern party world;

typedef struct slab_job {
    tensor whole;  /* the shape of the labels */
    int64_t first; /* of this rank's slices */
    int64_t slice_nodes;
    hpgc_slab slab;
    uint8_t *labels;
    hpgc_cut cut;
    hpgc_exchanges traffic;
    double reading; /* seconds spent on files while cutting, which the reader adds to */
} slab_job;

/* Takes this rank's share of a grid, and allocates its labels, which the caller frees. */
hpgc_status take_share(slab_job *self, const hpgc_lattice *lattice);

INLINE int64_t slices_of(const slab_job *self)
{
    return self->slab.grid.lattice.shape[0];
}

/* Cuts as often as --repeat says. `prepare`, if not NULL, is timed too. */
hpgc_status cut_slabs(const settings *chosen, slab_job *self,
                      hpgc_status (*prepare)(slab_job *, const hpgc_options *), double *seconds);

/* Writes the labels times `scale`, if there is an output, and reports the traffic. */
hpgc_status finish_job(const settings *chosen, slab_job *self, int scale, json_t *report);

#endif
