#ifndef HPGC_FORMATS_GZIP_H
#define HPGC_FORMATS_GZIP_H

#include <stdio.h>

#include "formats/input.h"

bool hpgc_is_gzip(const input *file);

/* Replaces a gzipped input by its content, and leaves any other as it is. */
hpgc_status hpgc_gunzip(input *file);

/* Unpacks the first `limit` bytes, or all there are. Close `plain` whether or not this succeeds. */
hpgc_status hpgc_gunzip_up_to(const input *packed, size_t limit, input *plain);

/* Favours speed over size. */
hpgc_status hpgc_write_gzip(FILE *stream, const void *header, size_t header_size, const void *body,
                            size_t body_size);

#endif
