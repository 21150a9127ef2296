#ifndef HPGC_FORMATS_GZIP_H
#define HPGC_FORMATS_GZIP_H

#include "formats/input.h"

/* Replaces a gzipped input by its content, and leaves any other as it is. */
hpgc_status hpgc_gunzip(input *file);

#endif
