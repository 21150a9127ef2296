/*
 * What is done with labels once they are chosen: occlusions, the median, and fractions of a pixel.
 */
#include "vision/stereo.h"

/*
 * The right camera does not see the first `hidden` pixels of a row at all, and nothing stands in
 * front of them. So the surface beside them goes on, at its slope if enough of it shows.
 */
static void extend_surface(const matcher *self, int32_t *labels, const uint8_t *verdicts,
                           int64_t hidden)
{
    enum { FITTED = 40 };
    double count = 0, sum_x = 0, sum_d = 0, sum_xx = 0, sum_xd = 0;
    int32_t previous = labels[hidden];
    for (int64_t x = 0; x < lesser(FITTED, self->width - hidden); x++) {
        const int32_t label = labels[hidden + x];
        if (verdicts[hidden + x] != CONSISTENT)
            continue;
        if (abs(label - previous) > 1)
            break;
        previous = label;
        count++;
        sum_x += (double)x;
        sum_d += label;
        sum_xx += (double)(x * x);
        sum_xd += (double)(x * label);
    }
    if (2 * count <= FITTED)
        return;
    const double slope = (count * sum_xd - sum_x * sum_d) / (count * sum_xx - sum_x * sum_x);
    const double start = (sum_d - slope * sum_x) / count;
    for (int64_t x = 0; x < hidden; x++)
        labels[x] = (int32_t)clamp(lround(start + slope * (double)(x - hidden)), 0,
                                   self->plan.disparities - 1);
}

/* Each run of inconsistent pixels takes the farther of the labels at its ends. */
static void fill_row(const matcher *self, int32_t *labels, const uint8_t *verdicts)
{
    const int64_t width = self->width;
    for (int64_t x = 0; x < width; x++) {
        const int64_t start = x;
        while (x < width && verdicts[x] != CONSISTENT)
            x++;
        const int64_t farther =
            lesser(start > 0 ? labels[start - 1] : INT32_MAX, x < width ? labels[x] : INT32_MAX);
        for (int64_t i = start; i < x && farther < INT32_MAX; i++)
            labels[i] = (int32_t)farther;
        if (start == 0 && x < width)
            extend_surface(self, labels, verdicts, x);
    }
}

static void check_rows(void *context, int64_t first, int64_t end, int worker)
{
    const matcher *self = context;
    const int64_t width = self->width;
    (void)worker;
    for (int64_t y = first; y < end; y++) {
        int32_t *left = self->labels[LEFT] + y * width;
        const int32_t *right = self->labels[RIGHT] + y * width;
        uint8_t *verdicts = self->verdicts + y * width;
        for (int64_t x = 0; x < width; x++) {
            const int64_t match = x - self->plan.min_disparity - left[x];
            verdicts[x] = match < 0 || match >= width
                              ? OCCLUDED
                              : (uint8_t)lesser(abs(right[match] - left[x]), OCCLUDED);
        }
        fill_row(self, left, verdicts);
    }
}

hpgc_status hpgc_check_and_fill(matcher *self)
{
    return for_rows(self, "check", check_rows, self);
}

/* Within NEAR pixels of a jump, 7x7 neighbours vote. A vote falls by e in VOTE_SCALE levels. */
enum { NEAR = 2, STEP = 3, STEPS = 3, VOTE_SCALE = 6, FULL_VOTE = 1 << 16 };

typedef struct voting {
    const matcher *self;
    int32_t votes[LEVELS]; /* by contrast */
} voting;

static bool is_near_jump(const matcher *self, int64_t x, int64_t y)
{
    const int32_t *labels = self->labels[LEFT], own = labels[y * self->width + x];
    const int32_t around[] = {labels[y * self->width + greater(x - NEAR, 0)],
                              labels[y * self->width + lesser(x + NEAR, self->width - 1)],
                              labels[greater(y - NEAR, 0) * self->width + x],
                              labels[lesser(y + NEAR, self->height - 1) * self->width + x]};
    bool jumps = false;
    for (size_t i = 0; i < COUNT_OF(around); i++)
        jumps |= abs(around[i] - own) > 1;
    return jumps;
}

