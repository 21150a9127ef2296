/* A job can take minutes, so find out first that its files can be written, and harm nothing. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "runtime/status.h"

bool identify_file(const char *path, file_identity *found)
{
    struct stat about;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &about) : stat(path, &about)) != 0)
        return false;
    *found = (file_identity){about.st_dev, about.st_ino};
    return true;
}

int compare_files(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(file_identity));
}

static bool is_same_file(const char *first, const char *second)
{
    file_identity files[2];
    return identify_file(first, &files[0]) && identify_file(second, &files[1]) &&
           compare_files(&files[0], &files[1]) == 0;
}

hpgc_status refuse_as_input(const char *output)
{
    return FAIL(HPGC_INVALID, "cannot write %s: it is also an input", output);
}

static hpgc_status check_not_input(const char *output, const char *input_path)
{
    return input_path && is_same_file(output, input_path) ? refuse_as_input(output) : HPGC_OK;
}

/* Returns the name within the folder. */
static const char *split_path(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
    return name;
}

/* Neither need exist yet. */
static bool is_same_output(const char *first, const char *second)
{
    char folders[2][PATH_MAX];
    return strcmp(split_path(first, folders[0]), split_path(second, folders[1])) == 0 &&
           is_same_file(folders[0], folders[1]);
}

static hpgc_status check_writable(const char *path)
{
    struct stat older;
    char folder[PATH_MAX];
    const bool exists = stat(path, &older) == 0;
    split_path(path, folder);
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
            if (twin && is_same_output(twin, output))
                return FAIL(HPGC_INVALID, "cannot write both --%s and --%s to %s", other->name,
                            row->name, output);
            TRY(check_not_input(output, path_of(other, parse_input, chosen)));
        }
        TRY(check_writable(output));
    }
    return HPGC_OK;
}
