/* What the picture says of the object: which pixels look like it, and where edges run. */
#include "runtime/status.h"
#include "vision/shapes_search.h"

enum {
    GREYS = 24,
    COLOURS = 8,
    ROUGHNESSES = 3,
    KINDS = COLOURS * COLOURS * COLOURS * ROUGHNESSES
};
enum { RIM_PARTS = 12 }; /* of the picture, on each side, are taken for background at first */

static const double RARE = 1e-3;                 /* is added to each kind's frequency */
static const double FINE = 0.008, BROAD = 0.015; /* radii of blurs, over the object's size */
static const float SMOOTH = 0.6F, ROUGH = 1.3F;  /* over the picture's mean roughness */

/* Values for the squares within a board's margins, and as many spare ones. */
typedef struct sheet {
    int64_t width, height;
    float *values, *spare;
} sheet;

static void spread_along(const sheet *on, const float *from, float *to, int axis, int64_t radius,
                         bool greatest)
{
    const float weight = 1 / (float)(2 * radius + 1);
    for (int64_t y = 0; y < on->height; y++, to += on->width) {
        memset(to, 0, (size_t)on->width * sizeof *to);
        for (int64_t d = -radius; d <= radius; d++) {
            const float *row = from + clamp(y + (axis == Y) * d, 0, on->height - 1) * on->width;
            for (int64_t x = 0; x < on->width; x++) {
                const float value = row[axis == X ? clamp(x + d, 0, on->width - 1) : x];
                to[x] = greatest ? (value > to[x] ? value : to[x]) : to[x] + weight * value;
            }
        }
    }
}

/* The mean, or the greatest if above 0, within a radius that is given in squares. */
static void spread(const sheet *on, double radius, bool greatest)
{
    const int64_t whole = lesser(llround(radius), 16);
    spread_along(on, on->values, on->spare, X, whole, greatest);
    spread_along(on, on->spare, on->values, Y, whole, greatest);
}

/* Averages a channel's shades over each square; or, for channel -1, the looks. */
static hpgc_status shrink(const shape_search *self, int channel, int64_t step, const sheet *to)
{
    const image *view = view_of(self->task);
    memset(to->values, 0, (size_t)(to->width * to->height) * sizeof *to->values);
    FOR_EACH_STRIP (row, view->size) {
        float shades[STRIP_LENGTH + 2];
        const int8_t *looks = self->looks + index_of(view->size, row.at);
        const int64_t y = row.at[Y] / step, tall = lesser(step, view->size[Y] - y * step);
        if (channel >= 0)
            hpgc_read_shades(&self->task->edges.picture, channel, row, shades);
        for (int64_t i = 0, x = row.at[X] / step; i < row.length; x++) {
            float sum = 0;
            for (; i < lesser(row.length, (x + 1) * step - row.at[X]); i++)
                sum += channel >= 0 ? shades[i] : (float)looks[i];
            to->values[y * to->width + x] +=
                sum / (float)(tall * lesser(step, view->size[X] - x * step));
        }
        TRY(hpgc_run_poll(self->task->call));
    }
    return HPGC_OK;
}

static void slope_at(const sheet *on, int64_t x, int64_t y, float slope[2])
{
    const float *row = on->values + y * on->width, *column = on->values + x;
    slope[X] = row[lesser(x + 1, on->width - 1)] - row[greater(x - 1, 0)];
    slope[Y] =
        column[lesser(y + 1, on->height - 1) * on->width] - column[greater(y - 1, 0) * on->width];
}

/* Sheets for a board of that step, in one block that begins at the first one's spare values. */
static hpgc_status make_sheets(const shape_search *self, int64_t step, int count, sheet *sheets)
{
    const int64_t *size = view_of(self->task)->size;
    const int64_t width = divide_up(size[X], step), height = divide_up(size[Y], step);
    float *block;
    TRY(ALLOCATE(self->task->call->account, (count + 1) * width * height, block));
    for (int i = 0; i < count; i++)
        sheets[i] = (sheet){width, height, block + (i + 1) * width * height, block};
    return HPGC_OK;
}

