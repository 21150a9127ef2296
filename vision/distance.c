/* Each gauge is one transform. Its truncation and offset, and the least of several, come after. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "runtime/status.h"
#include "vision/samples.h"
#include "vision/transform.h"

enum {
    PIECE = 1 << 15,
    ELEMENTS_IN_A_NODE = 16, /* by the work that they take, for the choice of workers */
};

static const double WHOLE_FLOATS = 0x1p24; /* up to which float32 holds every integer */
static const hpgc_gauge DEFAULT_GAUGE = {HPGC_METRIC_AUTO};

const char *hpgc_metric_name(hpgc_metric metric)
{
    static const char *const NAMES[] = {"auto", "euclidean", "squared", "l1", "box"};
    return (unsigned)metric < COUNT_OF(NAMES) ? NAMES[metric] : NULL;
}

static hpgc_gauge with_defaults(const hpgc_samples *given, hpgc_gauge gauge)
{
    if (gauge.metric == HPGC_METRIC_AUTO)
        gauge.metric = given->costs ? HPGC_METRIC_SQUARED : HPGC_METRIC_EUCLIDEAN;
    gauge.weight = gauge.weight == 0 ? 1 : gauge.weight;
    gauge.truncation = gauge.truncation == 0 ? INFINITY : gauge.truncation;
    return gauge;
}

static transform_axis axis_of(const hpgc_samples *given, hpgc_gauge gauge, int axis)
{
    const int64_t length = given->shape[axis];
    const double spacing = given->spacing ? given->spacing[axis] : 1, step = gauge.weight * spacing;
    switch (gauge.metric) {
    case HPGC_METRIC_BOX: /* so that 0.3 is 3 steps of 0.1 */
        return (transform_axis){length, ENVELOPE_BOX, gauge.radius / spacing * (1 + 1e-12)};
    case HPGC_METRIC_L1:
        return (transform_axis){length, ENVELOPE_CONE, step};
    case HPGC_METRIC_SQUARED:
        return (transform_axis){length, ENVELOPE_PARABOLA, step * spacing};
    default:
        return (transform_axis){length, ENVELOPE_PARABOLA, step * step};
    }
}

/* Whether every step and sum of a transform is from `least` to `most`. */
static bool stays_within(const hpgc_samples *given, hpgc_gauge gauge, double least, double most)
{
    double sum = fabs(gauge.offset);
    for (int i = 0; gauge.metric != HPGC_METRIC_BOX && i < given->dimensions; i++) {
        const transform_axis axis = axis_of(given, gauge, i);
        const double steps = (double)(axis.length - 1);
        if (axis.weight < least)
            return false;
        sum += axis.weight * steps * (axis.shape == ENVELOPE_PARABOLA ? steps : 1);
    }
    return sum <= most;
}

hpgc_type hpgc_distance_type(const hpgc_samples *samples, const hpgc_gauge *gauges, int count)
{
    sampled view;
    if (hpgc_sampled_of(samples, &view) != HPGC_OK ||
        (samples->costs && samples->values.type != HPGC_FLOAT32))
        return HPGC_FLOAT64;
    for (int i = 0; i < greater(count, 1); i++) {
        const hpgc_gauge gauge =
            with_defaults(samples, gauges && count > 0 ? gauges[i] : DEFAULT_GAUGE);
        const bool rounded = samples->costs || gauge.metric == HPGC_METRIC_EUCLIDEAN;
        if (!stays_within(samples, gauge, FLT_MIN, rounded ? FLT_MAX / 4 : WHOLE_FLOATS))
            return HPGC_FLOAT64;
    }
    return HPGC_FLOAT32;
}

