#include "vision/samples.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "runtime/number.h"
#include "runtime/status.h"
#include "vision/transform.h"

enum { PIECE = 2048 };

static const int64_t MAX_ELEMENTS = INT64_C(1) << 44;

hpgc_status hpgc_sampled_of(const hpgc_samples *given, sampled *view)
{
    if (!given || !given->values.data || !given->shape)
        return FAIL(HPGC_INVALID, "the array to transform is missing");
    if (given->dimensions < 1 || given->dimensions > HPGC_MAX_DIMENSIONS)
        return FAIL(HPGC_INVALID, "the array has %d dimensions, not 1 to %d", given->dimensions,
                    HPGC_MAX_DIMENSIONS);
    const ptrdiff_t bytes = (ptrdiff_t)hpgc_type_size(given->values.type);
    if (!bytes)
        return FAIL(HPGC_INVALID, "the array has an unknown type");
    if (given->costs && given->invert)
        return FAIL(HPGC_INVALID, "only a mask can be inverted, not costs");
    *view = (sampled){*given, 1, true};
    for (int axis = given->dimensions - 1; axis >= 0; axis--) {
        const int64_t length = given->shape[axis];
        if (length < 1)
            return FAIL(HPGC_INVALID, "the array has an axis of length %" PRId64, length);
        if (length > MAX_TRANSFORM_LENGTH || length > MAX_ELEMENTS / view->elements)
            return FAIL(HPGC_TOO_LARGE, "the array is past 2^24 along an axis, or 2^44 in all");
        if (given->spacing && !(given->spacing[axis] > 0 && isfinite(given->spacing[axis])))
            return FAIL(HPGC_INVALID, "spacing must be positive and finite, not %g",
                        given->spacing[axis]);
        if (given->values.strides && length > 1)
            view->in_order &= given->values.strides[axis] == view->elements * bytes;
        view->elements *= length;
    }
    return HPGC_OK;
}

INLINE void widen(const char *from, hpgc_type type, ptrdiff_t stride, int64_t count,
                  double *restrict values)
{
    for (int64_t i = 0; i < count; i++, from += stride)
        values[i] = is_real(type) ? real_at(from, type) : real_of(integer_at(from, type));
}

/* The usual layouts are spelled out so that they vectorise. */
static void read_run(const char *from, hpgc_type type, ptrdiff_t stride, int64_t count,
                     double *values)
{
    if (type == HPGC_FLOAT32 && stride == sizeof(float))
        widen(from, HPGC_FLOAT32, sizeof(float), count, values);
    else if (type == HPGC_FLOAT64 && stride == sizeof(double))
        memcpy(values, from, count * sizeof(double));
    else
        widen(from, type, stride, count, values);
}

/* The elements from `index` that are evenly spaced: where they start, how far apart, how many. */
static int64_t find_run(const sampled *view, int64_t index, const char **from, ptrdiff_t *stride)
{
    const hpgc_samples *given = &view->given;
    const int last = given->dimensions - 1;
    *stride = view->in_order ? (ptrdiff_t)hpgc_type_size(given->values.type)
                             : given->values.strides[last];
    *from = given->values.data;
    if (view->in_order) {
        *from += index * *stride;
        return view->elements - index;
    }
    const int64_t count = given->shape[last] - index % given->shape[last];
    for (int axis = last; axis >= 0; index /= given->shape[axis--])
        *from += index % given->shape[axis] * given->values.strides[axis];
    return count;
}

static void read_values(const sampled *view, int64_t first, int64_t end, double *values)
{
    for (int64_t at = first, count; at < end; at += count) {
        const char *from;
        ptrdiff_t stride;
        count = lesser(find_run(view, at, &from, &stride), end - at);
        read_run(from, view->given.values.type, stride, count, values + (at - first));
    }
}

typedef struct finding {
    alignas(CACHE_LINE) double lowest;
    int64_t lowest_at, first_bad;
} finding;

typedef struct sample_job {
    const sampled *view;
    hpgc_type type;
    void *values;
    finding *found; /* for each worker */
} sample_job;

static void keep_lowest(finding *found, double value, int64_t at)
{
    if (value < found->lowest || (value == found->lowest && at < found->lowest_at)) {
        found->lowest = value;
        found->lowest_at = at;
    }
}

static void survey_costs(void *context, int64_t first, int64_t end, int worker)
{
    const sample_job *self = context;
    const double most = self->type == HPGC_FLOAT32 ? FLT_MAX : DBL_MAX;
    double values[PIECE] = {0};
    finding found = self->found[worker];
    read_values(self->view, first, end, values);
    for (int64_t i = first; i < end; i++) {
        const double value = values[i - first];
        if (!(fabs(value) <= most) && value != INFINITY)
            found.first_bad = lesser(found.first_bad, i);
        if (value <= found.lowest)
            keep_lowest(&found, value, i);
    }
    self->found[worker] = found;
}

