#include "runtime/beacon.h"

#include <sched.h>
#include <unistd.h>

#include "runtime/clock.h"

enum { TIGHT_SPINS = 256 }; /* a few microseconds: the usual gap between two jobs */

/* Several times what it costs to sleep and be woken. Yielding makes it cheap on a crowded CPU. */
static const double YIELD_SECONDS = 300e-6;

/* Deadlines are on the monotonic clock where a condition variable can use it: not on macOS. */
#if defined(_POSIX_CLOCK_SELECTION) && _POSIX_CLOCK_SELECTION > 0
#define SELECTS_CLOCK  1
#define DEADLINE_CLOCK CLOCK_MONOTONIC
#else
#define SELECTS_CLOCK  0
#define DEADLINE_CLOCK CLOCK_REALTIME
#endif

void hpgc_beacon_init(beacon *light)
{
    atomic_init(&light->count, 0);
    atomic_init(&light->sleepers, 0);
    pthread_mutex_init(&light->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#if SELECTS_CLOCK
    pthread_condattr_setclock(&attributes, DEADLINE_CLOCK);
#endif
    pthread_cond_init(&light->changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

void hpgc_beacon_destroy(beacon *light)
{
    pthread_mutex_destroy(&light->lock);
    pthread_cond_destroy(&light->changed);
}

void hpgc_beacon_flash(beacon *light)
{
    light->count++;
    if (light->sleepers) {
        pthread_mutex_lock(&light->lock);
        pthread_mutex_unlock(&light->lock);
        pthread_cond_broadcast(&light->changed);
    }
}

static void relax_cpu(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void sleep_on(beacon *light, unsigned seen, double patience)
{
    struct timespec now;
    clock_gettime(DEADLINE_CLOCK, &now);
    const double end = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec + patience;
    const struct timespec deadline = {(time_t)end, (long)(1e9 * (end - (double)(time_t)end))};
    pthread_mutex_lock(&light->lock);
    light->sleepers++;
    int timed_out = 0;
    while (light->count == seen && !timed_out)
        timed_out = patience > 0 ? pthread_cond_timedwait(&light->changed, &light->lock, &deadline)
                                 : pthread_cond_wait(&light->changed, &light->lock);
    light->sleepers--;
    pthread_mutex_unlock(&light->lock);
}

unsigned hpgc_beacon_await(beacon *light, unsigned seen, double patience)
{
    for (int spin = 0; spin < TIGHT_SPINS && light->count == seen; spin++)
        relax_cpu();
    if (light->count == seen) {
        const double end = seconds_now() + YIELD_SECONDS;
        while (light->count == seen && seconds_now() < end)
            sched_yield();
    }
    if (light->count == seen)
        sleep_on(light, seen, patience);
    return light->count;
}
