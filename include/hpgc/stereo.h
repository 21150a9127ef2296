/* Disparities from a rectified pair: left pixel (x, y) shows what right pixel (x - d, y) does. */
#ifndef HPGC_STEREO_H
#define HPGC_STEREO_H

#include <hpgc/image.h>
#include <hpgc/label.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_WINDOW 255

typedef enum hpgc_stereo_preset {
    HPGC_STEREO_ACCURATE, /* AD-census, edge-aware means, expansion, every refinement */
    HPGC_STEREO_FAST,     /* the same with no smoothness, and so no cuts */
    HPGC_STEREO_CLASSIC,  /* luma, squared Birchfield-Tomasi, Potts, expansion, and nothing else */
    HPGC_STEREO_SAD,      /* block matching: the least sum of absolute differences over 9x9 */
} hpgc_stereo_preset;

/* Differences are in grey levels from 0 to 255, whatever the type of the pictures. */
typedef enum hpgc_stereo_cost {
    HPGC_COST_PRESET,
    HPGC_COST_ABSOLUTE,   /* summed over red, green and blue */
    HPGC_COST_SQUARED,    /* likewise */
    HPGC_COST_BT,         /* Birchfield and Tomasi's, of luma: blind to shifts of half a pixel */
    HPGC_COST_BT_SQUARED, /* its square */
    HPGC_COST_CENSUS,     /* how many of 32 neighbours are darker in one picture only */
    HPGC_COST_AD_CENSUS,  /* colour, gradient and census, after matching the exposures */
} hpgc_stereo_cost;

typedef enum hpgc_stereo_smoothness {
    HPGC_SMOOTHNESS_PRESET,
    HPGC_SMOOTHNESS_NONE, /* each pixel takes its cheapest disparity */
    HPGC_SMOOTHNESS_POTTS,
    HPGC_SMOOTHNESS_LINEAR, /* truncated */
} hpgc_stereo_smoothness;

/* What becomes of the pixels whose match has a disparity that differs by more than 1. */
typedef enum hpgc_occlusions {
    HPGC_OCCLUSIONS_PRESET,
    HPGC_OCCLUSIONS_IGNORE, /* there is no check */
    HPGC_OCCLUSIONS_FILL,   /* from the background */
    HPGC_OCCLUSIONS_MARK,   /* with NaN */
} hpgc_occlusions;

typedef enum hpgc_toggle {
    HPGC_TOGGLE_PRESET,
    HPGC_TOGGLE_NO,
    HPGC_TOGGLE_YES,
} hpgc_toggle;

/* Only `disparities` is needed. A field that is zero takes the preset's value. */
typedef struct hpgc_matching {
    int disparities;   /* how many to try, from `min_disparity` up */
    int min_disparity; /* may be negative */
    hpgc_stereo_preset preset;

    hpgc_stereo_cost cost;
    int cost_limit; /* the most that one pixel's match can cost, up to 16383 */
    int window;     /* sums costs over squares of this odd side, in place of edge-aware means */

    hpgc_stereo_smoothness smoothness;
    int weight;           /* of the smoothness, in units of the cost */
    int truncation;       /* of a linear smoothness, in disparities */
    hpgc_toggle contrast; /* weigh the smoothness less across edges in the picture */
    /* Automatic is expansion. A method or a weight gives smoothness to a preset that has none.
     * `start` holds disparities less `min_disparity`. */
    hpgc_search search;

    hpgc_occlusions occlusions;
    hpgc_toggle median;   /* a colour-weighted median where the disparity jumps */
    hpgc_toggle subpixel; /* otherwise disparities are whole */
} hpgc_matching;

typedef struct hpgc_stereo_result {
    int64_t energy;    /* of the whole disparities, before the median and sub-pixel refinement */
    double bound, gap; /* as in hpgc_labelling */
    int64_t occluded;  /* pixels that failed the left-right check */
    int64_t cuts;
    int threads;
    size_t peak_bytes;
} hpgc_stereo_result;

/*
 * The pictures are grey or RGB. `disparity` gets a value for each left pixel, and `occluded`
 * 1 for each that failed the left-right check. `occluded` and `result` may be NULL.
 */
HPGC_API hpgc_status hpgc_stereo(const hpgc_image *left, const hpgc_image *right,
                                 const hpgc_matching *matching, const hpgc_options *options,
                                 float *disparity, uint8_t *occluded, hpgc_stereo_result *result);

/* For video: starts each frame from the last one's disparities, in the same memory. */
typedef struct hpgc_stereo_stream hpgc_stereo_stream;

/* It keeps the allocator and memory limit of `options` for life. */
HPGC_API hpgc_status hpgc_stereo_stream_create(const hpgc_options *options,
                                               hpgc_stereo_stream **stream);
HPGC_API void hpgc_stereo_stream_free(hpgc_stereo_stream *stream);

/* As hpgc_stereo. A frame of another size or range of disparities starts afresh. */
HPGC_API hpgc_status hpgc_stereo_stream_next(hpgc_stereo_stream *stream, const hpgc_image *left,
                                             const hpgc_image *right, const hpgc_matching *matching,
                                             const hpgc_options *options, float *disparity,
                                             uint8_t *occluded, hpgc_stereo_result *result);

/* The calls below take a map of disparities, with one channel, in which NaN means unknown. */

typedef struct hpgc_stereo_rig {
    double focal;     /* length, in pixels */
    double baseline;  /* in the unit that depths are wanted in */
    double offset;    /* added to disparities: the right principal point's x less the left's */
    double centre[2]; /* the left principal point's x and y; both 0 for the picture's middle */
} hpgc_stereo_rig;

/*
 * Depth is focal * baseline / (disparity + offset), or infinite if that divisor is not positive.
 * `points` gets x (right), y (down) and that depth for each pixel. Either output may be NULL.
 */
HPGC_API hpgc_status hpgc_stereo_depth(const hpgc_image *disparity, const hpgc_stereo_rig *rig,
                                       float *depth, float *points);

/* RGB from blue at `least`, which is far, to red at `greatest`. Unknown pixels are black. */
HPGC_API hpgc_status hpgc_stereo_preview(const hpgc_image *disparity, double least, double greatest,
                                         uint8_t *colours);

/* Middlebury's: seen by both cameras, all that are known, and the first near a discontinuity. */
enum { HPGC_NONOCC, HPGC_ALL, HPGC_DISC, HPGC_REGIONS };

typedef struct hpgc_stereo_truth {
    hpgc_image disparity; /* its first channel; 0, NaN and infinity mean unknown */
    double scale;         /* that those values are divided by; 0 stands for 1 */
    double threshold;     /* a pixel that is wrong by more, or unknown, is bad; 0 stands for 1 */
    /* Each region's pixels are 1, or 255 and up. One with no data is worked out from the truth. */
    hpgc_image masks[HPGC_REGIONS];
} hpgc_stereo_truth;

typedef struct hpgc_stereo_errors {
    double percent[HPGC_REGIONS]; /* of bad pixels; 0 in an empty region */
    int64_t pixels[HPGC_REGIONS];
} hpgc_stereo_errors;

/* `map` is NULL, or gets grey levels: 0 if bad, 128 if bad but occluded, and otherwise 255. */
HPGC_API hpgc_status hpgc_stereo_score(const hpgc_image *disparity, const hpgc_stereo_truth *truth,
                                       const hpgc_options *options, uint8_t *map,
                                       hpgc_stereo_errors *errors);

HPGC_END_DECLS

#endif
