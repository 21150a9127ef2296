#include "cli/model.h"

#include <math.h>

#include "runtime/status.h"

hpgc_status open_model(const settings *chosen, model_files *files, hpgc_search *search)
{
    const model_settings *given = &chosen->model;
    const char *uai = chosen->operands[0];
    TRY(check_not_input(chosen->output, uai));
    for (int part = 0; part < MODEL_PARTS; part++)
        TRY(check_not_input(chosen->output, given->paths[part]));
    TRY(hpgc_model_files_open(uai, given->paths, files));
    *search = given->search;
    search->start = files->labellings[0];
    if (uai || given->paths[PAIRWISE_FILE]) {
        if (given->smoothness || given->truncation != 0 || given->weight != 0)
            return FAIL(HPGC_INVALID,
                        "--smoothness, --truncation and --lambda are for a model with no matrix");
        return HPGC_OK;
    }
    if (!given->paths[WEIGHTS_FILE] == (given->weight == 0))
        return FAIL(HPGC_INVALID, "give --pairwise, or else one of --lambda and --weights");
    files->model.smoothness = given->smoothness;
    files->model.truncation = given->truncation;
    files->real |= given->truncation != floor(given->truncation);
    if (given->weight != 0)
        hpgc_model_files_weigh(files, given->weight);
    return HPGC_OK;
}

json_t *json_energy(const model_files *files, hpgc_energy energy)
{
    return isinf(energy.real) ? json_null()
           : files->real      ? json_real(energy.real)
                              : json_integer(energy.whole);
}
