/* What the process is allowed to use, which in a container is less than the machine has. */
#ifndef HPGC_RUNTIME_QUOTA_H
#define HPGC_RUNTIME_QUOTA_H

#include <stddef.h>

/* The CPU quota in whole CPUs, rounded up; INT_MAX if there is none. */
int hpgc_cpu_quota(void);

/* The physical memory, or the control group's limit if that is less. */
size_t hpgc_machine_memory(void);

/* hpgc_cpu_quota, given the files /proc/self/cgroup and /sys/fs/cgroup under other names. */
int hpgc_cpu_quota_in(const char *membership, const char *mount);

#endif
