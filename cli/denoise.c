/* hpgc denoise */
#include <hpgc/denoise.h>
#include <stdlib.h>

#include "cli/command.h"
#include "formats/picture.h"
#include "runtime/number.h"
#include "runtime/status.h"

enum { HOLES, KNOWN, MASKS };

typedef struct denoise_settings {
    settings common;
    hpgc_denoiser model;
    const char *masks[MASKS];
} denoise_settings;

static const setting DENOISE_OPTIONS[] = {
    {"noise", 0, "NAME", parse_choice, offsetof(denoise_settings, model.noise),
     "auto (default), gaussian, impulse,\nor flips in a picture of two values", hpgc_noise_name},
    {"sigma", 0, "S", parse_positive, offsetof(denoise_settings, model.sigma),
     "the deviation of Gaussian noise, in the picture's units"},
    {"flip", 0, "P", parse_positive, offsetof(denoise_settings, model.flip),
     "the probability that a pixel was flipped or replaced"},
    {"prior", 0, "NAME", parse_choice, offsetof(denoise_settings, model.prior),
     "tv (default), quadratic, truncated-linear\nor truncated-quadratic", hpgc_prior_name},
    {"smoothness", 0, "W", parse_positive, offsetof(denoise_settings, model.smoothness),
     "the weight of the prior"},
    {"truncation", 0, "T", parse_positive, offsetof(denoise_settings, model.truncation),
     "the most that a truncated V can be"},
    {"neighbours", 0, "N", parse_count, offsetof(denoise_settings, model.neighbours),
     "4 (default) or 8; in a volume 6 (default) or 26"},
    {"levels", 0, "N", parse_count, offsetof(denoise_settings, model.levels),
     "how many values the result may take"},
    {"holes", 0, "FILE", parse_input, offsetof(denoise_settings, masks[HOLES]),
     "fill in the pixels where this mask is not black"},
    {"known", 0, "FILE", parse_input, offsetof(denoise_settings, masks[KNOWN]),
     "fill in the pixels where this mask is black"},
    {"method", 'm', "NAME", parse_choice, offsetof(denoise_settings, model.method),
     "any of hpgc label; auto (default) is exact,\nbut is expansion for a truncated prior",
     hpgc_method_name},
    {"cycles", 0, "N", parse_whole, offsetof(denoise_settings, model.cycles),
     "at most N passes over the levels (0: until none helps)"},
    {NULL},
};

typedef struct denoising_job {
    picture noisy, masks[MASKS];
    int64_t pixels;
    hpgc_denoiser model;
    char *clean; /* with room for alpha */
    bool *marks[MASKS];
    hpgc_denoised result;
} denoising_job;

/* Where a pixel's first value is, in an array that a file gave. */
static const char *pixel_at(const hpgc_array *array, const hpgc_image *image, int64_t pixel)
{
    const char *at = array->data;
    for (int axis = image->dimensions - 1; axis >= 0; pixel /= image->shape[axis--])
        at += pixel % image->shape[axis] * array->strides[axis];
    return at;
}

/* A mask may be painted in any colour. */
static hpgc_status read_mask(denoising_job *self, const char *path, int which, hpgc_array *marks)
{
    if (!path)
        return HPGC_OK;
    TRY(hpgc_picture_open(path, &self->masks[which]));
    TRY(hpgc_check_same_geometry(&self->noisy, &self->masks[which]));
    if (!(self->marks[which] = calloc((size_t)self->pixels, sizeof(bool))))
        return FAIL(HPGC_NO_MEMORY, "out of memory for the mask");
    const hpgc_image *mask = &self->masks[which].image;
    const hpgc_type type = mask->values.type;
    for (int64_t pixel = 0; pixel < self->pixels; pixel++) {
        const char *at = pixel_at(&mask->values, mask, pixel);
        for (int i = 0; i < mask->channels; i++, at += mask->values.strides[mask->dimensions])
            self->marks[which][pixel] |=
                is_real(type) ? real_at(at, type) != 0 : integer_at(at, type) != 0;
    }
    *marks = (hpgc_array){self->marks[which], HPGC_UINT8};
    return HPGC_OK;
}

