/* .npy files of which each rank reads or writes only its own slices, with MPI-IO. */
#ifndef HPGC_MPI_CLI_FILES_H
#define HPGC_MPI_CLI_FILES_H

#include "formats/tensor.h"
#include "mpi/party.h"

typedef struct shared_file {
    const char *path;
    MPI_File handle;
    bool open, swapped;
    size_t offset;
    tensor whole; /* with no data */
    char *held;   /* the slices last read */
    size_t room;
} shared_file;

/* Close it whether or not this succeeds. */
hpgc_status open_shared(const char *path, shared_file *file);
void close_shared(shared_file *file);

/* Reads `count` entries along `axis`. They last until the next call. */
hpgc_status read_shared(shared_file *file, int axis, int64_t first, int64_t count, tensor *part);

/* Fails unless the path, if there is one, ends in .npy. */
hpgc_status check_shared_output(const char *path);

/* Collective. Writes an array of bytes whole or not at all, of which this rank has `count`. */
hpgc_status write_shared(party *ranks, const char *path, const tensor *whole, int64_t first,
                         int64_t count, const uint8_t *bytes);

#endif
