/* The public call: from a picture to levels, channel by channel, and back. */
#include "vision/denoise.h"

#include <float.h>
#include <stdlib.h>

#include "graph/grid_problem.h"
#include "runtime/status.h"

const char *hpgc_noise_name(hpgc_noise noise)
{
    static const char *const NAMES[] = {"auto", "gaussian", "impulse", "flips"};
    return (size_t)noise < COUNT_OF(NAMES) ? NAMES[noise] : NULL;
}

const char *hpgc_prior_name(hpgc_prior prior)
{
    static const char *const NAMES[] = {"tv", "quadratic", "truncated-linear",
                                        "truncated-quadratic"};
    return (size_t)prior < COUNT_OF(NAMES) ? NAMES[prior] : NULL;
}

static hpgc_status check_amount(const char *name, double value)
{
    return value >= 0 && isfinite(value)
               ? HPGC_OK
               : FAIL(HPGC_INVALID, "%s must be finite and not negative, but is %g", name, value);
}

static hpgc_status check_request(const denoising *self)
{
    const hpgc_denoiser *asked = &self->asked;
    const int most = can_bisect(self) ? HPGC_MAX_LEVELS : HPGC_MAX_LABELS;
    if (!hpgc_noise_name(asked->noise) || !hpgc_prior_name(asked->prior) ||
        !hpgc_method_name(asked->method))
        return FAIL(HPGC_INVALID, "the noise, the prior or the method is not one of its kind");
    TRY(check_amount("sigma", asked->sigma));
    TRY(check_amount("smoothness", asked->smoothness));
    TRY(check_amount("truncation", asked->truncation));
    TRY(check_amount("cycles", asked->cycles));
    if (!(asked->flip >= 0 && asked->flip < 1))
        return FAIL(HPGC_INVALID, "flip must be a probability under 1, not %g", asked->flip);
    if (asked->truncation > 0 && asked->prior < HPGC_PRIOR_TRUNCATED_LINEAR)
        return FAIL(HPGC_INVALID, "a truncation needs a truncated prior");
    if (asked->levels < 0 || asked->levels == 1 || asked->levels > most)
        return FAIL(HPGC_INVALID, "this prior and method take 2 to %d levels, not %d", most,
                    asked->levels);
    return hpgc_check_stencil(&self->lattice);
}

/* What a pass over the picture is given. */
typedef struct pass {
    const denoising *task;
    const image *mask;
    bool marks_holes;
    const int32_t *levels;
    char *clean;
} pass;

static hpgc_status run_pass(piece_function *visit, pass given, piece_sums *sums)
{
    return hpgc_for_pieces(given.task->call, "picture", given.task->view.size, visit, &given, sums);
}

static void mark_holes(void *context, const box *piece, piece_sums *sums)
{
    const pass *self = context;
    float values[STRIP_LENGTH];
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(self->mask->size, row.at);
        hpgc_image_read(self->mask, 0, first, row.length, values);
        for (int64_t i = 0; i < row.length; i++)
            sums->count += self->task->holes[first + i] |= (values[i] != 0) == self->marks_holes;
    }
}

static hpgc_status add_holes(denoising *self, const hpgc_array *given, bool marks_holes)
{
    image mask;
    piece_sums holes;
    if (!given->data)
        return HPGC_OK;
    TRY(hpgc_image_like(&self->view, given, "the mask", &mask));
    if (!self->holes)
        TRY(ALLOCATE(self->call->account, mask.pixels, self->holes));
    TRY(run_pass(mark_holes, (pass){self, &mask, marks_holes}, &holes));
    return holes.count < mask.pixels ? HPGC_OK : FAIL(HPGC_INVALID, "every pixel is a hole");
}

/* Counts known values that lie between the extremes, though not all of them. */
static void count_greys(void *context, const box *piece, piece_sums *sums)
{
    const denoising *task = ((const pass *)context)->task;
    float values[STRIP_LENGTH];
    FOR_EACH_ROW (row, piece)
        for (int channel = 0; channel < task->view.channels && !sums->count; channel++) {
            const int64_t first = index_of(task->view.size, row.at);
            hpgc_image_read(&task->view, channel, first, row.length, values);
            for (int64_t i = 0; i < row.length; i++)
                sums->count += values[i] != task->least && values[i] != task->greatest &&
                               !(task->holes && task->holes[first + i]);
        }
}

