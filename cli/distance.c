/* hpgc distance */
#include <hpgc/distance.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/command.h"
#include "formats/npy.h"
#include "formats/picture.h"
#include "runtime/number.h"
#include "runtime/status.h"
#include "vision/image.h"

enum { MAX_GAUGES = 16 };

typedef struct gauge_list {
    hpgc_gauge each[MAX_GAUGES]; /* the first has options of its own */
    int further;
} gauge_list;

typedef struct spacing_list {
    double each[MAX_RANK];
    int count;
} spacing_list;

typedef struct distance_settings {
    settings common;
    gauge_list gauges;
    spacing_list spacing;
    bool squared, costs, invert, wide;
    const char *nearest;
} distance_settings;

static hpgc_status parse_spacing(const setting *self, const char *text, void *field)
{
    spacing_list *list = field;
    if (!(list->count = read_numbers(text, list->each, MAX_RANK)))
        return FAIL(HPGC_INVALID, "%s must be numbers such as 2.5,1,1, not '%s'", self->name, text);
    return HPGC_OK;
}

static hpgc_status parse_gauge(const setting *self, const char *text, void *field)
{
    gauge_list *list = field;
    const size_t length = strcspn(text, ",");
    double numbers[2] = {0};
    hpgc_metric metric = HPGC_METRIC_AUTO;
    for (const char *name; (name = hpgc_metric_name(metric)); metric++)
        if (strlen(name) == length && strncasecmp(text, name, length) == 0)
            break;
    if (!hpgc_metric_name(metric) || !text[length] ||
        !read_numbers(text + length + 1, numbers, 2) || numbers[0] <= 0)
        return FAIL(HPGC_INVALID,
                    "%s must be a metric, a positive weight and an offset, "
                    "such as l1,2,5, not '%s'",
                    self->name, text);
    if (list->further == MAX_GAUGES - 1)
        return FAIL(HPGC_INVALID, "%s can be given at most %d times", self->name, MAX_GAUGES - 1);
    hpgc_gauge *gauge = &list->each[++list->further];
    *gauge = (hpgc_gauge){metric, .offset = numbers[1]};
    *(metric == HPGC_METRIC_BOX ? &gauge->radius : &gauge->weight) = numbers[0];
    return HPGC_OK;
}

#define FIELD(name) offsetof(distance_settings, name)

static const setting DISTANCE_OPTIONS[] = {
    {"metric", 'm', "NAME", parse_choice, FIELD(gauges.each[0].metric),
     "euclidean (default), squared (default for costs),\nl1 or box", hpgc_metric_name},
    {"squared", 0, NULL, parse_switch, FIELD(squared), "the same as --metric squared"},
    {"radius", 0, "R", parse_positive, FIELD(gauges.each[0].radius),
     "a box is 0 within R along every axis, infinite beyond"},
    {"weight", 0, "W", parse_positive, FIELD(gauges.each[0].weight), "multiply the metric by W"},
    {"truncation", 0, "T", parse_positive, FIELD(gauges.each[0].truncation),
     "the most that the weighted metric can be"},
    {"or", 0, "NAME,W,C", parse_gauge, FIELD(gauges),
     "use W * metric + C where that is less; for a box,\nW is the radius; may be repeated"},
    {"spacing", 0, "LIST", parse_spacing, FIELD(spacing),
     "between elements, as [Z,]Y,X (default: the file's)"},
    {"costs", 0, NULL, parse_switch, FIELD(costs),
     "the values are costs f: find the least f(q) + d(p, q)"},
    {"invert", 0, NULL, parse_switch, FIELD(invert), "measure to the nearest non-zero element"},
    {"float64", 0, NULL, parse_switch, FIELD(wide), "work and write in double precision"},
    {"nearest", 0, "FILE", parse_output, FIELD(nearest),
     "write the flat index of each nearest element as .npy"},
    {NULL},
};

typedef struct distance_job {
    input file;
    picture source; /* unless the file is .npy */
    tensor array;
    uint8_t *bytes, *shown; /* a colour mask, and the distances in grey */
    double spacing[MAX_RANK];
    gauge_list gauges;
    hpgc_samples samples;
    hpgc_distances result;
} distance_job;

