/* Brings two pictures of any type to one scale of 256 levels, and finds their features. */
#include "vision/stereo.h"

typedef struct tone {
    double gain, offset;
} tone;

typedef struct loading {
    matcher *self;
    const image *pictures;
    tone tones[2][COLOURS];
} loading;

/*
 * White is the first of 1, 255, 1023, 4095... that holds the values, so that a picture gives the
 * same levels as 8 bits, 16 bits or reals. Values that would use few of those levels are stretched.
 */
static tone tone_for(double least, double greatest)
{
    double white = 1;
    while (white < greatest)
        white = white == 1 ? LEVELS - 1 : 4 * white + 3;
    if (greatest > least && (least < 0 || greatest - least < white / 4))
        return (tone){(LEVELS - 1) / (greatest - least),
                      -least * (LEVELS - 1) / (greatest - least)};
    return (tone){(LEVELS - 1) / white, 0};
}

INLINE int16_t level_of(float value, tone scale)
{
    const float level = (float)(value * scale.gain + scale.offset) + 0.5f;
    const float positive = level > 0 ? level : 0;
    return (int16_t)(positive < LEVELS - 1 ? positive : LEVELS - 1);
}

static hpgc_status range_of(run *call, const image *picture, float *least, float *greatest)
{
    *least = 0;
    *greatest = LEVELS - 1;
    return picture->first.type == HPGC_UINT8 ? HPGC_OK
                                             : hpgc_image_range(call, picture, least, greatest);
}

hpgc_status hpgc_colours_of(const hpgc_image *given, uint8_t *colours)
{
    image picture;
    run call;
    float least, greatest, values[STRIP_LENGTH];
    TRY(hpgc_image_of(given, "the picture", &picture));
    TRY(hpgc_run_begin(&call, NULL, 0));
    const hpgc_status status = range_of(&call, &picture, &least, &greatest);
    hpgc_run_end(&call);
    TRY(status);
    const tone scale = tone_for(least, greatest);
    FOR_EACH_STRIP (row, picture.size)
        for (int c = 0; c < COLOURS; c++) {
            const int64_t first = index_of(picture.size, row.at);
            hpgc_image_read(&picture, c % picture.channels, first, row.length, values);
            for (int64_t i = 0; i < row.length; i++)
                colours[COLOURS * (first + i) + c] = (uint8_t)level_of(values[i], scale);
        }
    return HPGC_OK;
}

static hpgc_status choose_tones(loading *work)
{
    const image *pictures = work->pictures;
    float least[2], greatest[2];
    for (side s = LEFT; s <= RIGHT; s++)
        TRY(range_of(work->self->call, &pictures[s], &least[s], &greatest[s]));
    for (side s = LEFT; s <= RIGHT; s++) {
        const side twin = pictures[LEFT].first.type == pictures[RIGHT].first.type ? !s : s;
        for (int c = 0; c < COLOURS; c++)
            work->tones[s][c] =
                tone_for(fminf(least[s], least[twin]), fmaxf(greatest[s], greatest[twin]));
    }
    return HPGC_OK;
}

INLINE void fill_margins(int16_t *row, int64_t width)
{
    for (int i = 1; i <= MARGIN; i++) {
        row[-i] = row[0];
        row[width - 1 + i] = row[width - 1];
    }
}

static void read_levels(const loading *work, side s, int colour, int64_t y, float *values)
{
    const matcher *self = work->self;
    const image *picture = &work->pictures[s];
    const int64_t width = self->width;
    const tone scale = work->tones[s][colour];
    int16_t *row = self->views[s].features[colour] + row_start(self, y);
    hpgc_image_read(picture, colour % picture->channels, y * width, width, values);
    for (int64_t x = 0; x < width; x++)
        row[x] = level_of(values[x], scale);
    fill_margins(row, width);
}

static void read_rows(void *context, int64_t first, int64_t end, int worker)
{
    const loading *work = context;
    const matcher *self = work->self;
    const bool mixed = work->pictures[LEFT].channels != work->pictures[RIGHT].channels;
    const int64_t from = row_start(self, first) - MARGIN;
    const int64_t to = row_start(self, end - 1) + self->width + MARGIN;
    for (side s = LEFT; s <= RIGHT; s++) {
        int16_t *const *planes = self->views[s].features;
        for (int64_t y = first; y < end; y++)
            for (int c = 0; c < COLOURS; c++)
                read_levels(work, s, c, y, scratch_of(self, worker));
        for (int64_t i = from; i < to; i++) /* ITU-R BT.601 */
            planes[LUMA][i] = (uint16_t)(77 * planes[RED][i] + 150 * planes[GREEN][i] +
                                         29 * planes[BLUE][i] + 128) >>
                              8;
        for (int c = 0; mixed && c < COLOURS; c++)
            memcpy(planes[c] + from, planes[LUMA] + from, (size_t)(to - from) * sizeof(int16_t));
    }
}

typedef struct spread {
    double mean, deviation;
    int least, greatest; /* but for one sample in a thousand */
} spread;

static spread spread_of(const matcher *self, const int16_t *levels)
{
    enum { SAMPLES_ON_AXIS = 128 };
    int counts[LEVELS] = {0}, all = 0;
    for (int64_t y = 0; y < self->height; y += divide_up(self->height, SAMPLES_ON_AXIS))
        for (int64_t x = 0; x < self->width; x += divide_up(self->width, SAMPLES_ON_AXIS), all++)
            counts[levels[row_start(self, y) + x]]++;
    spread found = {0};
    double squares = 0;
    for (int level = 0, below = 0; level < LEVELS; below += counts[level++]) {
        found.mean += (double)level * counts[level] / all;
        squares += (double)level * level * counts[level] / all;
        found.least = below <= all / 1000 ? level : found.least;
        found.greatest = all - below > all / 1000 ? level : found.greatest;
    }
    found.deviation = sqrt(fmax(squares - found.mean * found.mean, 1));
    return found;
}

