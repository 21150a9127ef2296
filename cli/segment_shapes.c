/* The shape prior of hpgc segment: a folder of examples in, and the chosen shape out. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/command.h"
#include "cli/segment.h"
#include "runtime/clock.h"
#include "runtime/status.h"

enum { OUTLINE_LABEL = 4 }; /* which an overlay tints yellow */
enum { PATH_ROOM = PATH_MAX + NAME_MAX + 2 };

static hpgc_status parse_scales(const setting *self, const char *text, void *field)
{
    hpgc_shape_range *range = field;
    double scales[2];
    const int count = read_numbers(text, scales, 2);
    if (!count || scales[0] <= 0 || scales[count - 1] < scales[0])
        return FAIL(HPGC_INVALID, "%s must be a positive number, or two in order, not \"%s\"",
                    self->name, text);
    range->least_scale = scales[0];
    range->greatest_scale = scales[count - 1];
    return HPGC_OK;
}

static hpgc_status parse_rotation(const setting *self, const char *text, void *field)
{
    double degrees;
    if (!read_numbers(text, &degrees, 1) || degrees < 0 || degrees > 180)
        return FAIL(HPGC_INVALID, "%s must be from 0 to 180, not \"%s\"", self->name, text);
    *(double *)field = degrees > 0 ? degrees : -1;
    return HPGC_OK;
}

#define FIELD(name) offsetof(shape_settings, name)

const setting SHAPE_OPTIONS[] = {
    {"shapes", 0, "FOLDER", parse_input, FIELD(folder),
     "example masks for the shape method, white on black"},
    {"scales", 0, "MIN,MAX", parse_scales, FIELD(range),
     "of the examples' median size (from 0.63 to what fits)"},
    {"rotation", 0, "DEGREES", parse_rotation, FIELD(range.rotation),
     "how far shapes turn either way (12)"},
    {"no-mirroring", 0, NULL, parse_switch, FIELD(range.no_mirroring),
     "shapes face only the way that the examples do"},
    {"shape-mask", 0, "FILE", parse_output, FIELD(mask),
     "write the chosen shape, which --overlay also outlines"},
    {NULL},
};

static int is_example(const struct dirent *entry)
{
    const char *name = entry->d_name, *dot = strrchr(name, '.');
    return name[0] != '.' && dot &&
           (hpgc_is_picture_path(name) || !strcasecmp(dot, ".jpg") || !strcasecmp(dot, ".jpeg") ||
            !strcasecmp(dot, ".pbm") || !strcasecmp(dot, ".nrrd"));
}

static hpgc_status open_example(const char *folder, const char *name, picture *opened)
{
    char path[PATH_ROOM];
    image view;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    TRY(hpgc_picture_open(path, opened));
    TRY(hpgc_image_of(&opened->image, path, &view));
    if (view.dimensions != 2 || !(extremes_of(&view).greatest > 0))
        return FAIL(HPGC_INVALID, "%s is no shape: it is %s", path,
                    view.dimensions != 2 ? "a volume" : "all black");
    return HPGC_OK;
}

hpgc_status read_shapes(const shape_settings *given, const hpgc_options *options, shape_prior *self)
{
    const int count = scandir(given->folder, &self->names, is_example, alphasort);
    if (count < 0)
        return FAIL(HPGC_IO, "cannot read the folder %s: %s", given->folder, strerror(errno));
    self->count = count;
    if (!count)
        return FAIL(HPGC_INVALID, "the folder %s is empty of shapes: it has no pictures",
                    given->folder);
    if (count > HPGC_MAX_EXAMPLES)
        return FAIL(HPGC_TOO_LARGE, "the folder %s has %d shapes, and the most is %d",
                    given->folder, count, HPGC_MAX_EXAMPLES);
    picture *files = calloc((size_t)count, sizeof *files);
    hpgc_image *examples = calloc((size_t)count, sizeof *examples);
    hpgc_status status =
        files && examples ? HPGC_OK : FAIL(HPGC_NO_MEMORY, "out of memory for the shapes");
    for (int i = 0; status == HPGC_OK && i < count; i++) {
        status = open_example(given->folder, self->names[i]->d_name, &files[i]);
        examples[i] = files[i].image;
    }
    const double start = seconds_now();
    if (status == HPGC_OK)
        status = hpgc_shapes_create(examples, count, &given->range, options, &self->shapes);
    self->seconds = seconds_now() - start;
    for (int i = 0; files && i < count; i++)
        hpgc_picture_close(&files[i]);
    free(files);
    free(examples);
    return status;
}

hpgc_status check_not_example(const shape_settings *given, const shape_prior *self,
                              const char *output)
{
    file_identity written, read;
    const bool exists = output && identify_file(output, &written);
    for (int i = 0; exists && i < self->count; i++) {
        char path[PATH_ROOM];
        snprintf(path, sizeof path, "%s/%s", given->folder, self->names[i]->d_name);
        if (identify_file(path, &read) && compare_files(&written, &read) == 0)
            return refuse_as_input(output);
    }
    return HPGC_OK;
}

void close_shapes(shape_prior *self)
{
    for (int i = 0; i < self->count; i++)
        free(self->names[i]);
    free((void *)self->names);
    hpgc_shapes_free(self->shapes);
}

hpgc_status draw_shape(const shape_settings *given, const shape_prior *self,
                       const hpgc_placed_shape *placed, const picture *scene, const uint8_t *labels,
                       uint8_t *outlined)
{
    const int64_t height = scene->image.shape[0], width = scene->image.shape[1];
    uint8_t *inside = malloc((size_t)(height * width));
    if (!inside)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the shape");
    hpgc_status status = hpgc_shapes_draw(self->shapes, placed, height, width, inside);
    for (int64_t v = 0; status == HPGC_OK && v < height * width; v++) {
        const bool edge = (v % width && inside[v] != inside[v - 1]) ||
                          (v >= width && inside[v] != inside[v - width]);
        outlined[v] = edge ? OUTLINE_LABEL : labels[v];
    }
    if (status == HPGC_OK && given->mask)
        status = write_rendering(given->mask, MASK, scene, inside, 2);
    free(inside);
    return status;
}

void describe_shape(const shape_prior *self, const hpgc_placed_shape *placed, json_t *report)
{
    json_object_set_new(report, "examples", json_integer(self->count));
    json_object_set_new(report, "shape", json_string(self->names[placed->example]->d_name));
    json_object_set_new(report, "mirrored", json_boolean(placed->mirrored));
    json_object_set_new(report, "scale", json_real(placed->scale));
    json_object_set_new(report, "angle", json_real(placed->angle));
    json_object_set_new(report, "x", json_real(placed->x));
    json_object_set_new(report, "y", json_real(placed->y));
    json_object_set_new(report, "tree_seconds", json_real(self->seconds));
}
