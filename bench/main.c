#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "bench/subject.h"
#include "formats/picture.h"

enum { EXIT_USAGE = 2 };

static const hpgc_lattice LARGE[] = {
    {2, {32, 32}, 4},     {2, {256, 256}, 4},      {2, {1080, 1920}, 4},
    {2, {1080, 1920}, 8}, {3, {128, 128, 128}, 6}, {3, {96, 96, 96}, 26},
};
static const hpgc_lattice SMALL[] = {{2, {32, 32}, 4}, {2, {40, 70}, 8}, {3, {9, 20, 20}, 26}};

static void print_usage(void)
{
    puts(
        "Usage: hpgc_bench [--smoke] [--shapes FOLDER] [FILE | FOLDER]...\n"
        "Times every scheduler and thread count, and libmaxflow if it was there to build with, on\n"
        "files that 'hpgc cut' reads. Without files, on generated grids, strokes and models.\n"
        "On a PNG or PNM picture, it times branch-and-mincut.\n"
        "Threads are pinned, and every exact answer is checked.\n\n"
        "  --smoke   run everything once, with small generated grids\n"
        "  --shapes  the files are pictures, to be searched for this folder's PNG masks");
}

static void add_generated(bool smoke)
{
    for (size_t i = 0; i < (smoke ? COUNT_OF(SMALL) : COUNT_OF(LARGE)); i++)
        add_cuts((recipe){.lattice = smoke ? SMALL[i] : LARGE[i]}, smoke);
    add_strokes(smoke ? 200 : 1080, smoke ? 200 : 1920);
    add_labellings(smoke);
    add_searches(NULL, NULL, smoke);
}

/* Adds a file, or the graphs in a folder, to `found`. */
static bool find_files(const char *path, glob_t *found)
{
    struct stat about;
    char pattern[PATH_MAX];
    if (stat(path, &about) != 0)
        return false;
    const bool folder = S_ISDIR(about.st_mode);
    snprintf(pattern, sizeof pattern, "%s%s", path,
             folder ? "/*.{npy,max,dimacs,bbk,bq}{,.gz}" : "");
    const int flags = (folder ? GLOB_BRACE : GLOB_NOCHECK) | (found->gl_pathc ? GLOB_APPEND : 0);
    const size_t before = found->gl_pathc;
    return glob(pattern, flags, NULL, found) == 0 && found->gl_pathc > before;
}

int main(int count, char **arguments)
{
    static glob_t files;
    bool smoke = false;
    const char *shapes = NULL;
    bench_start(&count, arguments, print_usage);
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--smoke") == 0) {
            smoke = true;
        } else if (strcmp(arguments[i], "--shapes") == 0 && i + 1 < count) {
            shapes = arguments[++i];
        } else if (!find_files(arguments[i], &files)) {
            fprintf(stderr, "hpgc_bench: '%s' is no option, file or folder of graphs\n",
                    arguments[i]);
            return EXIT_USAGE;
        }
    }
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (shapes || hpgc_is_display_path(files.gl_pathv[i]))
            add_searches(files.gl_pathv[i], shapes, smoke);
        else
            add_cuts((recipe){files.gl_pathv[i]}, smoke);
    if (smoke || !files.gl_pathc)
        add_generated(smoke);
    return bench_run_all() ? EXIT_SUCCESS : EXIT_FAILURE;
}
