#include "formats/output.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/status.h"

bool hpgc_has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

static hpgc_status system_failure(void)
{
    return FAIL(HPGC_IO, "%s", strerror(errno));
}

static hpgc_status fill_and_close(FILE *stream, writer *write_content, const void *content)
{
    hpgc_status status = write_content(stream, content);
    if (ferror(stream))
        status = system_failure();
    if (fclose(stream) != 0 && status == HPGC_OK)
        status = system_failure();
    return status;
}

static FILE *create_draft(const char *target, char draft[PATH_MAX])
{
    const char *slash = strrchr(target, '/');
    const int folder = slash ? (int)(slash + 1 - target) : 0;
    for (int attempt = 0;; attempt++) {
        snprintf(draft, PATH_MAX, "%.*s.hpgc-%d-%d", folder, target, (int)getpid(), attempt);
        FILE *stream = fopen(draft, "wxe");
        if (stream || errno != EEXIST)
            return stream;
    }
}

static hpgc_status replace(const char *target, const struct stat *older, writer *write_content,
                           const void *content)
{
    char draft[PATH_MAX];
    FILE *stream = create_draft(target, draft);
    if (!stream)
        return system_failure();
    if (older)
        fchmod(fileno(stream), older->st_mode & ACCESSPERMS);
    hpgc_status status = fill_and_close(stream, write_content, content);
    if (status == HPGC_OK && rename(draft, target) != 0)
        status = system_failure();
    if (status != HPGC_OK)
        unlink(draft);
    return status;
}

hpgc_status hpgc_write_file(const char *path, writer *write_content, const void *content)
{
    struct stat older;
    char resolved[PATH_MAX];
    hpgc_status status;
    const bool exists = stat(path, &older) == 0;
    if (exists && !S_ISREG(older.st_mode)) {
        FILE *stream = fopen(path, "we");
        status = stream ? fill_and_close(stream, write_content, content) : system_failure();
    } else {
        /* Signals wait until the draft is renamed or removed, so that none is left behind. */
        sigset_t all, callers;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &callers);
        const char *target = exists && realpath(path, resolved) ? resolved : path;
        status = replace(target, exists ? &older : NULL, write_content, content);
        pthread_sigmask(SIG_SETMASK, &callers, NULL);
    }
    return status ? FAIL(status, "cannot write %s: %s", path, hpgc_error_message()) : HPGC_OK;
}
