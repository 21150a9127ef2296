#include "profile/study.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "runtime/clock.h"
#include "runtime/status.h"

void hpgc_study_advance(study *self, const char *stage, double steps)
{
    self->stage = stage;
    self->step = self->next_step;
    self->next_step += steps;
}

static bool pass_progress_on(void *context, const hpgc_progress *part)
{
    study *self = context;
    const double step = self->step + part->fraction * (self->next_step - self->step);
    self->fraction = fmax(self->fraction, fmin(step / self->steps, 1));
    return self->options.progress(self->options.progress_context,
                                  &(hpgc_progress){self->stage, self->fraction});
}

hpgc_options hpgc_study_options(study *self, hpgc_scheduler scheduler, int threads)
{
    hpgc_options options = self->options;
    options.scheduler = scheduler;
    options.threads = threads;
    options.progress = options.progress ? pass_progress_on : NULL;
    options.progress_context = self;
    return options;
}

hpgc_status hpgc_study_begin(study *self, hpgc_scheduler scheduler, int threads, run *call)
{
    const hpgc_options options = hpgc_study_options(self, scheduler, threads);
    TRY(hpgc_run_begin(call, &options, INT64_MAX)); /* even a small graph gets its threads */
    call->account = self->account;
    return HPGC_OK;
}

static hpgc_status cut_graph(const study *self, run *call, trial *one)
{
    const move_watcher *watcher = one->watcher;
    TRY(hpgc_cut_subject(self->given, call, watcher ? watcher->counts : NULL, self->labels,
                         &one->cut));
    return watcher ? watcher->after_cut(watcher->context, 1, -1, &one->cut) : HPGC_OK;
}

static hpgc_status label_model(const study *self, run *call, trial *one)
{
    hpgc_labelling found;
    TRY(hpgc_label_watched(self->model, &self->search, call, one->watcher, &found));
    if (isinf(found.energy.real))
        return FAIL(HPGC_INFEASIBLE, "no labelling of finite energy was found");
    one->cut = (hpgc_cut){found.energy.whole,           found.energy.real,
                          .exact = found.exact,         .scheduler = one->scheduler,
                          .simd = call->options.simd,   .threads = found.threads,
                          .lane_bits = self->lane_bits, .peak_bytes = found.peak_bytes};
    return HPGC_OK;
}

hpgc_status hpgc_study_cut(study *self, trial *one)
{
    run call;
    TRY(hpgc_study_begin(self, one->scheduler, one->threads, &call));
    for (int worker = 0; one->cpus && worker < call.workers; worker++)
        one->cpus[worker] = call.hired.cpus ? call.hired.cpus[worker] : NOT_PINNED;
    call.log = one->log;
    if (one->log)
        hpgc_recording_start(one->log);
    const double start = seconds_now();
    const hpgc_status status = (self->model ? label_model : cut_graph)(self, &call, one);
    one->seconds = seconds_now() - start;
    if (one->log)
        hpgc_recording_stop(one->log);
    hpgc_run_end(&call);
    return status;
}

/* `level` is negative for a task that is not the tree kernel's. */
static int find_phase(study *self, const char *job_name, int level)
{
    hpgc_phase wanted = {""}, *phases = self->held->phases;
    if (level < 0)
        snprintf(wanted.name, sizeof wanted.name, "%s", job_name);
    else
        snprintf(wanted.name, sizeof wanted.name, "level %d", level);
    int *count = &self->profile->phase_count;
    for (int phase = 0; phase < *count; phase++)
        if (strcmp(phases[phase].name, wanted.name) == 0 || phase == MAX_PHASES - 1)
            return phase;
    phases[*count] = wanted;
    return (*count)++;
}

void hpgc_sort_into_phases(study *self, recording *log, bool timing)
{
    const hpgc_counts *counts = &self->profile->counts;
    int64_t tree_tasks = 0; /* a solve that is tried again goes through the same ones again */
    for (int64_t i = 0; i < log->job_count; i++) {
        const job *work = &log->jobs[i].shape;
        const bool trees = strcmp(work->name, TREES_JOB) == 0;
        for (int32_t task = 0, phase = 0, previous = 0; task < work->tasks; task++) {
            const int level = trees ? counts->tasks[tree_tasks++ % counts->task_count].level : -1;
            if (task == 0 || level != previous)
                phase = find_phase(self, work->name, level);
            previous = level;
            hpgc_span *when = &log->spans[log->jobs[i].first + task];
            when->phase = phase;
            if (timing) {
                self->held->phases[phase].tasks++;
                self->held->phases[phase].seconds += when->end - when->start;
            }
        }
    }
}
