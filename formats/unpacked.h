/*
 * Memory for what files unpack to. A flat mask shrinks as much as a decompression bomb does, so a
 * file that claims to expand greatly is rehearsed: unpacked once with nothing kept. A false or
 * damaged one is then refused before it has cost any memory.
 */
#ifndef HPGC_FORMATS_UNPACKED_H
#define HPGC_FORMATS_UNPACKED_H

#include <hpgc/status.h>

#include "runtime/base.h"

enum {
    SMALL_UNPACKED = 64 << 20, /* which any file may unpack to, with no question asked */
    USUAL_EXPANSION = 16,      /* photographs, scans and most graphs shrink less */
    MOST_EXPANSION = 200,      /* only flat data shrinks more: deflated, up to 1000 times */
};

INLINE bool needs_rehearsal(size_t unpacked, size_t packed)
{
    return unpacked > SMALL_UNPACKED && unpacked / USUAL_EXPANSION > packed;
}

/* Sets the most that one file may unpack to, for the whole process. 0: the machine's memory. */
void hpgc_limit_unpacking(size_t bytes);

/* Fails, saying what is needed, if a file may not unpack to so much. */
hpgc_status hpgc_check_unpacking(double bytes);

/* Zeroed memory, for hpgc_release. For one thread at a time. */
hpgc_status hpgc_allocate_unpacked(size_t bytes, char **block);

#endif
