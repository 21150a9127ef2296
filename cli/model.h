/* The model that the options of `label` and `profile` describe. */
#ifndef HPGC_CLI_MODEL_H
#define HPGC_CLI_MODEL_H

#include "cli/command.h"

/* Reads it, with the command's operand as its UAI file. Close the files even after a failure. */
hpgc_status open_model(const settings *chosen, model_files *files, hpgc_search *search);

/* JSON has no infinity, so that is null. */
json_t *json_energy(const model_files *files, hpgc_energy energy);

#endif
