#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/memory.h"
#include "runtime/status.h"

hpgc_status hpgc_input_grow(input *file, size_t room)
{
    char *larger = realloc(file->bytes, room);
    if (!larger)
        return FAIL(HPGC_NO_MEMORY, "out of memory after %zu bytes", file->size);
    file->bytes = larger;
    return HPGC_OK;
}

static hpgc_status read_stream(int descriptor, input *file)
{
    for (size_t room = 0;;) {
        if (file->size == room)
            TRY(hpgc_input_grow(file, room = 2 * room + (1 << 16)));
        const ssize_t got = read(descriptor, file->bytes + file->size, room - file->size);
        if (got == 0)
            return HPGC_OK;
        if (got > 0)
            file->size += (size_t)got;
        else if (errno != EINTR)
            return FAIL(HPGC_IO, "%s", strerror(errno));
    }
}

static hpgc_status map_file(int descriptor, size_t size, input *file)
{
    /* Populating a writable mapping would copy every page, so it is made writable afterwards. */
    char *bytes = hpgc_map_whole_file(descriptor, size);
    if (!bytes)
        return FAIL(HPGC_IO, "%s", strerror(errno));
    *file = (input){bytes, size, MAPPED_BYTES};
    if (mprotect(bytes, size, PROT_READ | PROT_WRITE) != 0)
        return FAIL(HPGC_NO_MEMORY, "%s", strerror(errno));
    return HPGC_OK;
}

hpgc_status hpgc_input_open(const char *path, input *file)
{
    *file = (input){0};
    const bool named = strcmp(path, "-") != 0;
    const int descriptor = named ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (descriptor < 0)
        return FAIL(HPGC_IO, "%s", strerror(errno));
    struct stat about;
    const bool mappable =
        named && fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0;
    const hpgc_status status = mappable ? map_file(descriptor, (size_t)about.st_size, file)
                                        : read_stream(descriptor, file);
    if (named)
        close(descriptor);
    if (status != HPGC_OK)
        hpgc_input_close(file);
    return status;
}

bool hpgc_input_starts_with(const input *file, const char *magic)
{
    return file->size >= strlen(magic) && memcmp(file->bytes, magic, strlen(magic)) == 0;
}

void hpgc_input_close(input *file)
{
    if (file->source == MAPPED_BYTES)
        munmap(file->bytes, file->size);
    else if (file->source == UNPACKED_BYTES)
        hpgc_release(file->bytes);
    else
        free(file->bytes);
    *file = (input){0};
}
