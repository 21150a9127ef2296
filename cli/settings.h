/* Options, as tables that the parser, --config and --help all read. */
#ifndef HPGC_CLI_SETTINGS_H
#define HPGC_CLI_SETTINGS_H

#include <hpgc/options.h>
#include <hpgc/status.h>

#include "runtime/base.h"

enum { MAX_OPERANDS = 2, MAX_OPTIONS = 64 };

/* What every command is told. One with options of its own begins a larger struct with this. */
typedef struct settings {
    hpgc_options run;
    const char *operands[MAX_OPERANDS];
    const char *config, *output;
    int repeat; /* 0 if it is not given */
    bool json, quiet, help;
    bool given[MAX_OPTIONS];                 /* on the command line, by their rows */
    char *owned[MAX_OPTIONS + MAX_OPERANDS]; /* text from the config file */
} settings;

typedef struct setting setting;
typedef hpgc_status parser(const setting *self, const char *text, void *field);

/* A row of a table, which ends with a NULL name. */
struct setting {
    const char *name;
    char letter;
    const char *value; /* its name in the help; NULL for a switch */
    parser *parse;
    size_t offset; /* of its field */
    const char *help;
    const char *(*name_of)(unsigned choice); /* for parse_choice; NULL past the last */
};

parser parse_text;
/* Paths. In a config file they are relative to that file, and no output may also be an input. */
parser parse_input, parse_output;
parser parse_switch;   /* bool */
parser parse_choice;   /* an enum */
parser parse_count;    /* int, from 1 */
parser parse_whole;    /* int, from 0 */
parser parse_integer;  /* int */
parser parse_positive; /* double */
parser parse_real;     /* double, finite */
parser parse_bytes;    /* size_t, from such as 500M */
parser parse_rate;     /* double, from such as 100MHz */

/* For a parser of lists: from 1 to `room` finite numbers, separated by commas. 0 if it is not. */
int read_numbers(const char *text, double *numbers, int room);

/* Tables whose fields are those of `settings`. */
extern const setting COMMON_OPTIONS[], SCHEDULER_OPTIONS[], RUNTIME_OPTIONS[], PROOF_OPTIONS[];
extern const setting TERM_OPTIONS[]; /* and one whose fields are those of an hpgc_segmenter */

#endif