static hpgc_status check_gauge(const hpgc_samples *given, hpgc_gauge gauge, hpgc_type type)
{
    if (!hpgc_metric_name(gauge.metric))
        return FAIL(HPGC_INVALID, "unknown metric %d", (int)gauge.metric);
    if (given->costs && gauge.metric == HPGC_METRIC_EUCLIDEAN)
        return FAIL(HPGC_INVALID,
                    "the euclidean metric is for masks; costs take squared, l1 or box");
    if (!(gauge.weight > 0) || isinf(gauge.weight))
        return FAIL(HPGC_INVALID, "weight must be positive and finite, not %g", gauge.weight);
    if (!(gauge.truncation > 0))
        return FAIL(HPGC_INVALID, "truncation must be positive, not %g", gauge.truncation);
    if (!isfinite(gauge.offset))
        return FAIL(HPGC_INVALID, "offset must be finite, not %g", gauge.offset);
    if (!(gauge.radius >= 0))
        return FAIL(HPGC_INVALID, "radius must be at least 0, not %g", gauge.radius);
    if (gauge.radius > 0 && gauge.metric != HPGC_METRIC_BOX)
        return FAIL(HPGC_INVALID, "only the box metric has a radius");
    const bool single = type == HPGC_FLOAT32;
    if (!stays_within(given, gauge, single ? FLT_MIN : DBL_MIN, (single ? FLT_MAX : DBL_MAX) / 4))
        return FAIL(HPGC_OVERFLOW, "with this weight, offset and spacing, distances do not fit %s",
                    single ? "float32" : "float64");
    return HPGC_OK;
}

/* Finishes one gauge's transform, and keeps it in `best` where it is less, or if it is `best`. */
typedef struct finish_job {
    const sampled *view;
    hpgc_distances fresh, best;
    double ceiling, offset;
} finish_job;

INLINE void finish_as(const finish_job *self, hpgc_type type, int64_t first, int64_t end)
{
    const bool single = type == HPGC_FLOAT32, alone = self->fresh.values == self->best.values;
    const double ceiling = self->ceiling, offset = self->offset;
    for (int64_t i = first; i < end; i++) {
        const double found =
            single ? ((float *)self->fresh.values)[i] : ((double *)self->fresh.values)[i];
        const double best =
            single ? ((float *)self->best.values)[i] : ((double *)self->best.values)[i];
        const double value = (found < ceiling ? found : ceiling) + offset;
        const bool better = alone || value < best;
        if (single)
            ((float *)self->best.values)[i] = (float)(better ? value : best);
        else
            ((double *)self->best.values)[i] = better ? value : best;
        if (!self->best.nearest || !better)
            continue;
        /* A mask's nearest zero is as good as any other, so it stays. */
        const bool capped = found > ceiling && (!self->view->mask || self->fresh.nearest[i] < 0);
        self->best.nearest[i] = capped ? self->view->lowest_at : self->fresh.nearest[i];
    }
}

static void finish(void *context, int64_t first, int64_t end, int worker)
{
    const finish_job self = *(const finish_job *)context;
    (void)worker;
    if (self.best.type == HPGC_FLOAT32)
        finish_as(&self, HPGC_FLOAT32, first, end);
    else
        finish_as(&self, HPGC_FLOAT64, first, end);
}

static hpgc_status find_first_site(run *call, sampled *view)
{
    int64_t at = 0;
    while (at < view->elements && (view->mask[at] != 0) != view->given.invert)
        if (++at % PIECE == 0)
            TRY(hpgc_run_poll(call));
    view->lowest = at < view->elements ? 0 : INFINITY;
    view->lowest_at = at < view->elements ? at : -1;
    return HPGC_OK;
}

static transform transform_of(const sampled *view, hpgc_gauge gauge, hpgc_distances into,
                              transform_axis *axes)
{
    for (int axis = 0; axis < view->given.dimensions; axis++)
        axes[axis] = axis_of(&view->given, gauge, axis);
    return (transform){.dimensions = view->given.dimensions,
                       .axes = axes,
                       .type = into.type,
                       .values = into.values,
                       .nearest = into.nearest,
                       .root = gauge.metric == HPGC_METRIC_EUCLIDEAN,
                       .mask = view->mask,
                       .to_nonzero = view->given.invert};
}

static hpgc_status apply(run *call, sampled *view, hpgc_gauge gauge, void *space,
                         hpgc_distances fresh, hpgc_distances best)
{
    transform_axis axes[HPGC_MAX_DIMENSIONS];
    transform task = transform_of(view, gauge, fresh, axes);
    task.space = space;
    if (!view->mask)
        TRY(hpgc_copy_costs(call, view, fresh.type, fresh.values));
    TRY(hpgc_transform(call, &task));
    if (isinf(gauge.truncation) && gauge.offset == 0 && fresh.values == best.values)
        return HPGC_OK;
    if (view->mask && isfinite(gauge.truncation))
        TRY(find_first_site(call, view));
    finish_job self = {view, fresh, best, view->lowest + gauge.truncation, gauge.offset};
    return hpgc_run_ranges(call, "finish", view->elements, PIECE, finish, &self);
}

