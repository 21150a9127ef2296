/* A log of a run's jobs and tasks, from which they can be replayed. */
#ifndef HPGC_RUNTIME_RECORDING_H
#define HPGC_RUNTIME_RECORDING_H

#include <hpgc/profile.h>

#include "runtime/job.h"
#include "runtime/memory.h"

typedef struct recorded_job {
    job shape;     /* with links of its own, `tasks` always set, and nothing to call */
    int64_t first; /* its place among the spans */
    double pause;  /* since the job before, while only the caller worked */
} recorded_job;

/* Set `account` and zero the rest. Times count from hpgc_recording_start. */
typedef struct recording {
    memory *account;
    double origin;
    double length; /* up to the end of the latest job, or to the stop */
    double last_pause;
    int64_t job_count, job_room, span_count, span_room;
    recorded_job *jobs;
    hpgc_span *spans;
} recording;

void hpgc_recording_start(recording *log);
void hpgc_recording_stop(recording *log);

/* Frees what it holds, and leaves it empty. */
void hpgc_recording_clear(recording *log);

/* Logs a job that is about to run, and gives the spans that its tasks are to fill in. */
hpgc_status hpgc_recording_add(recording *log, const job *work, hpgc_span **spans);

/*
 * Shortens each task and pause to what it took in another run of the same jobs. An empty log, or
 * one of other jobs, changes places with `other`.
 */
void hpgc_recording_keep_fastest(recording *log, recording *other);

double hpgc_recording_now(const recording *log);

#endif