/* Puts the alpha back, if the format has room for it. */
static hpgc_status write_clean(const denoising_job *self, const char *path)
{
    hpgc_image clean = self->noisy.image;
    const size_t bytes = hpgc_type_size(clean.values.type), colour = bytes * (size_t)clean.channels;
    clean.values = (hpgc_array){self->clean, clean.values.type};
    clean.channels++;
    const bool alpha = self->noisy.alpha.data && hpgc_check_picture_path(path, &clean) == HPGC_OK;
    clean.channels -= !alpha;
    for (int64_t pixel = self->pixels - 1; alpha && pixel >= 0; pixel--) {
        char *to = self->clean + (size_t)pixel * (colour + bytes);
        memmove(to, self->clean + (size_t)pixel * colour, colour);
        memcpy(to + colour, pixel_at(&self->noisy.alpha, &clean, pixel), bytes);
    }
    return hpgc_write_picture(path, &clean, &self->noisy);
}

static hpgc_status solve(void *context, const hpgc_options *options)
{
    denoising_job *self = context;
    return hpgc_denoise(&self->noisy.image, &self->model, options, self->clean, &self->result);
}

static void describe(const denoising_job *self, json_t *report)
{
    const hpgc_denoised *result = &self->result;
    const bool gaussian = result->noise == HPGC_NOISE_GAUSSIAN;
    json_object_set_new(report, "noise", json_string(hpgc_noise_name(result->noise)));
    json_object_set_new(report, gaussian ? "sigma" : "flip",
                        json_real(gaussian ? result->sigma : result->flip));
    json_object_set_new(report, "prior", json_string(hpgc_prior_name(self->model.prior)));
    json_object_set_new(report, "smoothness", json_real(result->smoothness));
    if (result->truncation > 0)
        json_object_set_new(report, "truncation", json_real(result->truncation));
    json_object_set_new(report, "levels", json_integer(result->levels));
    json_object_set_new(report, "energy", json_real(result->energy));
    report_gap(report, result->bound, result->gap);
    json_object_set_new(report, "exact", json_boolean(result->exact));
    json_object_set_new(report, "cuts", json_integer(result->cuts));
    json_object_set_new(report, "threads", json_integer(result->threads));
}

static hpgc_status denoise_file(const denoise_settings *given, denoising_job *self, json_t *report)
{
    const char *output = given->common.output;
    const hpgc_image *noisy = &self->noisy.image;
    TRY(hpgc_picture_open(given->common.operands[0], &self->noisy));
    if (output)
        TRY(hpgc_check_picture_path(output, noisy));
    for (int axis = 0; axis < noisy->dimensions; axis++)
        self->pixels *= noisy->shape[axis];
    TRY(read_mask(self, given->masks[HOLES], HOLES, &self->model.holes));
    TRY(read_mask(self, given->masks[KNOWN], KNOWN, &self->model.known));
    self->clean =
        calloc((size_t)(self->pixels * (noisy->channels + 1)), hpgc_type_size(noisy->values.type));
    if (!self->clean)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the clean picture");
    double seconds;
    TRY(time_repeats(&given->common, solve, self, &seconds));
    if (output)
        TRY(write_clean(self, output));
    describe(self, report);
    json_object_set_new(report, "seconds", json_real(seconds));
    return HPGC_OK;
}

static hpgc_status run_denoise(const settings *chosen, json_t *report)
{
    const denoise_settings *given = (const denoise_settings *)chosen;
    denoising_job self = {.pixels = 1, .model = given->model};
    const hpgc_status status = denoise_file(given, &self, report);
    for (int which = 0; which < MASKS; which++) {
        hpgc_picture_close(&self.masks[which]);
        free(self.marks[which]);
    }
    hpgc_picture_close(&self.noisy);
    free(self.clean);
    return status;
}

const command DENOISE_COMMAND = {
    "denoise",
    {"image"},
    "Remove the noise from a picture or volume, or fill its holes",
    "Minimises the sum of D(u - image) over pixels and of smoothness * V(u_p - u_q)\n"
    "over neighbours. The kind and amount of noise are estimated, and the rest follows.\n\n"
    "-o writes the result in the image's type, as\n" PICTURE_EXTENSIONS ".\n\n"
    "Example: hpgc denoise noisy.png -o clean.png",
    {{DENOISE_OPTIONS}, {RUNTIME_OPTIONS}},
    sizeof(denoise_settings),
    run_denoise,
    print_members,
};
