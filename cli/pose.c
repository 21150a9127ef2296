/* hpgc pose */
#include <hpgc/pose.h>
#include <stdlib.h>

#include "cli/command.h"
#include "formats/figure.h"
#include "formats/npy.h"
#include "formats/picture.h"
#include "runtime/status.h"

typedef struct pose_settings {
    settings common;
    hpgc_posing posing;
    const char *figure, *model, *costs, *over;
} pose_settings;

static hpgc_status parse_scale(const setting *self, const char *text, void *field)
{
    hpgc_pose_grid *grid = field;
    double range[2];
    const int count = read_numbers(text, range, 2);
    if (!count || range[0] <= 0 || range[count - 1] < range[0])
        return FAIL(HPGC_INVALID, "--%s takes a positive number, or two in order, not '%s'",
                    self->name, text);
    grid->smallest = range[0];
    grid->largest = range[count - 1];
    return HPGC_OK;
}

static const setting POSE_OPTIONS[] = {
    {"figure", 0, "NAME", parse_text, offsetof(pose_settings, figure),
     "a built-in model: human (default) or horse"},
    {"model", 0, "FILE", parse_input, offsetof(pose_settings, model),
     "a model of your own, in JSON"},
    {"dark", 0, NULL, parse_switch, offsetof(pose_settings, posing.dark),
     "the figure is dark on a light ground"},
    {"refine", 0, "N", parse_whole, offsetof(pose_settings, posing.refine),
     "then move limbs off each other, in at most N passes\nof a local search (approximate)"},
    {"scale", 0, "S[,S]", parse_scale, offsetof(pose_settings, posing.grid),
     "pixels to a unit of the model, or their range"},
    {"scales", 0, "N", parse_count, offsetof(pose_settings, posing.grid.scales),
     "how many scales to try (5)"},
    {"angles", 0, "N", parse_count, offsetof(pose_settings, posing.grid.angles),
     "how many angles to try (32)"},
    {"step", 0, "D", parse_positive, offsetof(pose_settings, posing.grid.step),
     "pixels between positions"},
    {"costs", 0, "FILE", parse_input, offsetof(pose_settings, costs),
     "in place of a silhouette, a .npy of shape\n(parts, [[scales,] angles,] Y, X)"},
    {"over", 0, "FILE", parse_input, offsetof(pose_settings, over),
     "draw over this picture rather than the silhouette"},
    {NULL},
};

typedef struct posing_job {
    hpgc_posing posing;
    const hpgc_figure *figure;
    figure_file model;
    picture silhouette, over;
    input cost_file;
    tensor costs;
    hpgc_placement placements[HPGC_MAX_PARTS];
    hpgc_posed result;
    uint8_t *drawing;
} posing_job;

static hpgc_status read_costs(posing_job *self, const char *path)
{
    tensor *costs = &self->costs;
    TRY(hpgc_open_npy(path, &self->cost_file, costs));
    if (costs->rank < 3 || costs->rank > 5 || costs->shape[0] != self->figure->count ||
        !elements_in(costs))
        return FAIL(HPGC_INVALID, "%s must have shape (%d parts, [[scales,] angles,] Y, X)", path,
                    self->figure->count);
    for (; costs->rank < 5; costs->rank++) {
        for (int axis = costs->rank; axis > 1; axis--) {
            costs->shape[axis] = costs->shape[axis - 1];
            costs->strides[axis] = costs->strides[axis - 1];
        }
        costs->shape[1] = 1;
    }
    self->posing.grid.scales = (int)lesser(costs->shape[1], INT32_MAX);
    self->posing.grid.angles = (int)lesser(costs->shape[2], INT32_MAX);
    return HPGC_OK;
}

static hpgc_status solve(void *context, const hpgc_options *options)
{
    posing_job *self = context;
    const tensor *costs = &self->costs;
    if (!costs->rank)
        return hpgc_pose(&self->silhouette.image, self->figure, &self->posing, options,
                         self->placements, &self->result);
    return hpgc_pose_from_costs(&(hpgc_array){costs->data, costs->type, costs->strides},
                                costs->shape[3], costs->shape[4], self->figure, &self->posing.grid,
                                options, self->placements, &self->result);
}

static void describe(const posing_job *self, double seconds, json_t *report)
{
    const hpgc_posed *result = &self->result;
    json_t *parts = json_array();
    for (int i = 0; i < self->figure->count; i++) {
        const hpgc_placement *at = &self->placements[i];
        json_array_append_new(parts, json_pack("{ss sf sf sf sf sf sf}", "name",
                                               self->figure->parts[i].name, "x", at->x, "y", at->y,
                                               "angle", at->angle, "scale", at->scale, "length",
                                               at->length, "width", at->width));
    }
    json_object_set_new(report, "parts", parts);
    json_object_set_new(report, "energy", json_real(result->energy));
    if (!self->costs.rank)
        json_object_set_new(report, "overlap", json_real(result->overlap));
    json_object_set_new(report, "mirrored", json_boolean(result->mirrored));
    json_object_set_new(report, "exact", json_boolean(result->exact));
    json_object_set_new(report, "step", json_real(result->grid.step));
    json_object_set_new(report, "placements", json_integer(result->placements));
    json_object_set_new(report, "threads", json_integer(result->threads));
    json_object_set_new(report, "seconds", json_real(seconds));
}

