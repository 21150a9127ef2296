/*
 * Segmentation of pictures and volumes from seeds, a box or a lasso. The cuts minimise
 *
 *     E(l) = sum over pixels p of -log P(p | l_p)
 *            + smoothness * sum over edges between classes of length * exp(-d^2 / (2 sigma^2))
 *
 * where d is the difference in colour across an edge, and `length` is its share of the boundary's
 * length or area by the Cauchy-Crofton formula.
 */
#ifndef HPGC_SEGMENT_H
#define HPGC_SEGMENT_H

#include <hpgc/image.h>
#include <hpgc/options.h>
#include <hpgc/shapes.h>
#include <hpgc/status.h>

HPGC_BEGIN_DECLS

/* Seeds. Those from 3 up are further classes. A pixel's label is its class's seed less 1. */
enum { HPGC_UNMARKED, HPGC_BACKGROUND, HPGC_OBJECT };

#define HPGC_MAX_CLASSES    255
#define HPGC_MAX_COMPONENTS 16

typedef enum hpgc_segment_method {
    HPGC_SEGMENT_AUTO,    /* SHAPE with shapes, GRABCUT with a box or a lasso, and else CUT */
    HPGC_SEGMENT_CUT,     /* Boykov and Jolly 2001: exact for two classes, expansion for more */
    HPGC_SEGMENT_GRABCUT, /* Rother et al. 2004: cuts, and mixtures learnt from them, by turns */
    HPGC_SEGMENT_RANDOM_WALKER,
    HPGC_SEGMENT_SHORTEST_PATH,
    HPGC_SEGMENT_WATERSHED,
    HPGC_SEGMENT_POWER_WATERSHED,
    HPGC_SEGMENT_CHAN_VESE,
    HPGC_SEGMENT_SHAPE,
    HPGC_SEGMENT_COLOUR_SEARCH,
} hpgc_segment_method;

/* Where P(p | class) comes from. */
typedef enum hpgc_regional {
    HPGC_REGIONAL_AUTO, /* `probabilities` if given; else MIXTURES for GRABCUT, or HISTOGRAMS */
    HPGC_REGIONAL_NONE,
    HPGC_REGIONAL_HISTOGRAMS,
    HPGC_REGIONAL_MIXTURES,
    HPGC_REGIONAL_TEXTONS,
    HPGC_REGIONAL_PROBABILITIES,
} hpgc_regional;

typedef enum hpgc_boundary {
    HPGC_BOUNDARY_CONTRAST,
    HPGC_BOUNDARY_CONSTANT, /* as if d were 0 */
} hpgc_boundary;

/* As the command line spells them; NULL past the last. */
HPGC_API const char *hpgc_segment_method_name(hpgc_segment_method method);
HPGC_API const char *hpgc_regional_name(hpgc_regional regional);
HPGC_API const char *hpgc_boundary_name(hpgc_boundary boundary);

/* Zero is the default of every field. Arrays are optional, and of shape ([Z,] Y, X). */
typedef struct hpgc_segmenter {
    hpgc_segment_method method;
    hpgc_array seeds; /* whole numbers up to HPGC_MAX_CLASSES; a seed always keeps its class */
    /* Unmarked pixels are background outside the box, and where the lasso is 0. */
    const int64_t *box; /* NULL, or its first ([z,] y, x) and then its size along those axes */
    hpgc_array lasso;

    hpgc_regional regional;
    /* From 0 to 1: the object's; or, if `classes` is set, each class's along a last axis. */
    hpgc_array probabilities;
    int classes;
    int components; /* of each mixture: 5 by default */

    hpgc_boundary boundary;
    int neighbours;    /* 4 or 8 in 2D; 6 or 26 in 3D */
    double smoothness; /* for each pixel of length, or of area */
    double sigma;      /* in the picture's units; by default the root mean square of d */
    /* Rewards boundaries where the object is brighter than its outside; if negative, darker. */
    double flux;

    int rounds; /* GRABCUT learns its mixtures at most this often (6); SHAPE its looks (2) */
    /*
     * APPROXIMATE: CUT solves a smaller copy, and then only this many pixels around its boundary.
     */
    int band;

    /* Seconds after which CHAN_VESE, SHAPE and COLOUR_SEARCH give the best mask so far. */
    double time_limit;
    const hpgc_shapes *shapes; /* for SHAPE */
} hpgc_segmenter;

typedef struct hpgc_segmented {
    hpgc_segment_method method; /* the one that ran */
    int classes;
    double energy; /* for the cuts, E less what each pixel's cheapest class costs */
    bool exact;    /* the labels are a global optimum of the method's energy */
    int64_t cuts;
    int threads;
    size_t peak_bytes;

    /* For CHAN_VESE, SHAPE and COLOUR_SEARCH, which write their outputs even when CANCELLED. */
    int64_t hypotheses;      /* tried or ruled out */
    int64_t hypothesis;      /* the index of the best */
    double gap;              /* no energy is lower by more than this, which may be infinite */
    double means[2];         /* CHAN_VESE: the background's and the object's */
    hpgc_placed_shape shape; /* SHAPE: the best */
} hpgc_segmented;

/* `labels` gets a byte for each pixel: 0 for background, 1 for the object. `result` may be NULL. */
HPGC_API hpgc_status hpgc_segment(const hpgc_image *picture, const hpgc_segmenter *segmenter,
                                  const hpgc_options *options, uint8_t *labels,
                                  hpgc_segmented *result);

/*
 * What RANDOM_WALKER (the default here) or POWER_WATERSHED labels by: the chance that a walk from a
 * pixel first meets a seed of each class. `chances` has shape (classes, [Z,] Y, X), in the order of
 * the labels, and `classes` is at least the greatest seed.
 */
HPGC_API hpgc_status hpgc_segment_chances(const hpgc_image *picture,
                                          const hpgc_segmenter *segmenter,
                                          const hpgc_options *options, int classes, float *chances);

/*
 * A two-class CUT or GRABCUT that strokes can correct. Each solve goes on from the last one's flow.
 * The regional model stays as it was first learnt. One thread at a time may use a scribbler.
 */
typedef struct hpgc_scribbler hpgc_scribbler;

/* Borrows nothing. It keeps the scheduler, allocator and memory limit of `options` for life. */
HPGC_API hpgc_status hpgc_scribbler_create(const hpgc_image *picture,
                                           const hpgc_segmenter *segmenter,
                                           const hpgc_options *options, hpgc_scribbler **scribbler);
HPGC_API void hpgc_scribbler_free(hpgc_scribbler *scribbler);

/* Gives `seed` to pixels, which are numbered in C order. HPGC_UNMARKED erases. */
HPGC_API hpgc_status hpgc_scribbler_paint(hpgc_scribbler *scribbler, const int64_t *pixels,
                                          int64_t count, int seed);

/* As hpgc_segment. */
HPGC_API hpgc_status hpgc_scribbler_solve(hpgc_scribbler *scribbler, const hpgc_options *options,
                                          uint8_t *labels, hpgc_segmented *result);

HPGC_END_DECLS

#endif
