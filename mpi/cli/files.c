#include "mpi/cli/files.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/npy.h"
#include "runtime/status.h"

static const int64_t LONGEST_TRANSFER = 1 << 30; /* MPI counts in ints */

/* Calls on files return their errors by default, unlike the rest of MPI. */
static hpgc_status check(int error)
{
    if (error == MPI_SUCCESS)
        return HPGC_OK;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(error, text, &(int){0});
    const char *colon = strstr(text, ": "); /* after the name of the constant */
    return FAIL(HPGC_IO, "%s", colon ? colon + 2 : text);
}

static hpgc_status transfer(MPI_File handle, bool writing, int64_t offset, int64_t count,
                            char *bytes)
{
    for (int64_t done = 0; done < count; done += LONGEST_TRANSFER) {
        const int length = (int)lesser(LONGEST_TRANSFER, count - done);
        MPI_Status result;
        int moved;
        TRY(check(writing ? MPI_File_write_at(handle, offset + done, bytes + done, length, MPI_BYTE,
                                              &result)
                          : MPI_File_read_at(handle, offset + done, bytes + done, length, MPI_BYTE,
                                             &result)));
        MPI_Get_count(&result, MPI_BYTE, &moved);
        if (moved != length)
            return FAIL(HPGC_IO,
                        writing ? "the disk took only a part; is it full?" : "it ends early");
    }
    return HPGC_OK;
}

static hpgc_status read_header(shared_file *file)
{
    char start[1 << 16];
    MPI_Offset size;
    TRY(check(
        MPI_File_open(MPI_COMM_SELF, file->path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file->handle)));
    file->open = true;
    TRY(check(MPI_File_get_size(file->handle, &size)));
    const input head = {start, (size_t)lesser(size, sizeof start)};
    TRY(transfer(file->handle, false, 0, (int64_t)head.size, start));
    if (!hpgc_is_npy(&head))
        return FAIL(HPGC_INVALID,
                    "only a plain .npy can be read in parts; 'hpgc convert' makes one of a volume");
    TRY(hpgc_read_npy_header(&head, &file->whole, &file->offset, &file->swapped));
    return hpgc_check_npy_size(&file->whole, (size_t)size - file->offset);
}

static hpgc_status naming(const char *verb, const char *path, hpgc_status status)
{
    return status ? FAIL(status, "%s%s: %s", verb, path, hpgc_error_message()) : HPGC_OK;
}

hpgc_status open_shared(const char *path, shared_file *file)
{
    *file = (shared_file){path};
    return naming("", path, read_header(file));
}

void close_shared(shared_file *file)
{
    if (file->open)
        MPI_File_close(&file->handle);
    free(file->held);
}

hpgc_status read_shared(shared_file *file, int axis, int64_t first, int64_t count, tensor *part)
{
    const tensor *whole = &file->whole;
    *part = *whole;
    part->shape[axis] = count;
    const size_t bytes = bytes_in(part);
    if (bytes > file->room) {
        free(file->held);
        file->held = malloc(bytes);
        file->room = file->held ? bytes : 0;
    }
    if (bytes > file->room)
        return FAIL(HPGC_NO_MEMORY, "out of memory for %zu bytes of %s", bytes, file->path);
    part->data = file->held;

    /* The slices are one run of bytes for each entry of the axes that lie outside theirs. */
    const int64_t step = whole->strides[axis], run_bytes = count * step,
                  period = whole->shape[axis] * step;
    for (int other = 0; other < whole->rank && period; other++)
        if (other != axis && whole->strides[other] >= period)
            part->strides[other] = whole->strides[other] / whole->shape[axis] * count;
    for (int64_t i = 0; i * run_bytes < (int64_t)bytes; i++)
        TRY(naming("", file->path,
                   transfer(file->handle, false, (int64_t)file->offset + i * period + first * step,
                            run_bytes, file->held + i * run_bytes)));
    if (file->swapped)
        hpgc_swap_bytes(file->held, elements_in(part), hpgc_type_size(part->type));
    return HPGC_OK;
}

hpgc_status check_shared_output(const char *path)
{
    if (path && !hpgc_has_extension(path, ".npy"))
        return FAIL(HPGC_INVALID, "cannot write %s: only .npy can be written in parts", path);
    return HPGC_OK;
}

/* What the ranks must know of the draft that the first has begun. */
static struct {
    char path[PATH_MAX];
    int64_t offset;
} announced;

/* When a rank is killed, the launcher asks the others to end. Any of them removes the draft. */
static void abandon(int signal_number)
{
    unlink(announced.path);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static hpgc_status write_own(party *ranks, int64_t first, int64_t count, const uint8_t *bytes)
{
    MPI_Bcast(&announced, sizeof announced, MPI_BYTE, 0, ranks->ranks);
    signal(SIGTERM, abandon);
    signal(SIGINT, abandon);
    MPI_File handle;
    TRY(check(
        MPI_File_open(MPI_COMM_SELF, announced.path, MPI_MODE_WRONLY, MPI_INFO_NULL, &handle)));
    const hpgc_status status =
        transfer(handle, true, announced.offset + first, count, (char *)bytes);
    const int error = MPI_File_close(&handle);
    return status ? status : check(error);
}

static hpgc_status write_together(party *ranks, const char *path, const tensor *whole,
                                  int64_t first, int64_t count, const uint8_t *bytes)
{
    draft beside;
    if (ranks->rank == 0) {
        TRY(hpgc_begin_draft(path, &beside));
        hpgc_write_npy_header(beside.stream, whole);
        fflush(beside.stream);
        announced.offset = ftell(beside.stream);
        memcpy(announced.path, beside.path, PATH_MAX);
    }
    hpgc_status status = hpgc_agree(ranks, HPGC_OK);
    if (status == HPGC_OK)
        status = hpgc_agree(ranks, write_own(ranks, first, count, bytes));
    return ranks->rank == 0 ? hpgc_end_draft(&beside, status) : status;
}

hpgc_status write_shared(party *ranks, const char *path, const tensor *whole, int64_t first,
                         int64_t count, const uint8_t *bytes)
{
    TRY(hpgc_agree(ranks, HPGC_OK));
    return naming("cannot write ", path,
                  hpgc_agree(ranks, write_together(ranks, path, whole, first, count, bytes)));
}
