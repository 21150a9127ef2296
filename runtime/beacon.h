/* A counter that threads wait on: they spin briefly, then sleep. */
#ifndef HPGC_RUNTIME_BEACON_H
#define HPGC_RUNTIME_BEACON_H

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "runtime/base.h"

typedef struct beacon {
    alignas(CACHE_LINE) atomic_uint count;
    atomic_int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} beacon;

void hpgc_beacon_init(beacon *light);
void hpgc_beacon_destroy(beacon *light);

/* Adds one to the count. Costs no system call unless somebody sleeps. */
void hpgc_beacon_flash(beacon *light);

/* Returns the count once it differs from `seen`, or after about `patience` seconds if positive. */
unsigned hpgc_beacon_await(beacon *light, unsigned seen, double patience);

#endif
