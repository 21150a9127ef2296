/* How calls report failure. The library never exits, aborts or prints. */
#ifndef HPGC_STATUS_H
#define HPGC_STATUS_H

#include <hpgc/export.h>

HPGC_BEGIN_DECLS

/* A call that fails leaves its outputs unwritten and its objects as they were. */
typedef enum hpgc_status {
    HPGC_OK,
    HPGC_INVALID,     /* a bad argument, value or file */
    HPGC_NO_MEMORY,   /* an allocation failed, or would pass the memory limit */
    HPGC_TOO_LARGE,   /* the problem is past a limit in docs/limits.md */
    HPGC_OVERFLOW,    /* the answer does not fit its type */
    HPGC_INFEASIBLE,  /* the hard constraints contradict each other */
    HPGC_CANCELLED,   /* the progress callback asked to stop */
    HPGC_NOT_SOLVED,  /* results were asked of a graph that has changed since its last solve */
    HPGC_IO,          /* a file could not be read or written */
    HPGC_UNCERTIFIED, /* `verify` found a wrong result: a fault in hpgc or in the machine */
} hpgc_status;

/* The cause of this thread's latest failure, in one sentence. Valid until its next call. */
HPGC_API const char *hpgc_error_message(void);

/* The library's version, as "major.minor.patch". */
HPGC_API const char *hpgc_version(void);

HPGC_END_DECLS

#endif