static hpgc_status write_report(FILE *stream, const void *report)
{
    json_dumpf(report, stream, JSON_INDENT(1));
    fputc('\n', stream);
    return HPGC_OK;
}

static hpgc_status read_inputs(const pose_settings *given, posing_job *self)
{
    if (given->model)
        TRY(hpgc_figure_open(given->model, &self->model));
    self->figure = given->model ? &self->model.figure
                                : hpgc_figure_named(given->figure ? given->figure : "human");
    if (given->over)
        TRY(hpgc_picture_open(given->over, &self->over));
    if (given->costs)
        return read_costs(self, given->costs);
    TRY(hpgc_picture_open(given->common.operands[0], &self->silhouette));
    return given->over ? hpgc_check_same_geometry(&self->silhouette, &self->over) : HPGC_OK;
}

static bool draws(const settings *chosen)
{
    return chosen->output && !hpgc_has_extension(chosen->output, ".json");
}

static hpgc_status pose_file(const pose_settings *given, posing_job *self, json_t *report)
{
    const char *output = given->common.output;
    const bool drawn = draws(&given->common);
    TRY(read_inputs(given, self));
    const hpgc_image *under = given->over ? &self->over.image : &self->silhouette.image;
    hpgc_image drawing = {2, {under->shape[0], under->shape[1]}, 3, {NULL, HPGC_UINT8}};
    if (drawn)
        TRY(hpgc_check_picture_path(output, &drawing));
    double seconds;
    TRY(time_repeats(&given->common, solve, self, &seconds));
    describe(self, seconds, report);
    if (!drawn)
        return output ? hpgc_write_file(output, write_report, report) : HPGC_OK;
    drawing.values.data = self->drawing = calloc((size_t)(under->shape[0] * under->shape[1]), 3);
    if (!self->drawing)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the drawing");
    TRY(hpgc_draw_pose(under, self->placements, self->figure->count, &given->common.run,
                       self->drawing));
    return hpgc_write_picture(output, &drawing, NULL);
}

static hpgc_status run_pose(const settings *chosen, json_t *report)
{
    const pose_settings *given = (const pose_settings *)chosen;
    posing_job self = {given->posing};
    const hpgc_status status = pose_file(given, &self, report);
    hpgc_figure_close(&self.model);
    hpgc_picture_close(&self.silhouette);
    hpgc_picture_close(&self.over);
    hpgc_input_close(&self.cost_file);
    free(self.drawing);
    return status;
}

static void print_pose(const json_t *report)
{
    static const char *const COLUMNS[] = {"x", "y", "angle", "scale", "length", "width"};
    const json_t *parts = json_object_get(report, "parts");
    printf("%-20s", "part");
    for (size_t column = 0; column < COUNT_OF(COLUMNS); column++)
        printf(" %8s", COLUMNS[column]);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        printf("\n%-20s", json_string_value(json_object_get(part, "name")));
        for (size_t column = 0; column < COUNT_OF(COLUMNS); column++)
            printf(" %8.2f", json_real_value(json_object_get(part, COLUMNS[column])));
    }
    puts("\n");
    json_t *rest = json_copy((json_t *)report);
    json_object_del(rest, "parts");
    print_members(rest);
    json_decref(rest);
}

static hpgc_status check_pose(const settings *chosen)
{
    const pose_settings *given = (const pose_settings *)chosen;
    const hpgc_posing *posing = &given->posing;
    if (given->figure && given->model)
        return FAIL(HPGC_INVALID, "give --figure or --model, not both");
    if (given->figure && !hpgc_figure_named(given->figure))
        return FAIL(HPGC_INVALID, "--figure is human or horse, not '%s'; for a file use --model",
                    given->figure);
    if (given->costs && (chosen->operands[0] || posing->dark || posing->refine ||
                         posing->grid.scales || posing->grid.angles))
        return FAIL(HPGC_INVALID,
                    "--costs takes no silhouette, --dark, --refine, --scales or --angles");
    if (given->costs && draws(chosen) && !given->over)
        return FAIL(HPGC_INVALID, "with --costs, a drawing needs a picture: give --over");
    return HPGC_OK;
}

const command POSE_COMMAND = {
    "pose",
    {"silhouette"},
    "Fit a jointed figure to a silhouette",
    "Finds the globally best position, scale and angle of each part of a tree of\n"
    "rectangles joined by springs. The figure is the lighter side of the silhouette.\n\n"
    "-o writes the placements as .json, or a drawing of them as .png, .tif or .ppm.\n\n"
    "Example: hpgc pose mask.png --figure horse -o drawing.png",
    {{POSE_OPTIONS}, {RUNTIME_OPTIONS}},
    sizeof(pose_settings),
    run_pose,
    print_pose,
    "costs",
    check_pose,
};
