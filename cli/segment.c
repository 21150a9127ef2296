/* hpgc segment */
#include "cli/segment.h"

#include <stdlib.h>

#include "cli/command.h"
#include "runtime/status.h"

enum { UNSCORED = 128 };

typedef struct box_setting {
    int dimensions;
    int64_t numbers[2 * AXES]; /* as hpgc_segmenter has them */
} box_setting;

typedef struct segment_settings {
    settings common;
    hpgc_segmenter model;
    box_setting box;
    shape_settings shapes;
    const char *seeds, *lasso, *probabilities, *truth, *overlay, *cutout;
} segment_settings;

static hpgc_status parse_box(const setting *self, const char *text, void *field)
{
    box_setting *out = field;
    double numbers[2 * AXES];
    const int count = read_numbers(text, numbers, 2 * AXES), half = count / 2;
    bool valid = count == 4 || count == 6;
    for (int i = 0; valid && i < count; i++) {
        valid = fabs(numbers[i]) < 1e15 && numbers[i] == floor(numbers[i]);
        out->numbers[i / half * half + half - 1 - i % half] = valid ? (int64_t)numbers[i] : 0;
    }
    out->dimensions = half;
    if (!valid)
        return FAIL(HPGC_INVALID, "%s must be whole numbers X,Y,W,H or X,Y,Z,W,H,D, not \"%s\"",
                    self->name, text);
    return HPGC_OK;
}

#define FIELD(name) offsetof(segment_settings, name)

static const setting SEGMENT_OPTIONS[] = {
    {"box", 0, "X,Y,W,H", parse_box, FIELD(box),
     "all outside is background; in a volume X,Y,Z,W,H,D"},
    {"seeds", 0, "FILE", parse_input, FIELD(seeds),
     "grey: 0 unmarked, 1 background, 2 object, 3 and up more;\n"
     "or coloured strokes, the darkest for the background"},
    {"lasso", 0, "FILE", parse_input, FIELD(lasso), "a mask, outside which all is background"},
    {"method", 'm', "NAME", parse_choice, FIELD(model.method),
     "auto (default: grabcut with a box or a lasso, else cut;\n"
     "shape with --shapes),\n"
     "cut, grabcut, random-walker, shortest-path, watershed,\n"
     "power-watershed, chan-vese, shape or colour-search",
     hpgc_segment_method_name},
    {"probabilities", 0, "FILE", parse_input, FIELD(probabilities),
     "in place of --regional: the object's, or a channel for each class"},
    {"components", 0, "N", parse_count, FIELD(model.components), "of each mixture (5)"},
    {"rounds", 0, "N", parse_count, FIELD(model.rounds),
     "the most times that grabcut learns (6);\nhow often shape does (2)"},
    {"band", 0, "N", parse_count, FIELD(model.band),
     "APPROXIMATE: cut a smaller copy, and then only\nN pixels around its boundary"},
    {"time-limit", 0, "SECONDS", parse_positive, FIELD(model.time_limit),
     "stop a search, with the best mask so far and the gap;\nCtrl-C writes nothing"},
    {"overlay", 0, "FILE", parse_output, FIELD(overlay), "write the image with the object tinted"},
    {"cutout", 0, "FILE", parse_output, FIELD(cutout), "write the image with the mask as alpha"},
    {"truth", 0, "FILE", parse_input, FIELD(truth), "report the error against this mask"},
    {NULL},
};

typedef struct segmenting_job {
    picture scene, chances;
    hpgc_segmenter model;
    uint8_t *labels, *seeds, *inside, *truth, *outlined; /* one block */
    float *scaled;
    shape_prior prior;
    hpgc_segmented result;
} segmenting_job;

