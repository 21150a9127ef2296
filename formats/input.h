/* A whole input file in memory. */
#ifndef HPGC_FORMATS_INPUT_H
#define HPGC_FORMATS_INPUT_H

#include <hpgc/status.h>

#include "runtime/base.h"

typedef struct input {
    char *bytes; /* a private copy, which may be written to */
    size_t size;
    enum { HEAP_BYTES, MAPPED_BYTES, UNPACKED_BYTES } source;
} input;

/* Reads a file, a pipe, or standard input if `path` is "-". */
hpgc_status hpgc_input_open(const char *path, input *file);

/* Gives an input that is on the heap room for `room` bytes. */
hpgc_status hpgc_input_grow(input *file, size_t room);

bool hpgc_input_starts_with(const input *file, const char *magic);

/* Also takes a zeroed input. */
void hpgc_input_close(input *file);

/* Where a text file's text starts: after UTF-8's byte order mark, if it has one. */
INLINE const char *text_of_input(const input *file)
{
    return file->bytes + (hpgc_input_starts_with(file, "\xEF\xBB\xBF") ? 3 : 0);
}

#endif
