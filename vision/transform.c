#include "vision/transform.h"

#include <inttypes.h>
#include <math.h>

#include <hpgc/distance.h>

#include "runtime/status.h"

enum {
    PIECE = 1 << 15,      /* elements in a task, unless one bundle has more */
    SCAN_PIECE = 1 << 22, /* the same for columns of a mask, which are faster when wide */
    FEW_LINES = 4,        /* up to which wide vectors would only take more memory */
    PAGE = 1 << 12,
    HUGE_PAGE = 1 << 21,
};

/* Along one axis, the array has the shape (outer, length, inner). */
typedef struct axis_job {
    const transform *task;
    const envelope_kernel *kernel;
    transform_axis axis;
    int64_t outer, inner;
    bool root;
    int64_t across, bundles; /* those abreast, and all */
    envelope_pass *passes;   /* for each worker */
} axis_job;

static const envelope_kernel *kernel_for(hpgc_simd simd, hpgc_type type)
{
    const envelope_kernel *const *kernel = hpgc_envelope_kernels;
    while ((*kernel)->simd != simd || (*kernel)->lane_bits != (type == HPGC_FLOAT32 ? 32 : 64))
        kernel++;
    return *kernel;
}

static bool moves(transform_axis axis)
{
    return axis.length > 1 && (axis.shape == ENVELOPE_BOX ? axis.weight >= 1 : !isinf(axis.weight));
}

static void start_elements(void *context, int64_t first, int64_t end, int worker)
{
    const transform *task = ((const axis_job *)context)->task;
    (void)worker;
    for (int64_t i = first; task->mask && i < end; i++) {
        const float value = (task->mask[i] != 0) == task->to_nonzero ? 0 : INFINITY;
        if (task->type == HPGC_FLOAT32)
            ((float *)task->values)[i] = value;
        else
            ((double *)task->values)[i] = value;
    }
    for (int64_t i = first; task->nearest && i < end; i++)
        task->nearest[i] = i;
}

/* Scans cross every page of the array. Left to them, all workers would wait for each fresh one. */
static void touch_pages(void *context, int64_t first, int64_t end, int worker)
{
    char *bytes = ((const axis_job *)context)->task->values;
    (void)worker;
    for (int64_t i = first; i < end; i += PAGE)
        bytes[i] = 0;
}

static void scan_columns(void *context, int64_t first, int64_t end, int worker)
{
    const axis_job *self = context;
    const transform *task = self->task;
    (void)worker;
    const mask_columns columns = {task->mask,  task->values,      task->nearest, first,
                                  end - first, self->axis.length, self->inner,   task->to_nonzero};
    self->kernel->scan(columns, self->axis.shape, self->axis.weight);
}

/* Lines side by side make the best bundles, unless there are too few of them. */
static bool side_by_side(const axis_job *self)
{
    return self->inner >= lesser(self->kernel->lanes / 2, self->outer) && self->inner > 1;
}

static void convolve_bundles(void *context, int64_t first, int64_t end, int worker)
{
    const axis_job *self = context;
    const int64_t slab = self->axis.length * self->inner, lanes = self->kernel->lanes;
    for (int64_t i = first; i < end; i++) {
        const int64_t major = i / self->across, minor = i % self->across;
        const bundle lines = side_by_side(self)
                                 ? (bundle){major * slab + minor * lanes, self->inner, 1,
                                            (int)lesser(lanes, self->inner - minor * lanes)}
                                 : (bundle){major * lanes * slab + minor, self->inner, slab,
                                            (int)lesser(lanes, self->outer - major * lanes)};
        self->kernel->convolve(&self->passes[worker], lines);
    }
}

static bool is_cancelled(void *call, int worker)
{
    return hpgc_run_cancelled(call, worker);
}

static void lay_out(arena *from, run *call, axis_job *self, int workers, envelope_pass pass)
{
    const int64_t length = pass.length + 2 * (int64_t)pass.margin;
    const size_t vector_bytes = (size_t)self->kernel->lanes * self->kernel->lane_bits / 8;
    const int64_t spare = pass.shape == ENVELOPE_BOX ? length : 0;
    CARVE(from, workers, self->passes);
    for (int worker = 0; worker < workers; worker++) {
        carve_envelope_space(from, length, &pass.space);
        pass.in = carve(from, length, vector_bytes);
        pass.out = carve(from, length, vector_bytes);
        pass.spare = carve(from, spare, vector_bytes);
        if (pass.nearest) {
            pass.from = carve(from, length, vector_bytes);
            pass.spare_from = carve(from, spare, vector_bytes);
            CARVE(from, length, pass.indices);
        }
        if (self->passes) {
            pass.space.cancelled = is_cancelled;
            pass.space.context = call;
            pass.space.worker = 0; /* who prepares them all */
            self->kernel->prepare(&pass);
            pass.space.worker = worker;
            self->passes[worker] = pass;
        }
    }
}

