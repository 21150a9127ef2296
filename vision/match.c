/*
 * The picture's distance transform gives each of the template's points its distance in one load,
 * and a strip of shifts side by side in one vector load. Scores only grow as points are added, so a
 * strip is dropped once none of its shifts can beat the best so far. To make that soon, the points
 * are shuffled, and a first round over a few of the rows finds a good bound. The second
 * tries only the strips that match_sift.c lets through.
 */
#include "vision/match.h"

#include "runtime/status.h"
#include "vision/edges.h"
#include "vision/transform.h"

enum {
    GROUP = 16,    /* points between looks at the bound */
    ROW_STEP = 32, /* between the rows of the first round */
};

static const double DEFAULT_CONTRAST = 0.15;

const char *hpgc_score_name(hpgc_score score)
{
    static const char *const NAMES[] = {"chamfer", "hausdorff"};
    return (unsigned)score < COUNT_OF(NAMES) ? NAMES[score] : NULL;
}

const char *hpgc_edges_name(hpgc_edges edges)
{
    static const char *const NAMES[] = {"auto", "given", "detect"};
    return (unsigned)edges < COUNT_OF(NAMES) ? NAMES[edges] : NULL;
}

typedef float quad __attribute__((vector_size(4 * sizeof(float))));

static void keep_better(placing *best, placing other)
{
    if (other.cost < best->cost || (other.cost == best->cost && other.at < best->at))
        *best = other;
}

/*
 * For each shift, adds up the distances, or if `counting`, how many are over `limit`. Gives up,
 * returning false, once every sum is over `most`.
 */
INLINE bool add_up(const match_search *self, const float *origin, bool counting, float limit,
                   double most, double sums[SHIFTS])
{
    for (int64_t first = 0; first < self->points; first += GROUP) {
        quad part[SHIFTS / 4] = {0};
        for (int64_t i = first; i < lesser(first + GROUP, self->points); i++) {
            const float *distance = origin + self->offsets[i];
            UNROLLED
            for (ptrdiff_t k = 0; k < SHIFTS / 4; k++) {
                quad four;
                memcpy(&four, distance + 4 * k, sizeof four);
                part[k] += counting ? -__builtin_convertvector(four > limit, quad) : four;
            }
        }
        bool hope = false;
        for (int k = 0; k < SHIFTS; k++)
            hope |= (sums[k] += part[k / 4][k % 4]) <= most;
        if (!hope)
            return false;
    }
    return true;
}

/* The least distance that all but the outliers are within, by bisecting the bits of a float. */
static float ranked_distance(const match_search *self, int64_t at)
{
    union {
        uint32_t bits;
        float value;
    } found = {0};
    for (uint32_t bit = UINT32_C(1) << 30; bit; bit >>= 1) {
        int64_t beyond = 0;
        found.bits |= bit;
        for (int64_t i = 0; i < self->points; i++)
            beyond += self->distances[at + self->offsets[i]] >= found.value;
        if (beyond <= self->outliers)
            found.bits ^= bit;
    }
    return found.value;
}

/* Whether any shift of a strip may beat the best. Sets `sums` if so. */
static bool has_hope(const match_search *self, int64_t at, int64_t shifts, const placing *best,
                     double sums[SHIFTS])
{
    for (int k = 0; k < SHIFTS; k++)
        sums[k] = k < shifts ? 0 : INFINITY;
    /* A later shift has to be strictly better. */
    const bool later = at > best->at;
    if (self->asked.score == HPGC_SCORE_CHAMFER)
        return add_up(self, self->distances + at, false, 0,
                      later ? nextafter(best->cost, -1) : best->cost, sums);
    const float limit = later ? nextafterf((float)best->cost, -1) : (float)best->cost;
    return add_up(self, self->distances + at, true, limit, (double)self->outliers, sums);
}

static void try_strip(const match_search *self, int64_t at, int64_t shifts, placing *best)
{
    double sums[SHIFTS];
    if (!has_hope(self, at, shifts, best, sums))
        return;
    for (int k = 0; k < shifts; k++)
        if (self->asked.score == HPGC_SCORE_CHAMFER)
            keep_better(best, (placing){sums[k], at + k});
        else if (sums[k] <= (double)self->outliers)
            keep_better(best, (placing){ranked_distance(self, at + k), at + k});
}

