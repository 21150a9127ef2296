/*
 * Rules shifts out on marks: a byte for each distance, rounded down, so that a vector holds four
 * times as many. A band of rows is first sifted as one, on the least of their marks, which no shift
 * in it can beat.
 */
#include "runtime/status.h"
#include "vision/match.h"

enum { FULL = 63 }; /* the greatest mark: four add up within a byte */

typedef int8_t bytes __attribute__((vector_size(SHIFTS)));
typedef uint16_t pairs __attribute__((vector_size(SHIFTS)));

/* Bytes are summed in pairs, and one of each also apart, which gives both. */
INLINE bool add_marks(const match_search *self, const uint8_t *origin, bool counting, int8_t limit,
                      double most, bool hopes[WIDE / SHIFTS])
{
    enum { STRIPS = WIDE / SHIFTS, RUN = 64 };
    const int32_t bound = (int32_t)floor(fmin(most, INT32_MAX));
    const int64_t points = lesser(self->points, INT32_MAX / FULL) / 4 * 4;
    int32_t sums[STRIPS][2][SHIFTS / 2] = {{{0}}};
    int64_t i = 0;
    do {
        pairs both[STRIPS] = {{0}}, high[STRIPS] = {{0}};
        for (const int64_t end = lesser(i + RUN, points); i < end; i += 4) {
            UNROLLED
            for (ptrdiff_t k = 0; k < STRIPS; k++) {
                pairs four = {0};
                UNROLLED
                for (int j = 0; j < 4; j++) {
                    bytes marks;
                    memcpy(&marks, origin + self->offsets[i + j] + k * SHIFTS, sizeof marks);
                    four += (pairs)(counting ? (marks > limit) & 1 : marks);
                }
                both[k] += four;
                high[k] += four >> 8;
            }
        }
        bool hope = false;
        for (int k = 0; k < STRIPS; k++) {
            const pairs low = both[k] - (high[k] << 8);
            int within = 0;
#pragma GCC unroll 1 /* or it is unrolled before it can be vectorised */
            for (int j = 0; j < SHIFTS / 2; j++) {
                within |= (sums[k][0][j] += low[j]) <= bound;
                within |= (sums[k][1][j] += high[k][j]) <= bound;
            }
            hope |= hopes[k] = within;
        }
        if (!hope)
            return false;
    } while (i < points);
    return true;
}

bool hpgc_sift_shifts(const match_search *self, const uint8_t *marks, int64_t at,
                      const placing *best, bool hopes[WIDE / SHIFTS])
{
    const bool later = at > best->at;
    if (self->asked.score == HPGC_SCORE_HAUSDORFF)
        return add_marks(self, marks + at, true, !later && best->cost == self->first_cost,
                         (double)self->outliers, hopes);
    return add_marks(self, marks + at, false, 0,
                     self->scale * (later ? nextafter(best->cost, -1) : best->cost), hopes);
}

static void find_marks(void *context, int64_t first, int64_t end, int worker)
{
    const match_search *self = context;
    const float *distances = self->distances, scale = self->scale, cost = (float)self->first_cost;
    uint8_t *restrict marks = self->marks;
    (void)worker;
    if (self->asked.score == HPGC_SCORE_HAUSDORFF)
        for (int64_t i = first; i < end; i++)
            marks[i] = (uint8_t)((distances[i] >= cost) + (distances[i] > cost));
    else
        for (int64_t i = first; i < end; i++)
            marks[i] = (uint8_t)(scale * distances[i] < FULL ? scale * distances[i] : FULL);
}

static void find_floors(void *context, int64_t first, int64_t end, int worker)
{
    const match_search *self = context;
    const uint8_t *marks = self->marks;
    uint8_t *restrict floors = self->floors;
    (void)worker;
    memcpy(floors + first, marks + first, (size_t)(end - first));
    for (int row = 1; row < BAND; row++) {
        const int64_t below = row * self->scene.size[X];
        for (int64_t i = first, last = lesser(end, self->scene.pixels - below); i < last; i++)
            floors[i] = marks[i + below] < floors[i] ? marks[i + below] : floors[i];
    }
}

/* The scale is a power of two, so no rounding lifts a sum of marks above that of the distances. */
hpgc_status hpgc_mark_distances(run *call, match_search *self, double cost)
{
    const double mean = cost / (double)self->points;
    self->first_cost = cost;
    self->scale = ldexpf(1, ilogb(FULL / (3 * fmax(mean, 0.5))));
    TRY(hpgc_run_ranges(call, "marks", self->scene.pixels, PIECE, find_marks, self));
    TRY(ALLOCATE(call->account, self->scene.pixels + WIDE, self->floors));
    return hpgc_run_ranges(call, "floors", self->scene.pixels, PIECE, find_floors, self);
}
