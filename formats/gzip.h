#ifndef HPGC_FORMATS_GZIP_H
#define HPGC_FORMATS_GZIP_H

#include "formats/input.h"

bool hpgc_is_gzip(const input *file);

/* Replaces a gzipped input by its content, and leaves any other as it is. */
hpgc_status hpgc_gunzip(input *file);

/* The same for the data from `offset` on, which should unpack to `least` to `most` bytes. */
hpgc_status hpgc_gunzip_within(input *file, size_t offset, size_t least, size_t most);

/* Unpacks no more than the first `size` bytes. Close `plain` even after a failure. */
hpgc_status hpgc_gunzip_start(const input *packed, size_t size, input *plain);

#endif