static void try_band(void *context, int64_t first, int64_t end, int worker)
{
    const match_search *self = context;
    const int64_t width = self->scene.size[X], shifts = width - self->pattern.size[X] + 1;
    placing best = self->best[worker];
    for (int64_t x = 0; x < shifts; x += WIDE) {
        bool hopes[WIDE / SHIFTS];
        if (self->floors && !hpgc_sift_shifts(self, self->floors, first * width + x, &best, hopes))
            continue;
        for (int64_t y = first; y < (self->floors ? end : first + 1); y++) {
            if ((x % 1024 == 0 || self->points > 1024) && hpgc_run_cancelled(self->call, worker))
                return;
            if (self->floors && !hpgc_sift_shifts(self, self->marks, y * width + x, &best, hopes))
                continue;
            for (int64_t at = x; at < lesser(x + WIDE, shifts); at += SHIFTS)
                if (!self->floors || hopes[(at - x) / SHIFTS])
                    try_strip(self, y * width + at, lesser(SHIFTS, shifts - at), &best);
        }
    }
    self->best[worker] = best;
}

static void cap_distances(void *context, int64_t first, int64_t end, int worker)
{
    const match_search *self = context;
    const float most = (float)self->asked.truncation;
    (void)worker;
    for (int64_t i = first; i < end; i++)
        self->distances[i] = self->distances[i] < most ? self->distances[i] : most;
}

static hpgc_status measure_scene(run *call, match_search *self)
{
    TRY(ALLOCATE(call->account, self->scene.pixels + SHIFTS, self->distances));
    const transform_axis axes[] = {{self->scene.size[Y], ENVELOPE_PARABOLA, 1},
                                   {self->scene.size[X], ENVELOPE_PARABOLA, 1}};
    TRY(hpgc_transform(call, &(transform){2, axes, HPGC_FLOAT32, self->distances, .root = true,
                                          .mask = self->marks, .to_nonzero = true}));
    if (self->asked.truncation > 0)
        TRY(hpgc_run_ranges(call, "cap", self->scene.pixels, PIECE, cap_distances, self));
    return HPGC_OK;
}

static hpgc_status list_points(run *call, match_search *self)
{
    TRY(ALLOCATE(call->account, self->points, self->offsets));
    const int64_t width = self->pattern.size[X];
    for (int64_t i = 0, count = 0; i < self->pattern.pixels; i++)
        if (self->outline[i]) {
            const uint64_t hash = (uint64_t)i * UINT64_C(0x9E3779B97F4A7C15) >> 20;
            const int64_t place = (int64_t)(hash % (uint64_t)(count + 1));
            self->offsets[count++] = self->offsets[place];
            self->offsets[place] = i / width * self->scene.size[X] + i % width;
        }
    const double inliers = ceil(self->asked.fraction * (double)self->points * (1 - 1e-12));
    self->outliers = self->points - (int64_t)inliers;
    return HPGC_OK;
}

/* The picture gets fainter edges too: one that it lacks costs far more than one too many. */
static hpgc_status find_both_edges(run *call, match_search *self)
{
    const hpgc_matcher *asked = &self->asked;
    double range = 0;
    int64_t edges;
    TRY(ALLOCATE(call->account, self->scene.pixels + WIDE, self->marks));
    TRY(ALLOCATE(call->account, self->pattern.pixels, self->outline));
    TRY(hpgc_find_edges(call, &self->scene, asked->edges, asked->contrast / 2, &range, self->marks,
                        &edges));
    if (self->scene.first.type != self->pattern.first.type)
        range = 0;
    TRY(hpgc_find_edges(call, &self->pattern, asked->edges, asked->contrast, &range, self->outline,
                        &self->points));
    if (!edges || !self->points)
        return FAIL(HPGC_INVALID, "%s has no edges", edges ? self->pattern.name : self->scene.name);
    return HPGC_OK;
}

