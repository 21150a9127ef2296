/* The defaults that follow from a picture's noise, and the model in integers. */
#include "runtime/status.h"
#include "vision/denoise.h"

enum {
    USUAL_LEVELS = 256,
    LEVELS_IN_SIGMA = 8,   /* rounding then adds 0.1% to the noise's variance */
    WEIGHT_BITS = 9,       /* of the smoothness: few enough for 16-bit lanes */
    WIDE_WEIGHT_BITS = 22, /* for a single cut, or where the lanes must be wide anyway */
    TARGET_BITS = 28,      /* these two keep every excess within 32 bits */
    HEAVIEST = 1 << 24,
};

static const double LEAST_STRAYS = 0.005; /* clean photographs have fewer */

static hpgc_noise noise_of(const denoising *self, const noise_survey *found)
{
    const hpgc_denoiser *asked = &self->asked;
    if (asked->noise != HPGC_NOISE_AUTO)
        return asked->noise;
    if (asked->sigma > 0)
        return HPGC_NOISE_GAUSSIAN;
    if (self->two_valued && asked->prior == HPGC_PRIOR_TV)
        return HPGC_NOISE_FLIPS;
    /* A given smoothness has units, so its data term must not depend on a guess. */
    const bool strays = found->strays > LEAST_STRAYS && asked->smoothness == 0;
    return asked->flip > 0 || strays ? HPGC_NOISE_IMPULSE : HPGC_NOISE_GAUSSIAN;
}

static hpgc_status choose_noise(denoising *self, const noise_survey *found)
{
    static const double SEEN = 0.6; /* of replaced pixels; the rest land near their true values */
    static const double MOST_FLIPS = 0.45;
    hpgc_denoised *model = &self->result;
    model->noise = noise_of(self, found);
    model->flip = self->asked.flip;
    if (model->noise == HPGC_NOISE_GAUSSIAN) {
        model->sigma = found->sigma;
        return model->flip > 0 ? FAIL(HPGC_INVALID, "Gaussian noise has a sigma, but no flip")
                               : HPGC_OK;
    }
    if (self->asked.sigma > 0)
        return FAIL(HPGC_INVALID, "only Gaussian noise has a sigma");
    if (model->noise == HPGC_NOISE_IMPULSE) {
        model->flip = model->flip > 0 ? model->flip : fmin(found->strays / SEEN, 1);
        return HPGC_OK;
    }
    if (!self->two_valued)
        return FAIL(HPGC_INVALID, "flips are for a picture of two values, but this has more");
    if (self->asked.prior != HPGC_PRIOR_TV || self->asked.levels > 2)
        return FAIL(HPGC_INVALID, "flips take no other prior, and no more than two levels");
    if (model->flip >= 0.5)
        return FAIL(HPGC_INVALID, "flip must be under 0.5 for a picture of two values");
    if (model->flip == 0) /* where none was seen, there is less than one in the picture */
        model->flip = fmin(fmax(found->flips, 0.25 / (double)self->view.pixels), MOST_FLIPS);
    return HPGC_OK;
}

static int levels_of(const denoising *self, double range)
{
    const int most = can_bisect(self) ? HPGC_MAX_LEVELS : USUAL_LEVELS;
    if (self->result.noise == HPGC_NOISE_FLIPS)
        return 2;
    if (self->asked.levels)
        return self->asked.levels;
    if (!is_real(self->view.first.type) && range < most)
        return (int)fmax(range + 1, 2);
    const double sigma = self->result.sigma;
    int levels = sigma > 0 ? USUAL_LEVELS : (int)lesser(most, 1 << 12);
    while (levels < most && sigma > 0 && levels * sigma < LEVELS_IN_SIGMA * range)
        levels *= 2;
    return levels;
}

/* Fills in each direction's w. Returns their sum, as a multiple of the 4-neighbour grid's. */
static double weigh_edges(const denoising *self, double w[MAX_NEIGHBOURS])
{
    const int neighbours = self->lattice.neighbours;
    double shortest = INFINITY, sum = 0;
    for (int axis = 0; axis < self->view.dimensions; axis++)
        shortest = fmin(shortest, self->view.spacing[axis]);
    for (int k = 0; k < neighbours; k++) {
        double length = 0;
        FOR_EACH_AXIS (axis)
            length = hypot(length, step_of(neighbours, k, axis) * self->view.spacing[axis]);
        sum += w[k] = shortest / length;
    }
    return sum / 4;
}