static void read_targets(void *context, const box *piece, piece_sums *sums)
{
    const denoising *task = ((const pass *)context)->task;
    const double least = task->least, scale = ldexp(1 / task->step, task->shift);
    float values[STRIP_LENGTH];
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(task->view.size, row.at);
        int32_t *targets = task->targets + first;
        hpgc_image_read(&task->view, task->channel, first, row.length, values);
        for (int64_t i = 0; task->holes && i < row.length; i++)
            values[i] = task->holes[first + i] ? task->least : values[i];
        for (int64_t i = 0; i < row.length; i++)
            targets[i] = (int32_t)((2 * (values[i] - least) * scale + 1) / 2);
        for (int64_t i = 0; task->holes && i < row.length; i++)
            targets[i] = task->holes[first + i] ? HOLE : targets[i];
    }
}

static double data_energy(const denoising *task, const int32_t *levels, span row)
{
    const int64_t first = index_of(task->view.size, row.at);
    const bool squared = task->result.noise == HPGC_NOISE_GAUSSIAN;
    total sum = 0;
    for (int64_t v = first; v < first + row.length; v++) {
        const int64_t d =
            task->targets[v] == HOLE ? 0 : (levels[v] << task->shift) - task->targets[v];
        sum += squared ? d * d : llabs(d);
    }
    return ldexp((double)sum, -task->shift * (1 + squared));
}

static double prior_energy(const denoising *task, const int32_t *levels, span row, int k)
{
    solver_shape shape = {.neighbours = task->lattice.neighbours};
    memcpy(shape.size, task->view.size, sizeof shape.size);
    const arc_row edges = hpgc_arcs_from(&shape, row, k);
    const int64_t tail = index_of(shape.size, edges.tails.at),
                  head = index_of(shape.size, edges.heads.at);
    const bool squared = has_quadratic_prior(task);
    const int32_t cap = task->cap ? (int32_t)task->cap : INT32_MAX;
    int64_t sum = 0;
    for (int64_t i = 0; i < edges.tails.length; i++) {
        const int32_t d = abs(levels[tail + i] - levels[head + i]), cost = squared ? d * d : d;
        sum += cost < cap ? cost : cap;
    }
    return ldexp((double)sum * task->weights[k], -task->shift);
}

static void add_energy(void *context, const box *piece, piece_sums *sums)
{
    const pass *self = context;
    const int neighbours = self->task->lattice.neighbours;
    FOR_EACH_ROW (row, piece) {
        sums->cost.real += data_energy(self->task, self->levels, row);
        for (int k = neighbours / 2; k < neighbours; k++)
            sums->cost.real += prior_energy(self->task, self->levels, row, k);
    }
}

INLINE void store_value(char *at, hpgc_type type, double value)
{
    if (type == HPGC_FLOAT32) {
        memcpy(at, &(float){(float)value}, sizeof(float));
    } else if (type == HPGC_FLOAT64) {
        memcpy(at, &value, sizeof value);
    } else if (type <= HPGC_UINT16) {
        const int32_t whole = (int32_t)(value + copysign(0.5, value));
        if (type <= HPGC_UINT8)
            *at = (char)whole;
        else
            memcpy(at, &(uint16_t){(uint16_t)whole}, sizeof(uint16_t));
    } else { /* as a float, a value may have been rounded up past the greatest of its type */
        const int bits = 8 * (int)hpgc_type_size(type) - (type == HPGC_INT32 || type == HPGC_INT64);
        const total whole = (total)fmin(round(value), nextafter(ldexp(1, bits), 0));
        if (bits <= 32)
            memcpy(at, &(uint32_t){(uint32_t)whole}, sizeof(uint32_t));
        else
            memcpy(at, &(uint64_t){(uint64_t)whole}, sizeof(uint64_t));
    }
}

/* With no levels, the picture is copied; if it has holes, it is of one value. */
static void write_piece(void *context, const box *piece, piece_sums *sums)
{
    const pass self = *(const pass *)context;
    const image view = self.task->view;
    const double least = self.task->least, step = self.task->step;
    const int64_t bytes = (int64_t)hpgc_type_size(view.first.type);
    (void)sums;
    FOR_EACH_ROW (row, piece)
        for (int channel = 0; channel < view.channels; channel++) {
            const int64_t first = index_of(view.size, row.at);
            const char *from = strip_of(&view.first, row).data + channel * view.channel_stride;
            char *to = self.clean + (first * view.channels + channel) * bytes;
            for (int64_t i = 0; i < row.length; i++, to += view.channels * bytes)
                if (self.levels)
                    store_value(to, view.first.type,
                                least + step * self.levels[channel * view.pixels + first + i]);
                else if (self.task->holes && self.task->holes[first + i])
                    store_value(to, view.first.type, least);
                else
                    memmove(to, from + i * view.first.stride[X], (size_t)bytes);
        }
}

