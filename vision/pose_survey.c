/* Thresholds a silhouette, and finds the figure's area and box in spite of noise. */
#include "runtime/status.h"
#include "vision/pose.h"

/* A majority of 7x7 pixels is right 998 times in 1000 when 30% of them are flipped. */
enum { RADIUS = 3, PIXELS_FOR_EACH_RADIUS = 40, PIECE = 1024 };

static const double STRAYS = 0.002; /* of the figure's pixels, which may lie past each side */

static hpgc_status sum_pixels(run *call, const image *view, bool dark, silhouette_sums *found)
{
    float least, greatest, values[PIECE];
    TRY(hpgc_image_range(call, view, &least, &greatest));
    TRY(ALLOCATE(call->account, (found->height + 1) * (found->width + 1), found->sums));
    const float middle = least / 2 + greatest / 2;
    for (int64_t y = 0; y < found->height; y++) {
        const uint32_t *above = found->sums + y * (found->width + 1) + 1;
        uint32_t *sums = found->sums + (y + 1) * (found->width + 1) + 1, sum = 0;
        for (int64_t x = 0; x < found->width; x += PIECE) {
            const int64_t count = lesser(PIECE, found->width - x);
            for (int channel = 0; channel < view->channels; channel++) {
                hpgc_image_read(view, channel, y * found->width + x, count, values);
                for (int64_t i = 0; i < count; i++)
                    sums[x + i] |= values[i] > middle;
            }
        }
        for (int64_t x = 0; x < found->width; x++) {
            sum += sums[x] != dark;
            sums[x] = above[x] + sum;
        }
        TRY(hpgc_run_poll(call));
    }
    return least < greatest
               ? HPGC_OK
               : FAIL(HPGC_INVALID, "the silhouette is blank: every value is %g", least);
}

/* Pixels that are set in a square, of those that the picture has there. */
typedef struct census {
    int64_t set, all;
} census;

INLINE census count_square(const silhouette_sums *found, int64_t x, int64_t y, int64_t side)
{
    const int64_t left = clamp(x, 0, found->width), right = clamp(x + side, 0, found->width);
    const int64_t top = clamp(y, 0, found->height), bottom = clamp(y + side, 0, found->height);
    const uint32_t *upper = found->sums + top * (found->width + 1);
    const uint32_t *lower = found->sums + bottom * (found->width + 1);
    return (census){lower[right] - lower[left] - upper[right] + upper[left],
                    (right - left) * (bottom - top)};
}

float hpgc_silhouette_share(const silhouette_sums *found, double x, double y, double side)
{
    const double whole = ceil(side), corner = 1 - whole / 2;
    const census square =
        count_square(found, (int64_t)floor(x + corner), (int64_t)floor(y + corner), (int64_t)whole);
    return (float)(((double)square.set - found->ground * (double)square.all) /
                   ((found->figure - found->ground) * whole * whole));
}

static void trim(const int64_t *counts, int64_t length, int64_t strays, int64_t *low, int64_t *high)
{
    *low = 0;
    *high = length - 1;
    for (int64_t passed = counts[0]; passed <= strays;)
        passed += counts[++*low];
    for (int64_t passed = counts[*high]; passed <= strays;)
        passed += counts[--*high];
}

static hpgc_status take_majorities(run *call, silhouette_sums *found, int64_t *columns)
{
    int64_t *rows = columns + found->width;
    const int64_t radius =
        lesser(RADIUS, lesser(found->width, found->height) / PIXELS_FOR_EACH_RADIUS);
    census sides[2] = {{0}};
    for (int64_t y = 0; y < found->height; y++) {
        for (int64_t x = 0; x < found->width; x++) {
            const census near = count_square(found, x - radius, y - radius, 2 * radius + 1);
            const bool inside = 2 * near.set > near.all;
            sides[inside].set += count_square(found, x, y, 1).set;
            sides[inside].all++;
            columns[x] += inside;
            rows[y] += inside;
        }
        TRY(hpgc_run_poll(call));
    }
    found->area = (double)sides[1].all;
    found->ground = (double)sides[0].set / (double)greater(1, sides[0].all);
    found->figure = (double)sides[1].set / (double)greater(1, sides[1].all);
    if (found->figure <= found->ground)
        return FAIL(HPGC_INVALID, "the silhouette has no figure, only specks or thin lines");
    const int64_t strays = (int64_t)(STRAYS * found->area);
    trim(columns, found->width, strays, &found->low[X], &found->high[X]);
    trim(rows, found->height, strays, &found->low[Y], &found->high[Y]);
    return HPGC_OK;
}

hpgc_status hpgc_survey_silhouette(run *call, const image *view, bool dark, silhouette_sums *found)
{
    *found = (silhouette_sums){view->size[X], view->size[Y]};
    if (view->pixels > INT32_MAX)
        return FAIL(HPGC_TOO_LARGE, "the silhouette has 2^31 pixels or more");
    TRY(sum_pixels(call, view, dark, found));
    int64_t *counts;
    TRY(ALLOCATE(call->account, found->width + found->height, counts));
    const hpgc_status status = take_majorities(call, found, counts);
    hpgc_release(counts);
    return status;
}
