/* A denoising job, as its stages share it. */
#ifndef HPGC_VISION_DENOISE_H
#define HPGC_VISION_DENOISE_H

#include <hpgc/denoise.h>

#include "kernels/variation.h"
#include "vision/image.h"

/* What a sample of the known pixels shows. */
typedef struct noise_survey {
    double sigma;
    double detail; /* the typical difference between neighbours that the noise does not explain */
    double strays; /* the share of pixels that are unlike those around them */
    double flips;  /* the share that differ from surroundings of one value */
} noise_survey;

typedef struct denoising {
    run *call;
    image view;
    hpgc_lattice lattice;
    hpgc_denoiser asked;
    hpgc_denoised result;
    float least, greatest;
    bool two_valued;
    uint8_t *holes; /* NULL if there are none */

    /* The model in integers. Level l stands for the value least + l * step. */
    double step;
    int shift;                       /* costs and targets have this many binary places */
    int32_t weights[MAX_NEIGHBOURS]; /* the smoothness times w, for each direction */
    int64_t cap;                     /* the truncation, or 0 */
    double data_unit, prior_unit;    /* the energy of D and of V at a difference of one level */

    int channel;      /* that is being solved */
    int32_t *targets; /* its values, in levels */
} denoising;

INLINE bool has_quadratic_prior(const denoising *self)
{
    return self->asked.prior == HPGC_PRIOR_QUADRATIC ||
           self->asked.prior == HPGC_PRIOR_TRUNCATED_QUADRATIC;
}

INLINE bool can_bisect(const denoising *self)
{
    return self->asked.prior == HPGC_PRIOR_TV && self->asked.method == HPGC_METHOD_AUTO;
}

hpgc_status hpgc_survey_noise(const denoising *self, noise_survey *found);

/* Fills in what was not asked for, and sets the model in integers. */
hpgc_status hpgc_choose_model(denoising *self);

/* Each finds the levels of the current channel, which start as zeros. */
hpgc_status hpgc_bisect_levels(denoising *self, int32_t *levels);
hpgc_status hpgc_label_levels(denoising *self, int32_t *levels);

/* The bytes that hpgc_label_levels takes, at the least. */
double hpgc_least_for_levels(const denoising *self);

#endif