/* The window shrinks evenly at the picture's edge, so as not to drag a slope. Leaves `tally` 0. */
static int32_t median_at(const voting *work, int64_t x, int64_t y, int32_t *tally)
{
    const matcher *self = work->self;
    const int64_t across = lesser(STEPS, lesser(x, self->width - 1 - x) / STEP) * STEP;
    const int64_t down = lesser(STEPS, lesser(y, self->height - 1 - y) / STEP) * STEP;
    const int64_t centre = row_start(self, y) + x;
    int32_t all = 0, least = INT32_MAX, greatest = 0;
    for (int64_t v = y - down; v <= y + down; v += STEP)
        for (int64_t u = x - across, start = row_start(self, v); u <= x + across; u += STEP) {
            const int32_t label = self->labels[LEFT][v * self->width + u];
            const int32_t vote =
                work->votes[contrast_between(self->views[LEFT].features, centre, start + u)];
            tally[label] += vote;
            all += vote;
            least = label < least ? label : least;
            greatest = label > greatest ? label : greatest;
        }
    int32_t median = least;
    for (int32_t below = tally[median]; 2 * below < all;)
        below += tally[++median];
    memset(tally + least, 0, (size_t)(greatest - least + 1) * sizeof *tally);
    return median;
}

static void median_rows(void *context, int64_t first, int64_t end, int worker)
{
    const voting *work = context;
    const matcher *self = work->self;
    int32_t *tally = memset(scratch_of(self, worker), 0, (size_t)self->depth * sizeof *tally);
    for (int64_t y = first; y < end; y++)
        for (int64_t x = 0, pixel = y * self->width; x < self->width; x++, pixel++)
            self->spare_labels[pixel] =
                is_near_jump(self, x, y) ? median_at(work, x, y, tally) : self->labels[LEFT][pixel];
}

hpgc_status hpgc_weighted_median(matcher *self)
{
    voting work = {self};
    for (int contrast = 0; contrast < LEVELS; contrast++)
        work.votes[contrast] = (int32_t)(FULL_VOTE * expf(-(float)contrast / VOTE_SCALE));
    TRY(for_rows(self, "median", median_rows, &work));
    int32_t *const older = self->labels[LEFT];
    self->labels[LEFT] = self->spare_labels;
    self->spare_labels = older;
    return HPGC_OK;
}

/* The tip of the parabola or the V through three costs, within half a pixel of the middle one. */
static float fraction_of(const int16_t *costs, hpgc_stereo_cost cost)
{
    const int64_t before = costs[-1] - costs[0], after = costs[1] - costs[0];
    const bool squared = cost == HPGC_COST_SQUARED || cost == HPGC_COST_BT_SQUARED;
    const int64_t rise = squared ? before + after : greater(before, after);
    return rise > 0 ? (float)clamp(before - after, -rise, rise) / (float)(2 * rise) : 0;
}

static void finish_rows(void *context, int64_t first, int64_t end, int worker)
{
    const matcher *self = context;
    const hpgc_matching *plan = &self->plan;
    (void)worker;
    for (int64_t pixel = first * self->width; pixel < end * self->width; pixel++) {
        const int32_t label = self->labels[LEFT][pixel];
        float disparity = (float)(plan->min_disparity + label);
        if (self->verdicts[pixel] == OCCLUDED && plan->occlusions == HPGC_OCCLUSIONS_MARK)
            disparity = NAN;
        else if (self->verdicts[pixel] == CONSISTENT && plan->subpixel == HPGC_TOGGLE_YES &&
                 label > 0 && label < plan->disparities - 1)
            disparity += fraction_of(self->costs + pixel * self->depth + label, plan->cost);
        self->disparity[pixel] = disparity;
    }
}

hpgc_status hpgc_finish_disparities(matcher *self)
{
    return for_rows(self, "finish", finish_rows, self);
}
