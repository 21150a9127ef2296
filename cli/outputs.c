/* A job can take minutes, so find out first that its files can be written, and harm nothing. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "runtime/status.h"

hpgc_status check_not_input(const char *output, const char *input_path)
{
    struct stat written, read;
    if (output && input_path && stat(output, &written) == 0 && stat(input_path, &read) == 0 &&
        written.st_dev == read.st_dev && written.st_ino == read.st_ino)
        return FAIL(HPGC_INVALID, "cannot write %s: it is also an input", output);
    return HPGC_OK;
}

static hpgc_status check_writable(const char *path)
{
    struct stat older;
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    const bool exists = stat(path, &older) == 0;
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    if (exists && S_ISDIR(older.st_mode))
        return FAIL(HPGC_IO, "cannot write %s: it is a folder", path);
    if (!exists && access(folder, W_OK) != 0)
        return FAIL(HPGC_IO, "cannot write %s: %s", path, strerror(errno));
    return HPGC_OK;
}

static const char *path_of(const setting *row, parser *role, const settings *chosen)
{
    return row->parse == role ? *(const char **)field_of(row, chosen) : NULL;
}

hpgc_status check_outputs(const command *which, const settings *chosen)
{
    setting rows[MAX_OPTIONS];
    list_options(which, rows);
    for (const setting *row = rows; row->name; row++) {
        const char *output = path_of(row, parse_output, chosen);
        if (!output)
            continue;
        for (int i = 0; i < MAX_OPERANDS && which->operands[i]; i++)
            if (strcmp(which->operands[i], "output") != 0)
                TRY(check_not_input(output, chosen->operands[i]));
        for (const setting *other = rows; other->name; other++) {
            const char *twin = other < row ? path_of(other, parse_output, chosen) : NULL;
            if (twin && strcmp(twin, output) == 0)
                return FAIL(HPGC_INVALID, "cannot write both --%s and --%s to %s", other->name,
                            row->name, output);
            TRY(check_not_input(output, path_of(other, parse_input, chosen)));
        }
        TRY(check_writable(output));
    }
    return HPGC_OK;
}
