/* A crew is a team of workers that runs jobs. The only user of OpenMP. */
#ifndef HPGC_RUNTIME_CREW_H
#define HPGC_RUNTIME_CREW_H

#include "runtime/job.h"

typedef struct crew crew;

/* The threads that a call from this thread may use when `wanted` are asked for (0: the default). */
int hpgc_threads_allowed(int wanted);

/* Whether OMP_PROC_BIND is set, in which case pinning is left to OpenMP. */
bool hpgc_openmp_binds(void);

/* Starts up to `size` - 1 helpers, each on its entry of `cpus`. NULL if none can be had. */
crew *hpgc_crew_start(int size, const int *cpus);
void hpgc_crew_stop(crew *team);

/* The helpers that were had, and the caller. */
int hpgc_crew_size(const crew *team);

/* Runs a job, with the caller as worker 0. While it waits, it calls `poll` now and then. */
void hpgc_crew_run(crew *team, const job *work, void (*poll)(void *), void *context);

#endif