static float mean_of(const sheet *on)
{
    double sum = 0;
    for (int64_t i = 0; i < on->width * on->height; i++)
        sum += on->values[i];
    return (float)(sum / (double)(on->width * on->height));
}

/* Roughness is the least slope nearby, so that it does not rise along the object's own edge. */
static hpgc_status sort_pixels(shape_search *self, const sheet *shades, const sheet *rough)
{
    const image *view = view_of(self->task);
    const int64_t step = self->squares.step;
    TRY(shrink(self, view->channels >= 3, step, shades));
    for (int64_t y = 0; y < rough->height; y++)
        for (int64_t x = 0; x < rough->width; x++) {
            float slope[2];
            slope_at(shades, x, y, slope);
            rough->values[y * rough->width + x] = 2 - fabsf(slope[X]) - fabsf(slope[Y]);
        }
    spread(rough, 1, false);
    spread(rough, 2, true);
    spread(rough, 1, false);
    const float usual = 2 - mean_of(rough) + 1e-3F;
    const int channels = view->channels >= 3 ? 3 : 1, levels = channels == 3 ? COLOURS : GREYS;
    FOR_EACH_STRIP (row, view->size) {
        uint16_t *kinds = self->kinds + index_of(view->size, row.at);
        const float *smooth = rough->values + row.at[Y] / step * rough->width;
        for (int64_t i = 0; i < row.length; i++) {
            const float roughness = (2 - smooth[(row.at[X] + i) / step]) / usual;
            kinds[i] = (uint16_t)((roughness > SMOOTH) + (roughness > ROUGH));
        }
        for (int channel = 0; channel < channels; channel++) {
            float values[STRIP_LENGTH + 2];
            hpgc_read_shades(&self->task->edges.picture, channel, row, values);
            for (int64_t i = 0; i < row.length; i++)
                kinds[i] = (uint16_t)((int64_t)kinds[i] * levels +
                                      clamp((int)(values[i] * (float)levels), 0, levels - 1));
        }
        TRY(hpgc_run_poll(self->task->call));
    }
    return HPGC_OK;
}

hpgc_status hpgc_sort_pixels(shape_search *self)
{
    sheet sheets[2];
    TRY(make_sheets(self, self->squares.step, 2, sheets));
    const hpgc_status status = sort_pixels(self, &sheets[0], &sheets[1]);
    hpgc_release(sheets->spare);
    return status;
}

void hpgc_mark_middle(segmentation *task)
{
    const int64_t *size = view_of(task)->size;
    const int64_t rim[] = {divide_up(size[X], RIM_PARTS), divide_up(size[Y], RIM_PARTS)};
    for (int64_t y = rim[Y]; y < size[Y] - rim[Y]; y++)
        memset(task->labels + y * size[X] + rim[X], 1, (size_t)greater(size[X] - 2 * rim[X], 0));
}

hpgc_status hpgc_learn_looks(shape_search *self, double stray)
{
    segmentation *task = self->task;
    const int64_t pixels = view_of(task)->pixels;
    int64_t counts[2][KINDS] = {{0}}, totals[2] = {1, 1};
    for (int64_t v = 0; v < pixels; v++) {
        const int side = task->seeds[v] ? task->seeds[v] == HPGC_OBJECT : task->labels[v];
        counts[side][self->kinds[v]]++;
        totals[side]++;
    }
    int8_t looks[KINDS];
    for (int kind = 0; kind < KINDS; kind++) {
        const double outside = (double)counts[0][kind] / (double)totals[0];
        const double inside = (double)counts[1][kind] / (double)totals[1];
        const double odds =
            (outside + RARE) / (fmax(inside - stray * outside, 0) / (1 - stray) + RARE);
        looks[kind] = (int8_t)clamp(llround(log(odds) * LOOKS_UNIT), -MOST_LOOKS, MOST_LOOKS);
    }
    for (int64_t v = 0; v < pixels; v++)
        self->looks[v] = (int8_t)(!task->seeds[v]                 ? looks[self->kinds[v]]
                                  : task->seeds[v] == HPGC_OBJECT ? -MOST_LOOKS
                                                                  : MOST_LOOKS);
    return hpgc_run_poll(task->call);
}

