/* libtiff on a file in memory, with its complaints kept from the terminal. */
#ifndef HPGC_FORMATS_TIFF_MEMORY_H
#define HPGC_FORMATS_TIFF_MEMORY_H

#include <tiffio.h>

#include "formats/input.h"

typedef struct tiff_memory {
    input *file; /* grows when it is written to */
    size_t at, room;
    bool failed; /* whether libtiff has reported an error; the first is the thread's message */
} tiff_memory;

/* `mode` is as for TIFFOpen. NULL on failure. A thread may have one open at a time. */
TIFF *hpgc_open_tiff(tiff_memory *memory, const char *mode);

#endif
