#include "cli/model.h"

#include <math.h>

#include "runtime/status.h"

static const char *smoothness_name(unsigned smoothness)
{
    static const char *const names[] = {"potts", "linear", "quadratic"};
    return smoothness < COUNT_OF(names) ? names[smoothness] : NULL;
}

static hpgc_status parse_seed(const setting *self, const char *text, void *field)
{
    int seed;
    TRY(parse_whole(self, text, &seed));
    *(uint64_t *)field = (uint64_t)seed;
    return HPGC_OK;
}

#define AT(field) offsetof(model_settings, field)

const setting MODEL_OPTIONS[] = {
    {"unary", 0, "FILE", parse_input, AT(paths[UNARY_FILE]),
     "a grid's costs D, of shape ([Z,] Y, X, L)"},
    {"pairwise", 0, "FILE", parse_input, AT(paths[PAIRWISE_FILE]), "V, of shape (L, L)"},
    {"smoothness", 0, "NAME", parse_choice, AT(smoothness),
     "V without a file: potts (default), linear, quadratic", smoothness_name},
    {"truncation", 0, "T", parse_positive, AT(truncation), "the most that such a V can be"},
    {"weights", 0, "FILE", parse_input, AT(paths[WEIGHTS_FILE]),
     "w to the next node along each axis: (axes, [Z,] Y, X)"},
    {"lambda", 0, "W", parse_positive, AT(weight), "one w for every edge"},
    {"label-costs", 0, "FILE", parse_input, AT(paths[LABEL_COSTS_FILE]),
     "the cost of using each label, of shape (L)"},
    {"start", 0, "FILE", parse_input, AT(paths[START_FILE]), "the labelling to start from"},
    {NULL},
};

const setting SEARCH_OPTIONS[] = {
    {"method", 'm', "NAME", parse_choice, offsetof(hpgc_search, method),
     "auto (default); expansion, swap, icm or pyramid;\nbp, scanline, or trws, which gives a lower "
     "bound;\n"
     "or exact, dp, ishikawa, descent or exhaustive",
     hpgc_method_name},
    {"cycles", 0, "N", parse_whole, offsetof(hpgc_search, cycles),
     "at most N passes over the labels (0: until none helps)"},
    {"seed", 0, "N", parse_seed, offsetof(hpgc_search, seed),
     "shuffle the labels for each cycle (0: in order)"},
    {"flow-budget", 0, "SIZE", parse_bytes, offsetof(hpgc_search, flow_budget),
     "memory for the flows kept between cycles (512M)"},
    {NULL},
};

hpgc_status open_model(const model_settings *given, model_files *files, hpgc_search *search)
{
    const char *uai = given->common.operands[0];
    TRY(hpgc_model_files_open(uai, given->paths, files));
    *search = given->search;
    search->start = files->labellings[0];
    if (uai && given->weight != 0)
        return FAIL(HPGC_INVALID, "--lambda is for --unary: a UAI file has its own weights");
    if (given->paths[WEIGHTS_FILE] && given->weight != 0)
        return FAIL(HPGC_INVALID, "give --lambda or --weights, not both");
    if (uai || given->paths[PAIRWISE_FILE]) {
        if (given->smoothness || given->truncation != 0)
            return FAIL(HPGC_INVALID,
                        "--smoothness and --truncation are for a model with no matrix");
    } else if (!given->paths[WEIGHTS_FILE] && given->weight == 0) {
        return FAIL(HPGC_INVALID, "--unary needs --lambda, --weights or --pairwise");
    } else if (given->smoothness == HPGC_POTTS && given->truncation != 0) {
        return FAIL(HPGC_INVALID, "--truncation needs --smoothness linear or quadratic");
    } else {
        files->model.smoothness = given->smoothness;
        files->model.truncation = given->truncation;
        files->real |= given->truncation != floor(given->truncation);
    }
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