/* Returns whether there is a NaN. */
INLINE bool mark(const char *from, hpgc_type type, ptrdiff_t stride, int64_t count,
                 uint8_t *restrict marks)
{
    uint8_t bad = 0;
    for (int64_t i = 0; i < count; i++, from += stride) {
        marks[i] = is_real(type) ? real_at(from, type) != 0 : integer_at(from, type) != 0;
        bad |= is_real(type) && isnan(real_at(from, type));
    }
    return bad;
}

/* Integers of one size are 0 in the same way, whatever their sign. */
static bool mark_run(const char *from, hpgc_type type, ptrdiff_t stride, int64_t count,
                     uint8_t *marks)
{
    static const hpgc_type USUAL[] = {HPGC_INT16, HPGC_INT32, HPGC_INT64, HPGC_FLOAT32,
                                      HPGC_FLOAT64};
    static const ptrdiff_t BYTES[] = {2, 4, 8, 4, 8};
    if (type == HPGC_UINT8)
        return mark(from, HPGC_UINT8, stride, count, marks);
    const bool packed = stride == (ptrdiff_t)hpgc_type_size(type);
    UNROLLED
    for (size_t i = 0; i < COUNT_OF(USUAL); i++)
        if (packed && stride == BYTES[i] && is_real(type) == is_real(USUAL[i]))
            return mark(from, USUAL[i], BYTES[i], count, marks);
    return mark(from, type, stride, count, marks);
}

static void pack_mask(void *context, int64_t first, int64_t end, int worker)
{
    const sample_job *self = context;
    const hpgc_type type = self->view->given.values.type;
    for (int64_t at = first, count; at < end; at += count) {
        const char *from;
        ptrdiff_t stride;
        count = lesser(find_run(self->view, at, &from, &stride), end - at);
        if (!mark_run(from, type, stride, count, self->view->packed + at))
            continue;
        int64_t bad = 0;
        while (!isnan(real_at(from + bad * stride, type)))
            bad++;
        self->found[worker].first_bad = lesser(self->found[worker].first_bad, at + bad);
    }
}

static hpgc_status refuse(const sampled *view, int64_t index)
{
    char place[HPGC_MAX_DIMENSIONS * 12];
    int used = 0;
    int64_t inner = view->elements;
    for (int axis = 0; axis < view->given.dimensions; axis++) {
        inner /= view->given.shape[axis];
        used += snprintf(place + used, sizeof place - used, "%s%" PRId64, axis ? ", " : "",
                         index / inner % view->given.shape[axis]);
    }
    double value = 0;
    read_values(view, index, index + 1, &value);
    if (isfinite(value))
        return FAIL(HPGC_OVERFLOW, "the cost %g at (%s) does not fit float32", value, place);
    return FAIL(HPGC_INVALID, "the array has %s at (%s)", isnan(value) ? "a NaN" : "-infinity",
                place);
}

hpgc_status hpgc_survey_samples(run *call, sampled *view, hpgc_type type)
{
    const bool costs = view->given.costs;
    if (!costs && view->in_order && hpgc_type_size(view->given.values.type) == 1) {
        view->mask = view->given.values.data;
        return HPGC_OK;
    }
    if (!costs)
        TRY(ALLOCATE(call->account, view->elements, view->packed));
    view->mask = view->packed;
    sample_job self = {view, type};
    finding all = {INFINITY, -1, view->elements};
    TRY(ALLOCATE(call->account, call->workers, self.found));
    for (int worker = 0; worker < call->workers; worker++)
        self.found[worker] = all;
    const hpgc_status status = hpgc_run_ranges(call, "survey", view->elements, PIECE,
                                               costs ? survey_costs : pack_mask, &self);
    for (int worker = 0; worker < call->workers; worker++) {
        keep_lowest(&all, self.found[worker].lowest, self.found[worker].lowest_at);
        all.first_bad = lesser(all.first_bad, self.found[worker].first_bad);
    }
    hpgc_release(self.found);
    TRY(status);
    view->lowest = all.lowest;
    view->lowest_at = all.lowest_at;
    return all.first_bad < view->elements ? refuse(view, all.first_bad) : HPGC_OK;
}

static void copy_costs(void *context, int64_t first, int64_t end, int worker)
{
    const sample_job *self = context;
    (void)worker;
    if (self->type == HPGC_FLOAT64) {
        read_values(self->view, first, end, (double *)self->values + first);
        return;
    }
    double values[PIECE] = {0};
    read_values(self->view, first, end, values);
    for (int64_t i = first; i < end; i++)
        ((float *)self->values)[i] = (float)values[i - first];
}

hpgc_status hpgc_copy_costs(run *call, const sampled *view, hpgc_type type, void *values)
{
    sample_job self = {view, type, values};
    return hpgc_run_ranges(call, "costs", view->elements, PIECE, copy_costs, &self);
}
