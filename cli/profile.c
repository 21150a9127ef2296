/* hpgc profile */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/model.h"
#include "formats/instance.h"
#include "formats/report.h"
#include "runtime/status.h"

enum { OUTPUTS = 3 };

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

/* A profile can take minutes, so find out first that its files can be written. */
static hpgc_status check_writable(const char *path)
{
    struct stat older;
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    const bool exists = stat(path, &older) == 0;
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    if (exists && S_ISDIR(older.st_mode))
        return FAIL(HPGC_IO, "cannot write %s: it is a folder", path);
    if (!exists && access(folder, W_OK) != 0)
        return FAIL(HPGC_IO, "cannot write %s: %s", path, strerror(errno));
    return HPGC_OK;
}

static hpgc_status check_outputs(const settings *chosen, const profiling *self)
{
    if (chosen->output && !writer_for(chosen->output))
        return FAIL(HPGC_INVALID, "cannot write %s: a profile goes in .json, .csv or .html",
                    chosen->output);
    if (chosen->report && writer_for(chosen->report) != hpgc_write_report_html)
        return FAIL(HPGC_INVALID, "cannot write %s: a report goes in .html", chosen->report);
    if (chosen->trace && writer_for(chosen->trace) != hpgc_write_report_json)
        return FAIL(HPGC_INVALID, "cannot write %s: a trace goes in .json", chosen->trace);
    if (chosen->trace && chosen->output && strcmp(chosen->trace, chosen->output) == 0)
        return FAIL(HPGC_INVALID, "cannot write both the profile and the trace to %s",
                    chosen->trace);
    for (int i = 0; i < OUTPUTS; i++) {
        TRY(check_not_input(self->paths[i], chosen->operands[0]));
        TRY(check_not_input(self->paths[i], chosen->config));
        for (int part = 0; part < MODEL_PARTS; part++)
            TRY(check_not_input(self->paths[i], chosen->model.paths[part]));
        if (self->paths[i])
            TRY(check_writable(self->paths[i]));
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

static hpgc_status profile_file(const settings *chosen, profiling *self, json_t *report)
{
    instance *problem = &self->problem;
    TRY(check_outputs(chosen, self));
    const char *path = chosen->operands[0] ? chosen->operands[0] : chosen->model.paths[UNARY_FILE];
    const bool labelled = chosen->model.paths[UNARY_FILE] || hpgc_has_extension(path, ".uai");
    TRY(labelled ? open_model(chosen, &self->files, &self->search)
                 : hpgc_instance_open(path, problem));
    if (problem->kind == ENERGY_INSTANCE)
        TRY(hpgc_instance_as_network(problem));
    TRY(run_with_bar(chosen, measure, self));
    const profiled_file file = {path, problem->real || self->files.real, problem->has_terminals,
                                chosen->run.measure_gap && !labelled};
    TRY(hpgc_summarise_profile(self->profile, &file, report));
    for (int i = 0; i < OUTPUTS; i++)
        if (self->paths[i])
            TRY(hpgc_write_file(self->paths[i], self->writers[i],
                                &(profile_report){self->profile, report}));
    return HPGC_OK;
}

static hpgc_status run_profile(const settings *chosen, json_t *report)
{
    profiling self = {.experiment = chosen->experiment,
                      .paths = {chosen->output, chosen->report, chosen->trace},
                      .writers = {chosen->output ? writer_for(chosen->output) : NULL,
                                  hpgc_write_report_html, hpgc_write_trace}};
    self.experiment.pes = chosen->pes.each;
    self.experiment.pe_count = chosen->pes.count;
    self.experiment.repeat = chosen->repeat;
    const hpgc_status status = profile_file(chosen, &self, report);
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
    FOR_ALL | FOR_SOLVING | FOR_PROFILE | FOR_MODEL,
    run_profile,
    print_profile,
};
