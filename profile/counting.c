/* Cuts with the counted kernel, and adds its counts up by stage, task, level and worker. */
#include <string.h>

#include "profile/study.h"
#include "runtime/status.h"

static void add(hpgc_operations *sum, const hpgc_operations *more)
{
    for (int kind = 0; kind < HPGC_OPERATIONS; kind++)
        sum->of[kind] += more->of[kind];
}

static hpgc_operations all_stages(const task_census *row)
{
    hpgc_operations sum = {{0}};
    for (int stage = 0; stage < HPGC_STAGES; stage++)
        add(&sum, &row->stages[stage]);
    return sum;
}

static hpgc_status add_up(study *self, const census *taken, int worker_count)
{
    hpgc_counts *counts = &self->profile->counts;
    hpgc_task_counts *tasks;
    hpgc_level_counts *levels;
    hpgc_operations *workers;
    counts->task_count = taken->count;
    counts->level_count = taken->count ? taken->tasks[taken->count - 1].level + 1 : 0;
    counts->worker_count = worker_count;
    TRY(ALLOCATE(self->account, counts->task_count, tasks));
    counts->tasks = tasks;
    TRY(ALLOCATE(self->account, counts->level_count, levels));
    counts->levels = levels;
    TRY(ALLOCATE(self->account, counts->worker_count, workers));
    counts->workers = workers;

    for (int32_t task = 0; task < taken->count; task++) {
        const task_census *row = &taken->tasks[task];
        const hpgc_operations own = all_stages(row);
        tasks[task] = (hpgc_task_counts){row->level, row->worker, row->nodes, row->bytes, own};
        hpgc_level_counts *level = &levels[row->level];
        level->tasks++;
        level->working_set = greater(level->working_set, row->bytes);
        add(&level->operations, &own);
        add(&workers[row->worker], &own);
        add(&counts->operations, &own);
        for (int stage = 0; stage < HPGC_STAGES; stage++)
            add(&counts->stages[stage], &row->stages[stage]);
        for (int array = 0; array < HPGC_ARRAYS; array++) {
            counts->traffic[array].bytes_read += row->traffic[array].bytes_read;
            counts->traffic[array].bytes_written += row->traffic[array].bytes_written;
        }
    }
    return HPGC_OK;
}

/* Keeps the jobs of the last solve, whose tasks are those counted, and weighs them by the counts.
 */
static void weigh_by_operations(recording *log, const hpgc_counts *counts)
{
    int64_t first = log->job_count, kept = 0;
    for (int64_t tasks = 0; tasks < counts->task_count;) {
        const job *work = &log->jobs[--first].shape;
        tasks += strcmp(work->name, TREES_JOB) == 0 ? work->tasks : 0;
    }
    log->span_count = 0;
    for (int64_t i = 0; i < log->job_count; i++) {
        const job work = log->jobs[i].shape;
        if (i < first || strcmp(work.name, TREES_JOB) != 0) {
            hpgc_release(work.links);
            continue;
        }
        log->jobs[kept++] = (recorded_job){work, log->span_count};
        log->span_count += work.tasks;
    }
    log->job_count = kept;
    log->last_pause = 0;
    for (int task = 0; task < counts->task_count; task++)
        log->spans[task] =
            (hpgc_span){0, (double)hpgc_operations_total(&counts->tasks[task].operations)};
}

static hpgc_status count_both(study *self, census *taken)
{
    hpgc_counts *counts = &self->profile->counts;
    const hpgc_scheduler timed = self->options.scheduler;
    counts->scheduler = timed == HPGC_SCHEDULER_SWEEP ? HPGC_SCHEDULER_HIERARCHICAL : timed;
    trial own = {counts->scheduler, self->threads, taken, &self->counted};
    hpgc_study_advance(self, "counting", 1);
    TRY(hpgc_study_cut(self, &own));
    TRY(add_up(self, taken, own.cut.threads));
    weigh_by_operations(&self->counted, counts);

    hpgc_study_advance(self, "counting", 1);
    if (timed != HPGC_SCHEDULER_SERIAL)
        TRY(hpgc_study_cut(self, &(trial){HPGC_SCHEDULER_SERIAL, 1, taken}));
    for (int32_t task = 0; task < taken->count; task++) {
        const hpgc_operations whole = all_stages(&taken->tasks[task]);
        counts->serial_operations += hpgc_operations_total(&whole);
    }
    return HPGC_OK;
}

hpgc_status hpgc_count_operations(study *self)
{
    census taken = {self->account};
    const hpgc_status status = count_both(self, &taken);
    hpgc_release(taken.tasks);
    return status;
}
