/*
 * Denoising and inpainting. Each channel f of a picture or volume becomes the u that minimises
 *
 *     E(u) = sum over known pixels p of D(u_p - f_p)
 *            + smoothness * sum over edges of w V(u_p - u_q)
 *
 * in the picture's own units. An edge's w is the shortest edge's length over its own.
 */
#ifndef HPGC_DENOISE_H
#define HPGC_DENOISE_H

#include <hpgc/image.h>
#include <hpgc/label.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_LEVELS (1 << 20)

typedef enum hpgc_noise {
    HPGC_NOISE_AUTO,     /* whichever the picture shows */
    HPGC_NOISE_GAUSSIAN, /* D(d) = d^2 */
    HPGC_NOISE_IMPULSE,  /* D(d) = |d|: some pixels were replaced at random */
    /* For a picture of two values: D = log((1 - flip) / flip) and V = 1, unless d = 0. */
    HPGC_NOISE_FLIPS,
} hpgc_noise;

typedef enum hpgc_prior {
    HPGC_PRIOR_TV,                  /* V(d) = |d|: total variation */
    HPGC_PRIOR_QUADRATIC,           /* d^2 */
    HPGC_PRIOR_TRUNCATED_LINEAR,    /* min(|d|, truncation) */
    HPGC_PRIOR_TRUNCATED_QUADRATIC, /* min(d^2, truncation) */
} hpgc_prior;

/* As the command line spells them; NULL past the last. */
HPGC_API const char *hpgc_noise_name(hpgc_noise noise);
HPGC_API const char *hpgc_prior_name(hpgc_prior prior);

/* Zero asks for a value that suits the picture, and NULL does so for every field. */
typedef struct hpgc_denoiser {
    hpgc_noise noise;
    double sigma; /* the standard deviation of Gaussian noise */
    double flip;  /* the probability that a pixel was flipped (under 0.5) or replaced */
    hpgc_prior prior;
    double smoothness, truncation;
    int neighbours; /* 4 (the default) or 8 in 2D; 6 (the default) or 26 in 3D */
    /* The values that u may take, evenly spaced from the least known value to the greatest. */
    int levels;
    /*
     * Optional, of shape ([Z,] Y, X). Pixels are filled in where `holes` is not 0, or `known` is.
     * What the picture has there is ignored, and may be NaN.
     */
    hpgc_array holes, known;
    /* As in hpgc_search. AUTO is exact, but for the truncated priors, where it is expansion. */
    hpgc_method method;
    int cycles;
} hpgc_denoiser;

/* The model that was minimised, and how that went. */
typedef struct hpgc_denoised {
    hpgc_noise noise;
    double sigma, flip;
    double smoothness; /* rounded, unless it is whole and so are the levels */
    double truncation;
    int levels;
    double energy;
    double bound, gap; /* as in hpgc_labelling */
    bool exact;        /* no picture of these levels has less energy */
    int64_t cuts;
    int threads;
} hpgc_denoised;

/*
 * `clean` gets the picture's shape and type, in C order; it may be the picture's own memory.
 * `result` may be NULL. The partitioned scheduler is refused. Total variation by AUTO always runs
 * on the sweep scheduler, and refuses `verify`.
 */
HPGC_API hpgc_status hpgc_denoise(const hpgc_image *noisy, const hpgc_denoiser *denoiser,
                                  const hpgc_options *options, void *clean, hpgc_denoised *result);

HPGC_END_DECLS

#endif
