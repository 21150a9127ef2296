/* Aligns example masks on the canvas, and draws them back on pictures. */
#include "vision/shapes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/status.h"
#include "vision/transform.h"

enum { MIDDLE = CANVAS / 2, FARTHEST_CELL = MIDDLE - FAR / TICKS - 3, NORMAL_SPAN = 2 };

static const double LEAST_SCALE = 1e-3, GREATEST_SCALE = 1e3;

typedef struct drafting {
    uint8_t **masks; /* of each example, as it was given */
    uint8_t *drawn;
    float *to_inside, *to_outside;
} drafting;

enum { DRAFT_BYTES = 1 + 2 * sizeof(float) }; /* for each cell */

static hpgc_status binarise(run *call, const hpgc_image *given, int index, uint8_t **mask)
{
    char name[32];
    image view;
    float least, greatest, values[STRIP_LENGTH];
    snprintf(name, sizeof name, "example %d", index);
    TRY(hpgc_image_of(given, name, &view));
    if (view.dimensions != 2)
        return FAIL(HPGC_INVALID, "%s is a volume, but shapes are 2D", name);
    TRY(hpgc_image_range(call, &view, &least, &greatest));
    if (greatest <= 0)
        return FAIL(HPGC_INVALID, "%s is empty: no pixel is above 0", name);
    TRY(ALLOCATE(call->account, view.pixels, *mask));
    for (int channel = 0; channel < view.channels; channel++)
        FOR_EACH_STRIP (row, view.size) {
            const int64_t first = index_of(view.size, row.at);
            hpgc_image_read(&view, channel, first, row.length, values);
            for (int64_t i = 0; i < row.length; i++)
                (*mask)[first + i] |= values[i] > greatest / 2;
            TRY(hpgc_run_poll(call));
        }
    return HPGC_OK;
}

/* Sets the size and the centroid. Returns how many sizes from there the mask reaches. */
static double measure(const uint8_t *mask, int64_t height, int64_t width, example *shape)
{
    int64_t area = 0, across = 0, down = 0, left = width, right = 0, top = height, bottom = 0;
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++)
            if (*mask++) {
                area++;
                across += x;
                down += y;
                left = lesser(left, x);
                right = greater(right, x);
                top = lesser(top, y);
                bottom = y;
            }
    shape->size = sqrt((double)area);
    shape->x = (double)across / (double)area;
    shape->y = (double)down / (double)area;
    const double reach = fmax(fmax(shape->x - (double)left, (double)right - shape->x),
                              fmax(shape->y - (double)top, (double)bottom - shape->y));
    return (reach + 0.5) / shape->size;
}

/* The even bits of a place along the Z-order curve. */
static int gather_bits(unsigned bits)
{
    bits &= 0x5555;
    bits = (bits | bits >> 1) & 0x3333;
    bits = (bits | bits >> 2) & 0x0f0f;
    return (int)((bits | bits >> 4) & 0xff);
}

/* Spreads samples evenly along that curve, over the inside cells that are at most `depth` deep. */
static void sample(const int8_t *distances, int depth, shape_sample *samples)
{
    int count = 0, seen = 0, taken = 0;
    for (int cell = 0; cell < CANVAS_CELLS; cell++)
        count += distances[cell] < 0 && distances[cell] >= -depth;
    for (unsigned place = 0; taken < SAMPLES; place++) {
        const int x = gather_bits(place), y = gather_bits(place >> 1);
        const int8_t *at = &distances[y * CANVAS + x];
        seen += *at < 0 && *at >= -depth;
        const ptrdiff_t down = (ptrdiff_t)NORMAL_SPAN * CANVAS;
        while (taken < SAMPLES && (2 * taken + 1) * count < 2 * SAMPLES * seen)
            samples[taken++] = (shape_sample){
                (float)(x - MIDDLE), (float)(y - MIDDLE),
                atan2f((float)(at[down] - at[-down]), (float)(at[NORMAL_SPAN] - at[-NORMAL_SPAN]))};
    }
}

