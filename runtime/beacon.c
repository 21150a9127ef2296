#include "runtime/beacon.h"

#include <sched.h>

#include "runtime/clock.h"

enum { TIGHT_SPINS = 256 }; /* a few microseconds: the usual gap between two jobs */

/* Several times what it costs to sleep and be woken. Yielding makes it cheap on a crowded CPU. */
static const double YIELD_SECONDS = 300e-6;

void hpgc_beacon_init(beacon *light)
{
    atomic_init(&light->count, 0);
    atomic_init(&light->sleepers, 0);
    pthread_mutex_init(&light->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&light->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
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
    const double end = seconds_now() + patience;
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