/* In a picture of 8 or 16 bits, white is certain. */
static hpgc_status read_probabilities(segmenting_job *self, const char *path)
{
    const hpgc_image *given = &self->chances.image;
    image view;
    TRY(hpgc_picture_open(path, &self->chances));
    TRY(hpgc_check_same_geometry(&self->scene, &self->chances));
    TRY(hpgc_image_of(given, path, &view));
    self->model.probabilities = given->values;
    self->model.classes = given->channels > 1 ? given->channels : 0;
    const hpgc_type type = given->values.type;
    if ((type != HPGC_UINT8 && type != HPGC_UINT16) || extremes_of(&view).greatest <= 1)
        return HPGC_OK;
    if (!(self->scaled = calloc((size_t)(view.pixels * view.channels), sizeof(float))))
        return FAIL(HPGC_NO_MEMORY, "out of memory for the probabilities");
    const float white = type == HPGC_UINT8 ? UINT8_MAX : UINT16_MAX;
    FOR_EACH_STRIP (row, view.size)
        for (int channel = 0; channel < view.channels; channel++) {
            const int64_t first = index_of(view.size, row.at);
            float values[STRIP_LENGTH];
            hpgc_image_read(&view, channel, first, row.length, values);
            for (int64_t i = 0; i < row.length; i++)
                self->scaled[(first + i) * view.channels + channel] = values[i] / white;
        }
    self->model.probabilities = (hpgc_array){self->scaled, HPGC_FLOAT32};
    return HPGC_OK;
}

static hpgc_status read_marks(const segment_settings *given, segmenting_job *self)
{
    const int64_t pixels = pixels_of(&self->scene);
    if (given->box.dimensions && given->box.dimensions != self->scene.image.dimensions)
        return FAIL(HPGC_INVALID, "the box has %d dimensions, but the image has %d",
                    given->box.dimensions, self->scene.image.dimensions);
    if (!(self->labels = calloc((size_t)pixels, 5)))
        return FAIL(HPGC_NO_MEMORY, "out of memory for the labels");
    self->seeds = self->labels + pixels;
    self->inside = self->seeds + pixels;
    self->truth = self->inside + pixels;
    self->outlined = self->truth + pixels;
    self->model.box = given->box.dimensions ? given->box.numbers : NULL;
    self->model.seeds = (hpgc_array){given->seeds || given->lasso ? self->seeds : NULL, HPGC_UINT8};
    self->model.lasso = (hpgc_array){given->lasso ? self->inside : NULL, HPGC_UINT8};
    if (given->seeds)
        TRY(read_seeds(given->seeds, &self->scene, self->seeds));
    if (given->lasso)
        TRY(read_lasso(given->lasso, &self->scene, self->inside, self->seeds));
    if (given->truth)
        TRY(read_greys(given->truth, &self->scene, self->truth));
    return given->probabilities ? read_probabilities(self, given->probabilities) : HPGC_OK;
}

static hpgc_status solve(void *context, const hpgc_options *options)
{
    segmenting_job *self = context;
    return hpgc_segment(&self->scene.image, &self->model, options, self->labels, &self->result);
}

/* Wrong pixels over those in the box, as the GrabCut literature has it. */
static void score(const segmenting_job *self, json_t *report)
{
    const hpgc_image *scene = &self->scene.image;
    const int64_t *given = self->model.box, pixels = pixels_of(&self->scene);
    const bool trimap = memchr(self->truth, UINT8_MAX, (size_t)pixels);
    int64_t wrong = 0, scored = given ? 1 : pixels;
    for (int64_t v = 0; v < pixels; v++) {
        const int truth = self->truth[v];
        wrong += self->result.classes > 2 ? truth && truth != self->labels[v] + 1
                 : trimap ? truth != UNSCORED && (truth > UNSCORED) != self->labels[v]
                          : (truth > 0) != self->labels[v];
    }
    for (int axis = 0; given && axis < scene->dimensions; axis++)
        scored *= lesser(given[axis] + given[scene->dimensions + axis], scene->shape[axis]) -
                  greater(given[axis], 0);
    int64_t shared = 0;
    for (int64_t v = 0; v < pixels; v++)
        shared += self->labels[v] && self->truth[v] > (trimap ? UNSCORED : 0);
    if (self->result.classes == 2)
        json_object_set_new(report, "overlap",
                            json_real(wrong ? (double)shared / (double)(shared + wrong) : 1));
    json_object_set_new(report, "wrong_pixels", json_integer(wrong));
    json_object_set_new(report, "error", json_real((double)wrong / (double)scored));
}

