/* Files that have no name yet, and so vanish with the process, however it ends. */
#ifndef HPGC_RUNTIME_UNNAMED_H
#define HPGC_RUNTIME_UNNAMED_H

#include <stdbool.h>

/* A descriptor to write to, or -1 if the system or the folder's file system has no such files. */
int hpgc_open_unnamed(const char *folder);

/* Sets errno if it fails, as it does if `path` exists. */
bool hpgc_name_file(int descriptor, const char *path);

#endif
