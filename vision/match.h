/* A search for a template, as its two files share it. */
#ifndef HPGC_VISION_MATCH_H
#define HPGC_VISION_MATCH_H

#include <hpgc/match.h>

#include "vision/image.h"

enum {
    SHIFTS = 16, /* in a strip */
    WIDE = 64,   /* shifts that are sifted side by side */
    BAND = 8,    /* rows */
    PIECE = 1 << 13,
};

typedef struct placing {
    double cost; /* the sum of the distances, or the one of the right rank */
    int64_t at;
} placing;

typedef struct match_search {
    run *call;
    image scene, pattern;
    hpgc_matcher asked;
    uint8_t *outline;
    float *distances;
    /* At first the edges. Then each distance times `scale`; or for Hausdorff's score 0, 1 or 2, as
     * it is under, at or over the first round's cost. */
    uint8_t *marks;
    uint8_t *floors; /* in the second round, the least of each mark and those below it in a band */
    float scale;
    double first_cost;
    int64_t *offsets, points;
    int64_t outliers; /* points that Hausdorff's score may leave out */
    placing *best;    /* for each worker */
} match_search;

/* Sets the marks and their floors, to suit the cost of a placing that has been found. */
hpgc_status hpgc_mark_distances(run *call, match_search *self, double cost);

/* Whether any of WIDE shifts may beat the best, by marks or floors. Sets `hopes` for each strip. */
bool hpgc_sift_shifts(const match_search *self, const uint8_t *marks, int64_t at,
                      const placing *best, bool hopes[WIDE / SHIFTS]);

#endif
