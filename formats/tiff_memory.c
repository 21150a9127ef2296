#include "formats/tiff_memory.h"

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

__attribute__((format(printf, 4, 0))) static int
complain(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments)
{
    (void)tiff;
    (void)module;
    tiff_memory *memory = handle;
    if (!memory->failed) {
        char message[200];
        vsnprintf(message, sizeof message, format, arguments);
        message[strcspn(message, "\n")] = '\0';
        hpgc_set_message("%s", message);
        memory->failed = true;
    }
    return 1;
}

/* The fax and JPEG decoders only warn when they make up pixels. */
__attribute__((format(printf, 4, 0))) static int warn(TIFF *tiff, void *handle, const char *module,
                                                      const char *format, va_list arguments)
{
    const bool lossy = module && (strncmp(module, "Fax", 3) == 0 || strcmp(module, "JPEGLib") == 0);
    return lossy ? complain(tiff, handle, module, format, arguments) : 1;
}

TIFF *hpgc_open_tiff(tiff_memory *memory, const char *mode)
{
    hpgc_set_message("it is cut short");
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return FAIL(NULL, "out of memory");
    TIFFOpenOptionsSetErrorHandlerExtR(options, complain, memory);
    TIFFOpenOptionsSetWarningHandlerExtR(options, warn, memory);
    TIFF *tiff = TIFFClientOpenExt("TIFF", mode, memory, read_bytes, write_bytes, seek, leave_open,
                                   size_of, map, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}
