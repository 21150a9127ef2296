/*
 * The caller is worker 0 of its crew, but never enters an OpenMP region: that would share the
 * host's thread pool, leave our pins on the host's threads, and hang in a forked child. Instead a
 * lead thread opens one region for the crew's whole life, and sleeps in the caller's seat.
 *
 * So a solve keeps its control flow, callbacks and allocations on the caller's thread, and starts
 * at once. A job is over when its tasks are, not when every helper has seen it: one that is slow to
 * wake, or has no CPU, delays nobody.
 */
#include "runtime/crew.h"

#include <ctype.h>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <hpgc/options.h>

#include "runtime/beacon.h"
#include "runtime/quota.h"
#include "runtime/topology.h"

static const double POLL_SECONDS = 0.005;

struct crew {
    beacon posted, finished, staffed, dismissed;
    alignas(CACHE_LINE) atomic_int unfinished; /* leaves */
    alignas(CACHE_LINE) const job *current;
    atomic_int size, arrived;
    atomic_bool stopping;
    pthread_t lead;
    cpu_mask allowed;
    int cpus[HPGC_MAX_THREADS];
    queue queues[];
};

bool hpgc_openmp_binds(void)
{
    return omp_get_proc_bind() != omp_proc_bind_false;
}

/* OpenMP's binding shrinks the caller's own mask to one place, so then the places are counted. */
static int usable_cpus(void)
{
    int cpus = 0;
    for (int place = 0; hpgc_openmp_binds() && place < omp_get_num_places(); place++)
        cpus += omp_get_place_num_procs(place);
    if (cpus)
        return cpus;
    const cpu_mask allowed = hpgc_allowed_cpus();
    return hpgc_count_cpus(&allowed);
}

int hpgc_threads_allowed(int wanted)
{
    if (omp_in_parallel())
        return 1;
    const int64_t threads =
        wanted ? wanted : lesser(lesser(usable_cpus(), hpgc_cpu_quota()), omp_get_max_threads());
    return (int)clamp(threads, 1, lesser(omp_get_thread_limit(), HPGC_MAX_THREADS));
}

/* Works until no leaf is left. Returns whether this worker's were the last to end. */
static bool work_through(crew *team, int worker)
{
    int leaves = 0;
    for (int32_t task; (task = hpgc_job_claim(team->queues, team->size, worker)) != NO_TASK;) {
        const job *work = team->current; /* it cannot end while we hold one of its leaves */
        for (; task != NO_TASK; task = hpgc_job_follow(work, task))
            work->work(work->context, task, worker);
        leaves++;
    }
    return leaves && atomic_fetch_sub(&team->unfinished, leaves) == leaves;
}

void hpgc_crew_run(crew *team, const job *work, void (*poll)(void *), void *context)
{
    const unsigned seen = team->finished.count;
    team->current = work;
    atomic_store_explicit(&team->unfinished, work->leaves, memory_order_relaxed);
    hpgc_job_deal(work, team->queues, team->size);
    hpgc_beacon_flash(&team->posted);
    if (!work_through(team, 0))
        while (hpgc_beacon_await(&team->finished, seen, POLL_SECONDS) == seen)
            poll(context);
}

/* A thread that is still inside libomp when the process exits crashes, so a crew waits for all. */
static void arrive(crew *team)
{
    const int threads = omp_get_num_threads();
    if (++team->arrived == threads)
        hpgc_beacon_flash(&team->staffed);
}

static void help(crew *team, int worker)
{
    const bool bound = hpgc_openmp_binds();
    arrive(team);
    unsigned seen = hpgc_beacon_await(&team->posted, 0, 0);
    if (team->cpus[worker] != NOT_PINNED)
        hpgc_bind_to_cpu(team->cpus[worker]);
    else if (!bound) /* libomp gives new threads the mask that it first saw */
        hpgc_bind_to_mask(&team->allowed);
    for (; !team->stopping; seen = hpgc_beacon_await(&team->posted, seen, 0))
        if (work_through(team, worker))
            hpgc_beacon_flash(&team->finished);
}

/* OMP_STACKSIZE in bytes: a number with a unit of B, K (the default), M or G. 0 if not set. */
static size_t openmp_stack_size(void)
{
    const char *text = getenv("OMP_STACKSIZE");
    if (!text)
        return 0;
    static const char UNITS[] = "BKMG";
    char *unit;
    const size_t number = strtoul(text, &unit, 10);
    unit += strspn(unit, " \t");
    const char *known = *unit ? strchr(UNITS, toupper((unsigned char)*unit)) : NULL;
    return number << 10 * (known ? known - UNITS : 1);
}

static void *stand_by(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/*
 * libgomp prints and exits when it cannot create a thread, so try them first. If some are missing,
 * resources are short, and half are left for the host.
 */
static int obtainable_helpers(int wanted)
{
    pthread_t probes[HPGC_MAX_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (openmp_stack_size())
        pthread_attr_setstacksize(&attributes, openmp_stack_size());
    pthread_mutex_lock(&gate);
    int had = 0;
    while (had <= wanted && pthread_create(&probes[had], &attributes, stand_by, &gate) == 0)
        had++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < had; i++)
        pthread_join(probes[i], NULL);
    pthread_attr_destroy(&attributes);
    return had > wanted ? wanted : had / 2;
}

static void *lead(void *context)
{
    crew *team = context;
#pragma omp parallel num_threads(1 + obtainable_helpers(team->size - 1)) default(none) shared(team)
    if (omp_get_thread_num() == 0) {
        team->size = omp_get_num_threads();
        arrive(team);
        hpgc_beacon_await(&team->dismissed, 0, 0);
    } else {
        help(team, omp_get_thread_num());
    }
    return NULL;
}

static void for_each_beacon(crew *team, void (*action)(beacon *))
{
    action(&team->posted);
    action(&team->finished);
    action(&team->staffed);
    action(&team->dismissed);
}

static void discard(crew *team)
{
    for_each_beacon(team, hpgc_beacon_destroy);
    free(team);
}

crew *hpgc_crew_start(int size, const int *cpus)
{
    const size_t bytes = sizeof(crew) + (size_t)size * sizeof(queue);
    crew *team = aligned_alloc(CACHE_LINE, bytes);
    if (!team)
        return NULL;
    memset(team, 0, bytes);
    for_each_beacon(team, hpgc_beacon_init);
    team->size = size;
    team->allowed = hpgc_allowed_cpus();
    memcpy(team->cpus, cpus, (size_t)size * sizeof *cpus);

    /* New threads inherit the signal mask, and signals are the host's business. */
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    const int error = pthread_create(&team->lead, NULL, lead, team);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (error) {
        discard(team);
        return NULL;
    }
    hpgc_beacon_await(&team->staffed, 0, 0);
    return team;
}

void hpgc_crew_stop(crew *team)
{
    team->stopping = true;
    hpgc_beacon_flash(&team->posted);
    hpgc_beacon_flash(&team->dismissed);
    pthread_join(team->lead, NULL);
    discard(team);
}

int hpgc_crew_size(const crew *team)
{
    return team->size;
}