static hpgc_status align(run *call, const drafting *work, const hpgc_image *given, double zoom,
                         example *shape)
{
    const int64_t height = given->shape[0], width = given->shape[1];
    int64_t columns[CANVAS];
    for (int x = 0; x < CANVAS; x++)
        columns[x] = llround(shape->x + (x - MIDDLE) * zoom);
    memset(work->drawn, 0, CANVAS_CELLS);
    for (int y = 0; y < CANVAS; y++) {
        const int64_t row = llround(shape->y + (y - MIDDLE) * zoom);
        for (int x = 0; row >= 0 && row < height && x < CANVAS; x++)
            if (columns[x] >= 0 && columns[x] < width)
                work->drawn[y * CANVAS + x] = work->masks[shape->given][row * width + columns[x]];
    }
    if (!memchr(work->drawn, 1, CANVAS_CELLS))
        return FAIL(HPGC_INVALID, "example %d is too thin beside the widest one", shape->given);
    const transform_axis axes[] = {{CANVAS, ENVELOPE_PARABOLA, 1}, {CANVAS, ENVELOPE_PARABOLA, 1}};
    for (int inward = 0; inward < 2; inward++)
        TRY(hpgc_transform(call, &(transform){2, axes, HPGC_FLOAT32,
                                              inward ? work->to_inside : work->to_outside,
                                              .root = true, work->drawn, inward}));
    for (int cell = 0; cell < CANVAS_CELLS; cell++) {
        const int ticks = (int)((work->to_inside[cell] + work->to_outside[cell]) * TICKS);
        const int distance = (ticks < FAR + TICKS / 2 ? ticks : FAR + TICKS / 2) - TICKS / 2;
        shape->signed_distances[cell] = (int8_t)(work->drawn[cell] ? -distance : distance);
    }
    sample(shape->signed_distances, TICKS / 2, shape->samples);
    sample(shape->signed_distances, FAR, shape->samples + SAMPLES);
    return HPGC_OK;
}

static double median_size(const example *examples, int count)
{
    double median = INFINITY;
    for (int i = 0; i < count; i++) {
        int no_larger = 0;
        for (int j = 0; j < count; j++)
            no_larger += examples[j].size <= examples[i].size;
        if (2 * no_larger >= count)
            median = fmin(median, examples[i].size);
    }
    return median;
}

static hpgc_status build(run *call, hpgc_shapes *self, const hpgc_image *given, drafting *work)
{
    const int64_t canvases = 3 * (int64_t)self->count - 2;
    TRY(hpgc_check_room(call->account, (double)(canvases + DRAFT_BYTES) * CANVAS_CELLS));
    TRY(ALLOCATE(call->account, self->count, work->masks));
    TRY(ALLOCATE(call->account, CANVAS_CELLS, work->drawn));
    TRY(ALLOCATE(call->account, 2 * CANVAS_CELLS, work->to_inside));
    work->to_outside = work->to_inside + CANVAS_CELLS;
    TRY(ALLOCATE(call->account, self->count, self->examples));
    TRY(ALLOCATE(call->account, canvases * CANVAS_CELLS, self->canvases));
    double reach = 0;
    for (int i = 0; i < self->count; i++) {
        example *shape = &self->examples[i];
        shape->given = i;
        shape->signed_distances = self->canvases + (ptrdiff_t)i * CANVAS_CELLS;
        TRY(binarise(call, &given[i], i, &work->masks[i]));
        reach = fmax(reach, measure(work->masks[i], given[i].shape[0], given[i].shape[1], shape));
    }
    self->median_size = median_size(self->examples, self->count);
    self->canvas_size = FARTHEST_CELL / reach;
    for (int i = 0; i < self->count; i++) {
        example *shape = &self->examples[i];
        TRY(align(call, work, &given[i], shape->size / self->canvas_size, shape));
    }
    return hpgc_cluster_shapes(call, self);
}

static hpgc_status check_range(const hpgc_shape_range *range)
{
    const double scales[] = {range->least_scale, range->greatest_scale};
    for (int i = 0; i < 2; i++)
        if (scales[i] != 0 && !(scales[i] >= LEAST_SCALE && scales[i] <= GREATEST_SCALE))
            return FAIL(HPGC_INVALID, "a scale is %g, but must be from %g to %g", scales[i],
                        LEAST_SCALE, GREATEST_SCALE);
    if (scales[1] != 0 && scales[0] > scales[1])
        return FAIL(HPGC_INVALID, "the least scale, %g, is above the greatest, %g", scales[0],
                    scales[1]);
    if (!(range->rotation <= 180))
        return FAIL(HPGC_INVALID, "the rotation is %g, but must be at most 180 degrees",
                    range->rotation);
    return HPGC_OK;
}

