/* Every option of every command, in one table that the parser, --config and --help all read. */
#ifndef HPGC_CLI_SETTINGS_H
#define HPGC_CLI_SETTINGS_H

#include <hpgc/label.h>
#include <hpgc/profile.h>

#include "formats/model_files.h"

enum { MAX_OPERANDS = 2, MAX_OPTIONS = 64 };

typedef struct pe_list {
    int count, each[HPGC_MAX_THREADS];
} pe_list;

typedef struct model_settings {
    const char *paths[MODEL_PARTS];
    hpgc_smoothness smoothness;
    double truncation, weight;
    hpgc_search search;
} model_settings;

typedef struct settings {
    hpgc_options run;
    const char *operands[MAX_OPERANDS];
    const char *config, *output, *report, *trace;
    int repeat; /* 0 if it is not given */
    model_settings model;
    pe_list pes;
    hpgc_experiment experiment;
    bool json, quiet, help, compress;
    char *owned[MAX_OPTIONS + MAX_OPERANDS]; /* text from the config file */
} settings;

/* Each command takes the options of some groups. */
enum option_group {
    FOR_ALL = 1,
    FOR_SOLVING = 2,
    FOR_CUT = 4,
    FOR_CONVERT = 8,
    FOR_PROFILE = 16,
    FOR_MODEL = 32,
    FOR_LABEL = 64
};

typedef struct setting setting;

struct setting {
    const char *name;
    char letter;
    const char *value; /* its name in the help; NULL for a switch */
    unsigned group;    /* or several */
    hpgc_status (*parse)(const setting *self, const char *text, void *field);
    size_t offset; /* of the field in `settings` */
    const char *help;
    bool is_path; /* in a config file, it is relative to that file */
};

extern const setting SETTINGS[]; /* ends with a NULL name */

/* Keeps `text`, which is NULL for a switch on the command line. */
hpgc_status apply_setting(const setting *which, const char *text, settings *chosen);

#endif