/* Readies a job in `space`. With none, only measures it. Returns the bytes that it takes. */
static size_t ready_axis(run *call, axis_job *self, char *space)
{
    const transform_axis axis = self->axis;
    const envelope_pass pass = {.shape = moves(axis) ? axis.shape : ENVELOPE_BOX,
                                .weight = moves(axis) ? axis.weight : 0,
                                .length = (int32_t)axis.length,
                                .margin = axis.circular ? (int32_t)(axis.length / 2) : 0,
                                .root = self->root,
                                .values = self->task->values,
                                .nearest = self->task->nearest};
    const bool few = self->outer * self->inner <= FEW_LINES;
    self->kernel = kernel_for(few ? HPGC_SIMD_BASELINE : call->options.simd, self->task->type);
    const int64_t lanes = self->kernel->lanes;
    self->across = side_by_side(self) ? divide_up(self->inner, lanes) : self->inner;
    const int64_t down = side_by_side(self) ? self->outer : divide_up(self->outer, lanes);
    self->bundles = down * self->across;
    arena block = {0};
    block.base = space;
    lay_out(&block, call, self, self->bundles > 1 ? call->workers : 1, pass);
    return block.bytes;
}

static int64_t elements_of(const transform *task)
{
    int64_t elements = 1;
    for (int axis = 0; axis < task->dimensions; axis++)
        elements *= task->axes[axis].length;
    return elements;
}

/* The axis that a scan of the mask deals with, or -1. */
static int scanned_axis(const transform *task)
{
    int first = 0;
    while (first < task->dimensions - 1 && task->axes[first].length == 1)
        first++;
    const transform_axis axis = task->axes[first];
    const bool suits = moves(axis) && axis.shape != ENVELOPE_BOX && axis.weight > 0;
    return task->mask && suits && !axis.circular ? first : -1;
}

static hpgc_status start(run *call, const transform *task)
{
    const int64_t elements = elements_of(task);
    const int scanned = scanned_axis(task);
    axis_job self = {task, kernel_for(call->options.simd, task->type)};
    if (scanned < 0)
        return task->mask || task->nearest
                   ? hpgc_run_ranges(call, "sites", elements, PIECE, start_elements, &self)
                   : HPGC_OK;
    self.axis = task->axes[scanned];
    self.inner = elements / self.axis.length;
    if (call->workers > 1)
        TRY(hpgc_run_ranges(call, "pages", elements * (int64_t)hpgc_type_size(task->type),
                            HUGE_PAGE, touch_pages, &self));
    const int64_t widest = clamp(SCAN_PIECE / self.axis.length, CACHE_LINE, MAX_COLUMNS);
    const int64_t width = lesser(divide_up(self.inner, call->workers), widest);
    return hpgc_run_ranges(call, "scans", self.inner, width, scan_columns, &self);
}

/* The jobs that follow the start. Returns their count. */
static int list_jobs(const transform *task, axis_job jobs[HPGC_MAX_DIMENSIONS])
{
    const int64_t elements = elements_of(task);
    const int scanned = scanned_axis(task);
    int count = 0;
    int64_t outer = 1;
    for (int i = 0; i < task->dimensions; outer *= task->axes[i++].length)
        if (i > scanned && moves(task->axes[i]))
            jobs[count++] = (axis_job){task, NULL, task->axes[i], outer,
                                       elements / outer / task->axes[i].length};
    /* A pass that moves nothing still takes roots, and marks what has no minimiser. */
    if (!count)
        jobs[count++] = (axis_job){task, NULL, {1}, 1, elements};
    jobs[count - 1].root = task->root;
    return count;
}

size_t hpgc_transform_bytes(run *call, const transform *task)
{
    axis_job jobs[HPGC_MAX_DIMENSIONS];
    int64_t most = 0;
    for (int i = 0, count = list_jobs(task, jobs); i < count; i++)
        most = greater(most, (int64_t)ready_axis(call, &jobs[i], NULL));
    return (size_t)most;
}

static hpgc_status transform_in(run *call, const transform *task, char *space)
{
    axis_job jobs[HPGC_MAX_DIMENSIONS];
    TRY(start(call, task));
    for (int i = 0, count = list_jobs(task, jobs); i < count; i++) {
        axis_job *self = &jobs[i];
        ready_axis(call, self, space);
        TRY(hpgc_run_ranges(call, "envelopes", self->bundles,
                            divide_up(PIECE, self->kernel->lanes * self->axis.length),
                            convolve_bundles, self));
    }
    return HPGC_OK;
}

hpgc_status hpgc_transform(run *call, const transform *task)
{
    for (int axis = 0; axis < task->dimensions; axis++)
        if (task->axes[axis].length > MAX_TRANSFORM_LENGTH)
            return FAIL(HPGC_TOO_LARGE, "an axis of length %" PRId64 " is past the limit of 2^24",
                        task->axes[axis].length);
    char *own = NULL;
    if (!task->space)
        TRY(ALLOCATE(call->account, hpgc_transform_bytes(call, task), own));
    const hpgc_status status = transform_in(call, task, own ? own : task->space);
    hpgc_release(own);
    return status;
}