/* The marks, the outline, and the two planes that find edges; or else the distances and floors. */
static double least_bytes(const match_search *self)
{
    const memory *account = self->call->account;
    const size_t pixels = (size_t)self->scene.pixels;
    const size_t narrow = hpgc_footprint(account, pixels),
                 wide = hpgc_footprint(account, pixels * sizeof(float));
    return (double)(narrow + hpgc_footprint(account, (size_t)self->pattern.pixels) + wide +
                    (self->asked.edges == HPGC_EDGES_GIVEN ? narrow : wide));
}

static hpgc_status find_best(run *call, match_search *self, placing *best)
{
    TRY(hpgc_check_room(call->account, least_bytes(self)));
    TRY(find_both_edges(call, self));
    TRY(measure_scene(call, self));
    TRY(list_points(call, self));
    TRY(ALLOCATE(call->account, call->workers, self->best));
    *best = (placing){INFINITY, INT64_MAX};
    for (int round = 0; round < 2; round++) {
        hpgc_run_report(call, "matching", (double)round / ROW_STEP);
        if (round)
            TRY(hpgc_mark_distances(call, self, best->cost));
        for (int worker = 0; worker < call->workers; worker++)
            self->best[worker] = *best;
        TRY(hpgc_run_ranges(call, "shifts", self->scene.size[Y] - self->pattern.size[Y] + 1,
                            round ? BAND : ROW_STEP, try_band, self));
        for (int worker = 0; worker < call->workers; worker++)
            keep_better(best, self->best[worker]);
    }
    return HPGC_OK;
}

static hpgc_status check_matcher(hpgc_matcher *asked)
{
    if (!hpgc_score_name(asked->score) || !hpgc_edges_name(asked->edges))
        return FAIL(HPGC_INVALID, "unknown score or kind of edges");
    if (!(asked->fraction >= 0 && asked->fraction <= 1))
        return FAIL(HPGC_INVALID, "fraction must be from 0 to 1, not %g", asked->fraction);
    if (asked->fraction > 0 && asked->score != HPGC_SCORE_HAUSDORFF)
        return FAIL(HPGC_INVALID, "only the hausdorff score takes a fraction");
    if (!(asked->truncation >= 0))
        return FAIL(HPGC_INVALID, "truncation must be positive, not %g", asked->truncation);
    if (!(asked->contrast >= 0 && asked->contrast <= 1))
        return FAIL(HPGC_INVALID, "contrast must be from 0 to 1, not %g", asked->contrast);
    asked->fraction = asked->fraction > 0 ? asked->fraction : 1;
    asked->contrast = asked->contrast > 0 ? asked->contrast : DEFAULT_CONTRAST;
    return HPGC_OK;
}

hpgc_status hpgc_match(const hpgc_image *scene, const hpgc_image *pattern,
                       const hpgc_matcher *matcher, const hpgc_options *options, uint8_t *outline,
                       hpgc_matched *result)
{
    run call;
    match_search self = {&call, .asked = matcher ? *matcher : (hpgc_matcher){0}};
    TRY(check_matcher(&self.asked));
    TRY(hpgc_image_of(scene, "the picture", &self.scene));
    TRY(hpgc_image_of(pattern, "the template", &self.pattern));
    if (!result)
        return FAIL(HPGC_INVALID, "the result is missing");
    if (scene->dimensions != 2 || pattern->dimensions != 2)
        return FAIL(HPGC_INVALID, "matching is for 2D pictures, not volumes");
    if (pattern->shape[0] > scene->shape[0] || pattern->shape[1] > scene->shape[1])
        return FAIL(HPGC_INVALID, "the template is wider or taller than the picture");
    TRY(hpgc_run_begin(&call, options, self.scene.pixels));
    placing best = {0};
    const hpgc_status status = find_best(&call, &self, &best);
    if (status == HPGC_OK) {
        const double shares = self.asked.score == HPGC_SCORE_CHAMFER ? (double)self.points : 1;
        *result = (hpgc_matched){best.at % self.scene.size[X], best.at / self.scene.size[X],
                                 best.cost / shares, self.points, call.workers};
        if (outline)
            memcpy(outline, self.outline, (size_t)self.pattern.pixels);
    }
    void *blocks[] = {self.marks,  self.outline, self.distances,
                      self.floors, self.offsets, self.best};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        hpgc_release(blocks[i]);
    hpgc_run_end(&call);
    return status;
}