/* For the 4-neighbour grid. */
static double usual_smoothness(const denoising *self, const noise_survey *found)
{
    const hpgc_denoised *model = &self->result;
    const double sigma = model->sigma, detail = found->detail;
    if (model->noise == HPGC_NOISE_FLIPS) /* just under half of D, which keeps thin lines */
        return found->flips > 0 || self->asked.flip > 0 ? fmax(1.4, 0.45 * self->data_unit) : 0;
    if (model->noise == HPGC_NOISE_IMPULSE) {
        const double linear = 0.34 + 1.5 * fmin(model->flip, 0.5);
        return has_quadratic_prior(self) ? linear / fmax(detail / 2, self->step) : linear;
    }
    if (sigma == 0)
        return 0;
    /* The noise's variance over the prior's scale, as in any MAP estimate. */
    if (has_quadratic_prior(self))
        return 0.7 * sigma * sigma / (detail * detail + 0.25 * sigma * sigma);
    return 1.4 * sigma * sigma / hypot(sigma, detail);
}

static void choose_truncation(denoising *self, const noise_survey *found)
{
    hpgc_denoised *model = &self->result;
    const double edge =
        fmax(4 * hypot(model->sigma, found->detail),
             model->noise == HPGC_NOISE_IMPULSE ? self->step * model->levels / 4 : 0);
    const double usual = has_quadratic_prior(self) ? edge * edge : edge;
    const double truncation = self->asked.truncation > 0 ? self->asked.truncation : usual;
    const double most = (double)model->levels * model->levels;
    self->cap = llround(fmin(fmax(truncation / self->prior_unit, 1), most));
    model->truncation = (double)self->cap * self->prior_unit;
}

/* Costs are in units of D at one level, with enough binary places for the smoothness. */
static hpgc_status round_weights(denoising *self, const double w[MAX_NEIGHBOURS])
{
    hpgc_denoised *model = &self->result;
    const double weight = model->smoothness * self->prior_unit / self->data_unit;
    if (!(weight <= HEAVIEST))
        return FAIL(HPGC_TOO_LARGE, "the smoothness is too large: for this picture the most is %g",
                    HEAVIEST * self->data_unit / self->prior_unit);
    const bool wide = model->noise == HPGC_NOISE_FLIPS || weight >= 1 << WEIGHT_BITS;
    const int bits = wide ? WIDE_WEIGHT_BITS : WEIGHT_BITS;
    const int most = TARGET_BITS - 1 - ilogb(model->levels - 1);
    self->shift = (int)clamp(bits - (weight > 0 ? ilogb(weight) : 0), 0, most);
    const double rounded = fmax(round(ldexp(weight, self->shift)), weight > 0);
    for (int k = 0; k < self->lattice.neighbours; k++)
        self->weights[k] = (int32_t)lround(rounded * w[k]);
    model->smoothness = ldexp(rounded, -self->shift) * self->data_unit / self->prior_unit;
    return HPGC_OK;
}

hpgc_status hpgc_choose_model(denoising *self)
{
    hpgc_denoised *model = &self->result;
    noise_survey found;
    TRY(hpgc_survey_noise(self, &found));
    TRY(choose_noise(self, &found));
    const double range = (double)self->greatest - self->least;
    model->levels = levels_of(self, range);
    const double step = self->step = range > 0 ? range / (model->levels - 1) : 1;
    self->data_unit = model->noise == HPGC_NOISE_GAUSSIAN ? step * step : step;
    self->prior_unit = has_quadratic_prior(self) ? step * step : step;
    if (model->noise == HPGC_NOISE_FLIPS) {
        self->data_unit = log1p(-model->flip) - log(model->flip);
        self->prior_unit = 1;
    }
    if (self->asked.prior >= HPGC_PRIOR_TRUNCATED_LINEAR)
        choose_truncation(self, &found);

    double w[MAX_NEIGHBOURS] = {0};
    const double coupling = weigh_edges(self, w);
    /* Holes need some smoothness, and this much hardly moves a known pixel. */
    const double least = self->holes ? self->data_unit / self->prior_unit / 64 : 0;
    model->smoothness = self->asked.smoothness > 0
                            ? self->asked.smoothness
                            : fmax(usual_smoothness(self, &found), least) / coupling;
    return round_weights(self, w);
}
