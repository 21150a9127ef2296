/* hpgc convert */
#include "cli/command.h"
#include "formats/dimacs.h"
#include "formats/instance.h"
#include "formats/picture.h"
#include "formats/records.h"
#include "runtime/clock.h"
#include "runtime/status.h"

typedef struct convert_settings {
    settings common;
    bool compress;
} convert_settings;

static const setting CONVERT_OPTIONS[] = {
    {"compress", 0, NULL, parse_switch, offsetof(convert_settings, compress),
     "compress a .bbk or .bq with snappy"},
    {"memory-limit", 0, "SIZE", parse_bytes, offsetof(settings, run.memory_limit),
     "refuse a file that unpacks to more, such as 500M or 2G"},
    {NULL},
};

static record_file energy_records(const instance *problem)
{
    const hpgc_binary_energy *energy = &problem->energy;
    const hpgc_array(*table)[2] = energy->pairwise;
    return (record_file){&hpgc_bq_format,
                         problem->real,
                         false,
                         energy->nodes,
                         energy->edges,
                         {energy->unary[0], energy->unary[1]},
                         {energy->tails, energy->heads},
                         {table[0][0], table[0][1], table[1][0], table[1][1]}};
}

static record_file network_records(const instance *problem, bool as_energy)
{
    const hpgc_network *network = &problem->network;
    record_file file = {as_energy ? &hpgc_bq_format : &hpgc_bbk_format,
                        problem->real,
                        false,
                        network->nodes,
                        network->edges,
                        .ends = {network->tails, network->heads}};
    file.node_values[as_energy] = network->source; /* the cost of label 1 */
    file.node_values[!as_energy] = network->sink;
    file.edge_values[as_energy] = network->forth;
    file.edge_values[as_energy + 1] = network->back;
    return file;
}

static bool is_graph_path(const char *path)
{
    return hpgc_has_extension(path, ".max") || hpgc_has_extension(path, ".dimacs") ||
           hpgc_has_extension(path, ".bbk") || hpgc_has_extension(path, ".bq");
}

static hpgc_status convert_graph(const convert_settings *chosen, instance *problem, json_t *report)
{
    const char *output = chosen->common.output;
    const bool energy = hpgc_has_extension(output, ".bq"),
               records = energy || hpgc_has_extension(output, ".bbk");
    if (!is_graph_path(output))
        return FAIL(HPGC_INVALID,
                    "cannot write %s: graphs go in .max, .dimacs, .bbk or .bq, and pictures "
                    "in " PICTURE_EXTENSIONS,
                    output);
    if (!records && chosen->compress)
        return FAIL(HPGC_INVALID, "--compress is for .bbk and .bq; gzip compresses DIMACS");
    TRY(hpgc_instance_open(chosen->common.operands[0], problem));
    TRY(hpgc_instance_as_network(problem));

    double offset = 0;
    record_file file = energy && problem->kind == ENERGY_INSTANCE
                           ? energy_records(problem)
                           : network_records(problem, energy);
    file.compress = chosen->compress;
    TRY(records ? hpgc_write_file(output, hpgc_write_records, &file)
                : hpgc_write_file(output, hpgc_write_dimacs,
                                  &(network_file){&problem->network, problem->real, &offset}));
    json_object_update_new(
        report,
        json_pack("{sI sI sb sf}", "nodes", (json_int_t)file.nodes, "edges", (json_int_t)file.edges,
                  "doubled", problem->kind == ENERGY_INSTANCE && file.nodes > problem->energy.nodes,
                  "flow_offset", offset));
    return HPGC_OK;
}

static hpgc_status convert_picture(const settings *chosen, picture *original, json_t *report)
{
    if (((const convert_settings *)chosen)->compress)
        return FAIL(HPGC_INVALID, "--compress is for .bbk and .bq, not for pictures");
    TRY(hpgc_picture_open(chosen->operands[0], original));
    TRY(hpgc_copy_picture(chosen->output, original));
    const hpgc_image *image = &original->image;
    const int64_t *plane = image->shape + image->dimensions - 2;
    json_object_update_new(
        report,
        json_pack("{sI sI sI si sb}", "width", (json_int_t)plane[1], "height", (json_int_t)plane[0],
                  "depth", (json_int_t)(image->dimensions == 3 ? image->shape[0] : 1), "channels",
                  image->channels, "alpha", original->alpha.data != NULL));
    return HPGC_OK;
}

static hpgc_status run_convert(const settings *chosen, json_t *report)
{
    instance problem = {0};
    picture original = {0};
    const double start = seconds_now();
    const hpgc_status status =
        hpgc_is_picture_path(chosen->output) && !is_graph_path(chosen->operands[0])
            ? convert_picture(chosen, &original, report)
            : convert_graph((const convert_settings *)chosen, &problem, report);
    hpgc_picture_close(&original);
    hpgc_instance_close(&problem);
    json_object_update_new(report,
                           json_pack("{si sf}", "threads", 1, "seconds", seconds_now() - start));
    return status;
}

const command CONVERT_COMMAND = {
    "convert",
    {"file", "output"},
    "Write a graph, picture or volume in another format",
    "FILE is anything that 'hpgc cut' reads. OUTPUT, which may also be given with -o,\n"
    "ends in .max or .dimacs (DIMACS), .bbk or .bq.\n\n"
    "DIMACS has no negative capacities, so every cut may cost 'flow_offset' more. An\n"
    "energy that is not submodular becomes QPBO's 'doubled' graph.\n\n"
    "Or FILE is a picture or volume in PNG, JPEG, TIFF, PNM, PFM, NIfTI, NRRD or .npy,\n"
    "and OUTPUT ends in " PICTURE_EXTENSIONS ".\n\n"
    "Example: hpgc convert liver.max.gz liver.bbk --compress",
    {{CONVERT_OPTIONS}},
    sizeof(convert_settings),
    run_convert,
    print_members,
};
