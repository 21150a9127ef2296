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

static hpgc_status close_stream(FILE *stream, hpgc_status status)
{
    if (ferror(stream))
        status = system_failure();
    if (fclose(stream) != 0 && status == HPGC_OK)
        status = system_failure();
    return status;
}

hpgc_status hpgc_begin_draft(const char *path, draft *self)
{
    struct stat older;
    const bool exists = stat(path, &older) == 0;
    if (exists && !S_ISREG(older.st_mode))
        return FAIL(HPGC_IO, "it is not a regular file");
    if (!exists || !realpath(path, self->target))
        snprintf(self->target, PATH_MAX, "%s", path);
    const char *slash = strrchr(self->target, '/');
    const int folder = slash ? (int)(slash + 1 - self->target) : 0;
    int attempt = 0;
    do {
        snprintf(self->path, PATH_MAX, "%.*s.hpgc-%d-%d", folder, self->target, (int)getpid(),
                 attempt++);
        self->stream = fopen(self->path, "wxe");
    } while (!self->stream && errno == EEXIST);
    if (!self->stream)
        return system_failure();
    if (exists)
        fchmod(fileno(self->stream), older.st_mode & ACCESSPERMS);
    return HPGC_OK;
}

hpgc_status hpgc_end_draft(draft *self, hpgc_status status)
{
    status = close_stream(self->stream, status);
    if (status == HPGC_OK && rename(self->path, self->target) != 0)
        status = system_failure();
    if (status != HPGC_OK)
        unlink(self->path);
    return status;
}

hpgc_status hpgc_write_file(const char *path, writer *write_content, const void *content)
{
    struct stat older;
    hpgc_status status;
    if (stat(path, &older) == 0 && !S_ISREG(older.st_mode)) {
        FILE *stream = fopen(path, "we");
        status = stream ? close_stream(stream, write_content(stream, content)) : system_failure();
    } else {
        /* Signals wait until the draft is renamed or removed, so that none is left behind. */
        sigset_t all, callers;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &callers);
        draft beside;
        status = hpgc_begin_draft(path, &beside);
        if (status == HPGC_OK)
            status = hpgc_end_draft(&beside, write_content(beside.stream, content));
        pthread_sigmask(SIG_SETMASK, &callers, NULL);
    }
    return status ? FAIL(status, "cannot write %s: %s", path, hpgc_error_message()) : HPGC_OK;
}
