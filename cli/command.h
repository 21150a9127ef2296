/* A command of the hpgc program. Each is one file, and one row of the table in commands.c. */
#ifndef HPGC_CLI_COMMAND_H
#define HPGC_CLI_COMMAND_H

#include <jansson.h>

#include <hpgc/cut.h>

#include "cli/settings.h"

/* A table of options, and where the struct of its fields lies in a command's settings. */
typedef struct option_table {
    const setting *rows;
    size_t offset;
} option_table;

typedef struct command {
    const char *name;
    const char *operands[MAX_OPERANDS]; /* their names; one called "output" is the same as -o */
    const char *summary, *description;
    option_table tables[6]; /* besides COMMON_OPTIONS */
    size_t settings_bytes;

    /* Adds its findings to `report`, which is printed only if it succeeds. */
    hpgc_status (*run)(const settings *chosen, json_t *report);
    void (*print)(const json_t *report); /* for people */
    const char *instead;                 /* an option that may take the place of the operands */
    hpgc_status (*check)(const settings *chosen); /* optional: fails on wrong usage */
} command;

/* Each program defines these. */
extern const char PROGRAM[], PURPOSE[];
extern const command *const COMMANDS[]; /* ends with NULL */

/* Returns the exit status. */
int run_program(int count, char **arguments);

/* NULL if there is none of that name. */
const command *find_command(const char *name);

/* Lists a command's options, with offsets from the start of its settings, and a NULL name last. */
void list_options(const command *which, setting rows[MAX_OPTIONS]);

/* The row of that name in such a list, or NULL. */
const setting *find_option(const setting *rows, const char *name);

/* The name of the first option of a table that the command line or config file sets, or NULL. */
const char *first_given(const command *which, const setting *table, const settings *chosen);

INLINE void *field_of(const setting *row, const settings *chosen)
{
    return (char *)chosen + row->offset;
}

/* Reads the arguments, the command's name first, and then the config file that they name. */
hpgc_status parse_arguments(const command *which, int count, char **arguments, settings *chosen);

/* Sets what a config file holds, but for the settings that are `given` already. */
hpgc_status read_config(const command *which, const bool given[MAX_OPTIONS], settings *chosen);

void print_help(const command *which);

/* Prints each member of an object on a line of its own. */
void print_members(const json_t *report);

/* Adds a lower bound on the energy and the gap to it, if the method found one. */
void report_gap(json_t *report, double bound, double gap);

/* Adds what is said of every cut. */
void describe_cut(const settings *chosen, const hpgc_cut *cut, bool real, int64_t nodes,
                  double seconds, json_t *report);

/* Calls `action` once, with a progress bar. */
hpgc_status run_with_bar(const settings *chosen,
                         hpgc_status (*action)(void *, const hpgc_options *), void *context);

/* Calls `action` as often as --repeat says, with a progress bar, and gives the shortest time. */
hpgc_status time_repeats(const settings *chosen,
                         hpgc_status (*action)(void *, const hpgc_options *), void *context,
                         double *seconds);

/* Fails, before any work is done, if an output cannot be written or would destroy an input. */
hpgc_status check_outputs(const command *which, const settings *chosen);

/* The parts of that check, for a command that makes up paths of its own. */
typedef struct file_identity {
    uint64_t device, inode;
} file_identity;

bool identify_file(const char *path, file_identity *found); /* sets errno if it fails */
int compare_files(const void *first, const void *second);   /* identities, for qsort */
hpgc_status refuse_as_input(const char *output);

#endif
