/*
 * Canny's detector without its hysteresis, so that an edge depends only on the pixels around it and
 * a piece cut from a picture has the picture's edges.
 */
#include "vision/edges.h"

#include "runtime/status.h"

enum { PIECE = 4096, BORDER = 3 };

/* The gradient's filter is (1 4 6 4 1) across and (-1 -2 0 2 1) along: a unit step gives 16 * 3. */
static const float STEP_RESPONSE = 48;
static const float TAN_22_5 = 0.41421356F;

typedef struct edge_job {
    const image *view;
    float *grey, *strength;
    uint8_t *marks;
    float background, ink;
    float unit;                   /* makes 1 of the weakest gradient that is an edge */
    atomic_llong marked, strange; /* the latter are neither background nor ink */
} edge_job;

static void read_grey(void *context, int64_t first, int64_t end, int worker)
{
    edge_job *self = context;
    const int channels = self->view->channels;
    float values[PIECE], *grey = self->grey + first;
    (void)worker;
    for (int channel = 0; channel < channels; channel++) {
        hpgc_image_read(self->view, channel, first, end - first, values);
        for (int64_t i = 0; i < end - first; i++)
            grey[i] += values[i] / (float)channels;
    }
}

static void mark_unlike(void *context, int64_t first, int64_t end, int worker)
{
    edge_job *self = context;
    const float background = self->background, ink = self->ink, *grey = self->grey;
    uint8_t *restrict marks = self->marks;
    int marked = 0, strange = 0;
    (void)worker;
    for (int64_t i = first; i < end; i++) {
        marks[i] = grey[i] != background;
        marked += marks[i];
        strange += marks[i] & (grey[i] != ink);
    }
    self->marked += marked;
    self->strange += strange;
}

/* The squared gradient, and in `marks` which of four directions it is nearest. */
static void find_gradients(void *context, int64_t first, int64_t end, int worker)
{
    const edge_job *self = context;
    const int64_t width = self->view->size[X], count = end - first;
    const float *grey = self->grey + first + 2 * width, unit = self->unit;
    float smooth[PIECE + 4] = {0}, slope[PIECE + 4] = {0};
    (void)worker;
    for (int64_t i = 0; i < count + 4; i++) {
        const float *at = grey + i;
        smooth[i] = at[-2 * width] + at[2 * width] + 4 * (at[-width] + at[width]) + 6 * at[0];
        slope[i] = at[2 * width] - at[-2 * width] + 2 * (at[width] - at[-width]);
    }
    float *restrict strength = self->strength + first + 2 * width + 2;
    uint8_t *restrict direction = self->marks + first + 2 * width + 2;
    for (int64_t i = 0; i < count; i++) {
        const float *s = smooth + i, *t = slope + i;
        const float dx = unit * (s[4] - s[0] + 2 * (s[3] - s[1]));
        const float dy = unit * (t[0] + t[4] + 4 * (t[1] + t[3]) + 6 * t[2]);
        const int diagonal = dx * dy > 0 ? 2 : 3;
        const int steep = fabsf(dx) < TAN_22_5 * fabsf(dy) ? 1 : diagonal;
        strength[i] = dx * dx + dy * dy;
        direction[i] = (uint8_t)(fabsf(dy) < TAN_22_5 * fabsf(dx) ? 0 : steep);
    }
}

static void keep_ridges(void *context, int64_t first, int64_t end, int worker)
{
    edge_job *self = context;
    const int64_t width = self->view->size[X], height = self->view->size[Y];
    const int64_t steps[] = {1, width, width + 1, width - 1};
    int64_t marked = 0;
    (void)worker;
    for (int64_t y = first; y < end; y++) {
        const float *strength = self->strength + y * width;
        uint8_t *marks = self->marks + y * width;
        const int64_t stop = y < BORDER || y >= height - BORDER ? 0 : width - BORDER;
        for (int64_t x = 0; x < width; x++) {
            const int64_t step = steps[marks[x]];
            marks[x] = strength[x] >= 1 && x >= BORDER && x < stop &&
                       (strength[x] > strength[x - step]) & (strength[x] >= strength[x + step]);
            marked += marks[x];
        }
    }
    self->marked += marked;
}

static hpgc_status mark_all_unlike(run *call, edge_job *self, float background, float ink)
{
    self->background = background;
    self->ink = ink;
    self->marked = self->strange = 0;
    return hpgc_run_ranges(call, "marks", self->view->pixels, PIECE, mark_unlike, self);
}

static hpgc_status find(run *call, edge_job *self, hpgc_edges how, double contrast, double *range)
{
    const int64_t pixels = self->view->pixels, width = self->view->size[X];
    float least, greatest;
    TRY(hpgc_image_range(call, self->view, &least, &greatest));
    TRY(ALLOCATE(call->account, pixels, self->grey));
    TRY(hpgc_run_ranges(call, "grey", pixels, PIECE, read_grey, self));
    if (how == HPGC_EDGES_GIVEN)
        return mark_all_unlike(call, self, 0, 0);
    TRY(ALLOCATE(call->account, pixels, self->strength));
    int64_t other = 0;
    while (other < pixels - 1 && self->grey[other] == self->grey[0])
        other++;
    const float dark = fminf(self->grey[0], self->grey[other]);
    const float light = fmaxf(self->grey[0], self->grey[other]);
    TRY(mark_all_unlike(call, self, dark, light));
    if (how == HPGC_EDGES_AUTO && self->strange == 0)
        return 2 * self->marked > pixels ? mark_all_unlike(call, self, light, dark) : HPGC_OK;

    *range = fmax(*range, (double)greatest - least);
    self->unit = (float)(1 / (STEP_RESPONSE * contrast * *range));
    self->marked = 0;
    TRY(hpgc_run_ranges(call, "gradients", greater(pixels - 4 * width - 4, 0), PIECE,
                        find_gradients, self));
    return hpgc_run_ranges(call, "ridges", self->view->size[Y], divide_up(PIECE, width),
                           keep_ridges, self);
}

hpgc_status hpgc_find_edges(run *call, const image *view, hpgc_edges how, double contrast,
                            double *range, uint8_t *marks, int64_t *count)
{
    edge_job self = {view};
    self.marks = marks;
    const hpgc_status status = find(call, &self, how, contrast, range);
    *count = self.marked;
    hpgc_release(self.grey);
    hpgc_release(self.strength);
    return status;
}
