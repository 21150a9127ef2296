/* Replays the recordings for each count of PEs, and works out the speed-ups. */
#include "profile/replay.h"
#include "profile/study.h"
#include "runtime/status.h"

/* A graph without nodes has no work, and so no speed-up. */
static double times_as_long(double longer, double shorter)
{
    return shorter > 0 ? longer / shorter : 1;
}

static bool weighs_time(const study *self)
{
    return self->profile->experiment.weight == HPGC_WEIGHT_TIME;
}

static int usable(const study *self, int pes)
{
    return self->options.scheduler == HPGC_SCHEDULER_SERIAL ? 1 : pes;
}

/* A recording is not quite as long as a plain run, so the model is scaled to agree on one PE. */
static double scale_of(const study *self)
{
    double recorded = self->timed.last_pause;
    for (int64_t i = 0; i < self->timed.job_count; i++)
        recorded += self->timed.jobs[i].pause;
    self->profile->unshared_seconds = recorded;
    for (int phase = 0; phase < self->profile->phase_count; phase++)
        recorded += self->profile->phases[phase].seconds;
    return times_as_long(self->profile->one_pe.seconds, recorded);
}

static hpgc_status model_row(const study *self, run *call, double scale, hpgc_span *placed,
                             hpgc_scaling *row)
{
    const hpgc_profile *profile = self->profile;
    const hpgc_counts *counts = &profile->counts;
    const hpgc_experiment *asked = &profile->experiment;
    const double one_pe = profile->one_pe.seconds;
    double operations, seconds;
    TRY(hpgc_replay(&self->counted, usable(self, row->pes), call, placed, &operations));
    row->path_operations = (int64_t)operations;
    row->cycles_per_task =
        asked->clock * row->pes /
        (asked->frame_rate * asked->labels * (double)greater(counts->task_count, 1));
    if (weighs_time(self)) {
        TRY(hpgc_replay(&self->timed, usable(self, row->pes), call, placed, &seconds));
        row->model_speedup = times_as_long(one_pe, scale * seconds);
    } else {
        row->model_speedup =
            times_as_long((double)hpgc_operations_total(&counts->operations), operations);
    }
    row->model_seconds = one_pe / row->model_speedup;
    if (row->modelled)
        row->time.seconds = row->model_seconds;
    row->speedup = row->modelled ? row->model_speedup : times_as_long(one_pe, row->time.seconds);
    row->over_serial = row->modelled && !weighs_time(self)
                           ? times_as_long((double)counts->serial_operations, operations)
                           : times_as_long(profile->serial.seconds, row->time.seconds);
    return HPGC_OK;
}

static void find_critical_paths(const study *self, double scale, hpgc_span *placed)
{
    hpgc_profile *profile = self->profile;
    hpgc_counts *counts = &profile->counts;
    hpgc_level_counts *levels = (hpgc_level_counts *)counts->levels;
    counts->critical_operations = (int64_t)hpgc_critical_path(&self->counted, placed);
    for (int64_t task = 0; task < self->counted.span_count; task++)
        if (placed[task].worker != OFF_THE_PATH)
            levels[counts->tasks[task % counts->task_count].level].critical_operations +=
                (int64_t)self->counted.spans[task].end;
    profile->critical_seconds = profile->one_pe.seconds;
    if (!weighs_time(self))
        profile->critical_seconds /=
            times_as_long((double)hpgc_operations_total(&counts->operations),
                          (double)counts->critical_operations);
    else if (self->options.scheduler != HPGC_SCHEDULER_SERIAL)
        profile->critical_seconds = scale * hpgc_critical_path(&self->timed, placed);
}

static void stretch(hpgc_timeline *line, hpgc_span *spans, double scale)
{
    line->length *= scale;
    for (int64_t i = 0; i < line->span_count; i++) {
        spans[i].start *= scale;
        spans[i].end *= scale;
    }
}

static hpgc_status model_all(study *self, run *call)
{
    hpgc_profile *profile = self->profile;
    hpgc_timeline *widest = &profile->timelines[1];
    hpgc_span *placed;
    TRY(ALLOCATE(self->account, greater(self->timed.span_count, self->counted.span_count), placed));
    widest->spans = placed;
    const double scale = scale_of(self);
    find_critical_paths(self, scale, placed);
    for (int i = 0; i < profile->scaling_count; i++) {
        hpgc_run_report(call, "modelling", (double)i / profile->scaling_count);
        TRY(model_row(self, call, scale, placed, &self->rows[i]));
        if (self->rows[i].modelled)
            widest->pes = (int)greater(widest->pes, self->rows[i].pes);
    }
    if (!widest->pes)
        return HPGC_OK;

    if (!weighs_time(self))
        hpgc_sort_into_phases(self, &self->counted, false);
    const recording *log = weighs_time(self) ? &self->timed : &self->counted;
    widest->modelled = true;
    widest->unit = profile->experiment.weight;
    widest->span_count = log->span_count;
    profile->timeline_count++;
    TRY(hpgc_replay(log, usable(self, widest->pes), call, placed, &widest->length));
    if (weighs_time(self))
        stretch(widest, placed, scale);
    return HPGC_OK;
}

hpgc_status hpgc_model_scaling(study *self)
{
    run call;
    hpgc_study_advance(self, "modelling", 1);
    TRY(hpgc_study_begin(self, self->options.scheduler, 1, &call));
    const hpgc_status status = model_all(self, &call);
    hpgc_run_end(&call);
    return status;
}
