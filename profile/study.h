/* A profile in the making. It is counted, then timed, then modelled. */
#ifndef HPGC_PROFILE_STUDY_H
#define HPGC_PROFILE_STUDY_H

#include "energy/optimiser.h"
#include "graph/cuts.h"
#include "runtime/recording.h"
#include "schedulers/merging.h"

enum { MAX_PHASES = MAX_LEVELS + 32 };

/* What the caller gets the first member of. */
typedef struct held_profile {
    hpgc_profile shown;
    memory account;
    hpgc_phase phases[MAX_PHASES];
} held_profile;

typedef struct study {
    const subject *given;
    const hpgc_model *model; /* if not NULL, it stands in for the subject's graph */
    hpgc_search search;
    hpgc_options options; /* the caller's, with the scheduler and the pinning decided */
    memory *account;
    held_profile *held;
    hpgc_profile *profile;
    hpgc_scaling *rows;
    uint8_t *labels;
    int lane_bits;     /* the widest of any counted cut */
    int threads;       /* the most that are to run */
    recording timed;   /* on one thread */
    recording counted; /* only the counted tasks, whose spans are in operations */

    /* Progress is in steps, of which the current part of the work has those up to `next_step`. */
    const char *stage;
    double step, next_step, steps;
    double fraction;
} study;

/* The sweep kernel is not counted. */
INLINE hpgc_scheduler counted_scheduler(hpgc_scheduler timed)
{
    return timed == HPGC_SCHEDULER_SWEEP ? HPGC_SCHEDULER_HIERARCHICAL : timed;
}

/* Begins a part of the work that takes this share of a step. */
void hpgc_study_advance(study *self, const char *stage, double steps);

/* Options for a call that reports its progress as a part of the study's. */
hpgc_options hpgc_study_options(study *self, hpgc_scheduler scheduler, int threads);

/* Begins a run with them, which draws on the study's memory. */
hpgc_status hpgc_study_begin(study *self, hpgc_scheduler scheduler, int threads, run *call);

/* One cut, or one run of a model. */
typedef struct trial {
    hpgc_scheduler scheduler;
    int threads;
    const move_watcher *watcher; /* told of every cut; each of these three may be NULL */
    recording *log;
    int *cpus;
    /* Results: */
    hpgc_cut cut;
    double seconds;
} trial;

hpgc_status hpgc_study_cut(study *self, trial *one);

/* Gives each span its phase. With `timing`, the phases get the tasks and their times. */
void hpgc_sort_into_phases(study *self, recording *log, bool timing);

enum { FIXED_STEPS = 6 }; /* that these three take, beside one for each row that is timed */

hpgc_status hpgc_count_operations(study *self);
hpgc_status hpgc_time_cuts(study *self);
hpgc_status hpgc_model_scaling(study *self);

#endif
