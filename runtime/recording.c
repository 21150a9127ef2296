#include "runtime/recording.h"

#include <math.h>
#include <string.h>

#include "runtime/clock.h"
#include "runtime/status.h"

double hpgc_recording_now(const recording *log)
{
    return seconds_now() - log->origin;
}

void hpgc_recording_start(recording *log)
{
    log->origin = seconds_now();
}

void hpgc_recording_stop(recording *log)
{
    log->last_pause = hpgc_recording_now(log) - log->length;
    log->length += log->last_pause;
}

void hpgc_recording_clear(recording *log)
{
    for (int64_t i = 0; i < log->job_count; i++)
        hpgc_release(log->jobs[i].shape.links);
    hpgc_release(log->jobs);
    hpgc_release(log->spans);
    *log = (recording){log->account};
}

static hpgc_status make_room(memory *account, int64_t wanted, size_t item_bytes, int64_t *room,
                             void *pointer)
{
    void *older, *larger;
    if (wanted <= *room)
        return HPGC_OK;
    const int64_t count = greater(wanted, 2 * *room);
    TRY(hpgc_allocate(account, (size_t)count, item_bytes, &larger));
    memcpy(&older, pointer, sizeof older);
    if (older)
        memcpy(larger, older, (size_t)*room * item_bytes);
    hpgc_release(older);
    memcpy(pointer, &larger, sizeof larger);
    *room = count;
    return HPGC_OK;
}

hpgc_status hpgc_recording_add(recording *log, const job *work, hpgc_span **spans)
{
    recorded_job added = {{work->name, .leaves = work->leaves,
                           .tasks = work->links ? work->tasks : work->leaves,
                           .no_stealing = work->no_stealing, .light = work->light},
                          log->span_count,
                          hpgc_recording_now(log) - log->length};
    const int32_t tasks = added.shape.tasks;
    TRY(make_room(log->account, log->job_count + 1, sizeof added, &log->job_room, &log->jobs));
    TRY(make_room(log->account, log->span_count + tasks + 1, sizeof **spans, &log->span_room,
                  &log->spans));
    if (work->links) {
        TRY(ALLOCATE(log->account, tasks, added.shape.links));
        memcpy(added.shape.links, work->links, (size_t)tasks * sizeof *work->links);
    }
    log->jobs[log->job_count++] = added;
    log->span_count += tasks;
    *spans = log->spans + added.first;
    return HPGC_OK;
}

void hpgc_recording_keep_fastest(recording *log, recording *other)
{
    if (!log->jobs || log->job_count != other->job_count || log->span_count != other->span_count) {
        const recording older = *log;
        *log = *other;
        *other = older;
        return;
    }
    for (int64_t i = 0; i < log->job_count; i++)
        log->jobs[i].pause = fmin(log->jobs[i].pause, other->jobs[i].pause);
    log->last_pause = fmin(log->last_pause, other->last_pause);
    for (int64_t i = 0; i < log->span_count; i++) {
        hpgc_span *kept = &log->spans[i];
        kept->end = fmin(kept->end, kept->start + (other->spans[i].end - other->spans[i].start));
    }
}
