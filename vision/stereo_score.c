/* The share of bad pixels in three regions, after Scharstein and Szeliski (2002). */
#include "vision/stereo.h"

/* A discontinuity is a jump of over 2 between neighbours; its region is the 9x9 around each. */
enum { JUMP = 2, NEAR = 4, BAD = 1 << HPGC_REGIONS };

typedef struct scoring {
    run call;
    image found, truth, masks[HPGC_REGIONS]; /* a mask that is not given has no pixels */
    int64_t width, height;
    double scale, threshold;
    float *known; /* the true disparities, or NaN */
    float *row;
    uint8_t *flags; /* a bit for each region, and BAD */
} scoring;

/* A pixel is hidden if one to its right lands on its match, or to the left of that. */
static void read_truth(const scoring *self, int64_t y)
{
    float *known = self->known + y * self->width;
    uint8_t *flags = self->flags + y * self->width;
    hpgc_image_read(&self->truth, 0, y * self->width, self->width, known);
    hpgc_image_read(&self->found, 0, y * self->width, self->width, self->row);
    double covered_from = (double)self->width - 0.5;
    for (int64_t x = self->width - 1; x >= 0; x--) {
        const double truth = known[x] / self->scale, match = (double)x - truth;
        flags[x] = fabs(self->row[x] - truth) <= self->threshold ? 0 : BAD;
        known[x] = isfinite(truth) && truth != 0 ? (float)truth : NAN;
        if (isnan(known[x]))
            continue;
        flags[x] |= 1 << HPGC_ALL | (match >= -0.5 && match < covered_from) << HPGC_NONOCC;
        covered_from = fmin(covered_from, match - 0.5);
    }
}

/* Marks what is near either of two neighbours, if the truth jumps between them. */
static void mark_jump(const scoring *self, int64_t x, int64_t y, int64_t next_x, int64_t next_y)
{
    if (next_x == self->width || next_y == self->height ||
        !(fabsf(self->known[y * self->width + x] - self->known[next_y * self->width + next_x]) >
          JUMP))
        return;
    for (int64_t v = greater(y - NEAR, 0); v <= lesser(next_y + NEAR, self->height - 1); v++)
        for (int64_t u = greater(x - NEAR, 0); u <= lesser(next_x + NEAR, self->width - 1); u++)
            self->flags[v * self->width + u] |=
                (self->flags[v * self->width + u] >> HPGC_NONOCC & 1) << HPGC_DISC;
}

static void apply_mask(const scoring *self, int region, int64_t y)
{
    uint8_t *flags = self->flags + y * self->width;
    hpgc_image_read(&self->masks[region], 0, y * self->width, self->width, self->row);
    for (int64_t x = 0; x < self->width; x++) {
        const bool white = self->row[x] == 1 || self->row[x] >= UINT8_MAX;
        flags[x] = (uint8_t)((flags[x] & ~(1 << region)) | white << region);
    }
}

static hpgc_status flag_pixels(scoring *self)
{
    TRY(ALLOCATE(self->call.account, self->found.pixels, self->known));
    TRY(ALLOCATE(self->call.account, self->found.pixels, self->flags));
    TRY(ALLOCATE(self->call.account, self->width, self->row));
    for (int64_t y = 0; y < self->height; y++) {
        read_truth(self, y);
        for (int region = 0; region < HPGC_REGIONS; region++)
            if (self->masks[region].pixels)
                apply_mask(self, region, y);
        TRY(hpgc_run_poll(&self->call));
    }
    for (int64_t y = 0; y < self->height && !self->masks[HPGC_DISC].pixels; y++) {
        for (int64_t x = 0; x < self->width; x++) {
            mark_jump(self, x, y, x + 1, y);
            mark_jump(self, x, y, x, y + 1);
        }
        TRY(hpgc_run_poll(&self->call));
    }
    return HPGC_OK;
}

static void count_errors(const scoring *self, uint8_t *map, hpgc_stereo_errors *errors)
{
    int64_t bad[HPGC_REGIONS] = {0};
    *errors = (hpgc_stereo_errors){0};
    for (int64_t pixel = 0; pixel < self->found.pixels; pixel++) {
        const int flags = self->flags[pixel], wrong = flags & BAD ? flags : 0;
        for (int region = 0; region < HPGC_REGIONS; region++) {
            errors->pixels[region] += flags >> region & 1;
            bad[region] += wrong >> region & 1;
        }
        if (map)
            map[pixel] = wrong & 1 << HPGC_NONOCC ? 0 : wrong & 1 << HPGC_ALL ? 128 : UINT8_MAX;
    }
    for (int region = 0; region < HPGC_REGIONS; region++)
        errors->percent[region] =
            100 * (double)bad[region] / (double)greater(errors->pixels[region], 1);
}

static hpgc_status view_alike(const scoring *self, const hpgc_image *given, const char *name,
                              image *other)
{
    TRY(hpgc_image_of(given, name, other));
    return hpgc_check_same_size(other, &self->found);
}

hpgc_status hpgc_stereo_score(const hpgc_image *disparity, const hpgc_stereo_truth *truth,
                              const hpgc_options *options, uint8_t *map, hpgc_stereo_errors *errors)
{
    static const char *const NAMES[] = {"the nonocc mask", "the all mask", "the disc mask"};
    if (!truth || !errors)
        return FAIL(HPGC_INVALID, "the truth, or the place for the errors, is NULL");
    if (!(truth->scale >= 0 && truth->threshold >= 0) || isinf(truth->scale))
        return FAIL(HPGC_INVALID, "the truth's scale and threshold must be positive");
    scoring self = {.scale = truth->scale > 0 ? truth->scale : 1,
                    .threshold = truth->threshold > 0 ? truth->threshold : 1};
    TRY(hpgc_disparity_map_of(disparity, &self.found));
    TRY(view_alike(&self, &truth->disparity, "the truth", &self.truth));
    for (int region = 0; region < HPGC_REGIONS; region++)
        if (truth->masks[region].values.data)
            TRY(view_alike(&self, &truth->masks[region], NAMES[region], &self.masks[region]));
    self.width = self.found.size[X];
    self.height = self.found.size[Y];
    TRY(hpgc_run_begin(&self.call, options, 0));
    const hpgc_status status = flag_pixels(&self);
    if (status == HPGC_OK)
        count_errors(&self, map, errors);
    hpgc_release(self.known);
    hpgc_release(self.flags);
    hpgc_release(self.row);
    hpgc_run_end(&self.call);
    return status;
}