static void follow(tone *scale, double from, double gain, double to)
{
    *scale = (tone){scale->gain * gain, (scale->offset - from) * gain + to};
}

/*
 * Gives the duller picture the other's means and deviations, unless they differ by no more than two
 * viewpoints would explain, and stretches a pair that is dim. Returns whether it did either.
 */
static bool match_exposures(loading *work)
{
    static const double PARALLAX = 0.12 /* deviations */, WIDE = 200 /* levels */;
    spread found[2][COLOURS];
    for (side s = LEFT; s <= RIGHT; s++)
        for (int c = 0; c < COLOURS; c++)
            found[s][c] = spread_of(work->self, work->self->views[s].features[c]);
    const side dull = found[LEFT][GREEN].deviation < found[RIGHT][GREEN].deviation ? LEFT : RIGHT;
    const spread *from = found[dull], *to = found[!dull];
    bool differ = false;
    double least = LEVELS, greatest = 0;
    for (int c = 0; c < COLOURS; c++) {
        differ |= fmax(fabs(from[c].mean - to[c].mean), fabs(from[c].deviation - to[c].deviation)) >
                  PARALLAX * to[c].deviation;
        least = fmin(least, to[c].least);
        greatest = fmax(greatest, to[c].greatest);
    }
    const bool dim = greatest > least && greatest - least < WIDE;
    for (int c = 0; c < COLOURS; c++) {
        if (differ)
            follow(&work->tones[dull][c], from[c].mean, to[c].deviation / from[c].deviation,
                   to[c].mean);
        for (side s = LEFT; dim && s <= RIGHT; s++)
            follow(&work->tones[s][c], least, WIDE / (greatest - least), (LEVELS - WIDE) / 2);
    }
    return differ || dim;
}

INLINE int16_t low(int16_t a, int16_t b)
{
    return a < b ? a : b;
}

INLINE int16_t high(int16_t a, int16_t b)
{
    return a > b ? a : b;
}

INLINE int16_t middle(int16_t a, int16_t b, int16_t c)
{
    return high(low(a, b), low(high(a, b), c));
}

/* The median of 3x3, from its sorted columns. */
static void find_guide(const matcher *self, const int16_t *levels, int64_t y,
                       int16_t *restrict guide)
{
    const int16_t *above = levels + row_start(self, y - 1), *row = levels + row_start(self, y),
                  *below = levels + row_start(self, y + 1);
    for (int64_t x = 0, width = self->width; x < width; x++) {
        int16_t lows = 0, highs = LEVELS, middles[3];
        UNROLLED
        for (int i = 0; i < 3; i++) {
            const int16_t a = above[x + i - 1], b = row[x + i - 1], c = below[x + i - 1];
            lows = high(lows, low(low(a, b), c));
            highs = low(highs, high(high(a, b), c));
            middles[i] = middle(a, b, c);
        }
        guide[x] = middle(lows, middle(middles[0], middles[1], middles[2]), highs);
    }
}

/* Half of a 7x5 window, less a corner: the half before the pixel if `sign` is -1. */
static void find_census(const matcher *self, const int16_t *luma, int64_t y, int sign,
                        int16_t *restrict bits)
{
    const int16_t *centre = luma + row_start(self, y);
    const int16_t *rows[] = {centre, luma + row_start(self, y + sign),
                             luma + row_start(self, y + 2 * sign)};
    for (int64_t x = 0, width = self->width; x < width; x++) {
        uint16_t darker = 0;
        UNROLLED
        for (int i = 4; i < 20; i++)
            darker =
                (uint16_t)(darker + darker + (rows[i / 7][x + sign * (i % 7 - 3)] < centre[x]));
        bits[x] = (int16_t)darker;
    }
}

static void find_slopes(const int16_t *luma, int64_t width, int16_t *restrict gradient,
                        int16_t *restrict least, int16_t *restrict greatest)
{
    for (int64_t x = 0; x < width; x++) {
        const int16_t before = (luma[x - 1] + luma[x]) >> 1, after = (luma[x + 1] + luma[x]) >> 1;
        gradient[x] = luma[x + 1] - luma[x - 1];
        least[x] = low(luma[x], low(before, after));
        greatest[x] = high(luma[x], high(before, after));
    }
}

static void find_features(void *context, int64_t first, int64_t end, int worker)
{
    const matcher *self = context;
    (void)worker;
    for (side s = LEFT; s <= RIGHT; s++)
        for (int64_t y = first; y < end; y++) {
            int16_t *const *planes = self->views[s].features;
            const int64_t start = row_start(self, y);
            for (int c = 0; c < COLOURS; c++) {
                find_guide(self, planes[c], y, self->views[s].guide[c] + start);
                fill_margins(self->views[s].guide[c] + start, self->width);
            }
            find_census(self, planes[LUMA], y, -1, planes[CENSUS_0] + start);
            find_census(self, planes[LUMA], y, 1, planes[CENSUS_1] + start);
            find_slopes(planes[LUMA] + start, self->width, planes[GRADIENT] + start,
                        planes[LUMA_LOW] + start, planes[LUMA_HIGH] + start);
        }
}

hpgc_status hpgc_load_views(matcher *self, const image pictures[2])
{
    loading work = {self, pictures};
    TRY(choose_tones(&work));
    TRY(for_rows(self, "levels", read_rows, &work));
    if (self->plan.cost == HPGC_COST_AD_CENSUS && match_exposures(&work))
        TRY(for_rows(self, "levels", read_rows, &work));
    return for_rows(self, "features", find_features, self);
}
