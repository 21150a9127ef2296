#include "vision/image.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "runtime/status.h"

static const int64_t MAX_PIXELS = INT64_C(1) << 44;

hpgc_status hpgc_image_of(const hpgc_image *given, const char *name, image *view)
{
    if (!given || !given->values.data)
        return FAIL(HPGC_INVALID, "%s is missing", name);
    const int dimensions = given->dimensions;
    if (dimensions != 2 && dimensions != 3)
        return FAIL(HPGC_INVALID, "%s has %d dimensions, not 2 or 3", name, dimensions);
    if (given->channels < 1 || given->channels > HPGC_MAX_CHANNELS)
        return FAIL(HPGC_INVALID, "%s has %d channels, not 1 to %d", name, given->channels,
                    HPGC_MAX_CHANNELS);
    *view = (image){name, dimensions, given->channels, {1, 1, 1}, 1, {1, 1, 1}};
    for (int axis = 0; axis < dimensions; axis++) {
        const int64_t length = view->size[axis] = given->shape[dimensions - 1 - axis];
        const double spacing = given->spacing[dimensions - 1 - axis];
        if (length < 1)
            return FAIL(HPGC_INVALID, "%s has an axis of length %" PRId64, name, length);
        if (length > MAX_PIXELS / view->pixels)
            return FAIL(HPGC_TOO_LARGE, "%s is too large: it has over 2^44 pixels", name);
        if (!(spacing >= 0) || isinf(spacing))
            return FAIL(HPGC_INVALID, "%s has a spacing of %g", name, spacing);
        view->pixels *= length;
        view->spacing[axis] = spacing > 0 ? spacing : 1;
    }
    TRY(hpgc_plane_of(&given->values, name, dimensions, view->size, &view->first));
    view->channel_stride =
        given->values.strides ? given->values.strides[dimensions] : view->first.stride[X];
    if (!given->values.strides)
        FOR_EACH_AXIS (axis)
            view->first.stride[axis] *= view->channels;
    return HPGC_OK;
}

hpgc_status hpgc_image_like(const image *like, const hpgc_array *given, const char *name,
                            image *view)
{
    *view = *like;
    view->name = name;
    view->channels = 1;
    return hpgc_plane_of(given, name, like->dimensions, like->size, &view->first);
}

static position size_text(const image *view)
{
    position result;
    const int used = snprintf(result.text, sizeof result.text, "%" PRId64 "x%" PRId64,
                              view->size[X], view->size[Y]);
    if (view->dimensions == 3)
        snprintf(result.text + used, sizeof result.text - used, "x%" PRId64, view->size[Z]);
    return result;
}

hpgc_status hpgc_check_same_size(const image *first, const image *second)
{
    if (memcmp(first->size, second->size, sizeof first->size) == 0)
        return HPGC_OK;
    return FAIL(HPGC_INVALID, "%s is %s, but %s is %s", first->name, size_text(first).text,
                second->name, size_text(second).text);
}

INLINE void convert(strip from, hpgc_type type, ptrdiff_t stride, float *restrict values)
{
    for (int i = 0; i < from.length; i++) {
        const char *at = from.data + i * stride;
        values[i] = is_real(type) ? (float)real_at(at, type) : (float)integer_at(at, type);
    }
}

/* The usual layouts are spelled out so that they vectorise. */
static void read_strip(strip from, float *values)
{
    if (from.type == HPGC_UINT8 && from.stride == 1)
        convert(from, HPGC_UINT8, 1, values);
    else if (from.type == HPGC_UINT8)
        convert(from, HPGC_UINT8, from.stride, values);
    else if (from.type == HPGC_INT16)
        convert(from, HPGC_INT16, from.stride, values);
    else if (from.type == HPGC_UINT16)
        convert(from, HPGC_UINT16, from.stride, values);
    else if (from.type == HPGC_FLOAT32)
        convert(from, HPGC_FLOAT32, from.stride, values);
    else
        convert(from, from.type, from.stride, values);
}

void hpgc_image_read(const image *view, int channel, int64_t first, int64_t count, float *values)
{
    plane from = view->first;
    from.data += channel * view->channel_stride;
    for (int64_t done = 0; done < count;) {
        span part = strip_at(view->size, first + done);
        part.length = lesser(part.length, count - done);
        read_strip(strip_of(&from, part), values + done);
        done += part.length;
    }
}

typedef struct extremes {
    alignas(CACHE_LINE) float least[CACHE_LINE / sizeof(float)];
    float greatest[CACHE_LINE / sizeof(float)];
    int64_t first_bad;
} extremes;

typedef struct range_job {
    const image *view;
    const uint8_t *holes;
    extremes *found; /* for each worker */
} range_job;

enum { COLUMNS = CACHE_LINE / sizeof(float), PIECE = 4096 };

static void find_extremes(void *context, int64_t first, int64_t end, int worker)
{
    const range_job *self = context;
    extremes found = self->found[worker];
    float values[PIECE + COLUMNS];
    values[0] = 0;
    const int count = (int)(end - first);
    const uint8_t *holes = self->holes ? self->holes + first : NULL;
    int known = 0;
    while (holes && known < count && holes[known])
        known++;
    for (int channel = 0; known < count && channel < self->view->channels; channel++) {
        hpgc_image_read(self->view, channel, first, count, values);
        const float filler = values[known];
        for (int i = 0; holes && i < count; i++)
            values[i] = holes[i] ? filler : values[i];
        for (int i = 0; i < COLUMNS; i++)
            values[count + i] = filler;
        int bad = 0;
        for (int at = 0; at < count; at += COLUMNS)
            for (int i = 0; i < COLUMNS; i++) {
                const float value = values[at + i];
                found.least[i] = value < found.least[i] ? value : found.least[i];
                found.greatest[i] = value > found.greatest[i] ? value : found.greatest[i];
                bad |= !(fabsf(value) <= FLT_MAX);
            }
        for (int i = known; bad && i < count; i++)
            if (!isfinite(values[i]))
                found.first_bad = lesser(found.first_bad, first + i);
    }
    self->found[worker] = found;
}

hpgc_status hpgc_image_range(run *call, const image *view, float *least, float *greatest)
{
    return hpgc_known_range(call, view, NULL, least, greatest);
}

hpgc_status hpgc_known_range(run *call, const image *view, const uint8_t *holes, float *least,
                             float *greatest)
{
    range_job self = {view, holes};
    TRY(ALLOCATE(call->account, call->workers, self.found));
    for (int worker = 0; worker < call->workers; worker++) {
        self.found[worker].first_bad = view->pixels;
        for (int i = 0; i < COLUMNS; i++)
            self.found[worker].greatest[i] = -(self.found[worker].least[i] = INFINITY);
    }
    const hpgc_status status =
        hpgc_run_ranges(call, "range", view->pixels, PIECE, find_extremes, &self);
    int64_t first_bad = view->pixels;
    *greatest = -(*least = INFINITY);
    for (int worker = 0; worker < call->workers; worker++) {
        first_bad = lesser(first_bad, self.found[worker].first_bad);
        for (int i = 0; i < COLUMNS; i++) {
            *least = fminf(*least, self.found[worker].least[i]);
            *greatest = fmaxf(*greatest, self.found[worker].greatest[i]);
        }
    }
    hpgc_release(self.found);
    TRY(status);
    if (first_bad < view->pixels)
        return FAIL(HPGC_INVALID, "%s has a NaN or an infinity at %s", view->name,
                    hpgc_position(view->dimensions, span_of_node(view->size, first_bad).at).text);
    return HPGC_OK;
}
