/* hpgc match */
#include <hpgc/match.h>
#include <stdlib.h>

#include "cli/command.h"
#include "formats/picture.h"
#include "runtime/status.h"
#include "vision/image.h"

enum { RGB = 3 };

typedef struct match_settings {
    settings common;
    hpgc_matcher matcher;
} match_settings;

static const setting MATCH_OPTIONS[] = {
    {"score", 0, "NAME", parse_choice, offsetof(match_settings, matcher.score),
     "chamfer (default), the mean distance,\nor hausdorff, the greatest", hpgc_score_name},
    {"fraction", 0, "F", parse_positive, offsetof(match_settings, matcher.fraction),
     "hausdorff counts only this part of the points"},
    {"truncation", 0, "T", parse_positive, offsetof(match_settings, matcher.truncation),
     "no point counts as more than T pixels away"},
    {"edges", 0, "NAME", parse_choice, offsetof(match_settings, matcher.edges),
     "given (all that is not black), detect, or auto\n(default): the lines of a drawing, or detect",
     hpgc_edges_name},
    {"contrast", 0, "C", parse_positive, offsetof(match_settings, matcher.contrast),
     "detect steps of this part of the range (0.15)"},
    {NULL},
};

typedef struct match_job {
    picture scene, pattern;
    hpgc_matcher matcher;
    uint8_t *outline, *drawing;
    float *values;
    hpgc_matched result;
} match_job;

static hpgc_status solve(void *context, const hpgc_options *options)
{
    match_job *self = context;
    return hpgc_match(&self->scene.image, &self->pattern.image, &self->matcher, options,
                      self->outline, &self->result);
}

/* The template's edges in red, over the picture in grey. */
static hpgc_status draw(match_job *self)
{
    image view;
    TRY(hpgc_image_of(&self->scene.image, "the picture", &view));
    float *grey = self->values = calloc((size_t)view.pixels, 2 * sizeof(float));
    if (!grey || !(self->drawing = calloc((size_t)view.pixels, RGB)))
        return FAIL(HPGC_NO_MEMORY, "out of memory for the drawing");
    for (int channel = 0; channel < view.channels; channel++) {
        hpgc_image_read(&view, channel, 0, view.pixels, grey + view.pixels);
        for (int64_t i = 0; i < view.pixels; i++)
            grey[i] += grey[view.pixels + i] / (float)view.channels;
    }
    double least = INFINITY, greatest = -INFINITY;
    for (int64_t i = 0; i < view.pixels; i++) {
        least = fmin(least, grey[i]);
        greatest = fmax(greatest, grey[i]);
    }
    const double scale = greatest > least ? UINT8_MAX / (greatest - least) : 0;
    for (int64_t i = 0; i < view.pixels; i++)
        memset(self->drawing + i * RGB, (int)lround((grey[i] - least) * scale), RGB);
    const int64_t *shape = self->pattern.image.shape;
    for (int64_t i = 0; i < shape[0] * shape[1]; i++) {
        const int64_t y = self->result.y + i / shape[1], x = self->result.x + i % shape[1];
        if (self->outline[i])
            memcpy(self->drawing + (y * view.size[X] + x) * RGB, (uint8_t[]){UINT8_MAX, 0, 0}, RGB);
    }
    return HPGC_OK;
}

static hpgc_status match_files(const settings *chosen, match_job *self, json_t *report)
{
    TRY(hpgc_picture_open(chosen->operands[0], &self->scene));
    TRY(hpgc_picture_open(chosen->operands[1], &self->pattern));
    hpgc_image drawn = self->scene.image;
    drawn.channels = RGB;
    drawn.values = (hpgc_array){NULL, HPGC_UINT8};
    if (chosen->output)
        TRY(hpgc_check_picture_path(chosen->output, &drawn));
    const int64_t *shape = self->pattern.image.shape;
    if (!(self->outline = calloc((size_t)shape[0], (size_t)shape[1])))
        return FAIL(HPGC_NO_MEMORY, "out of memory for the template");
    double seconds;
    TRY(time_repeats(chosen, solve, self, &seconds));
    if (chosen->output) {
        TRY(draw(self));
        drawn.values.data = self->drawing;
        TRY(hpgc_write_picture(chosen->output, &drawn, &self->scene));
    }
    json_object_set_new(report, "x", json_integer(self->result.x));
    json_object_set_new(report, "y", json_integer(self->result.y));
    json_object_set_new(report, "score", json_string(hpgc_score_name(self->matcher.score)));
    json_object_set_new(report, "distance", json_real(self->result.distance));
    json_object_set_new(report, "points", json_integer(self->result.points));
    json_object_set_new(report, "threads", json_integer(self->result.threads));
    json_object_set_new(report, "seconds", json_real(seconds));
    return HPGC_OK;
}

static hpgc_status run_match(const settings *chosen, json_t *report)
{
    match_job self = {.matcher = ((const match_settings *)chosen)->matcher};
    const hpgc_status status = match_files(chosen, &self, report);
    hpgc_picture_close(&self.scene);
    hpgc_picture_close(&self.pattern);
    free(self.outline);
    free(self.drawing);
    free(self.values);
    return status;
}

const command MATCH_COMMAND = {
    "match",
    {"image", "template"},
    "Find an edge template in a picture",
    "Finds the shift that puts the template's edges nearest to the picture's.\n"
    "x and y are those of the template's top left pixel.\n\n"
    "-o draws the match in red over the picture.\n\n"
    "Example: hpgc match street.jpg sign.png -o found.png",
    {{MATCH_OPTIONS}, {RUNTIME_OPTIONS}},
    sizeof(match_settings),
    run_match,
    print_members,
};
