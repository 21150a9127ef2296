/* hpgc profile */
#include <hpgc/profile.h>

#include "cli/model.h"
#include "formats/instance.h"
#include "formats/report.h"
#include "runtime/status.h"

enum { OUTPUTS = 3 };

typedef struct pe_list {
    int count, each[HPGC_MAX_THREADS];
} pe_list;

typedef struct profile_settings {
    model_settings model;
    pe_list pes;
    hpgc_experiment experiment;
    const char *report, *trace;
} profile_settings;

static hpgc_status parse_pes(const setting *self, const char *text, void *field)
{
    pe_list *list = field;
    double each[HPGC_MAX_THREADS];
    list->count = read_numbers(text, each, HPGC_MAX_THREADS);
    int good = 0;
    while (good < list->count && each[good] >= 1 && each[good] <= HPGC_MAX_THREADS &&
           (list->each[good] = (int)each[good]) == each[good])
        good++;
    if (!good || good < list->count)
        return FAIL(HPGC_INVALID,
                    "%s must be a list such as 1,2,4 of numbers from 1 to %d, not '%s'", self->name,
                    HPGC_MAX_THREADS, text);
    return HPGC_OK;
}

#define AT(field) offsetof(profile_settings, field)

static const setting PROFILE_OPTIONS[] = {
    {"pes", 0, "LIST", parse_pes, AT(pes), "counts of processing elements (1,2,4,8,16,32,64)"},
    {"weight", 0, "WHAT", parse_choice, AT(experiment.weight),
     "what a modelled task weighs: time (default), operations", hpgc_weight_name},
    {"clock", 0, "RATE", parse_rate, AT(experiment.clock),
     "a PE's clock, for the cycle budget (100MHz)"},
    {"frame-rate", 0, "RATE", parse_rate, AT(experiment.frame_rate),
     "frames a second, for the cycle budget (30)"},
    {"labels", 0, "N", parse_count, AT(experiment.labels),
     "cuts in a frame, for the cycle budget (30)"},
    {"gap", 0, NULL, parse_switch, offsetof(settings, run.measure_gap),
     "compare a partitioned cut with the minimum"},
    {"report", 0, "FILE", parse_output, AT(report), "write a report, as .html"},
    {"trace", 0, "FILE", parse_output, AT(trace), "write a trace for Perfetto, as .json"},
    {NULL},
};

typedef struct profiling {
    instance problem;
    model_files files; /* in place of `problem`, if it has labels */
    hpgc_search search;
    hpgc_experiment experiment;
    hpgc_profile *profile;
    const char *paths[OUTPUTS]; /* each may be NULL */
    writer *writers[OUTPUTS];
} profiling;

static writer *writer_for(const char *path)
{
    if (hpgc_has_extension(path, ".json"))
        return hpgc_write_report_json;
    if (hpgc_has_extension(path, ".csv"))
        return hpgc_write_report_csv;
    return hpgc_has_extension(path, ".html") ? hpgc_write_report_html : NULL;
}

static hpgc_status check_extensions(const profile_settings *given)
{
    const char *output = given->model.common.output;
    if (output && !writer_for(output))
        return FAIL(HPGC_INVALID, "cannot write %s: a profile goes in .json, .csv or .html",
                    output);
    if (given->report && writer_for(given->report) != hpgc_write_report_html)
        return FAIL(HPGC_INVALID, "cannot write %s: a report goes in .html", given->report);
    if (given->trace && writer_for(given->trace) != hpgc_write_report_json)
        return FAIL(HPGC_INVALID, "cannot write %s: a trace goes in .json", given->trace);
    return HPGC_OK;
}

static bool names_model(const model_settings *given)
{
    const char *path = given->common.operands[0];
    return given->paths[UNARY_FILE] || hpgc_has_extension(path, ".uai") ||
           hpgc_has_extension(path, ".uai.gz");
}

