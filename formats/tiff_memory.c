#include "formats/tiff.h"

#include <stdio.h>
#include <string.h>

#include "runtime/status.h"

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t count)
{
    tiff_memory *memory = handle;
    if (memory->at >= memory->file->size)
        return 0;
    count = lesser(count, (int64_t)(memory->file->size - memory->at));
    memcpy(bytes, memory->file->bytes + memory->at, (size_t)count);
    memory->at += (size_t)count;
    return count;
}

static tmsize_t write_bytes(thandle_t handle, void *bytes, tmsize_t count)
{
    tiff_memory *memory = handle;
    input *file = memory->file;
    const size_t end = memory->at + (size_t)count;
    if (end > memory->room) {
        if (hpgc_input_grow(file, 2 * end) != HPGC_OK)
            return -1;
        memory->room = 2 * end;
    }
    if (memory->at > file->size)
        memset(file->bytes + file->size, 0, memory->at - file->size);
    memcpy(file->bytes + memory->at, bytes, (size_t)count);
    memory->at = end;
    file->size = end > file->size ? end : file->size;
    return count;
}

static toff_t size_of(thandle_t handle)
{
    return ((tiff_memory *)handle)->file->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    tiff_memory *memory = handle;
    memory->at = offset + (whence == SEEK_SET   ? 0
                           : whence == SEEK_CUR ? memory->at
                                                : size_of(handle));
    return memory->at;
}

static int map(thandle_t handle, void **bytes, toff_t *size)
{
    *bytes = ((tiff_memory *)handle)->file->bytes;
    *size = size_of(handle);
    return 1;
}

static int leave_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* Before libtiff 4.5 there is one pair of handlers, which is not always told the file. */
static _Thread_local tiff_memory *latest;

__attribute__((format(printf, 2, 0))) static void complain(const char *module, const char *format,
                                                           va_list arguments)
{
    (void)module;
    if (!latest->failed) {
        char message[200];
        vsnprintf(message, sizeof message, format, arguments);
        message[strcspn(message, "\n")] = '\0';
        hpgc_set_message("%s", message);
        latest->failed = true;
    }
}

/* The fax and JPEG decoders only warn when they make up pixels. */
__attribute__((format(printf, 2, 0))) static void warn(const char *module, const char *format,
                                                       va_list arguments)
{
    if (module && (strncmp(module, "Fax", 3) == 0 || strcmp(module, "JPEGLib") == 0 ||
                   strstr(format, "Improper JPEG strip/tile size")))
        complain(module, format, arguments);
}

TIFF *hpgc_open_tiff(tiff_memory *memory, const char *mode)
{
    hpgc_set_message("it is cut short");
    latest = memory;
    TIFFSetErrorHandler(complain);
    TIFFSetWarningHandler(warn);
    return TIFFClientOpen("TIFF", mode, memory, read_bytes, write_bytes, seek, leave_open, size_of,
                          map, NULL);
}
