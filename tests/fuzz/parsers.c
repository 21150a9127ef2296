/* Each parser, and then whatever would use what it has read. */
#include <hpgc/label.h>

#include "cli/command.h"
#include "formats/figure.h"
#include "formats/instance.h"
#include "formats/model_files.h"
#include "formats/picture.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_NODES = 1 << 12 }; /* to solve: larger inputs would only slow the search */

static const hpgc_options OPTIONS = {.threads = 1, .verify = true, .memory_limit = 64 << 20};

void fuzz_graph_file(const input *bytes)
{
    (void)bytes;
    instance problem;
    uint8_t labels[MOST_NODES];
    if (succeeded(hpgc_instance_open("fuzz", &problem)) &&
        elements_in(&problem.labels) <= MOST_NODES &&
        succeeded(hpgc_instance_cut(&problem, &OPTIONS, labels, &(hpgc_binary_result){0})) &&
        problem.has_terminals)
        hpgc_instance_insert_terminals(&problem, labels);
    hpgc_instance_close(&problem);
}

void fuzz_picture(const input *bytes)
{
    (void)bytes;
    picture opened;
    if (succeeded(hpgc_picture_open("fuzz", &opened)))
        free(hpgc_pack_tensor(&opened.samples));
    hpgc_picture_close(&opened);
}

void fuzz_uai(const input *bytes)
{
    (void)bytes;
    model_files files;
    if (succeeded(hpgc_model_files_open("fuzz", (const char *[MODEL_PARTS]){0}, &files)) &&
        files.model.labels <= 8 && files.model.nodes <= MOST_NODES)
        succeeded(hpgc_label(&files.model, &(hpgc_search){.cycles = 2}, &OPTIONS, NULL, NULL));
    hpgc_model_files_close(&files);
}

void fuzz_figure(const input *bytes)
{
    (void)bytes;
    figure_file opened;
    succeeded(hpgc_figure_open("fuzz", &opened));
    hpgc_figure_close(&opened);
}

/* The size chooses the command. */
void fuzz_config(const input *bytes)
{
    size_t commands = 1;
    while (COMMANDS[commands])
        commands++;
    const command *which = COMMANDS[bytes->size % commands];
    settings *chosen = calloc(1, which->settings_bytes);
    chosen->config = "folder/fuzz.ini";
    succeeded(read_config(which, (bool[MAX_OPTIONS]){0}, chosen));
    for (size_t i = 0; i < COUNT_OF(chosen->owned); i++)
        free(chosen->owned[i]);
    free(chosen);
}
