/*
 * The volume of matching costs, aggregated in place: first along rows, then along columns.
 *
 * The edge-aware mean weighs pixel q, for pixel p, by the product of the links between them, along
 * q's row and then p's column; a link is exp(-1 / reach - contrast / scale). On a line, two
 * recursions give all such sums, whatever the reach (Yang 2012):
 *
 *     F(i) = C(i) + a F(i - 1),    S(i) = (1 - a^2) F(i) + a S(i + 1),
 *
 * with `a` the link to the other pixel. The same recursions on the weights alone give the support
 * that each sum has. Divided by it, a step is a blend of two pixels' costs in a share that is the
 * same for all disparities, and costs never outgrow 16 bits.
 */
#include "vision/stereo.h"

enum { COLUMNS_IN_PIECE = 32 };

static const float REACH = 15 /* pixels */, SCALE = 20 /* levels */;

typedef struct aggregation {
    matcher *self;
    float links[LEVELS]; /* by contrast */
} aggregation;

static cost_run run_at(const matcher *self, int64_t pixel, int64_t length)
{
    return (cost_run){self->costs + pixel * self->depth, length, self->depth,
                      self->plan.disparities};
}

static void find_edges(const matcher *self, int64_t y)
{
    int16_t *const *guide = self->views[self->reference].guide;
    const int64_t start = row_start(self, y), next[] = {start + 1, row_start(self, y + 1)};
    for (int axis = X; axis <= Y; axis++) {
        int16_t *restrict edges = self->edges[axis] + y * self->width;
        for (int64_t x = 0, width = self->width; x < width; x++)
            edges[x] = (int16_t)contrast_between(guide, start + x, next[axis] + x);
    }
}

/* The other row is copied in the order in which labels meet it, with its ends repeated. */
static void match_row(const matcher *self, int64_t y, int16_t *spare)
{
    const bool left = self->reference == LEFT;
    const int64_t start = row_start(self, y), last = self->width - 1, length = last + self->depth;
    const int64_t shift = self->plan.min_disparity;
    const int64_t from = clamp(-shift, 0, length), to = clamp(last + 1 - shift, from, length);
    row_pair pair = {.step = left ? -1 : 1};
    for (int f = 0; f < FEATURES; f++, spare += length) {
        const int16_t *other = self->views[!self->reference].features[f] + start;
        for (int64_t i = 0; i < from; i++)
            spare[i] = other[left ? last : 0];
        for (int64_t i = from; i < to; i++)
            spare[i] = other[left ? last - shift - i : shift + i];
        for (int64_t i = to; i < length; i++)
            spare[i] = other[left ? 0 : last];
        pair.own[f] = self->views[self->reference].features[f] + start;
        pair.other[f] = spare + (left ? last : 0);
    }
    self->kernel->match(run_at(self, y * self->width, self->width), &pair, self->plan.cost,
                        self->plan.cost_limit, scale_of(&self->plan));
}

/* One step of a recursion, for a run of pixels: each draws on the one that is `offset` further. */
static void gather(const aggregation *work, int64_t first, int64_t length, int axis, int64_t offset,
                   int16_t *shares)
{
    const matcher *self = work->self;
    const int16_t *edges = self->edges[axis] + first + lesser(offset, 0);
    float *support = self->support + first;
    for (int64_t i = 0; i < length; i++) {
        const int64_t x = offset > 0 ? length - 1 - i : i;
        const float link = work->links[edges[x]], drawn = link * support[x + offset];
        support[x] = drawn + (offset > 0 ? 1 - link * link : 1) * support[x];
        shares[x] = (int16_t)(WHOLE_SHARE * drawn / support[x]);
    }
    self->kernel->blend(run_at(self, first, length), offset, shares);
}

static void along_rows(void *context, int64_t first, int64_t end, int worker)
{
    const aggregation *work = context;
    const matcher *self = work->self;
    const int64_t width = self->width;
    int16_t *spare = scratch_of(self, worker);
    for (int64_t y = first; y < end; y++) {
        find_edges(self, y);
        match_row(self, y, spare);
        if (self->plan.window > 1)
            self->kernel->sum_windows(run_at(self, y * width, width), 1, self->plan.window / 2,
                                      self->shift / 2, spare);
        if (self->plan.window)
            continue;
        for (int64_t x = 0; x < width; x++)
            self->support[y * width + x] = 1;
        gather(work, y * width + 1, width - 1, X, -1, spare);
        gather(work, y * width, width - 1, X, 1, spare);
    }
}

static bool goes_on(const matcher *self, int64_t y, int worker)
{
    return y % 64 || !hpgc_run_cancelled(self->call, worker);
}

static void along_columns(void *context, int64_t first, int64_t end, int worker)
{
    const aggregation *work = context;
    const matcher *self = work->self;
    const int64_t width = self->width, height = self->height, length = end - first;
    const int window = self->plan.window;
    int16_t *spare = scratch_of(self, worker);
    for (int64_t x = first; window > 1 && x < end && !hpgc_run_cancelled(self->call, worker); x++)
        self->kernel->sum_windows(run_at(self, x, height), width, window / 2,
                                  self->shift - self->shift / 2, spare);
    for (int64_t y = 1; !window && y < height && goes_on(self, y, worker); y++)
        gather(work, y * width + first, length, Y, -width, spare);
    for (int64_t y = height - 1; y >= 0 && goes_on(self, y, worker); y--) {
        const int64_t pixel = y * width + first;
        if (!window && y < height - 1)
            gather(work, pixel, length, Y, width, spare);
        self->kernel->choose(run_at(self, pixel, length), self->labels[self->reference] + pixel);
    }
}

hpgc_status hpgc_match_side(matcher *self, side reference)
{
    aggregation work = {self};
    for (int contrast = 0; contrast < LEVELS; contrast++)
        work.links[contrast] = expf(-1 / REACH - (float)contrast / SCALE);
    self->reference = reference;
    TRY(for_rows(self, "match", along_rows, &work));
    return hpgc_run_ranges(self->call, "aggregate", self->width, COLUMNS_IN_PIECE, along_columns,
                           &work);
}
