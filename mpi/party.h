/*
 * Ranks that work together, and fail together.
 *
 * Every message is preceded by an agreement, in which each rank says whether it has failed. So a
 * rank may fail anywhere and unwind: the agreement that it joins on its way out meets the others'
 * next one, and they unwind too. Nobody is left waiting.
 */
#ifndef HPGC_MPI_PARTY_H
#define HPGC_MPI_PARTY_H

#include <mpi.h>

#include "graph/pieces.h"

typedef struct party {
    MPI_Comm ranks;
    int rank, size;
    bool failed; /* and all know it, so there are no more agreements */
} party;

party hpgc_party_of(MPI_Comm ranks);

/* Returns the status of the first rank that has failed, with its message; or HPGC_OK. */
hpgc_status hpgc_agree(party *self, hpgc_status status);

/* Each agrees first, and then replaces its values by those of all ranks combined. */
hpgc_status hpgc_combine(party *self, void *values, int count, MPI_Datatype type, MPI_Op how);
hpgc_status hpgc_add_up(party *self, piece_sums *sums);

/* Collective. Ranks that the launcher has not bound see the same CPUs, and would each take all. */
void hpgc_share_cpus(const party *ranks, hpgc_options *options);

#endif
