/* The model that the options of `label` and `profile` describe. */
#ifndef HPGC_CLI_MODEL_H
#define HPGC_CLI_MODEL_H

#include <hpgc/label.h>

#include "cli/command.h"
#include "formats/model_files.h"

typedef struct model_settings {
    settings common;
    const char *paths[MODEL_PARTS];
    hpgc_smoothness smoothness;
    double truncation, weight;
    hpgc_search search;
} model_settings;

extern const setting MODEL_OPTIONS[];
extern const setting SEARCH_OPTIONS[]; /* of an hpgc_search */

/* Reads it, with the command's operand as its UAI file. Close the files even after a failure. */
hpgc_status open_model(const model_settings *given, model_files *files, hpgc_search *search);

/* JSON has no infinity, so that is null. */
json_t *json_energy(const model_files *files, hpgc_energy energy);

#endif