static hpgc_status check_usage(const settings *chosen)
{
    if (names_model((const model_settings *)chosen))
        return chosen->run.measure_gap
                   ? FAIL(HPGC_INVALID,
                          "--gap is for graphs; 'hpgc label --gap' measures a model's")
                   : HPGC_OK;
    const setting *const tables[] = {MODEL_OPTIONS, SEARCH_OPTIONS};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const char *name = first_given(find_command("profile"), tables[i], chosen);
        if (name)
            return FAIL(HPGC_INVALID,
                        "--%s is for a model, from --unary or a .uai file, not for a graph", name);
    }
    return HPGC_OK;
}

static hpgc_status measure(void *context, const hpgc_options *options)
{
    profiling *self = context;
    const instance *problem = &self->problem;
    if (self->files.model.labels)
        return hpgc_profile_model(&self->files.model, &self->search, options, &self->experiment,
                                  &self->profile);
    if (problem->kind == GRID_INSTANCE)
        return hpgc_profile_grid(&problem->grid, options, &self->experiment, &self->profile);
    return hpgc_profile_network(&problem->network, options, &self->experiment, &self->profile);
}

static hpgc_status profile_file(const profile_settings *given, profiling *self, json_t *report)
{
    const settings *chosen = &given->model.common;
    const char *unary = given->model.paths[UNARY_FILE];
    instance *problem = &self->problem;
    TRY(check_extensions(given));
    const char *path = chosen->operands[0] ? chosen->operands[0] : unary;
    TRY(names_model(&given->model) ? open_model(&given->model, &self->files, &self->search)
                                   : hpgc_instance_open(path, problem));
    if (problem->kind == ENERGY_INSTANCE)
        TRY(hpgc_instance_as_network(problem));
    TRY(run_with_bar(chosen, measure, self));
    const profiled_file file = {path, problem->real || self->files.real, problem->has_terminals,
                                chosen->run.measure_gap};
    TRY(hpgc_summarise_profile(self->profile, &file, report));
    for (int i = 0; i < OUTPUTS; i++)
        if (self->paths[i])
            TRY(hpgc_write_file(self->paths[i], self->writers[i],
                                &(profile_report){self->profile, report}));
    return HPGC_OK;
}

static hpgc_status run_profile(const settings *chosen, json_t *report)
{
    const profile_settings *given = (const profile_settings *)chosen;
    profiling self = {.experiment = given->experiment,
                      .paths = {chosen->output, given->report, given->trace},
                      .writers = {chosen->output ? writer_for(chosen->output) : NULL,
                                  hpgc_write_report_html, hpgc_write_trace}};
    self.experiment.pes = given->pes.each;
    self.experiment.pe_count = given->pes.count;
    self.experiment.repeat = chosen->repeat;
    const hpgc_status status = profile_file(given, &self, report);
    hpgc_profile_free(self.profile);
    hpgc_instance_close(&self.problem);
    hpgc_model_files_close(&self.files);
    return status;
}

static void print_profile(const json_t *report)
{
    hpgc_print_report(stdout, report);
}

const command PROFILE_COMMAND = {
    "profile",
    {"file"},
    "Count a cut's operations, and measure and model how it scales",
    "FILE is anything that 'hpgc cut' reads. Up to the CPUs present each count of\n"
    "processing elements (PEs) runs on pinned threads. Beyond them the recorded tasks are\n"
    "replayed on virtual PEs, by a model that ignores memory bandwidth.\n\n"
    "The automatic scheduler is hierarchical here. Operations are the tree kernel's, so\n"
    "those shown with sweep are the hierarchical scheduler's. Without --repeat each time\n"
    "is the fastest of 5 runs, or of fewer once they have taken a second.\n\n"
    "Given a model as 'hpgc label' takes one, it profiles the whole run, move by move.\n\n"
    "-o writes the profile as .json, .csv or .html.\n\n"
    "Example: hpgc profile grid.npy --pes 1,2,4,8 --report report.html",
    {{PROFILE_OPTIONS},
     {SCHEDULER_OPTIONS},
     {MODEL_OPTIONS},
     {SEARCH_OPTIONS, AT(model.search)},
     {RUNTIME_OPTIONS}},
    sizeof(profile_settings),
    run_profile,
    print_profile,
    "unary",
    check_usage,
};
