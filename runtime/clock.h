#ifndef HPGC_RUNTIME_CLOCK_H
#define HPGC_RUNTIME_CLOCK_H

#include <time.h>

#include "runtime/base.h"

INLINE double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
