/*
 * A draft has no name while it is written, so not even SIGKILL leaves a part of it. A link cannot
 * replace a file, so over an older one the whole draft takes a hidden name and is then renamed.
 * Where a file system has no unnamed files, the draft has that name from the start. Signals wait
 * for as long as it does, and what SIGKILL leaves is removed by the next such draft of that output.
 * No lock tells a dead draft from a live one, since MPI-IO on NFS would wait for it. So of two
 * such drafts at once the earlier fails.
 */
#include "formats/output.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/clock.h"
#include "runtime/status.h"
#include "runtime/unnamed.h"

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

/* A link is written through. Sets `path` to the target's folder. */
static void find_target(const char *path, draft *self)
{
    if (!realpath(path, self->target))
        snprintf(self->target, PATH_MAX, "%s", path);
    const char *slash = strrchr(self->target, '/');
    self->folder_length = slash ? (int)(slash + 1 - self->target) : 0;
    snprintf(self->path, PATH_MAX, "%.*s.", self->folder_length, self->target);
}

typedef struct prefix {
    char text[32];
} prefix;

/* How the names of a target's drafts begin. Its own name may leave no room to add to it. */
static prefix prefix_of(const draft *self)
{
    const char *name = self->target + self->folder_length;
    prefix made;
    snprintf(made.text, sizeof made.text, ".hpgc-%016" PRIx64 "-",
             crc64_ecma_refl(0, (const unsigned char *)name, strlen(name)));
    return made;
}

/* With the time, as a process on another machine may have the same id. */
static const char *hidden_name(draft *self)
{
    snprintf(self->path, PATH_MAX, "%.*s%s%d-%.9f", self->folder_length, self->target,
             prefix_of(self).text, (int)getpid(), seconds_now());
    return self->path;
}

static void remove_older_drafts(const draft *self)
{
    const prefix own = prefix_of(self);
    DIR *folder = opendir(self->path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, own.text, strlen(own.text)) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

static void keep_permissions(const draft *self)
{
    struct stat older;
    if (stat(self->target, &older) == 0)
        fchmod(fileno(self->stream), older.st_mode & ACCESSPERMS);
}

static bool is_special(const char *path)
{
    struct stat older;
    return stat(path, &older) == 0 && !S_ISREG(older.st_mode);
}

hpgc_status hpgc_begin_draft(const char *path, draft *self)
{
    if (is_special(path))
        return FAIL(HPGC_IO, "it is not a regular file");
    find_target(path, self);
    remove_older_drafts(self);
    self->stream = fopen(hidden_name(self), "wxe");
    if (!self->stream)
        return system_failure();
    keep_permissions(self);
    return HPGC_OK;
}

static hpgc_status rename_or_remove(const draft *self, hpgc_status status)
{
    if (status == HPGC_OK && rename(self->path, self->target) != 0)
        status = errno == ENOENT
                     ? FAIL(HPGC_IO, "its draft is gone; is another process writing it?")
                     : system_failure();
    if (status != HPGC_OK)
        unlink(self->path);
    return status;
}

hpgc_status hpgc_end_draft(draft *self, hpgc_status status)
{
    return rename_or_remove(self, close_stream(self->stream, status));
}

static sigset_t hold_signals(void)
{
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &callers);
    return callers;
}

static hpgc_status link_draft(draft *self, int descriptor)
{
    if (hpgc_name_file(descriptor, self->target))
        return HPGC_OK;
    if (errno == EEXIST && hpgc_name_file(descriptor, hidden_name(self)))
        return rename_or_remove(self, HPGC_OK);
    return system_failure();
}

/* Closing a stream may be what finds the disk full, so it has a descriptor of its own. */
static hpgc_status write_unnamed(draft *self, int descriptor, writer *write_content,
                                 const void *content)
{
    const int copy = dup(descriptor);
    self->stream = copy < 0 ? NULL : fdopen(copy, "w");
    if (!self->stream) {
        const hpgc_status status = system_failure();
        if (copy >= 0)
            close(copy);
        return status;
    }
    keep_permissions(self);
    TRY(close_stream(self->stream, write_content(self->stream, content)));
    const sigset_t callers = hold_signals();
    const hpgc_status status = link_draft(self, descriptor);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return status;
}

static hpgc_status write_named(const char *path, writer *write_content, const void *content)
{
    const sigset_t callers = hold_signals();
    draft beside;
    hpgc_status status = hpgc_begin_draft(path, &beside);
    if (status == HPGC_OK)
        status = hpgc_end_draft(&beside, write_content(beside.stream, content));
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return status;
}

static hpgc_status write_anywhere(const char *path, writer *write_content, const void *content)
{
    if (is_special(path)) {
        FILE *stream = fopen(path, "we");
        return stream ? close_stream(stream, write_content(stream, content)) : system_failure();
    }
    draft beside;
    find_target(path, &beside);
    const int descriptor = hpgc_open_unnamed(beside.path);
    if (descriptor < 0)
        return write_named(path, write_content, content);
    const hpgc_status status = write_unnamed(&beside, descriptor, write_content, content);
    close(descriptor);
    return status;
}

hpgc_status hpgc_write_file(const char *path, writer *write_content, const void *content)
{
    const hpgc_status status = write_anywhere(path, write_content, content);
    return status ? FAIL(status, "cannot write %s: %s", path, hpgc_error_message()) : HPGC_OK;
}