static void describe(const segmenting_job *self, json_t *report)
{
    const hpgc_segmented *result = &self->result;
    int64_t object = 0;
    for (int64_t v = pixels_of(&self->scene) - 1; v >= 0; v--)
        object += self->labels[v] != 0;
    json_object_set_new(report, "method", json_string(hpgc_segment_method_name(result->method)));
    json_object_set_new(report, "classes", json_integer(result->classes));
    json_object_set_new(report, "object_pixels", json_integer(object));
    json_object_set_new(report, "energy", json_real(result->energy));
    json_object_set_new(report, "exact", json_boolean(result->exact));
    json_object_set_new(report, "cuts", json_integer(result->cuts));
    if (result->hypotheses) {
        json_object_set_new(report, "hypotheses", json_integer(result->hypotheses));
        json_object_set_new(report, "gap",
                            isfinite(result->gap) ? json_real(result->gap) : json_null());
    }
    if (result->method == HPGC_SEGMENT_CHAN_VESE)
        json_object_set_new(report, "means", json_pack("[ff]", result->means[0], result->means[1]));
    json_object_set_new(report, "threads", json_integer(result->threads));
}

static hpgc_status segment_file(const segment_settings *given, segmenting_job *self, json_t *report)
{
    const char *paths[RENDERINGS] = {given->common.output, given->overlay, given->cutout};
    TRY(hpgc_picture_open(given->common.operands[0], &self->scene));
    for (rendering kind = 0; kind < RENDERINGS; kind++)
        if (paths[kind])
            TRY(check_rendering(paths[kind], kind, &self->scene));
    if (given->shapes.mask)
        TRY(check_rendering(given->shapes.mask, MASK, &self->scene));
    TRY(read_marks(given, self));
    if (given->shapes.folder)
        TRY(read_shapes(&given->shapes, &given->common.run, &self->prior));
    for (rendering kind = 0; kind < RENDERINGS; kind++)
        TRY(check_not_example(&given->shapes, &self->prior, paths[kind]));
    TRY(check_not_example(&given->shapes, &self->prior, given->shapes.mask));
    self->model.shapes = self->prior.shapes;
    double seconds;
    TRY(time_repeats(&given->common, solve, self, &seconds));
    if (self->model.shapes)
        TRY(draw_shape(&given->shapes, &self->prior, &self->result.shape, &self->scene,
                       self->labels, self->outlined));
    for (rendering kind = 0; kind < RENDERINGS; kind++)
        if (paths[kind])
            TRY(write_rendering(paths[kind], kind, &self->scene,
                                kind == OVERLAY && self->model.shapes ? self->outlined
                                                                      : self->labels,
                                self->result.classes));
    describe(self, report);
    if (self->model.shapes)
        describe_shape(&self->prior, &self->result.shape, report);
    if (given->truth)
        score(self, report);
    json_object_set_new(report, "seconds", json_real(seconds));
    return HPGC_OK;
}

static hpgc_status run_segment(const settings *chosen, json_t *report)
{
    const segment_settings *given = (const segment_settings *)chosen;
    segmenting_job self = {.model = given->model};
    const hpgc_status status = segment_file(given, &self, report);
    hpgc_picture_close(&self.scene);
    hpgc_picture_close(&self.chances);
    close_shapes(&self.prior);
    free(self.labels);
    free(self.scaled);
    return status;
}

static hpgc_status check_segment(const settings *chosen)
{
    const segment_settings *given = (const segment_settings *)chosen;
    const hpgc_shape_range *range = &given->shapes.range;
    if (!given->shapes.folder &&
        (given->model.method == HPGC_SEGMENT_SHAPE || given->shapes.mask ||
         range->least_scale != 0 || range->rotation != 0 || range->no_mirroring))
        return FAIL(HPGC_INVALID, "the shape method and its options need --shapes FOLDER");
    return HPGC_OK;
}

const command SEGMENT_COMMAND = {
    "segment",
    {"image"},
    "Cut an object out of a picture or volume, from a box, a lasso or seeds",
    "Seeds keep their class; the rest follows the colours and edges of the image.\n\n"
    "-o writes the mask, 0 and 255, or each pixel's class if there are more than two, "
    "as\n" PICTURE_EXTENSIONS ".\n\n"
    "Example: hpgc segment photo.jpg --box 110,100,260,270 -o mask.png --cutout object.png",
    {{SEGMENT_OPTIONS},
     {TERM_OPTIONS, FIELD(model)},
     {SHAPE_OPTIONS, FIELD(shapes)},
     {RUNTIME_OPTIONS}},
    sizeof(segment_settings),
    run_segment,
    print_members,
    .check = check_segment,
};
