/* Writing a file whole or not at all. */
#ifndef HPGC_FORMATS_OUTPUT_H
#define HPGC_FORMATS_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include <hpgc/status.h>

#include "runtime/base.h"

/* Need not check its writes: the stream's error flag is looked at afterwards. */
typedef hpgc_status writer(FILE *stream, const void *content);

/* Writes a draft, which then takes the place of `path`. A device or pipe is written in place. */
hpgc_status hpgc_write_file(const char *path, writer *write_content, const void *content);

/* The same in steps, for a file that other processes help to write, which so needs a name. */
typedef struct draft {
    char path[PATH_MAX], target[PATH_MAX];
    int folder_length; /* of both */
    FILE *stream;
} draft;

/* Removes any other draft of `path`, such as one that a killed process has left. */
hpgc_status hpgc_begin_draft(const char *path, draft *self);

/* Puts the draft in the target's place, or removes it if `status` is a failure. */
hpgc_status hpgc_end_draft(draft *self, hpgc_status status);

/* Whether `path` ends in `extension`, such as ".npy", in any case. */
bool hpgc_has_extension(const char *path, const char *extension);

#endif
