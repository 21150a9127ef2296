/* One call of the library: its options, memory, workers and progress. */
#ifndef HPGC_RUNTIME_RUN_H
#define HPGC_RUNTIME_RUN_H

#include "runtime/hire.h"
#include "runtime/memory.h"

typedef struct run {
    hpgc_options options;
    memory *account; /* `own_account`, unless the call works on an object that has one */
    memory own_account;
    int workers;
    hire hired;
    hpgc_progress progress;
    int steps; /* those begun and not ended */
    bool writing;
    double part[2]; /* of the whole, which the fractions that are reported now run over */
    double next_report;
    atomic_bool cancelled;
    struct recording *log; /* NULL, unless it is set once the run has begun */
} run;

/* Checks the options and decides on the workers that `nodes` are worth, without starting them. */
hpgc_status hpgc_run_plan(run *call, const hpgc_options *options, int64_t nodes);

/* Plans, starts the workers and makes the first progress call. If it succeeds, end the run. */
hpgc_status hpgc_run_begin(run *call, const hpgc_options *options, int64_t nodes);
void hpgc_run_end(run *call);

/* While a run waits for a callback that has heavy work, calls from that may have workers too. */
void hpgc_run_stand_aside(bool aside);

/* Runs every task of a job, unless the call is cancelled or its log cannot grow. */
hpgc_status hpgc_run_job(run *call, const job *work);

/* The job of calling `work` on each run of at most `piece` out of `count` things. */
typedef void range_function(void *context, int64_t first, int64_t end, int worker);
hpgc_status hpgc_run_ranges(run *call, const char *name, int64_t count, int64_t piece,
                            range_function *work, void *context);

/* Whether to give up. Long tasks ask every millisecond or so, which lets worker 0 report. */
bool hpgc_run_cancelled(run *call, int worker);

/* The same for code outside tasks, as a status. */
hpgc_status hpgc_run_poll(run *call);

/* Sets what the next progress call will say. For the calling thread only. */
void hpgc_run_report(run *call, const char *stage, double fraction);

/* Around a step of a longer method, which speaks for it: its reports are ignored. Steps nest. */
void hpgc_run_begin_step(run *call);
void hpgc_run_end_step(run *call);

/* Around work that must not be left half done. The callback is not asked, so it cannot cancel. */
void hpgc_run_begin_writing(run *call);
void hpgc_run_end_writing(run *call);

/* Sets the time between this thread's progress calls. With 0, tests reach every poll. */
void hpgc_run_set_pace(double seconds);

#endif