/* A mask may be painted in any colour. */
static hpgc_status merge_channels(distance_job *self)
{
    enum { PIECE = 1024 };
    image view;
    TRY(hpgc_image_of(&self->source.image, "the mask", &view));
    if (!(self->bytes = calloc((size_t)view.pixels, 1)))
        return FAIL(HPGC_NO_MEMORY, "out of memory for the mask");
    for (int64_t first = 0; first < view.pixels; first += PIECE)
        for (int channel = 0; channel < view.channels; channel++) {
            float values[PIECE];
            const int64_t count = lesser(PIECE, view.pixels - first);
            hpgc_image_read(&view, channel, first, count, values);
            for (int64_t i = 0; i < count; i++) {
                if (isnan(values[i]))
                    return FAIL(HPGC_INVALID, "the mask has a NaN");
                self->bytes[first + i] |= values[i] != 0;
            }
        }
    self->array.data = (const char *)self->bytes;
    self->array.type = HPGC_UINT8;
    set_c_order(&self->array);
    return HPGC_OK;
}

static hpgc_status read_array(distance_job *self, const char *path, bool costs)
{
    for (int axis = 0; axis < MAX_RANK; axis++)
        self->spacing[axis] = 1;
    if (hpgc_has_extension(path, ".npy") || hpgc_has_extension(path, ".npy.gz"))
        return hpgc_open_npy(path, &self->file, &self->array);
    TRY(hpgc_picture_open(path, &self->source));
    const hpgc_image *given = &self->source.image;
    self->array = (tensor){given->values.data, given->values.type, given->dimensions};
    for (int axis = 0; axis < given->dimensions; axis++) {
        self->array.shape[axis] = given->shape[axis];
        self->array.strides[axis] = given->values.strides[axis];
        self->spacing[axis] = given->spacing[axis] > 0 ? given->spacing[axis] : 1;
    }
    if (given->channels > 1 && costs)
        return FAIL(HPGC_INVALID, "costs have one channel, but %s has %d", path, given->channels);
    return given->channels > 1 ? merge_channels(self) : HPGC_OK;
}

static double distance_at(const distance_job *self, int64_t i)
{
    const hpgc_type type = self->result.type;
    return real_at((const char *)self->result.values + i * hpgc_type_size(type), type);
}

/* What is written to a path that is not .npy, without its data. */
static hpgc_status picture_for(const distance_job *self, const char *path, hpgc_image *written)
{
    const int rank = self->array.rank;
    if (rank != 2 && rank != 3)
        return FAIL(HPGC_INVALID, "cannot write %s: arrays of %d axes go in .npy", path, rank);
    *written = (hpgc_image){rank, .channels = 1};
    written->values.type = hpgc_is_display_path(path) ? HPGC_UINT8 : self->result.type;
    memcpy(written->shape, self->array.shape, rank * sizeof *written->shape);
    memcpy(written->spacing, self->spacing, rank * sizeof *written->spacing);
    return hpgc_check_picture_path(path, written);
}

static hpgc_status write_array(const char *path, tensor array, const void *data, hpgc_type type)
{
    array.data = data;
    array.type = type;
    set_c_order(&array);
    return hpgc_write_file(path, hpgc_write_npy, &array);
}

static hpgc_status write_picture(distance_job *self, const char *path, hpgc_image written,
                                 double least, double greatest)
{
    const int64_t count = elements_in(&self->array);
    written.values.data = self->result.values;
    if (written.values.type == HPGC_UINT8) {
        if (!(written.values.data = self->shown = malloc((size_t)count)))
            return FAIL(HPGC_NO_MEMORY, "out of memory for the picture");
        const double scale = greatest > least ? UINT8_MAX / (greatest - least) : 1;
        for (int64_t i = 0; i < count; i++)
            self->shown[i] = (uint8_t)fmin((distance_at(self, i) - least) * scale + 0.5, UINT8_MAX);
    }
    return hpgc_write_picture(path, &written, self->source.image.dimensions ? &self->source : NULL);
}

static hpgc_status solve(void *context, const hpgc_options *options)
{
    distance_job *self = context;
    return hpgc_distance(&self->samples, self->gauges.each, self->gauges.further + 1, options,
                         &self->result);
}

