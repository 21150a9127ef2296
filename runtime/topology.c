#include "runtime/topology.h"

#include <ctype.h>
#include <hwloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/status.h"

enum { WORD_BITS = 8 * sizeof(unsigned long), WORDS = MAX_CPUS / WORD_BITS };

static hwloc_topology_t loaded; /* NULL if it could not be loaded: then nothing is pinned */

static void load(void)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return;
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) == 0)
        loaded = topology;
    else
        hwloc_topology_destroy(topology);
}

static hwloc_topology_t machine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded;
}

static bool holds(const cpu_mask *mask, unsigned long cpu)
{
    return cpu < MAX_CPUS && mask->words[cpu / WORD_BITS] >> cpu % WORD_BITS & 1;
}

cpu_mask hpgc_allowed_cpus(void)
{
    cpu_mask mask = {{0}};
    hwloc_bitmap_t set = machine() ? hwloc_bitmap_alloc() : NULL;
    if (set) {
        if (hwloc_get_cpubind(loaded, set, HWLOC_CPUBIND_THREAD) != 0)
            hwloc_bitmap_copy(set, hwloc_topology_get_allowed_cpuset(loaded));
        hwloc_bitmap_to_ulongs(set, WORDS, mask.words);
        hwloc_bitmap_free(set);
    }
    return mask;
}

int hpgc_count_cpus(const cpu_mask *mask)
{
    int count = 0;
    for (int i = 0; i < WORDS; i++)
        count += __builtin_popcountl(mask->words[i]);
    return count;
}

void hpgc_bind_to_mask(const cpu_mask *mask)
{
    hwloc_bitmap_t set = machine() ? hwloc_bitmap_alloc() : NULL;
    if (set && hwloc_bitmap_from_ulongs(set, WORDS, mask->words) == 0)
        hwloc_set_cpubind(loaded, set, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(set);
}

void hpgc_bind_to_cpu(int cpu)
{
    cpu_mask mask = {{0}};
    mask.words[cpu / WORD_BITS] = 1UL << cpu % WORD_BITS;
    hpgc_bind_to_mask(&mask);
}

int hpgc_current_cpu(void)
{
    hwloc_bitmap_t set = machine() ? hwloc_bitmap_alloc() : NULL;
    int cpu = NOT_PINNED;
    if (set && hwloc_get_last_cpu_location(loaded, set, HWLOC_CPUBIND_THREAD) == 0)
        cpu = hwloc_bitmap_first(set);
    hwloc_bitmap_free(set);
    return cpu;
}

/* Lists the allowed CPUs, or one of each core, so that neighbours in the list share caches. */
static int list_cpus(const cpu_mask *allowed, bool one_a_core, int cpus[MAX_CPUS])
{
    int count = 0;
    hwloc_obj_t previous = NULL, unit = NULL;
    while (machine() && (unit = hwloc_get_next_obj_by_type(loaded, HWLOC_OBJ_PU, unit))) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(loaded, HWLOC_OBJ_CORE, unit);
        if (!holds(allowed, unit->os_index) || (one_a_core && core && core == previous))
            continue;
        cpus[count++] = (int)unit->os_index;
        previous = core;
    }
    return count;
}

int hpgc_count_cores(const cpu_mask *mask)
{
    int cpus[MAX_CPUS];
    return list_cpus(mask, true, cpus);
}

/* Reads "0-3,8" in the order given. Returns the count, or 0 if `text` is no such list. */
static int parse_cpus(const char *text, int cpus[MAX_CPUS])
{
    int count = 0;
    while (isdigit((unsigned char)*text)) {
        char *end;
        const long first = strtol(text, &end, 10);
        const bool range = *end == '-' && isdigit((unsigned char)end[1]);
        const long last = range ? strtol(end + 1, &end, 10) : first;
        if (last < first || last >= MAX_CPUS || count + last - first >= MAX_CPUS)
            return 0;
        for (long cpu = first; cpu <= last; cpu++)
            cpus[count++] = (int)cpu;
        if (*end != ',')
            return *end ? 0 : count;
        text = end + 1;
    }
    return 0;
}

hpgc_status hpgc_check_pin(const char *pin)
{
    static const char *const words[] = {"auto", "none", "compact", "scatter"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(pin, words[i]) == 0)
            return HPGC_OK;
    int cpus[MAX_CPUS];
    const int count = parse_cpus(pin, cpus);
    if (!count)
        return FAIL(
            HPGC_INVALID,
            "pin must be auto, compact, scatter, none or a CPU list such as 0-3,8, not '%s'", pin);
    const cpu_mask allowed = hpgc_allowed_cpus();
    for (int i = 0; i < count; i++)
        if (!holds(&allowed, (unsigned long)cpus[i]))
            return FAIL(HPGC_INVALID, "cannot pin to CPU %d: this thread may not run there",
                        cpus[i]);
    return HPGC_OK;
}

void hpgc_place(const char *pin, const cpu_mask *allowed, int workers, int *cpus)
{
    int list[MAX_CPUS];
    int count = parse_cpus(pin, list);
    const bool listed = count > 0, automatic = strcmp(pin, "auto") == 0;
    if (!listed && strcmp(pin, "none") != 0) {
        const int cores = hpgc_count_cores(allowed);
        count = list_cpus(allowed, workers <= cores, list);
        /* A smaller team is left free, or two processes would crowd onto the first few cores. */
        if (automatic && workers != count)
            count = 0;
    }
    const bool spread = strcmp(pin, "scatter") == 0 || (!listed && workers > count);
    for (int w = 0; w < workers; w++)
        cpus[w] = count ? list[spread ? w * count / workers : w % count] : NOT_PINNED;
}

void hpgc_cache_sizes(size_t bytes[CACHE_LEVELS])
{
    const hwloc_obj_type_t types[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
    for (int level = 0; level < CACHE_LEVELS; level++) {
        hwloc_obj_t cache = machine() ? hwloc_get_obj_by_type(loaded, types[level], 0) : NULL;
        bytes[level] = cache ? cache->attr->cache.size : 0;
    }
}
