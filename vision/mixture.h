/* Gaussian mixtures over a picture's shades, fitted to a sample with no randomness. */
#ifndef HPGC_VISION_MIXTURE_H
#define HPGC_VISION_MIXTURE_H

#include <hpgc/segment.h>

#include "vision/boundary.h"

enum { SAMPLE_ROOM = 3072 };

typedef struct colour_sample {
    int channels, count;
    float shades[HPGC_MAX_CHANNELS][SAMPLE_ROOM];
} colour_sample;

/* The pixels of `part` whose byte in `marks` is `wanted`; or all of them, if `marks` is NULL. */
typedef struct selection {
    box part;
    const uint8_t *marks;
    uint8_t wanted;
} selection;

/* Adds at most `most` of those pixels, evenly spread. There must be room for them. */
hpgc_status hpgc_sample_colours(run *call, const shading *picture, const selection *pixels,
                                int most, colour_sample *sample);

/* -log(weight * density) = constant + |whitening (x - mean)|^2, with a lower triangular matrix. */
typedef struct gaussian {
    float constant;
    float mean[HPGC_MAX_CHANNELS];
    float whitening[HPGC_MAX_CHANNELS][HPGC_MAX_CHANNELS];
} gaussian;

typedef struct mixture {
    int channels, count;
    gaussian components[HPGC_MAX_COMPONENTS];
} mixture;

/* Has fewer components if the sample has too few colours. An empty sample changes nothing. */
void hpgc_mixture_fit(mixture *model, const colour_sample *sample, int components);

/* Gives each colour to its likeliest component, and estimates each from its own. */
void hpgc_mixture_refit(mixture *model, const colour_sample *sample);

/* Reads a row of at most STRIP_LENGTH pixels. */
void hpgc_sample_row(const shading *picture, span row, colour_sample *sample);

/* Each colour's cost under its likeliest component; and which that is, unless `owners` is NULL. */
void hpgc_mixture_costs(const mixture *model, const colour_sample *sample, float *costs,
                        int32_t *owners);

#endif
