/*
 * Thresholds a silhouette, and finds the figure's area and box in spite of noise. They decide how
 * much memory a search needs, so the survey works on the stack, one tile at a time.
 */
#include "runtime/status.h"
#include "vision/pose.h"

/* A majority of 7x7 pixels is right 998 times in 1000 when 30% of them are flipped. */
enum { RADIUS = 3, PIXELS_FOR_EACH_RADIUS = 40 };

enum { TILE_WIDTH = 128, TILE_HEIGHT = 64, BINS = 4096 };

static const double STRAYS = 0.002; /* of the figure's pixels, which may lie past each side */

void hpgc_sum_row(const sighting *shape, const summed_area *table, int64_t y)
{
    const image *view = shape->view;
    const int64_t width = table->over.right - table->over.left;
    uint32_t *sums = table->sums + (y - table->over.top + 1) * (width + 1) + 1;
    const uint32_t *above = sums - (width + 1);
    float values[STRIP_LENGTH];
    memset(sums - 1, 0, (size_t)(width + 1) * sizeof *sums);
    for (int64_t x = 0; x < width; x += STRIP_LENGTH) {
        const int64_t count = lesser(STRIP_LENGTH, width - x);
        for (int channel = 0; channel < view->channels; channel++) {
            hpgc_image_read(view, channel, y * view->size[X] + table->over.left + x, count, values);
            for (int64_t i = 0; i < count; i++)
                sums[x + i] |= values[i] > shape->threshold;
        }
    }
    const bool dark = shape->dark;
    for (int64_t x = 0, sum = 0; x < width; x++) {
        sum += sums[x] != dark;
        sums[x] = above[x] + (uint32_t)sum;
    }
}

/* Pixels that are set in a square, of those that the table has there. */
typedef struct census {
    int64_t set, all;
} census;

INLINE census count_square(const summed_area *table, int64_t x, int64_t y, int64_t side)
{
    const window over = table->over;
    const int64_t width = over.right - over.left, height = over.bottom - over.top;
    const int64_t left = clamp(x - over.left, 0, width), top = clamp(y - over.top, 0, height);
    const int64_t right = clamp(x - over.left + side, 0, width);
    const int64_t bottom = clamp(y - over.top + side, 0, height);
    const uint32_t *upper = table->sums + top * (width + 1);
    const uint32_t *lower = table->sums + bottom * (width + 1);
    return (census){lower[right] - lower[left] - upper[right] + upper[left],
                    (right - left) * (bottom - top)};
}

float hpgc_silhouette_share(const sighting *shape, const summed_area *table, double x, double y,
                            double side)
{
    const double whole = ceil(side), corner = 1 - whole / 2;
    const census square =
        count_square(table, (int64_t)floor(x + corner), (int64_t)floor(y + corner), (int64_t)whole);
    return (float)(((double)square.set - shape->ground * (double)square.all) /
                   ((shape->figure - shape->ground) * whole * whole));
}

typedef struct surveying {
    const sighting *shape;
    int64_t radius;
    int64_t bin[2];             /* the columns, and the rows, that share a count */
    atomic_int counts[2][BINS]; /* of the figure's pixels */
    atomic_int set[2];          /* off the figure, and on it */
} surveying;

static void take_majorities(surveying *self, const summed_area *table, window tile)
{
    const int64_t radius = self->radius;
    const census whole = count_square(table, table->over.left, table->over.top, INT32_MAX);
    int columns[TILE_WIDTH] = {0}, set[2] = {0};
    for (int64_t y = tile.top; whole.set && y < tile.bottom; y++) {
        int row = 0;
        for (int64_t x = tile.left; x < tile.right; x++) {
            const census near = count_square(table, x - radius, y - radius, 2 * radius + 1);
            const int inside = 2 * near.set > near.all, own = (int)count_square(table, x, y, 1).set;
            set[0] += own & !inside;
            set[1] += own & inside;
            columns[x - tile.left] += inside;
            row += inside;
        }
        self->counts[Y][y / self->bin[Y]] += row;
    }
    for (int64_t x = tile.left; whole.set && x < tile.right; x++)
        self->counts[X][x / self->bin[X]] += columns[x - tile.left];
    self->set[0] += set[0];
    self->set[1] += set[1];
}

static void survey_tiles(void *context, int64_t index, int64_t end, int worker)
{
    surveying *self = context;
    const int64_t *size = self->shape->view->size, across = divide_up(size[X], TILE_WIDTH);
    uint32_t sums[(TILE_WIDTH + 2 * RADIUS + 1) * (TILE_HEIGHT + 2 * RADIUS + 1)];
    (void)worker;
    for (; index < end; index++) {
        const int64_t left = index % across * TILE_WIDTH, top = index / across * TILE_HEIGHT;
        const window tile = {left, lesser(left + TILE_WIDTH, size[X]), top,
                             lesser(top + TILE_HEIGHT, size[Y])};
        const summed_area table = {{greater(left - RADIUS, 0), lesser(tile.right + RADIUS, size[X]),
                                    greater(top - RADIUS, 0),
                                    lesser(tile.bottom + RADIUS, size[Y])},
                                   sums};
        memset(sums, 0, (TILE_WIDTH + 2 * RADIUS + 1) * sizeof *sums);
        for (int64_t y = table.over.top; y < table.over.bottom; y++)
            hpgc_sum_row(self->shape, &table, y);
        take_majorities(self, &table, tile);
    }
}

static void find_box(const surveying *self, int axis, sighting *found)
{
    const atomic_int *counts = self->counts[axis];
    const int64_t strays = (int64_t)(STRAYS * found->area);
    int64_t low = 0, high = BINS - 1;
    for (int64_t passed = counts[low]; passed <= strays;)
        passed += counts[++low];
    for (int64_t passed = counts[high]; passed <= strays;)
        passed += counts[--high];
    found->low[axis] = low * self->bin[axis];
    found->high[axis] = (high + 1) * self->bin[axis] - 1;
}

hpgc_status hpgc_survey_silhouette(run *call, const image *view, bool dark, sighting *found)
{
    const int64_t width = view->size[X], height = view->size[Y];
    float least, greatest;
    if (view->pixels > INT32_MAX)
        return FAIL(HPGC_TOO_LARGE, "the silhouette has 2^31 pixels or more");
    TRY(hpgc_image_range(call, view, &least, &greatest));
    if (least == greatest)
        return FAIL(HPGC_INVALID, "the silhouette is blank: every value is %g", least);
    *found = (sighting){view, least / 2 + greatest / 2, dark};
    surveying self = {found,
                      lesser(RADIUS, lesser(width, height) / PIXELS_FOR_EACH_RADIUS),
                      {divide_up(width, BINS), divide_up(height, BINS)}};
    TRY(hpgc_run_ranges(call, "survey",
                        divide_up(width, TILE_WIDTH) * divide_up(height, TILE_HEIGHT), 1,
                        survey_tiles, &self));
    for (int bin = 0; bin < BINS; bin++)
        found->area += self.counts[X][bin];
    if (found->area == (double)view->pixels)
        return FAIL(HPGC_INVALID, "the silhouette has no ground: nearly every pixel is %s%s",
                    dark ? "dark" : "light",
                    view->channels > 1 && !dark ? " in some channel, perhaps alpha" : "");
    found->ground = self.set[0] / fmax(1, (double)view->pixels - found->area);
    found->figure = self.set[1] / fmax(1, found->area);
    if (found->figure <= found->ground)
        return FAIL(HPGC_INVALID, "the silhouette has no figure, only specks or thin lines");
    find_box(&self, X, found);
    find_box(&self, Y, found);
    return HPGC_OK;
}
