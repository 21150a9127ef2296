/*
 * Finding an edge template in a picture. Each of the template's edge points is some distance from
 * the picture's nearest edge, and a score sums those distances up. The best of all the shifts that
 * keep the template inside the picture is found; of equals, the first in reading order.
 */
#ifndef HPGC_MATCH_H
#define HPGC_MATCH_H

#include <hpgc/image.h>
#include <hpgc/options.h>
#include <hpgc/status.h>

HPGC_BEGIN_DECLS

typedef enum hpgc_score {
    HPGC_SCORE_CHAMFER,   /* the mean distance */
    HPGC_SCORE_HAUSDORFF, /* the least distance that `fraction` of the points are within */
} hpgc_score;

/* How the edges of the picture, and of the template, are read. Channels are averaged. */
typedef enum hpgc_edges {
    HPGC_EDGES_AUTO,   /* in a drawing of two values, the rarer; otherwise as DETECT */
    HPGC_EDGES_GIVEN,  /* whatever is not 0 */
    HPGC_EDGES_DETECT, /* ridges of the smoothed gradient, 3 pixels or more from the border */
} hpgc_edges;

/* As the command line spells them; NULL past the last. */
HPGC_API const char *hpgc_score_name(hpgc_score score);
HPGC_API const char *hpgc_edges_name(hpgc_edges edges);

/* Zero is each field's default, and NULL stands for all defaults. */
typedef struct hpgc_matcher {
    hpgc_score score;
    double fraction;   /* for Hausdorff, up to 1 (the default) */
    double truncation; /* no point counts as further away than this many pixels */
    hpgc_edges edges;
    /* The least step detected in the template, as a part of the range of values: 0.15. In the
     * picture, half of that is enough. */
    double contrast;
} hpgc_matcher;

typedef struct hpgc_matched {
    int64_t x, y;    /* of the template's top left pixel */
    double distance; /* the score, in pixels */
    int64_t points;  /* of the template's edges */
    int threads;
} hpgc_matched;

/* Both images are 2D. `outline` is NULL, or gets the template's edges as 0 and 1, in C order. */
HPGC_API hpgc_status hpgc_match(const hpgc_image *scene, const hpgc_image *pattern,
                                const hpgc_matcher *matcher, const hpgc_options *options,
                                uint8_t *outline, hpgc_matched *result);

HPGC_END_DECLS

#endif
