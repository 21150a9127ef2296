/* How a call runs. Zero is the default of every field, and NULL stands for all defaults. */
#ifndef HPGC_OPTIONS_H
#define HPGC_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include <hpgc/export.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_THREADS 1024

/* All exact schedulers return the same labels. */
typedef enum hpgc_scheduler {
    HPGC_SCHEDULER_AUTO,         /* the fastest exact way */
    HPGC_SCHEDULER_SWEEP,        /* push-relabel in SIMD lanes; grids only */
    HPGC_SCHEDULER_HIERARCHICAL, /* Boykov-Kolmogorov on blocks that merge */
    HPGC_SCHEDULER_SERIAL,       /* Boykov-Kolmogorov on the whole graph, on one thread */
    HPGC_SCHEDULER_PARTITIONED,  /* blocks that never merge: APPROXIMATE */
} hpgc_scheduler;

/* How the hierarchical scheduler hands its tasks to workers. */
typedef enum hpgc_policy {
    HPGC_POLICY_STEALING, /* equal shares of the blocks; an idle worker takes from the others */
    HPGC_POLICY_STATIC,   /* equal shares, kept */
    HPGC_POLICY_LEVELS,   /* as stealing, but each level waits for the whole level below */
} hpgc_policy;

typedef enum hpgc_simd {
    HPGC_SIMD_AUTO,     /* the best that the processor has */
    HPGC_SIMD_BASELINE, /* what every processor of the architecture has: SSE2, or NEON */
    HPGC_SIMD_AVX2,
    HPGC_SIMD_AVX512,
} hpgc_simd;

/* Set both functions or neither. They are called on the calling thread only. */
typedef struct hpgc_allocator {
    void *(*allocate)(void *context, size_t bytes); /* NULL on failure; any alignment */
    void (*release)(void *context, void *block);
    void *context;
} hpgc_allocator;

typedef struct hpgc_progress {
    const char *stage; /* a static string, such as "loading" or "solving" */
    double fraction;   /* an estimate from 0 to 1 that never goes down */
} hpgc_progress;

/*
 * Called on the calling thread: once at the start, then about every 10 ms. Return true to cancel;
 * the call then returns HPGC_CANCELLED within 50 ms.
 */
typedef bool hpgc_progress_callback(void *context, const hpgc_progress *progress);

typedef struct hpgc_options {
    /* At most this many. 0: the least of the allowed CPUs, the CPU quota and OMP_NUM_THREADS. */
    int threads;
    /* "compact", "scatter", "none", a CPU list such as "0-3,8", or "auto" (the default), which
     * pins only a team that covers every allowed core. */
    const char *pin;
    hpgc_scheduler scheduler;
    /* Side of a grid's first blocks (32 in 2D, 16 in 3D), or nodes in a network's (16384). */
    int block;
    /* Blocks joined by one merge, a power of two: 4 by default, 8 for 3D grids. */
    int fan_in;
    hpgc_policy policy;
    hpgc_simd simd;
    /* Check the result against the input with the cut-equals-flow certificate. */
    bool verify;
    /* After a partitioned one-shot cut, find the exact one too, and say how they differ. */
    bool measure_gap;
    /* Bytes that the call may hold at once. 0: the machine's memory. */
    size_t memory_limit;
    hpgc_allocator allocator;
    hpgc_progress_callback *progress;
    void *progress_context;
} hpgc_options;

/* Names as the command line spells them; NULL past the last value, so they can be listed. */
HPGC_API const char *hpgc_scheduler_name(hpgc_scheduler scheduler);
HPGC_API const char *hpgc_policy_name(hpgc_policy policy);
HPGC_API const char *hpgc_simd_name(hpgc_simd simd);

/* Whether this build can use `simd` on this processor. */
HPGC_API bool hpgc_simd_available(hpgc_simd simd);

HPGC_END_DECLS

#endif
