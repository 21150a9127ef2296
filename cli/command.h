/* A command of the hpgc program. Each is one file, and one row of the table in main.c. */
#ifndef HPGC_CLI_COMMAND_H
#define HPGC_CLI_COMMAND_H

#include <jansson.h>

#include "cli/settings.h"

typedef struct command {
    const char *name;
    const char *operands[MAX_OPERANDS]; /* their names; one called "output" is the same as -o */
    const char *summary, *description;
    unsigned groups; /* of options */
    /* Adds its findings to `report`, which is printed only if it succeeds. */
    hpgc_status (*run)(const settings *chosen, json_t *report);
    void (*print)(const json_t *report); /* for people */
} command;

extern const command CUT_COMMAND, LABEL_COMMAND, PROFILE_COMMAND, CONVERT_COMMAND;

/* NULL if there is none of that name. */
const command *find_command(const char *name);

/* Reads the arguments, the command's name first, and then the config file that they name. */
hpgc_status parse_arguments(const command *which, int count, char **arguments, settings *chosen);

/* Sets what a config file holds, but for the settings that are `given` already. */
hpgc_status read_config(const command *which, const bool given[MAX_OPTIONS], settings *chosen);

void print_help(const command *which);

/* Prints each member of an object on a line of its own. */
void print_members(const json_t *report);

/* Calls `action` once, with a progress bar. */
hpgc_status run_with_bar(const settings *chosen,
                         hpgc_status (*action)(void *, const hpgc_options *), void *context);

/* Calls `action` as often as --repeat says, with a progress bar, and gives the shortest time. */
hpgc_status time_repeats(const settings *chosen,
                         hpgc_status (*action)(void *, const hpgc_options *), void *context,
                         double *seconds);

/* Fails if writing to `output`, which may be NULL, would destroy `input_path`. */
hpgc_status check_not_input(const char *output, const char *input_path);

#endif
