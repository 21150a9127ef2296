/* Binary and multi-label energies. */
#include <stdlib.h>

#include "runtime/status.h"
#include "tests/support/trials.h"

/* A variant is a method, with any of these. */
enum {
    METHODS = 15,
    LISTED = 1 << 4,
    LABEL_COSTS = 1 << 5,
    TWO_LABELS = 1 << 6,
    TINY = 1 << 7,
    BLOCKS = 1 << 8
};

static hpgc_status minimise_binary(stage *on, int frustrated)
{
    hpgc_binary_energy energy = on->given->binary;
    if (frustrated)
        energy.pairwise[1][1] = on->given->noise;
    return hpgc_minimise_binary(&energy, &on->options, on->output, &on->result.binary);
}

static hpgc_status binary_graph(stage *on, int variant)
{
    (void)variant;
    return hpgc_binary_graph(&on->given->binary, &on->options, &on->graph);
}

static hpgc_model model_for(const stage *on, int variant)
{
    hpgc_model model = variant & LISTED ? on->given->chain : on->given->model;
    if (variant & LABEL_COSTS)
        model.label_costs = on->given->grid.source;
    if (variant & TWO_LABELS)
        model.labels = 2;
    if (variant & TINY)
        model.lattice = (hpgc_lattice){2, {2, 3}, 4};
    return model;
}

static hpgc_status label(stage *on, int variant)
{
    const hpgc_model model = model_for(on, variant);
    const hpgc_search search = {(hpgc_method)(variant & METHODS), 2};
    hpgc_options options = on->options;
    options.scheduler = variant & BLOCKS ? HPGC_SCHEDULER_PARTITIONED : HPGC_SCHEDULER_AUTO;
    return on->labeller ? hpgc_labeller_next(on->labeller, &model, &search, &options, on->output,
                                             &on->result.labelling)
                        : hpgc_label(&model, &search, &options, on->output, &on->result.labelling);
}

static hpgc_status create_labeller(stage *on, int variant)
{
    (void)variant;
    return hpgc_labeller_create(&on->options, &on->labeller);
}

static hpgc_status first_frame(stage *on, int variant)
{
    TRY(create_labeller(on, variant));
    hpgc_model model = model_for(on, variant);
    model.unary = on->given->noise;
    return hpgc_labeller_next(on->labeller, &model, &(hpgc_search){HPGC_METHOD_EXPANSION, 1},
                              &on->options, NULL, NULL);
}

static hpgc_status fuse(stage *on, int variant)
{
    const hpgc_model model = model_for(on, variant);
    return hpgc_fuse(&model, &on->given->noise, &on->given->classes, &on->options, on->output,
                     &on->result.labelling);
}

static hpgc_status energy(stage *on, int variant)
{
    const hpgc_model model = model_for(on, variant);
    return hpgc_model_energy(&model, &on->given->noise, &on->options, on->output);
}

static hpgc_status profile(stage *on, int variant)
{
    return hpgc_profile_model(&on->given->model, &(hpgc_search){(hpgc_method)variant, 1},
                              &on->options, &(hpgc_experiment){(int[]){1, 4}, 2, 1}, &on->profile);
}

static int halve(void *context, const hpgc_branch *parent, hpgc_branch *children)
{
    (void)context;
    children[0] = (hpgc_branch){parent->first, parent->count / 2};
    children[1] = (hpgc_branch){parent->first + parent->count / 2, parent->count / 2};
    return 2;
}

/* Hypothesis w is that the object's grey level is 30 w. */
static bool bound(void *context, const hpgc_branch *set, hpgc_bound *terms)
{
    const scene *given = context;
    const uint8_t *grey = given->grey.values.data;
    const int64_t least = 30 * set->first, most = 30 * (set->first + set->count - 1);
    for (int64_t v = 0; v < given->pixels; v++)
        terms->costs[v] = abs(grey[v] - (int)clamp(grey[v], least, most)) - 20;
    return true;
}

static hpgc_status branch(stage *on, int concurrent)
{
    const hpgc_tree tree = {
        on->given->grid.lattice, {0, 8}, (void *)on->given, halve, bound, on->given->weights,
        .concurrent = concurrent};
    return hpgc_branch_and_mincut(&tree, &on->options, on->output, &on->result.searched);
}

const trial ENERGY_TRIALS[] = {
    {"minimise_binary", minimise_binary, false},
    {"minimise_binary qpbo", minimise_binary, true},
    {"binary_graph", binary_graph},
    {"label expansion", label, HPGC_METHOD_EXPANSION},
    {"label expansion listed", label, HPGC_METHOD_EXPANSION | LISTED},
    {"label expansion label costs", label, HPGC_METHOD_EXPANSION | LABEL_COSTS},
    {"label expansion partitioned", label, HPGC_METHOD_EXPANSION | BLOCKS},
    {"label swap", label, HPGC_METHOD_SWAP},
    {"label ishikawa", label, HPGC_METHOD_ISHIKAWA},
    {"label descent", label, HPGC_METHOD_DESCENT | TWO_LABELS},
    {"label icm", label, HPGC_METHOD_ICM},
    {"label exhaustive", label, HPGC_METHOD_EXHAUSTIVE | TINY},
    {"label pyramid", label, HPGC_METHOD_PYRAMID | TWO_LABELS},
    {"label bp", label, HPGC_METHOD_BP},
    {"label bp listed", label, HPGC_METHOD_BP | LISTED},
    {"label trws", label, HPGC_METHOD_TRWS},
    {"label trws listed", label, HPGC_METHOD_TRWS | LISTED},
    {"label tree", label, HPGC_METHOD_AUTO | LISTED},
    {"label scanline", label, HPGC_METHOD_SCANLINE},
    {"labeller_create", create_labeller},
    {"labeller_next first", label, HPGC_METHOD_EXPANSION, create_labeller},
    {"labeller_next", label, HPGC_METHOD_EXPANSION, first_frame},
    {"fuse", fuse},
    {"model_energy", energy},
    {"branch_and_mincut", branch, false, .answers_early = true},
    {"branch_and_mincut concurrent", branch, true, .answers_early = true},
    {"profile_model", profile, HPGC_METHOD_EXPANSION},
    {NULL},
};