/* All is allocated before the result is touched. Only a callback can then stop the work. */
typedef struct workspace {
    hpgc_distances best;  /* the result, or a draft of it */
    hpgc_distances spare; /* for each gauge after the first */
    void *space, *block;
} workspace;

static void carve_like(arena *from, int64_t elements, hpgc_distances *arrays)
{
    arrays->values = carve(from, elements, hpgc_type_size(arrays->type));
    if (arrays->nearest)
        CARVE(from, elements, arrays->nearest);
}

static void lay_out(arena *from, run *call, const sampled *view, const hpgc_gauge *gauges,
                    int count, hpgc_distances result, workspace *work)
{
    int64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        transform_axis axes[HPGC_MAX_DIMENSIONS];
        const transform task =
            transform_of(view, with_defaults(&view->given, gauges[i]), result, axes);
        bytes = greater(bytes, (int64_t)hpgc_transform_bytes(call, &task));
    }
    *work = (workspace){result, result, carve(from, bytes, 1), from->base};
    if (call->options.progress && !result.disposable)
        carve_like(from, view->elements, &work->best);
    if (count > 1)
        carve_like(from, view->elements, &work->spare);
}

static void copy_out(void *context, int64_t first, int64_t end, int worker)
{
    const hpgc_distances *draft = context, *result = draft + 1;
    const size_t count = (size_t)(end - first), size = hpgc_type_size(draft->type);
    (void)worker;
    memcpy((char *)result->values + first * size, (char *)draft->values + first * size,
           count * size);
    if (result->nearest)
        memcpy(result->nearest + first, draft->nearest + first, count * sizeof *result->nearest);
}

static hpgc_status apply_all(run *call, sampled *view, const hpgc_gauge *gauges, int count,
                             workspace *work, hpgc_distances result)
{
    TRY(hpgc_survey_samples(call, view, result.type));
    arena sizing = {0}, block = {0};
    lay_out(&sizing, call, view, gauges, count, result, work);
    TRY(ALLOCATE(call->account, sizing.bytes, block.base));
    lay_out(&block, call, view, gauges, count, result, work);
    for (int i = 0; i < count; i++) {
        hpgc_run_report(call, "measuring", (double)i / count);
        TRY(apply(call, view, with_defaults(&view->given, gauges[i]), work->space,
                  i ? work->spare : work->best, work->best));
    }
    if (work->best.values == result.values)
        return HPGC_OK;
    hpgc_run_begin_writing(call);
    return hpgc_run_ranges(call, "copy", view->elements, PIECE, copy_out,
                           (hpgc_distances[]){work->best, result});
}

hpgc_status hpgc_distance(const hpgc_samples *samples, const hpgc_gauge *gauges, int count,
                          const hpgc_options *options, hpgc_distances *result)
{
    sampled view;
    TRY(hpgc_sampled_of(samples, &view));
    if (!result || !result->values)
        return FAIL(HPGC_INVALID, "the array for the distances is missing");
    if (result->type != HPGC_FLOAT32 && result->type != HPGC_FLOAT64)
        return FAIL(HPGC_INVALID, "distances must be float32 or float64");
    if (count < 0 || (count > 0 && !gauges))
        return FAIL(HPGC_INVALID, "%d gauges were promised, but are missing", count);
    if (count == 0) {
        gauges = &DEFAULT_GAUGE;
        count = 1;
    }
    for (int i = 0; i < count; i++)
        TRY(check_gauge(samples, with_defaults(samples, gauges[i]), result->type));
    run call;
    TRY(hpgc_run_begin(&call, options, view.elements / ELEMENTS_IN_A_NODE));
    workspace work = {0};
    const hpgc_status status = apply_all(&call, &view, gauges, count, &work, *result);
    if (status == HPGC_OK)
        result->threads = call.workers;
    hpgc_release(work.block);
    hpgc_release(view.packed);
    hpgc_run_end(&call);
    return status;
}
