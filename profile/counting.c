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

/* A counted trial. A model's cuts all have the same tasks, whose counts add up. */
typedef struct counting {
    study *self;
    census taken;
    int move_room;
} counting;

static hpgc_status allocate_counts(study *self, const census *taken)
{
    hpgc_counts *counts = &self->profile->counts;
    counts->task_count = taken->count;
    counts->level_count = taken->count ? taken->tasks[taken->count - 1].level + 1 : 0;
    counts->worker_count = self->threads;
    TRY(ALLOCATE(self->account, counts->task_count, counts->tasks));
    TRY(ALLOCATE(self->account, counts->level_count, counts->levels));
    TRY(ALLOCATE(self->account, counts->worker_count, counts->workers));
    for (int32_t task = 0; task < taken->count; task++)
        ((hpgc_level_counts *)counts->levels)[taken->tasks[task].level].tasks++;
    return HPGC_OK;
}

static void add_up(hpgc_counts *counts, const census *taken)
{
    hpgc_task_counts *tasks = (hpgc_task_counts *)counts->tasks;
    hpgc_level_counts *levels = (hpgc_level_counts *)counts->levels;
    hpgc_operations *workers = (hpgc_operations *)counts->workers;
    for (int32_t task = 0; task < taken->count; task++) {
        const task_census *row = &taken->tasks[task];
        const hpgc_operations own = all_stages(row);
        tasks[task] = (hpgc_task_counts){row->level, row->worker, row->nodes, row->bytes,
                                         tasks[task].operations};
        add(&tasks[task].operations, &own);
        hpgc_level_counts *level = &levels[row->level];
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
}

static hpgc_operations all_tasks(const census *taken)
{
    hpgc_operations sum = {{0}};
    for (int32_t task = 0; task < taken->count; task++) {
        const hpgc_operations own = all_stages(&taken->tasks[task]);
        add(&sum, &own);
    }
    return sum;
}

enum { WEIGHED = -1 }; /* the phase of a span that is in operations */

/*
 * The latest tasks of the tree kernel are those that were counted: a solve may have been tried
 * twice.
 */
static void weigh_latest(recording *log, const census *taken)
{
    for (int64_t i = log->job_count - 1, task = taken->count; task > 0; i--) {
        const recorded_job *work = &log->jobs[i];
        for (int32_t own = work->shape.tasks;
             own > 0 && strcmp(work->shape.name, TREES_JOB) == 0;) {
            const hpgc_operations operations = all_stages(&taken->tasks[--task]);
            log->spans[work->first + --own] =
                (hpgc_span){0, (double)hpgc_operations_total(&operations), 0, WEIGHED};
        }
    }
}

static void keep_weighed(recording *log)
{
    int64_t kept = 0;
    log->span_count = 0;
    for (int64_t i = 0; i < log->job_count; i++) {
        const recorded_job work = log->jobs[i];
        if (!work.shape.tasks || log->spans[work.first].phase != WEIGHED) {
            hpgc_release(work.shape.links);
            continue;
        }
        log->jobs[kept++] = (recorded_job){work.shape, log->span_count};
        memmove(&log->spans[log->span_count], &log->spans[work.first],
                (size_t)work.shape.tasks * sizeof(hpgc_span));
        log->span_count += work.shape.tasks;
    }
    log->job_count = kept;
    log->last_pause = 0;
}

static hpgc_status add_move(counting *work, hpgc_move_counts row)
{
    hpgc_profile *profile = work->self->profile;
    hpgc_move_counts *moves = (hpgc_move_counts *)profile->moves;
    if (profile->move_count == work->move_room) {
        TRY(ALLOCATE(work->self->account, work->move_room = 2 * work->move_room + 64, moves));
        for (int i = 0; i < profile->move_count; i++)
            moves[i] = profile->moves[i];
        hpgc_release((void *)profile->moves);
        profile->moves = moves;
    }
    moves[profile->move_count++] = row;
    return HPGC_OK;
}

static hpgc_status count_cut(void *context, int cycle, int label, const hpgc_cut *cut)
{
    counting *work = context;
    study *self = work->self;
    hpgc_counts *counts = &self->profile->counts;
    if (!counts->worker_count)
        TRY(allocate_counts(self, &work->taken));
    if (work->taken.count != counts->task_count)
        return FAIL(HPGC_INVALID,
                    "the moves' graphs differ in their blocks, so their counts cannot be added");
    add_up(counts, &work->taken);
    weigh_latest(&self->counted, &work->taken);
    self->lane_bits = (int)greater(self->lane_bits, cut->lane_bits);
    return self->model ? add_move(work, (hpgc_move_counts){cycle, label, cut->sink_nodes,
                                                           all_tasks(&work->taken)})
                       : HPGC_OK;
}

static hpgc_status count_serial_cut(void *context, int cycle, int label, const hpgc_cut *cut)
{
    const counting *work = context;
    const hpgc_operations whole = all_tasks(&work->taken);
    (void)cycle;
    (void)label;
    (void)cut;
    work->self->profile->counts.serial_operations += hpgc_operations_total(&whole);
    return HPGC_OK;
}

static hpgc_status count_both(counting *work)
{
    study *self = work->self;
    hpgc_counts *counts = &self->profile->counts;
    const hpgc_scheduler timed = self->options.scheduler;
    counts->scheduler = counted_scheduler(timed);
    trial own = {counts->scheduler, self->threads, &(move_watcher){&work->taken, count_cut, work},
                 &self->counted};
    hpgc_study_advance(self, "counting", 1);
    TRY(hpgc_study_cut(self, &own));
    if (!counts->tasks)
        return FAIL(HPGC_INVALID, "the method makes no cuts, so there is nothing to profile");
    counts->worker_count = own.cut.threads;
    keep_weighed(&self->counted);

    hpgc_study_advance(self, "counting", 1);
    if (timed != HPGC_SCHEDULER_SERIAL)
        return hpgc_study_cut(self,
                              &(trial){HPGC_SCHEDULER_SERIAL, 1,
                                       &(move_watcher){&work->taken, count_serial_cut, work}});
    counts->serial_operations = hpgc_operations_total(&counts->operations);
    return HPGC_OK;
}

hpgc_status hpgc_count_operations(study *self)
{
    counting work = {self, {self->account}};
    const hpgc_status status = count_both(&work);
    hpgc_release(work.taken.tasks);
    return status;
}