static hpgc_status set_up(const distance_settings *given, distance_job *self)
{
    const tensor *array = &self->array;
    TRY(read_array(self, given->common.operands[0], given->costs));
    const int spacings = given->spacing.count;
    if (spacings > 1 && spacings != array->rank)
        return FAIL(HPGC_INVALID, "spacing has %d values, but there are %d axes", spacings,
                    array->rank);
    for (int axis = 0; spacings && axis < array->rank; axis++)
        self->spacing[axis] = given->spacing.each[axis % spacings];
    self->samples =
        (hpgc_samples){array->rank,   array->shape, {array->data, array->type, array->strides},
                       self->spacing, given->costs, given->invert};
    if (given->squared)
        self->gauges.each[0].metric = HPGC_METRIC_SQUARED;
    self->result.type = given->wide ? HPGC_FLOAT64
                                    : hpgc_distance_type(&self->samples, self->gauges.each,
                                                         self->gauges.further + 1);
    const size_t count = (size_t)greater(elements_in(array), 1);
    self->result.disposable = true;
    self->result.values = calloc(count, hpgc_type_size(self->result.type));
    self->result.nearest = given->nearest ? calloc(count, sizeof(int64_t)) : NULL;
    if (!self->result.values || (given->nearest && !self->result.nearest))
        return FAIL(HPGC_NO_MEMORY, "out of memory for the distances");
    return HPGC_OK;
}

static hpgc_status measure_file(const distance_settings *given, distance_job *self, json_t *report)
{
    const char *output = given->common.output;
    hpgc_image written = {0};
    TRY(set_up(given, self));
    if (output && !hpgc_has_extension(output, ".npy"))
        TRY(picture_for(self, output, &written));
    double seconds, least = INFINITY, greatest = -INFINITY;
    TRY(time_repeats(&given->common, solve, self, &seconds));
    int64_t unreached = 0;
    for (int64_t i = 0, count = elements_in(&self->array); i < count; i++) {
        const double value = distance_at(self, i);
        unreached += isinf(value) != 0;
        least = value < least ? value : least;
        greatest = value > greatest && !isinf(value) ? value : greatest;
    }
    if (written.dimensions)
        TRY(write_picture(self, output, written, least, greatest));
    else if (output)
        TRY(write_array(output, self->array, self->result.values, self->result.type));
    if (given->nearest)
        TRY(write_array(given->nearest, self->array, self->result.nearest, HPGC_INT64));
    json_t *spacing = json_array();
    for (int axis = 0; axis < self->array.rank; axis++)
        json_array_append_new(spacing, json_real(self->spacing[axis]));
    json_object_set_new(report, "spacing", spacing);
    json_object_set_new(report, "greatest", isinf(greatest) ? json_null() : json_real(greatest));
    json_object_set_new(report, "unreached", json_integer(unreached));
    json_object_set_new(report, "threads", json_integer(self->result.threads));
    json_object_set_new(report, "seconds", json_real(seconds));
    return HPGC_OK;
}

static hpgc_status run_distance(const settings *chosen, json_t *report)
{
    const distance_settings *given = (const distance_settings *)chosen;
    distance_job self = {.gauges = given->gauges};
    const hpgc_status status = measure_file(given, &self, report);
    hpgc_input_close(&self.file);
    hpgc_picture_close(&self.source);
    free(self.bytes);
    free(self.shown);
    free(self.result.values);
    free(self.result.nearest);
    return status;
}

static hpgc_status check_distance(const settings *chosen)
{
    const distance_settings *given = (const distance_settings *)chosen;
    const hpgc_gauge first = given->gauges.each[0];
    if (given->squared && first.metric != HPGC_METRIC_AUTO && first.metric != HPGC_METRIC_SQUARED)
        return FAIL(HPGC_INVALID, "--squared contradicts --metric");
    if (first.metric == HPGC_METRIC_BOX && first.radius == 0)
        return FAIL(HPGC_INVALID, "the box metric needs --radius");
    if (given->nearest && !hpgc_has_extension(given->nearest, ".npy"))
        return FAIL(HPGC_INVALID, "cannot write %s: indices go in .npy", given->nearest);
    return HPGC_OK;
}

const command DISTANCE_COMMAND = {
    "distance",
    {"mask"},
    "Measure from each element of a mask to the nearest zero",
    "The mask is a picture, a volume, or a .npy array of up to 8 axes.\n\n"
    "-o writes the distances as .npy, .tif, .pfm, .nii or .nii.gz, or shows them\n"
    "from black (the least) to white (the greatest) as .png or .pgm.\n\n"
    "Example: hpgc distance brain.nii.gz -o depth.nii.gz",
    {{DISTANCE_OPTIONS}, {RUNTIME_OPTIONS}},
    sizeof(distance_settings),
    run_distance,
    print_members,
    .check = check_distance,
};
