/*
 * A job is a set of tasks, and the policy that hands them to workers.
 *
 * The first `leaves` tasks are ready at once. Each worker owns an equal run of them, so
 * neighbouring tasks meet on one core, and comes back to the same memory job after job. One that
 * runs dry takes from the far end of the nearest run that has any left. The other tasks form a tree
 * over the leaves: the worker that ends a task's last child goes on to that task, so nothing ever
 * waits.
 *
 * Real workers and the replay's virtual ones share this code.
 */
#ifndef HPGC_RUNTIME_JOB_H
#define HPGC_RUNTIME_JOB_H

#include <stdalign.h>
#include <stdatomic.h>

#include "runtime/base.h"

enum { NO_TASK = -1 };

typedef void task_function(void *context, int32_t task, int worker);

typedef struct task_link {
    int32_t parent; /* or NO_TASK */
    int32_t children;
    atomic_int ended; /* of those children; 0 between jobs */
} task_link;

typedef struct job {
    const char *name;
    task_function *work;
    void *context;
    int32_t leaves;
    int32_t tasks;    /* with `links`: the leaves and the tasks above them */
    task_link *links; /* NULL if there are only leaves */
    bool no_stealing;
    bool light; /* too little work to be worth telling the other workers */
} job;

/* One worker's unclaimed leaves, packed so that a claim is one atomic exchange. */
typedef struct queue {
    alignas(CACHE_LINE) _Atomic uint64_t leaves;
} queue;

/* Shares out the leaves. What was written before is visible to whoever claims one. */
void hpgc_job_deal(const job *dealt, queue *queues, int workers);

/* A leaf for `worker`, or NO_TASK. Does not need the job, which may have ended long ago. */
int32_t hpgc_job_claim(queue *queues, int workers, int worker);

/* Ends `task`. Returns its parent if that is now ready, otherwise NO_TASK. */
int32_t hpgc_job_follow(const job *running, int32_t task);

#endif
