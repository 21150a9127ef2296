/* What reading and writing TIFF share: libtiff on a file in memory, kept from the terminal. */
#ifndef HPGC_FORMATS_TIFF_H
#define HPGC_FORMATS_TIFF_H

#include <tiffio.h>

#include <hpgc/array.h>

#include "formats/input.h"
#include "formats/output.h"

typedef struct tiff_memory {
    input *file; /* grows when it is written to */
    size_t at, room;
    bool failed; /* whether libtiff has reported an error; the first is the thread's message */
} tiff_memory;

/* `mode` is as for TIFFOpen. NULL on failure. A thread may have one open at a time. */
TIFF *hpgc_open_tiff(tiff_memory *memory, const char *mode);

INLINE uint16_t tiff_format_of(hpgc_type type)
{
    static const uint16_t FORMATS[] = {
        SAMPLEFORMAT_INT,    SAMPLEFORMAT_UINT,   SAMPLEFORMAT_INT, SAMPLEFORMAT_UINT,
        SAMPLEFORMAT_INT,    SAMPLEFORMAT_UINT,   SAMPLEFORMAT_INT, SAMPLEFORMAT_UINT,
        SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_IEEEFP,
    };
    return FORMATS[type];
}

/* The content is a picture_content. */
writer hpgc_write_tiff;

#endif
