#include "vision/transform.h"

#include <inttypes.h>
#include <math.h>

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
    int64_t across;        /* bundles abreast */
    envelope_pass *passes; /* for each worker */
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

static void lay_out(arena *from, axis_job *self, int workers, envelope_pass pass)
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
            self->passes[worker] = pass;
            self->kernel->prepare(&self->passes[worker]);
        }
    }
}

static hpgc_status convolve_axis(run *call, axis_job *self, bool root)
{
    const transform_axis axis = self->axis;
    const envelope_pass pass = {.shape = moves(axis) ? axis.shape : ENVELOPE_BOX,
                                .weight = moves(axis) ? axis.weight : 0,
                                .length = (int32_t)axis.length,
                                .margin = axis.circular ? (int32_t)(axis.length / 2) : 0,
                                .root = root,
                                .values = self->task->values,
                                .nearest = self->task->nearest};
    const bool few = self->outer * self->inner <= FEW_LINES;
    self->kernel = kernel_for(few ? HPGC_SIMD_BASELINE : call->options.simd, self->task->type);
    const int64_t lanes = self->kernel->lanes;
    self->across = side_by_side(self) ? divide_up(self->inner, lanes) : self->inner;
    const int64_t down = side_by_side(self) ? self->outer : divide_up(self->outer, lanes);
    const int workers = down * self->across > 1 ? call->workers : 1;
    arena sizing = {0}, block = {0};
    lay_out(&sizing, self, workers, pass);
    TRY(hpgc_allocate(call->account, sizing.bytes, 1, &block.base));
    lay_out(&block, self, workers, pass);
    const hpgc_status status =
        hpgc_run_pieces(call, "envelopes", down * self->across,
                        divide_up(PIECE, lanes * axis.length), convolve_bundles, self);
    hpgc_release(block.base);
    return status;
}

/* Sets `done` to the number of axes that this has already dealt with. */
static hpgc_status start(run *call, axis_job *self, int64_t elements, int *done)
{
    const transform *task = self->task;
    int first = 0;
    while (first < task->dimensions - 1 && task->axes[first].length == 1)
        first++;
    self->axis = task->axes[first];
    self->inner = elements / self->axis.length;
    if (task->mask && moves(self->axis) && self->axis.shape != ENVELOPE_BOX &&
        self->axis.weight > 0 && !self->axis.circular) {
        *done = first + 1;
        if (call->workers > 1)
            TRY(hpgc_run_pieces(call, "pages", elements * (int64_t)hpgc_type_size(task->type),
                                HUGE_PAGE, touch_pages, self));
        const int64_t widest = clamp(SCAN_PIECE / self->axis.length, CACHE_LINE, MAX_COLUMNS);
        const int64_t width = lesser(divide_up(self->inner, call->workers), widest);
        return hpgc_run_pieces(call, "scans", self->inner, width, scan_columns, self);
    }
    *done = 0;
    if (!task->mask && !task->nearest)
        return HPGC_OK;
    return hpgc_run_pieces(call, "sites", elements, PIECE, start_elements, self);
}

hpgc_status hpgc_transform(run *call, const transform *task)
{
    int64_t elements = 1;
    int last = 0, done = 0;
    for (int axis = 0; axis < task->dimensions; axis++) {
        if (task->axes[axis].length > MAX_TRANSFORM_LENGTH)
            return FAIL(HPGC_TOO_LARGE, "an axis of length %" PRId64 " is past the limit of 2^24",
                        task->axes[axis].length);
        elements *= task->axes[axis].length;
        last = moves(task->axes[axis]) ? axis : last;
    }
    axis_job self = {task, kernel_for(call->options.simd, task->type)};
    TRY(start(call, &self, elements, &done));
    bool convolved = false;
    self.outer = 1;
    for (int axis = 0; axis <= last; self.outer *= task->axes[axis++].length) {
        self.axis = task->axes[axis];
        self.inner = elements / self.outer / self.axis.length;
        if (axis >= done && moves(self.axis)) {
            TRY(convolve_axis(call, &self, task->root && axis == last));
            convolved = true;
        }
    }
    if (convolved)
        return HPGC_OK;
    /* A pass that moves nothing still takes roots, and marks what has no minimiser. */
    self = (axis_job){task, self.kernel, {1}, 1, elements};
    return convolve_axis(call, &self, task->root);
}
