/*
 * Cuts on real threads. Runs that are timed are not recorded, so that the log costs them nothing.
 */
#include <math.h>

#include "profile/study.h"
#include "runtime/status.h"

enum { USUAL_RUNS = 5 };
static const double ENOUGH_SECONDS = 1;

static hpgc_status repeat_cut(study *self, trial *one, recording *fastest, hpgc_timing *time)
{
    const int asked = self->profile->experiment.repeat, runs = asked ? asked : USUAL_RUNS;
    double slowest = 0, spent = 0;
    *time = (hpgc_timing){INFINITY};
    for (; time->runs < runs && (asked || spent < ENOUGH_SECONDS); time->runs++) {
        recording log = {self->account};
        one->log = fastest ? &log : NULL;
        hpgc_study_advance(self, fastest ? "recording" : "timing", 1.0 / runs);
        const hpgc_status status = hpgc_study_cut(self, one);
        one->log = NULL;
        if (fastest && status == HPGC_OK)
            hpgc_recording_keep_fastest(fastest, &log);
        hpgc_recording_clear(&log);
        TRY(status);
        time->seconds = fmin(time->seconds, one->seconds);
        slowest = fmax(slowest, one->seconds);
        spent += one->seconds;
    }
    hpgc_study_advance(self, "timing", 1 - (double)time->runs / runs);
    time->spread = slowest / time->seconds - 1;
    return HPGC_OK;
}

/* A row whose threads cannot all be had is left to the model. */
static hpgc_status time_row(study *self, hpgc_scaling *row)
{
    hpgc_profile *profile = self->profile;
    trial one = {self->options.scheduler, row->pes};
    TRY(ALLOCATE(self->account, row->pes, one.cpus));
    row->cpus = one.cpus;
    TRY(repeat_cut(self, &one, NULL, &row->time));
    if (one.cut.threads < row->pes) {
        hpgc_release(one.cpus);
        *row = (hpgc_scaling){row->pes, true};
    } else if (row->pes > profile->cut.threads) {
        profile->cut = one.cut;
        profile->most_threads = row->time;
    }
    return HPGC_OK;
}

static hpgc_status time_rows(study *self)
{
    hpgc_profile *profile = self->profile;
    for (int i = 0; i < profile->scaling_count; i++) {
        hpgc_scaling *row = &self->rows[i];
        if (!row->modelled)
            TRY(time_row(self, row));
        if (row->pes == 1 && !profile->one_pe.runs)
            profile->one_pe = row->time;
    }
    if (profile->one_pe.runs)
        return HPGC_OK;
    hpgc_scaling alone = {1};
    const hpgc_status status = time_row(self, &alone);
    hpgc_release((void *)alone.cpus);
    profile->one_pe = alone.time;
    return status;
}

static hpgc_status record_timeline(study *self)
{
    recording log = {self->account};
    trial one = {self->options.scheduler, self->profile->cut.threads, .log = &log};
    const hpgc_status status = hpgc_study_cut(self, &one);
    if (status == HPGC_OK) {
        hpgc_sort_into_phases(self, &log, false);
        self->profile->timelines[self->profile->timeline_count++] = (hpgc_timeline){
            one.cut.threads, false, HPGC_WEIGHT_TIME, log.length, log.span_count, log.spans};
        log.spans = NULL;
    }
    hpgc_recording_clear(&log);
    return status;
}

hpgc_status hpgc_time_cuts(study *self)
{
    hpgc_profile *profile = self->profile;
    const hpgc_scheduler scheduler = self->options.scheduler;
    TRY(repeat_cut(self, &(trial){scheduler, 1}, &self->timed, &(hpgc_timing){0}));
    hpgc_sort_into_phases(self, &self->timed, true);
    TRY(time_rows(self));
    profile->serial = profile->one_pe;
    if (scheduler != HPGC_SCHEDULER_SERIAL)
        TRY(repeat_cut(self, &(trial){HPGC_SCHEDULER_SERIAL, 1}, NULL, &profile->serial));
    hpgc_study_advance(self, "recording", 1);
    return record_timeline(self);
}
