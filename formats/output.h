/* Writing a file whole or not at all. */
#ifndef HPGC_FORMATS_OUTPUT_H
#define HPGC_FORMATS_OUTPUT_H

#include <stdio.h>

#include <hpgc/status.h>

#include "runtime/base.h"

/* Need not check its writes: the stream's error flag is looked at afterwards. */
typedef hpgc_status writer(FILE *stream, const void *content);

/* Writes beside `path`, then renames over it. A device or a pipe is written in place. */
hpgc_status hpgc_write_file(const char *path, writer *write_content, const void *content);

/* Whether `path` ends in `extension`, such as ".npy", in any case. */
bool hpgc_has_extension(const char *path, const char *extension);

#endif