/* Marks are `gain` times the values, plus `offset`, rounded down. The margins get `outside`. */
static void write_marks(board *squares, int index, const sheet *from, float gain, float offset,
                        int outside)
{
    const int64_t area = (int64_t)squares->size[X] * squares->size[Y];
    uint8_t *marks = memset(squares->marks + index * area, outside, (size_t)area);
    for (int64_t y = 0; y < from->height; y++)
        for (int64_t x = 0; x < from->width; x++)
            marks[(y + squares->margin[Y]) * squares->size[X] + x + squares->margin[X]] =
                (uint8_t)clamp((int)(gain * from->values[y * from->width + x] + offset), 0,
                               FULL_MARK);
}

enum { WORK, STRENGTH, COSINE, SINE, SHEETS };

/* The structure tensor, summed over channels: its trace, and its vector at twice the angle. */
static hpgc_status find_structure(const shape_search *self, double size, const sheet *sheets)
{
    const sheet *work = &sheets[WORK];
    for (int channel = 0; channel < view_of(self->task)->channels; channel++) {
        TRY(shrink(self, channel, self->squares.step, work));
        spread(work, FINE * size, false);
        for (int64_t y = 0, v = 0; y < work->height; y++)
            for (int64_t x = 0; x < work->width; x++, v++) {
                float slope[2];
                slope_at(work, x, y, slope);
                sheets[STRENGTH].values[v] += slope[X] * slope[X] + slope[Y] * slope[Y];
                sheets[COSINE].values[v] += slope[X] * slope[X] - slope[Y] * slope[Y];
                sheets[SINE].values[v] += 2 * slope[X] * slope[Y];
            }
    }
    for (int i = STRENGTH; i <= SINE; i++)
        spread(&sheets[i], BROAD * size, false);
    return HPGC_OK;
}

static hpgc_status mark_board(shape_search *self, const sheet *sheets)
{
    board *squares = &self->squares;
    const sheet *work = &sheets[WORK];
    const double size = self->size / (double)squares->step;
    TRY(find_structure(self, size, sheets));
    const float faint = mean_of(&sheets[STRENGTH]) / 2 + 1e-9F;
    float usual = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const double twice = 2 * M_PI * direction / DIRECTIONS;
        const float c = (float)cos(twice), s = (float)sin(twice);
        for (int64_t v = 0; v < work->width * work->height; v++)
            work->values[v] = (c * sheets[COSINE].values[v] + s * sheets[SINE].values[v]) /
                              (sheets[STRENGTH].values[v] + faint);
        spread(work, FINE * size, true);
        spread(work, BROAD * size, false);
        usual += mean_of(work) / DIRECTIONS;
        write_marks(squares, direction, work, FULL_MARK, 0.5F, 0);
        TRY(hpgc_run_poll(self->task->call));
    }
    squares->usual_edge = (int32_t)(usual * FULL_MARK * SAMPLES);
    TRY(shrink(self, -1, squares->step, work));
    spread(work, 2 * BROAD * size, false);
    write_marks(squares, DIRECTIONS, work, -0.5F * FULL_MARK / MOST_LOOKS, 0.5F * (FULL_MARK + 1),
                0);
    return HPGC_OK;
}

hpgc_status hpgc_mark_board(shape_search *self)
{
    sheet sheets[SHEETS];
    TRY(make_sheets(self, self->squares.step, SHEETS, sheets));
    const hpgc_status status = mark_board(self, sheets);
    hpgc_release(sheets->spare);
    return status;
}
