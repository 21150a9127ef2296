/* hpgc cut */
#include <stdlib.h>

#include "cli/command.h"
#include "formats/instance.h"
#include "formats/labels.h"
#include "runtime/status.h"

typedef struct cutting {
    instance problem;
    uint8_t *labels;
    hpgc_binary_result result;
} cutting;

static hpgc_status solve(void *context, const hpgc_options *options)
{
    cutting *self = context;
    return hpgc_instance_cut(&self->problem, options, self->labels, &self->result);
}

void describe_cut(const settings *chosen, const hpgc_cut *cut, bool real, int64_t nodes,
                  double seconds, json_t *report)
{
    json_object_set_new(report, "flow", real ? json_real(cut->real_flow) : json_integer(cut->flow));
    json_object_set_new(report, "nodes", json_integer(nodes));
    json_object_set_new(report, "sink_nodes", json_integer(cut->sink_nodes));
    if (chosen->run.measure_gap) {
        json_object_set_new(report, "gap", json_real(cut->gap));
        json_object_set_new(report, "differing_share",
                            json_real((double)cut->differing_nodes / (double)greater(nodes, 1)));
    }
    json_object_set_new(report, "exact", json_boolean(cut->exact));
    json_object_set_new(report, "verified", json_boolean(chosen->run.verify));
    json_object_set_new(report, "scheduler", json_string(hpgc_scheduler_name(cut->scheduler)));
    json_object_set_new(report, "simd", json_string(hpgc_simd_name(cut->simd)));
    json_object_set_new(report, "lane_bits", json_integer(cut->lane_bits));
    json_object_set_new(report, "peak_bytes", json_integer((json_int_t)cut->peak_bytes));
    json_object_set_new(report, "threads", json_integer(cut->threads));
    json_object_set_new(report, "seconds", json_real(seconds));
}

static hpgc_status cut_file(const settings *chosen, cutting *self, json_t *report)
{
    tensor *labels = &self->problem.labels;
    TRY(hpgc_instance_open(chosen->operands[0], &self->problem));
    if (chosen->output)
        TRY(hpgc_check_labels_path(chosen->output, labels->rank));
    self->labels = malloc((size_t)elements_in(labels) + 1);
    if (!self->labels)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the labels");
    labels->data = (char *)self->labels;

    double seconds;
    TRY(time_repeats(chosen, solve, self, &seconds));
    if (self->problem.has_terminals)
        hpgc_instance_insert_terminals(&self->problem, self->labels);
    if (chosen->output)
        TRY(hpgc_write_labels(chosen->output, labels, 2));
    self->result.cut.sink_nodes += self->problem.has_terminals;
    describe_cut(chosen, &self->result.cut, self->problem.real, elements_in(labels), seconds,
                 report);
    if (self->problem.kind == ENERGY_INSTANCE) {
        json_object_set_new(report, "submodular", json_boolean(self->result.submodular));
        json_object_set_new(report, "undecided", json_integer(self->result.undecided));
    }
    return HPGC_OK;
}

static hpgc_status run_cut(const settings *chosen, json_t *report)
{
    cutting self = {0};
    const hpgc_status status = cut_file(chosen, &self, report);
    free(self.labels);
    hpgc_instance_close(&self.problem);
    return status;
}

const command CUT_COMMAND = {
    "cut",
    {"file"},
    "Find the minimum cut of a graph",
    "FILE, or - for standard input, is any of these, gzipped or not:\n"
    "  .npy   a grid, of shape (2 + K, [Z,] Y, X): the source capacities, the sink\n"
    "         capacities, then those of the arcs to each of K neighbours (4 or 8 in 2D,\n"
    "         6 or 26 in 3D) in the order of ([dz,] dy, dx)\n"
    "  .max   a DIMACS max-flow problem\n"
    "  .bbk   a graph in the binary format of Jensen et al.\n"
    "  .bq    a binary energy; nodes that QPBO cannot decide get label 2\n\n"
    "-o writes the labels, 0 on the source side and 1 on the sink side, as .npy, .txt,\n"
    ".csv, .png, .tif or .nii.\n\n"
    "Example: hpgc cut grid.npy --verify -o labels.npy",
    {{SCHEDULER_OPTIONS}, {PROOF_OPTIONS}, {RUNTIME_OPTIONS}},
    sizeof(settings),
    run_cut,
    print_members,
};
