#include "mpi/party.h"

#include <stdio.h>
#include <string.h>

#include "runtime/status.h"
#include "runtime/topology.h"

party hpgc_party_of(MPI_Comm ranks)
{
    party self = {ranks};
    MPI_Comm_rank(ranks, &self.rank);
    MPI_Comm_size(ranks, &self.size);
    return self;
}

hpgc_status hpgc_agree(party *self, hpgc_status status)
{
    if (self->failed)
        return status;
    int first = status == HPGC_OK ? self->size : self->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, self->ranks);
    if (first == self->size)
        return HPGC_OK;
    struct {
        hpgc_status status;
        char message[1024];
    } failure = {status};
    snprintf(failure.message, sizeof failure.message, "%s", hpgc_error_message());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, self->ranks);
    self->failed = true;
    return FAIL(failure.status, "%s", failure.message);
}

hpgc_status hpgc_combine(party *self, void *values, int count, MPI_Datatype type, MPI_Op how)
{
    TRY(hpgc_agree(self, HPGC_OK));
    MPI_Allreduce(MPI_IN_PLACE, values, count, type, how, self->ranks);
    return HPGC_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's */
static void add_sums(void *terms, void *sums, int *count, MPI_Datatype *type)
{
    (void)count, (void)type;
    piece_sums term, sum; /* MPI's buffers may not be aligned for 128 bits */
    memcpy(&term, terms, sizeof term);
    memcpy(&sum, sums, sizeof sum);
    add_piece_sums(&sum, term);
    memcpy(sums, &sum, sizeof sum);
}

/* One rank adds and tells the rest, since all must round alike to take the same decisions. */
hpgc_status hpgc_add_up(party *self, piece_sums *sums)
{
    TRY(hpgc_agree(self, HPGC_OK));
    MPI_Datatype whole;
    MPI_Op add;
    const piece_sums own = *sums;
    MPI_Type_contiguous(sizeof own, MPI_BYTE, &whole);
    MPI_Type_commit(&whole);
    MPI_Op_create(add_sums, true, &add);
    MPI_Reduce(&own, sums, 1, whole, add, 0, self->ranks);
    MPI_Bcast(sums, 1, whole, 0, self->ranks);
    MPI_Op_free(&add);
    MPI_Type_free(&whole);
    return HPGC_OK;
}

void hpgc_share_cpus(const party *ranks, hpgc_options *options)
{
    MPI_Comm machine;
    MPI_Comm_split_type(ranks->ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    const party local = hpgc_party_of(machine);
    const cpu_mask own = hpgc_allowed_cpus();
    int sharing = 0;
    for (int rank = 0; rank < local.size; rank++) {
        cpu_mask other = own;
        MPI_Bcast(&other, sizeof other, MPI_BYTE, rank, machine);
        for (size_t i = 0; i < COUNT_OF(own.words); i++)
            other.words[i] &= own.words[i];
        sharing += hpgc_count_cpus(&other) > 0;
    }
    MPI_Comm_free(&machine);
    if (sharing > 1 && !options->threads)
        options->threads = (int)greater(1, hpgc_threads_allowed(0) / sharing);
    if (sharing > 1 && (!options->pin || strcmp(options->pin, "auto") == 0))
        options->pin = "none";
}
