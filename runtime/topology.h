/* The machine's CPUs and caches, and where workers go on them. The only user of hwloc. */
#ifndef HPGC_RUNTIME_TOPOLOGY_H
#define HPGC_RUNTIME_TOPOLOGY_H

#include <hpgc/status.h>

#include "runtime/base.h"

enum { MAX_CPUS = 4096, NOT_PINNED = -1, CACHE_LEVELS = 3 };

/* A set of CPUs, by the operating system's numbers. */
typedef struct cpu_mask {
    unsigned long words[MAX_CPUS / (8 * sizeof(unsigned long))];
} cpu_mask;

/* The CPUs that the calling thread may use; under HWLOC_SYNTHETIC, all of the made-up machine's. */
cpu_mask hpgc_allowed_cpus(void);
int hpgc_count_cpus(const cpu_mask *mask);
int hpgc_count_cores(const cpu_mask *mask);

/* Binds the calling thread. Binding is advice, so failure is ignored. */
void hpgc_bind_to_mask(const cpu_mask *mask);
void hpgc_bind_to_cpu(int cpu);
int hpgc_current_cpu(void);

/* Checks the spelling of hpgc_options.pin, and that a list names only allowed CPUs. */
hpgc_status hpgc_check_pin(const char *pin);

/* Chooses a CPU, or NOT_PINNED, for each worker. `pin` has passed hpgc_check_pin. */
void hpgc_place(const char *pin, const cpu_mask *allowed, int workers, int *cpus);

/* The size of one data cache of each level; 0 where unknown. */
void hpgc_cache_sizes(size_t bytes[CACHE_LEVELS]);

#endif
