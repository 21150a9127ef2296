/* What a slab's sweeps trade with those of its neighbours. faces.c explains how. */
#ifndef HPGC_MPI_FACES_H
#define HPGC_MPI_FACES_H

#include <hpgc/mpi.h>

#include "mpi/party.h"
#include "schedulers/regions.h"

typedef struct faces {
    border base;
    party *ranks;
    const solver_shape *shape;
    hpgc_exchanges traffic; /* this rank's */

    /* From the start of a solve: */
    regions *work;
    int axis;
    size_t lane_bytes, parcel_bytes;
    char *block;
    char *told[2]; /* each face's closeness, as its neighbour last heard it */
    char *outboxes[2], *inbox;
    int room; /* parcels in each */
} faces;

faces hpgc_faces_of(party *ranks, const solver_shape *shape);

/* Frees what a solve has left. */
void hpgc_faces_release(faces *self);

#endif
