#include "runtime/hire.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_CREWS = 4 };

static struct {
    pthread_mutex_t lock;
    hire idle[KEPT_CREWS]; /* the oldest first */
    int idle_count;
    atomic_int busy;
    unsigned forks;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_pool(void)
{
    pthread_mutex_lock(&pool.lock);
}

static void unlock_pool(void)
{
    pthread_mutex_unlock(&pool.lock);
}

/* A forked child has none of the threads. Their few kilobytes stay behind, unused. */
static void forget_crews(void)
{
    pool.idle_count = 0;
    pool.busy = 0;
    pool.forks++;
    unlock_pool();
}

static void watch_forks(void)
{
    pthread_atfork(lock_pool, unlock_pool, forget_crews);
}

static hire take_idle(int index)
{
    const hire taken = pool.idle[index];
    pool.idle_count--;
    memmove(&pool.idle[index], &pool.idle[index + 1],
            (size_t)(pool.idle_count - index) * sizeof(hire));
    return taken;
}

static bool same_terms(const hire *a, const hire *b)
{
    return a->size == b->size && memcmp(&a->allowed, &b->allowed, sizeof a->allowed) == 0 &&
           memcmp(a->cpus, b->cpus, (size_t)a->size * sizeof *a->cpus) == 0;
}

static crew *find_idle(const hire *terms)
{
    hire found = {0};
    lock_pool();
    for (int i = 0; i < pool.idle_count && !found.team; i++)
        if (same_terms(&pool.idle[i], terms))
            found = take_idle(i);
    unlock_pool();
    free(found.cpus);
    return found.team;
}

/*
 * When asked to pin, hold the caller on its CPU. By default only move it there, off the helpers'
 * CPUs: the kernel has no reason to move it again, and its callbacks see the mask that it came
 * with.
 */
static void seat_caller(hire *terms, bool hold)
{
    const int cpu = terms->cpus[0];
    if (cpu == NOT_PINNED || (!hold && hpgc_current_cpu() == cpu))
        return;
    hpgc_bind_to_cpu(cpu);
    terms->holds_caller = hold;
    if (!hold)
        hpgc_bind_to_mask(&terms->allowed);
}

void hpgc_hire(hire *terms, int size, const char *pin)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const bool automatic = strcmp(pin, "auto") == 0;
    terms->team = NULL;
    terms->cpus = size == 1 && automatic ? NULL : malloc((size_t)size * sizeof *terms->cpus);
    if (!terms->cpus)
        return;
    pthread_once(&once, watch_forks);
    terms->size = size;
    terms->forks = pool.forks;
    terms->holds_caller = false;
    terms->allowed = hpgc_allowed_cpus();

    const bool crowded = pool.busy++ > 0;
    const bool leave_free = hpgc_openmp_binds() || (automatic && crowded);
    hpgc_place(leave_free ? "none" : pin, &terms->allowed, size, terms->cpus);
    if (size > 1) {
        terms->team = find_idle(terms);
        if (!terms->team)
            terms->team = hpgc_crew_start(size, terms->cpus);
    }
    seat_caller(terms, !automatic);
}

void hpgc_dismiss(hire *terms)
{
    if (!terms->cpus)
        return;
    if (terms->holds_caller)
        hpgc_bind_to_mask(&terms->allowed);
    if (terms->forks != pool.forks) { /* a callback forked, and this is the child */
        free(terms->cpus);
        return;
    }
    pool.busy--;
    hire leaving = *terms;
    if (terms->team && hpgc_crew_size(terms->team) == terms->size) {
        lock_pool();
        leaving = pool.idle_count == KEPT_CREWS ? take_idle(0) : (hire){0};
        pool.idle[pool.idle_count++] = *terms;
        unlock_pool();
    }
    if (leaving.team)
        hpgc_crew_stop(leaving.team);
    free(leaving.cpus);
}
