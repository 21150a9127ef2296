#define _GNU_SOURCE
#include "runtime/unnamed.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd"

int hpgc_open_unnamed(const char *folder)
{
#ifdef O_TMPFILE
    if (access(DESCRIPTORS, X_OK) == 0)
        return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
#endif
    (void)folder;
    return -1;
}

bool hpgc_name_file(int descriptor, const char *path)
{
    char link[sizeof DESCRIPTORS + 16];
    snprintf(link, sizeof link, DESCRIPTORS "/%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}
