/* The input of a distance transform, of any type and strides, checked and read. */
#ifndef HPGC_VISION_SAMPLES_H
#define HPGC_VISION_SAMPLES_H

#include <hpgc/distance.h>

#include "runtime/run.h"

typedef struct sampled {
    hpgc_samples given;
    int64_t elements;
    bool in_order; /* the elements follow one another in C order */
    /* From the survey: */
    const uint8_t *mask; /* in C order; NULL for costs */
    uint8_t *packed;     /* holds the mask, unless the caller's array does; to be released */
    double lowest;       /* of the costs */
    int64_t lowest_at;   /* its first place, or -1 if it is infinite */
} sampled;

/* Checks all but the values. */
hpgc_status hpgc_sampled_of(const hpgc_samples *given, sampled *view);

/* Checks the values, which are to be worked on in `type`. */
hpgc_status hpgc_survey_samples(run *call, sampled *view, hpgc_type type);

/* Copies the costs to an array of that type. */
hpgc_status hpgc_copy_costs(run *call, const sampled *view, hpgc_type type, void *values);

#endif
