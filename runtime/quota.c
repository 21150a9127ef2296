/*
 * Linux control groups. A limit may be set on the process's own group or on any ancestor, and the
 * least one holds. Version 2 has one tree; version 1 has one for each controller, mounted under
 * the controller's name. Where the files do not exist, there is no limit.
 */
#include "runtime/quota.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base.h"

static const char MEMBERSHIP[] = "/proc/self/cgroup";
static const char MOUNT[] = "/sys/fs/cgroup";

typedef double limit_reader(const char *group);

/* Number `index` in a one-line file. "max", -1 and a missing file all give infinity. */
static double number_in(const char *group, const char *name, int index)
{
    char path[2 * PATH_MAX], line[64];
    snprintf(path, sizeof path, "%s/%s", group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    char *next = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int i = 0; next && i <= index; i++)
        number = strtoll(next, &next, 10);
    return number > 0 ? (double)number : INFINITY;
}

/* No quota gives infinity over infinity, a NaN, which fmin passes over. */
static double cpus_of(const char *group)
{
    return fmin(number_in(group, "cpu.max", 0) / number_in(group, "cpu.max", 1),
                number_in(group, "cpu.cfs_quota_us", 0) / number_in(group, "cpu.cfs_period_us", 0));
}

static double bytes_of(const char *group)
{
    return fmin(number_in(group, "memory.max", 0), number_in(group, "memory.limit_in_bytes", 0));
}

/* Lines of the membership file read "id:controllers:/path", with no controllers in version 2. */
static double least_limit(const char *membership, const char *mount, const char *controller,
                          limit_reader *limit_of)
{
    double least = INFINITY;
    FILE *file = fopen(membership, "re");
    if (!file)
        return least;
    char line[PATH_MAX / 2], group[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *path = strsep(&rest, "\n");
        if (!path || (*controllers && !strstr(controllers, controller)))
            continue;
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            *end = '\0';
            snprintf(group, sizeof group, "%s/%s%s", mount, controllers, path);
            least = fmin(least, limit_of(group));
        }
    }
    fclose(file);
    return least;
}

int hpgc_cpu_quota_in(const char *membership, const char *mount)
{
    return (int)fmin(ceil(least_limit(membership, mount, "cpu", cpus_of)), INT_MAX);
}

int hpgc_cpu_quota(void)
{
    return hpgc_cpu_quota_in(MEMBERSHIP, MOUNT);
}

size_t hpgc_machine_memory(void)
{
    const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (size_t)fmin(physical, least_limit(MEMBERSHIP, MOUNT, "memory", bytes_of));
}