static hpgc_status solve_channels(denoising *self, int32_t *levels)
{
    for (; self->channel < self->view.channels; self->channel++, levels += self->view.pixels) {
        piece_sums energy;
        TRY(run_pass(read_targets, (pass){self}, NULL));
        TRY((can_bisect(self) ? hpgc_bisect_levels : hpgc_label_levels)(self, levels));
        TRY(run_pass(add_energy, (pass){self, .levels = levels}, &energy));
        self->result.energy += energy.cost.real * self->data_unit;
    }
    self->result.bound = self->result.energy - self->result.gap;
    return HPGC_OK;
}

/* Values are read as floats, which must be able to tell 256 levels apart. */
static hpgc_status check_resolution(const denoising *self)
{
    const hpgc_type type = self->view.first.type;
    const float magnitude = fmaxf(-self->least, self->greatest);
    const bool rounded = type == HPGC_FLOAT64 || (!is_real(type) && magnitude > 1 / FLT_EPSILON);
    const double range = (double)self->greatest - self->least;
    if (rounded && range > 0 && range < 256.0 * FLT_EPSILON * magnitude)
        return FAIL(HPGC_INVALID, "the picture's values are all too near %g: subtract that first",
                    self->least);
    return HPGC_OK;
}

/* Bisection holds an excess and half of the arcs for each pixel, beside the solver's lanes. */
static double least_bytes(const denoising *self)
{
    const int64_t pixels = self->view.pixels;
    const int neighbours = self->lattice.neighbours, half = neighbours / 2;
    const double targets = (double)(pixels * (1 + self->view.channels)) * sizeof *self->targets;
    if (can_bisect(self))
        return targets + (double)pixels * (double)((1 + half) * sizeof(int32_t) +
                                                   (2 + neighbours) * sizeof(int16_t));
    return targets + hpgc_least_for_levels(self);
}

static hpgc_status denoise(denoising *self, void *clean)
{
    run *call = self->call;
    const image *view = &self->view;
    piece_sums greys;
    int32_t *levels = NULL;
    if (call->options.scheduler == HPGC_SCHEDULER_PARTITIONED)
        return FAIL(HPGC_INVALID, "denoising needs exact cuts, and partitioned ones are not");
    if (call->options.verify && can_bisect(self))
        return FAIL(HPGC_INVALID, "bisection has no certificate to verify: choose another method");
    TRY(add_holes(self, &self->asked.holes, true));
    TRY(add_holes(self, &self->asked.known, false));
    TRY(hpgc_known_range(call, view, self->holes, &self->least, &self->greatest));
    TRY(check_resolution(self));
    TRY(run_pass(count_greys, (pass){self}, &greys));
    self->two_valued = !greys.count;
    TRY(hpgc_choose_model(self));
    if (self->result.smoothness > 0 && self->least < self->greatest) {
        TRY(hpgc_check_room(call->account, least_bytes(self)));
        TRY(ALLOCATE(call->account, (1 + view->channels) * view->pixels, self->targets));
        levels = self->targets + view->pixels;
        TRY(solve_channels(self, levels));
    }
    hpgc_run_begin_writing(call);
    return run_pass(write_piece, (pass){self, .levels = levels, .clean = clean}, NULL);
}

hpgc_status hpgc_denoise(const hpgc_image *noisy, const hpgc_denoiser *denoiser,
                         const hpgc_options *options, void *clean, hpgc_denoised *result)
{
    run call;
    denoising self = {&call, .asked = denoiser ? *denoiser : (hpgc_denoiser){0}};
    TRY(hpgc_image_of(noisy, "the picture", &self.view));
    if (!clean)
        return FAIL(HPGC_INVALID, "the place for the clean picture is NULL");
    self.lattice.dimensions = noisy->dimensions;
    self.lattice.neighbours = self.asked.neighbours ? self.asked.neighbours : 2 * noisy->dimensions;
    memcpy(self.lattice.shape, noisy->shape, sizeof noisy->shape);
    TRY(check_request(&self));
    TRY(hpgc_run_begin(&call, options, self.view.pixels));
    self.result = (hpgc_denoised){.exact = true, .threads = call.workers};
    call.account->recycles = true;
    const hpgc_status status = denoise(&self, clean);
    hpgc_stop_recycling(call.account);
    hpgc_release(self.targets);
    hpgc_release(self.holes);
    hpgc_run_end(&call);
    if (status == HPGC_OK && result)
        *result = self.result;
    return status;
}
