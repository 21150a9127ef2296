/* hpgc label */
#include <math.h>
#include <stdlib.h>

#include "cli/model.h"
#include "formats/labels.h"
#include "runtime/status.h"

static const setting FUSION_OPTIONS[] = {
    {"fuse", 0, "FILE", parse_input, offsetof(model_settings, paths[SECOND_FILE]),
     "only fuse this labelling with --start"},
    {NULL},
};

typedef struct labelling_job {
    model_files files;
    hpgc_search search;
    int32_t *labels; /* twice the nodes: the result, and the minimum to compare it with */
    hpgc_labelling result;
    json_t *energies;
} labelling_job;

static void note_cycle(void *context, int cycle, hpgc_energy energy)
{
    const labelling_job *self = context;
    if (cycle == 1)
        json_array_clear(self->energies);
    json_array_append_new(self->energies, json_energy(&self->files, energy));
}

static hpgc_status solve(void *context, const hpgc_options *options)
{
    labelling_job *self = context;
    const hpgc_array *labellings = self->files.labellings;
    if (labellings[1].data)
        return hpgc_fuse(&self->files.model, &labellings[0], &labellings[1], options, self->labels,
                         &self->result);
    return hpgc_label(&self->files.model, &self->search, options, self->labels, &self->result);
}

static hpgc_status measure_gap(const settings *chosen, labelling_job *self, json_t *report)
{
    const int64_t nodes = elements_in(&self->files.labels);
    hpgc_options options = chosen->run;
    hpgc_labelling best;
    options.scheduler = HPGC_SCHEDULER_AUTO;
    TRY(hpgc_label(&self->files.model, &(hpgc_search){HPGC_METHOD_EXACT}, &options,
                   self->labels + nodes, &best));
    int64_t differing = 0;
    for (int64_t v = 0; v < nodes; v++)
        differing += self->labels[v] != self->labels[nodes + v];
    json_object_set_new(report, "minimum", json_energy(&self->files, best.energy));
    json_object_set_new(report, "gap", json_real(self->result.energy.real - best.energy.real));
    json_object_set_new(report, "differing_share", json_real((double)differing / (double)nodes));
    return HPGC_OK;
}

static hpgc_status label_model(const settings *chosen, labelling_job *self, json_t *report)
{
    tensor *labels = &self->files.labels;
    const model_settings *given = (const model_settings *)chosen;
    if (given->paths[SECOND_FILE] && !given->paths[START_FILE])
        return FAIL(HPGC_INVALID, "--fuse needs --start, the labelling to fuse it with");
    TRY(open_model(given, &self->files, &self->search));
    if (chosen->output)
        TRY(hpgc_check_labels_path(chosen->output, labels->rank));
    self->labels = calloc((size_t)elements_in(labels) + 1, 2 * sizeof *self->labels);
    if (!self->labels)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the labels");
    labels->data = (char *)self->labels;
    self->search.after_cycle = note_cycle;
    self->search.context = self;

    double seconds;
    const hpgc_labelling *result = &self->result;
    TRY(time_repeats(chosen, solve, self, &seconds));
    if (isinf(result->energy.real))
        return FAIL(HPGC_INFEASIBLE, result->exact
                                         ? "every labelling has infinite energy"
                                         : "no labelling of finite energy was found; try --start");
    json_object_set_new(report, "energy", json_energy(&self->files, result->energy));
    report_gap(report, result->bound, result->gap);
    if (chosen->run.measure_gap)
        TRY(measure_gap(chosen, self, report));
    if (chosen->output)
        TRY(hpgc_write_labels(chosen->output, labels, self->files.model.labels));
    json_object_set_new(
        report, "method",
        json_string(self->files.labellings[1].data ? "fusion" : hpgc_method_name(result->method)));
    json_object_set_new(report, "exact", json_boolean(result->exact));
    json_object_set_new(report, "converged", json_boolean(result->converged));
    json_object_set(report, "energies", self->energies);
    json_object_set_new(report, "cycles", json_integer(result->cycles));
    json_object_set_new(report, "cuts", json_integer(result->cuts));
    json_object_set_new(report, "peak_bytes", json_integer((json_int_t)result->peak_bytes));
    json_object_set_new(report, "threads", json_integer(result->threads));
    json_object_set_new(report, "seconds", json_real(seconds));
    return HPGC_OK;
}

static hpgc_status run_label(const settings *chosen, json_t *report)
{
    labelling_job self = {.energies = json_array()};
    const hpgc_status status = label_model(chosen, &self, report);
    json_decref(self.energies);
    free(self.labels);
    hpgc_model_files_close(&self.files);
    return status;
}

const command LABEL_COMMAND = {
    "label",
    {"file"},
    "Minimise a multi-label energy",
    "The energy is the sum of D_p(l_p) over nodes and of w_pq V(l_p, l_q) over edges.\n"
    "FILE is a UAI model with pairwise factors. In its place, --unary gives a grid's D,\n"
    "and V is --pairwise or --smoothness. Arrays are .npy files.\n\n"
    "-o writes the labels as .npy, .txt, .csv, .tif, .nii, or .png from black to white.\n\n"
    "Example: hpgc label --unary costs.npy --lambda 20 -o labels.npy",
    {{MODEL_OPTIONS},
     {SEARCH_OPTIONS, offsetof(model_settings, search)},
     {FUSION_OPTIONS},
     {SCHEDULER_OPTIONS},
     {PROOF_OPTIONS},
     {RUNTIME_OPTIONS}},
    sizeof(model_settings),
    run_label,
    print_members,
    "unary",
};
