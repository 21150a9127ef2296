#include "runtime/run.h"

#include "runtime/clock.h"
#include "runtime/options.h"
#include "runtime/recording.h"
#include "runtime/status.h"

/* Below this share a worker costs more to wake and to coordinate than it saves. */
enum { NODES_FOR_A_WORKER = 4096 };

static _Thread_local double report_seconds = 0.01;

/* A call made from inside a progress callback runs on its caller alone. */
static _Thread_local int calls_under_way;

hpgc_status hpgc_run_plan(run *call, const hpgc_options *options, int64_t nodes)
{
    TRY(hpgc_options_resolve(options, &call->options));
    call->own_account = (memory){call->options.allocator, call->options.memory_limit, 0, 0};
    call->account = &call->own_account;
    call->log = NULL;
    const int64_t worth = nodes / NODES_FOR_A_WORKER;
    const bool alone = worth < 2 || calls_under_way || call->options.threads == 1 ||
                       call->options.scheduler == HPGC_SCHEDULER_SERIAL;
    call->workers = alone ? 1 : (int)lesser(hpgc_threads_allowed(call->options.threads), worth);
    return HPGC_OK;
}

hpgc_status hpgc_run_begin(run *call, const hpgc_options *options, int64_t nodes)
{
    TRY(hpgc_run_plan(call, options, nodes));
    call->progress = (hpgc_progress){"starting", 0};
    call->steps = 0;
    call->writing = false;
    call->part[0] = 0;
    call->part[1] = 1;
    call->next_report = 0;
    atomic_init(&call->cancelled, false);
    hpgc_hire(&call->hired, call->workers, call->options.pin);
    call->workers = call->hired.team ? hpgc_crew_size(call->hired.team) : 1;
    calls_under_way++;
    const hpgc_status status = hpgc_run_poll(call);
    if (status != HPGC_OK)
        hpgc_run_end(call);
    return status;
}

void hpgc_run_end(run *call)
{
    calls_under_way--;
    hpgc_dismiss(&call->hired);
}

void hpgc_run_stand_aside(bool aside)
{
    calls_under_way += aside ? -1 : 1;
}

void hpgc_run_report(run *call, const char *stage, double fraction)
{
    if (call->steps)
        return;
    call->progress.stage = stage;
    fraction = call->part[0] + fraction * (call->part[1] - call->part[0]);
    if (fraction > call->progress.fraction)
        call->progress.fraction = fraction;
}

void hpgc_run_begin_step(run *call)
{
    call->steps++;
}

void hpgc_run_end_step(run *call)
{
    call->steps--;
}

void hpgc_run_begin_writing(run *call)
{
    call->writing = true;
}

void hpgc_run_end_writing(run *call)
{
    call->writing = false;
}

void hpgc_run_set_pace(double seconds)
{
    report_seconds = seconds;
}

static void report_if_due(void *context)
{
    run *call = context;
    if (!call->options.progress || call->writing || call->cancelled ||
        seconds_now() < call->next_report)
        return;
    if (call->options.progress(call->options.progress_context, &call->progress))
        call->cancelled = true;
    call->next_report = seconds_now() + report_seconds;
}

bool hpgc_run_cancelled(run *call, int worker)
{
    if (worker == 0)
        report_if_due(call);
    return atomic_load_explicit(&call->cancelled, memory_order_relaxed);
}

hpgc_status hpgc_run_poll(run *call)
{
    return hpgc_run_cancelled(call, 0) ? FAIL(HPGC_CANCELLED, "cancelled") : HPGC_OK;
}

typedef struct watched_job {
    run *call;
    const job *work;
} watched_job;

static void run_task(void *context, int32_t task, int worker)
{
    const watched_job *watched = context;
    if (!hpgc_run_cancelled(watched->call, worker))
        watched->work->work(watched->work->context, task, worker);
}

static hpgc_status run_watched(run *call, const job *work)
{
    watched_job watched = {call, work};
    if (call->workers == 1 || work->leaves <= 1 || work->light) {
        for (int32_t leaf = 0; leaf < work->leaves; leaf++)
            for (int32_t task = leaf; task != NO_TASK; task = hpgc_job_follow(work, task))
                run_task(&watched, task, 0);
    } else {
        job shared = *work;
        shared.work = run_task;
        shared.context = &watched;
        hpgc_crew_run(call->hired.team, &shared, report_if_due, call);
    }
    return call->cancelled ? hpgc_run_poll(call) : HPGC_OK;
}

typedef struct logged_job {
    const recording *log;
    const job *work;
    hpgc_span *spans;
} logged_job;

static void log_task(void *context, int32_t task, int worker)
{
    const logged_job *logged = context;
    const double start = hpgc_recording_now(logged->log);
    logged->work->work(logged->work->context, task, worker);
    logged->spans[task] = (hpgc_span){start, hpgc_recording_now(logged->log), worker};
}

hpgc_status hpgc_run_job(run *call, const job *work)
{
    if (!call->log)
        return run_watched(call, work);
    logged_job logged = {call->log, work};
    TRY(hpgc_recording_add(call->log, work, &logged.spans));
    job timed = *work;
    timed.work = log_task;
    timed.context = &logged;
    const hpgc_status status = run_watched(call, &timed);
    call->log->length = hpgc_recording_now(call->log);
    return status;
}

typedef struct range_job {
    int64_t count, piece, pieces_in_task;
    range_function *work;
    void *context;
} range_job;

static void run_ranges(void *context, int32_t task, int worker)
{
    const range_job *self = context;
    const int64_t length = self->piece * self->pieces_in_task;
    const int64_t end = lesser((task + 1) * length, self->count);
    for (int64_t first = task * length; first < end; first += self->piece)
        self->work(self->context, first, lesser(first + self->piece, end), worker);
}

hpgc_status hpgc_run_ranges(run *call, const char *name, int64_t count, int64_t piece,
                            range_function *work, void *context)
{
    const int64_t pieces = divide_up(count, piece);
    range_job self = {count, piece, pieces / INT32_MAX + 1, work, context};
    return hpgc_run_job(
        call, &(job){name, run_ranges, &self, (int32_t)divide_up(pieces, self.pieces_in_task)});
}
