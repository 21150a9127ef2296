/*
 * Runs a recording again on virtual PEs, which get their tasks from the code that real workers use.
 * A task takes as long as its span; a job starts when the one before and the pause after that have
 * ended. Nothing else takes time: not memory, and not waking or stealing.
 */
#ifndef HPGC_PROFILE_REPLAY_H
#define HPGC_PROFILE_REPLAY_H

#include "runtime/recording.h"
#include "runtime/run.h"

enum { OFF_THE_PATH = -1 };

/* Gives the time that `pes` take. `placed` gets a span for each of the recording's. */
hpgc_status hpgc_replay(const recording *log, int pes, run *call, hpgc_span *placed,
                        double *length);

/* The time with unlimited PEs. In `placed` the critical path is on worker 0. */
double hpgc_critical_path(const recording *log, hpgc_span *placed);

#endif
