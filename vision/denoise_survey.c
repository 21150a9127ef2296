/*
 * What noise a picture has, from a sample of its 8x8 blocks.
 *
 * Sigma is found as by Ponomarenko et al. (2007): the blocks with the least energy at low
 * frequencies have no texture, so what they have at high ones is noise. White noise is independent
 * at each frequency, so choosing them does not bias it. Blocks that touch the picture's least or
 * greatest value may have had their noise clipped, and are used only if there are too few others.
 */
#include <stdlib.h>

#include "runtime/random.h"
#include "runtime/status.h"
#include "vision/denoise.h"

enum { SIDE = 8, MOST_BLOCKS = 1024, ENOUGH_BLOCKS = 12, SMOOTH_PERCENT = 5 };

typedef struct block {
    float at[SIDE][SIDE];
    float low, high; /* mean squares of the cosine transform's coefficients */
    float gap;       /* the mean square of the differences between neighbours */
    float one_gap;   /* one such difference, or infinity if it may have been clipped */
    bool clipped;
} block;

typedef struct survey {
    const denoising *task;
    int width, height;
    float cosines[2][SIDE][SIDE]; /* along x and y, by place and then frequency */
    block *blocks;
    const block **order;
    int count;
} survey;

static void fill_cosines(float cosines[SIDE][SIDE], int length)
{
    for (int i = 0; i < length; i++)
        for (int f = 0; f < length; f++)
            cosines[i][f] =
                (float)(sqrt((f ? 2.0 : 1.0) / length) * cos(M_PI * (i + 0.5) * f / length));
}

/* The product of the transpose of `a` with `b`. */
static void multiply(const float *a, const float *b, float *restrict product)
{
    memset(product, 0, sizeof *product * SIDE * SIDE);
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                product[i * SIDE + j] += a[k * SIDE + i] * b[k * SIDE + j];
}

static void measure_spectrum(const survey *self, block *one)
{
    float columns[SIDE * SIDE], spectrum[SIDE * SIDE], sums[2] = {0, 0};
    int counts[2] = {0, 0};
    multiply((const float *)one->at, (const float *)self->cosines[Y], columns);
    multiply(columns, (const float *)self->cosines[X], spectrum);
    for (int y = 0; y < self->height; y++)
        for (int x = !y; x < self->width; x++) {
            const bool high = 2 * (x + y) > self->width + self->height - 2;
            sums[high] += spectrum[y * SIDE + x] * spectrum[y * SIDE + x];
            counts[high]++;
        }
    one->low = sums[0] / (float)greater(1, counts[0]);
    one->high = sums[1] / (float)greater(1, counts[1]);
}

static bool is_extreme(float value)
{
    return (value == 0) | (value == 1);
}

static void measure_gaps(const survey *self, block *one)
{
    float sum = 0;
    for (int y = 0; y < self->height; y++)
        for (int x = 0; x < self->width; x++) {
            const float value = one->at[y][x];
            const float across = value - one->at[y][x - (x > 0)],
                        up = value - one->at[y - (y > 0)][x];
            sum += across * across + up * up;
            one->clipped |= is_extreme(value);
        }
    one->gap = sum / (float)greater(1, (2 * self->width - 1) * self->height - self->width);
    const float first = one->at[0][0], second = one->at[0][1];
    one->one_gap = is_extreme(first) || is_extreme(second) ? INFINITY : fabsf(first - second);
}

/* Scales the values to lie from 0 to 1. Fails on a hole. */
static bool read_block(const survey *self, uint64_t *random, block *one)
{
    const denoising *task = self->task;
    const int64_t *size = task->view.size;
    const int64_t room[AXES] = {size[X] - self->width + 1, size[Y] - self->height + 1, size[Z]};
    const double range = (double)task->greatest - task->least;
    int64_t at[AXES];
    FOR_EACH_AXIS (axis)
        at[axis] = (int64_t)(next_random(random) % (uint64_t)room[axis]);
    const int channel = (int)(next_random(random) % (uint64_t)task->view.channels);
    for (int y = 0; y < self->height; y++) {
        const int64_t first = index_of(size, at) + y * size[X];
        if (task->holes && memchr(task->holes + first, 1, (size_t)self->width))
            return false;
        hpgc_image_read(&task->view, channel, first, self->width, one->at[y]);
        for (int x = 0; x < self->width; x++)
            one->at[y][x] = (float)(((double)one->at[y][x] - task->least) / range);
    }
    return true;
}

static int compare(float a, float b)
{
    return (a > b) - (a < b);
}

static int by_smoothness(const void *first, const void *second)
{
    const block *a = *(const block *const *)first, *b = *(const block *const *)second;
    const int order = compare(a->low, b->low);
    return order ? order : (a > b) - (a < b);
}

static int by_one_gap(const void *first, const void *second)
{
    return compare((*(const block *const *)first)->one_gap,
                   (*(const block *const *)second)->one_gap);
}

