/* hpgc cut */
#include <stdlib.h>

#include "cli/command.h"
#include "formats/instance.h"
#include "formats/labels.h"
#include "runtime/status.h"

typedef struct cutting {
    instance problem;
    uint8_t *labels;
    hpgc_cut cut;
} cutting;

static hpgc_status solve(void *context, const hpgc_options *options)
{
    cutting *self = context;
    return hpgc_cut_grid(&self->problem.grid, options, self->labels, &self->cut);
}

static hpgc_status cut_file(const settings *chosen, cutting *self, json_t *report)
{
    tensor *labels = &self->problem.labels;
    TRY(check_not_input(chosen->output, chosen->operands[0]));
    TRY(hpgc_instance_open(chosen->operands[0], &self->problem));
    if (chosen->output)
        TRY(hpgc_check_labels_path(chosen->output, labels->rank));
    self->labels = malloc((size_t)elements_in(labels) + 1);
    if (!self->labels)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the labels");
    labels->data = (char *)self->labels;

    double seconds;
    TRY(time_repeats(chosen, solve, self, &seconds));
    if (chosen->output)
        TRY(hpgc_write_labels(chosen->output, labels));
    const hpgc_cut *cut = &self->cut;
    json_object_update_new(
        report,
        json_pack("{so sI sI sb sb ss ss si si sI sf}", "flow",
                  self->problem.real ? json_real(cut->real_flow) : json_integer(cut->flow), "nodes",
                  (json_int_t)elements_in(labels), "sink_nodes", (json_int_t)cut->sink_nodes, "exact",
                  cut->exact, "verified", chosen->run.verify, "scheduler",
                  hpgc_scheduler_name(cut->scheduler), "simd", hpgc_simd_name(cut->simd),
                  "lane_bits", cut->lane_bits, "threads", cut->threads, "peak_bytes",
                  (json_int_t)cut->peak_bytes, "seconds", seconds));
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
    "FILE is a .npy of shape (2 + K, [Z,] Y, X): the source capacities, the sink\n"
    "capacities, then those of the arcs to each of K neighbours (4 or 8 in 2D, 6 or\n"
    "26 in 3D) in the order of ([dz,] dy, dx).\n\n"
    "-o writes the labels, 0 on the source side and 1 on the sink side, as .npy, .txt,\n"
    ".csv or .png.\n\n"
    "Example: hpgc cut grid.npy --verify -o labels.npy",
    FOR_ALL | FOR_SOLVING | FOR_CUT,
    run_cut,
    print_members,
};
