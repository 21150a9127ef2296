#include "profile/replay.h"

#include <math.h>

#include "runtime/status.h"

enum { TASKS_BETWEEN_POLLS = 1024 };

typedef struct machine {
    run *call;
    queue *queues;
    double now;
    /* For the current job: */
    const job *work;
    const hpgc_span *recorded;
    hpgc_span *placed;
    int pes, busy;
    int32_t unclaimed;
    int32_t running[HPGC_MAX_THREADS]; /* the first `busy`, in any order */
} machine;

static hpgc_span moved_to(hpgc_span span, double start, int worker)
{
    return (hpgc_span){start, start + (span.end - span.start), worker, span.phase};
}

/* Starts `task` on a PE, or if there is none a leaf that the PE can claim. */
static void occupy(machine *self, int pe, int32_t task)
{
    if (task == NO_TASK && self->unclaimed) {
        task = hpgc_job_claim(self->queues, self->pes, pe);
        self->unclaimed -= task != NO_TASK;
    }
    if (task == NO_TASK)
        return;
    self->placed[task] = moved_to(self->recorded[task], self->now, pe);
    self->running[self->busy++] = task;
}

/* Ties go to the lowest PE. */
static int32_t end_next_task(machine *self)
{
    int first = 0;
    for (int i = 1; i < self->busy; i++) {
        const hpgc_span *own = &self->placed[self->running[i]];
        const hpgc_span *best = &self->placed[self->running[first]];
        if (own->end < best->end || (own->end == best->end && own->worker < best->worker))
            first = i;
    }
    const int32_t task = self->running[first];
    self->running[first] = self->running[--self->busy];
    self->now = self->placed[task].end;
    return task;
}

static hpgc_status replay_job(machine *self)
{
    hpgc_job_deal(self->work, self->queues, self->pes);
    self->unclaimed = self->work->leaves;
    /* A PE with a share of its own gets to it before an idle one can steal it. */
    const int owners = (int)lesser(self->pes, self->work->leaves);
    for (int i = 0; i < owners; i++)
        occupy(self, (int)((int64_t)i * self->pes / owners), NO_TASK);
    for (int32_t ended = 0; self->busy; ended++) {
        const int32_t task = end_next_task(self);
        occupy(self, self->placed[task].worker, hpgc_job_follow(self->work, task));
        if (ended % TASKS_BETWEEN_POLLS == 0)
            TRY(hpgc_run_poll(self->call));
    }
    return HPGC_OK;
}

hpgc_status hpgc_replay(const recording *log, int pes, run *call, hpgc_span *placed, double *length)
{
    machine self = {call};
    TRY(ALLOCATE(call->account, pes, self.queues));
    hpgc_status status = HPGC_OK;
    for (int64_t i = 0; i < log->job_count && status == HPGC_OK; i++) {
        const recorded_job *next = &log->jobs[i];
        self.work = &next->shape;
        self.recorded = log->spans + next->first;
        self.placed = placed + next->first;
        self.pes = next->shape.light ? 1 : pes;
        self.now += next->pause;
        status = replay_job(&self);
    }
    hpgc_release(self.queues);
    *length = self.now + log->last_pause;
    return status;
}

/* The task that has to wait for this one. It has a greater number. */
static int32_t successor(const job *work, int32_t task)
{
    if (work->light)
        return task + 1 < work->tasks ? task + 1 : NO_TASK;
    return work->links ? work->links[task].parent : NO_TASK;
}

static double longest_chain(const job *work, const hpgc_span *recorded, double now,
                            hpgc_span *placed)
{
    for (int32_t task = 0; task < work->tasks; task++)
        placed[task].start = now;
    for (int32_t task = 0; task < work->tasks; task++) {
        placed[task] = moved_to(recorded[task], placed[task].start, OFF_THE_PATH);
        const int32_t next = successor(work, task);
        if (next != NO_TASK)
            placed[next].start = fmax(placed[next].start, placed[task].end);
        now = fmax(now, placed[task].end);
    }
    int32_t waiting = NO_TASK;
    for (int32_t task = work->tasks - 1; task >= 0; task--)
        if (successor(work, task) == waiting &&
            placed[task].end == (waiting == NO_TASK ? now : placed[waiting].start))
            placed[waiting = task].worker = 0;
    return now;
}

double hpgc_critical_path(const recording *log, hpgc_span *placed)
{
    double now = 0;
    for (int64_t i = 0; i < log->job_count; i++) {
        const recorded_job *next = &log->jobs[i];
        now = longest_chain(&next->shape, log->spans + next->first, now + next->pause,
                            placed + next->first);
    }
    return now + log->last_pause;
}