static double find_sigma(const survey *self)
{
    int usable = 0, used = 0;
    for (int i = 0; i < self->count; i++)
        usable += !self->blocks[i].clipped;
    const bool choosy = usable >= 2 * ENOUGH_BLOCKS;
    const int64_t wanted =
        greater(ENOUGH_BLOCKS, (choosy ? usable : self->count) * SMOOTH_PERCENT / 100);
    qsort(self->order, (size_t)self->count, sizeof(const block *), by_smoothness);
    double low = 0, high = 0;
    for (int i = 0; i < self->count && used < wanted; i++)
        if (!choosy || !self->order[i]->clipped) {
            low += self->order[i]->low;
            high += self->order[i]->high;
            used++;
        }
    /* Where even these are far from white, what they have is mostly fine texture. */
    const double whiteness = low > 2 * high ? 2 * high / low : 1;
    return whiteness * sqrt(high / used);
}

/* A difference that neither Gaussian noise nor ordinary texture makes all round a pixel. */
static float find_leap(const survey *self)
{
    static const float LEAST_LEAP = 1.0F / 6;
    static const float QUARTILES = 10; /* 4.5 sigma, if the noise is Gaussian */
    int usable = 0;
    for (int i = 0; i < self->count; i++)
        usable += self->blocks[i].one_gap < INFINITY;
    qsort(self->order, (size_t)self->count, sizeof(const block *), by_one_gap);
    return fmaxf(LEAST_LEAP, usable ? QUARTILES * self->order[usable / 4]->one_gap : 0);
}

typedef struct tallies {
    int pixels, strays, surrounded, flips;
    int calm, calm_strays; /* whose neighbours are like each other */
} tallies;

static void inspect_pixel(const block *one, int x, int y, float leap, tallies *seen)
{
    int alike = 0;
    float sum = -one->at[y][x], least = 1, greatest = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            const float other = one->at[y + dy][x + dx];
            alike += fabsf(other - one->at[y][x]) <= leap;
            sum += other;
            least = (dx || dy) && other < least ? other : least;
            greatest = (dx || dy) && other > greatest ? other : greatest;
        }
    const bool surrounded = sum == 0 || sum == 8, calm = greatest - least <= leap;
    const bool stray = alike <= 2; /* itself and one more; a thin line has three */
    seen->pixels++;
    seen->strays += stray;
    seen->calm += calm;
    seen->calm_strays += calm && stray;
    seen->surrounded += surrounded;
    seen->flips += surrounded && sum != 8 * one->at[y][x];
}

/* Impulses fall on calm places as often as on others, and the dots of small print do not. */
static double share_of_strays(const tallies *seen)
{
    enum { ENOUGH_CALM = 2000 };
    const double share = seen->strays / fmax(1, seen->pixels);
    return seen->calm < ENOUGH_CALM ? share : fmin(share, 2.0 * seen->calm_strays / seen->calm);
}

static void conclude(const survey *self, noise_survey *found)
{
    const double range = (double)self->task->greatest - self->task->least;
    const double sigma =
        self->task->asked.sigma > 0 ? self->task->asked.sigma / range : find_sigma(self);
    const float leap = find_leap(self);
    tallies seen = {0};
    double detail = 0;
    for (const block *one = self->blocks; one < self->blocks + self->count; one++) {
        detail += sqrt(fmax(0, one->gap - 2 * sigma * sigma));
        for (int y = 1; y < self->height - 1; y++)
            for (int x = 1; x < self->width - 1; x++)
                inspect_pixel(one, x, y, leap, &seen);
    }
    *found = (noise_survey){sigma * range, detail / self->count * range, share_of_strays(&seen),
                            seen.flips / fmax(1, seen.surrounded)};
}

hpgc_status hpgc_survey_noise(const denoising *self, noise_survey *found)
{
    const image *view = &self->view;
    survey work = {self, (int)lesser(SIDE, view->size[X]), (int)lesser(SIDE, view->size[Y])};
    const int64_t tries = clamp(view->pixels * view->channels / SIDE, 1, MOST_BLOCKS);
    *found = (noise_survey){self->asked.sigma};
    if (self->least == self->greatest)
        return HPGC_OK;
    TRY(hpgc_allocate(self->call->account, (size_t)tries, sizeof(block) + sizeof(const block *),
                      &work.order));
    work.blocks = (block *)(work.order + tries);
    fill_cosines(work.cosines[X], work.width);
    fill_cosines(work.cosines[Y], work.height);
    uint64_t random = 1;
    for (int64_t i = 0; i < SIDE * tries && work.count < tries; i++) {
        block *one = &work.blocks[work.count];
        if (!read_block(&work, &random, one))
            continue;
        measure_spectrum(&work, one);
        measure_gaps(&work, one);
        work.order[work.count++] = one;
    }
    if (work.count)
        conclude(&work, found);
    hpgc_release(work.order);
    return HPGC_OK;
}