hpgc_status hpgc_shapes_create(const hpgc_image *examples, int count, const hpgc_shape_range *range,
                               const hpgc_options *options, hpgc_shapes **shapes)
{
    const hpgc_shape_range asked = range ? *range : (hpgc_shape_range){0};
    if (!examples || count < 1)
        return FAIL(HPGC_INVALID, "there are no example shapes");
    if (count > HPGC_MAX_EXAMPLES)
        return FAIL(HPGC_TOO_LARGE, "there are %d example shapes, and the most is %d", count,
                    HPGC_MAX_EXAMPLES);
    if (!shapes)
        return FAIL(HPGC_INVALID, "the place for the shapes is NULL");
    TRY(check_range(&asked));
    run call;
    hpgc_shapes *self = NULL;
    drafting work = {0};
    TRY(hpgc_run_begin(&call, options, CANVAS_CELLS));
    hpgc_status status = ALLOCATE(call.account, 1, self);
    if (status == HPGC_OK) {
        *self = (hpgc_shapes){*call.account, asked, count};
        hpgc_rehome(self, call.account = &self->account);
        status = build(&call, self, examples, &work);
    }
    for (int i = 0; work.masks && i < count; i++)
        hpgc_release(work.masks[i]);
    hpgc_release((void *)work.masks);
    hpgc_release(work.drawn);
    hpgc_release(work.to_inside);
    hpgc_run_end(&call);
    if (status == HPGC_OK)
        *shapes = self;
    else
        hpgc_shapes_free(self);
    return status;
}

void hpgc_shapes_free(hpgc_shapes *shapes)
{
    if (!shapes)
        return;
    hpgc_release(shapes->examples);
    hpgc_release(shapes->canvases);
    memory last = shapes->account;
    hpgc_rehome(shapes, &last);
    hpgc_release(shapes);
}

void hpgc_read_canvas(const int8_t *canvas, const similarity *to, span row, int8_t *distances)
{
    enum { PLACES = 20 }; /* binary ones */
    const double one = 1 << PLACES, flip = to->mirrored ? -1 : 1;
    const double c = cos(to->angle) / to->zoom * one, s = sin(to->angle) / to->zoom * one;
    const double x = (double)row.at[X] - to->x, y = (double)row.at[Y] - to->y;
    const int64_t du = llround(flip * c), dv = llround(-s);
    int64_t u = llround(flip * (c * x + s * y) + (MIDDLE + 0.5) * one);
    int64_t v = llround(c * y - s * x + (MIDDLE + 0.5) * one);
    for (int64_t i = 0; i < row.length; i++, u += du, v += dv)
        distances[i] = (int8_t)((uint64_t)(u | v) < CANVAS << PLACES
                                    ? canvas[(v >> PLACES) * CANVAS + (u >> PLACES)]
                                    : FAR);
}

hpgc_status hpgc_shapes_draw(const hpgc_shapes *shapes, const hpgc_placed_shape *placed,
                             int64_t height, int64_t width, uint8_t *mask)
{
    if (!shapes || !placed || !mask)
        return FAIL(HPGC_INVALID, "the shapes, the placed shape or the mask is NULL");
    if (placed->example < 0 || placed->example >= shapes->count)
        return FAIL(HPGC_INVALID, "there is no example %d among %d", placed->example,
                    shapes->count);
    const example *shape = shapes->examples;
    while (shape->given != placed->example)
        shape++;
    const similarity to = {placed->scale * shape->size / shapes->canvas_size,
                           placed->angle * M_PI / 180, placed->mirrored, placed->x, placed->y};
    const double extent = fabs(to.x) + fabs(to.y) + (double)height + (double)width;
    if (height < 1 || width < 1 || !(to.zoom > 0 && extent / to.zoom < 1e12) || !isfinite(to.angle))
        return FAIL(HPGC_INVALID,
                    "cannot draw at (%g, %g), scale %g and angle %g on %" PRId64 "x%" PRId64, to.x,
                    to.y, placed->scale, placed->angle, width, height);
    const int64_t size[AXES] = {width, height, 1};
    FOR_EACH_STRIP (row, size) {
        int8_t distances[STRIP_LENGTH];
        hpgc_read_canvas(shape->signed_distances, &to, row, distances);
        for (int64_t i = 0; i < row.length; i++)
            *mask++ = distances[i] < 0;
    }
    return HPGC_OK;
}
