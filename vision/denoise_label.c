/* Denoising as a multi-label model, for any prior and any method of hpgc_label. */
#include <stdlib.h>

#include "energy/optimiser.h"
#include "runtime/status.h"
#include "vision/denoise.h"

/* (l - f)^2 is expanded so that only its constant term is rounded, which keeps it convex. */
static bool fill_costs(void *context, int label, void *out)
{
    const denoising *self = context;
    const int shift = self->shift;
    const int64_t level = (int64_t)label << shift, pixels = self->view.pixels;
    const bool squared = self->result.noise == HPGC_NOISE_GAUSSIAN;
    int64_t *restrict costs = out;
    for (int64_t v = 0; v < pixels; v++) {
        const int64_t target = self->targets[v];
        costs[v] = target == HOLE ? 0
                   : squared      ? (level - 2 * target) * label + (target * target >> shift)
                                  : llabs(level - target);
    }
    return true;
}

/* The picture itself, with each hole as the last known pixel before it. */
static void start_at_targets(const denoising *self, int32_t *levels)
{
    int32_t latest = self->result.levels / 2;
    for (int64_t v = 0; v < self->view.pixels; v++)
        levels[v] = latest = self->targets[v] == HOLE ? latest : self->targets[v] >> self->shift;
}

/* Not swap for a truncated prior, since it makes a cut for each pair of levels. */
static hpgc_method method_of(const denoising *self)
{
    const hpgc_method asked = self->asked.method;
    return asked == HPGC_METHOD_AUTO && self->cap ? HPGC_METHOD_EXPANSION : asked;
}

double hpgc_least_for_levels(const denoising *self)
{
    const int neighbours = self->lattice.neighbours;
    const field shape = {&(hpgc_model){.fill_unary = fill_costs}, .labels = self->result.levels,
                         .nodes = self->view.pixels, .edges = neighbours / 2 * self->view.pixels,
                         .neighbours = neighbours};
    return hpgc_least_for_search(&shape, method_of(self));
}

hpgc_status hpgc_label_levels(denoising *self, int32_t *levels)
{
    static const ptrdiff_t EVERYWHERE[AXES] = {0};
    const int half = self->lattice.neighbours / 2;
    hpgc_array weights[MAX_NEIGHBOURS / 2];
    for (int d = 0; d < half; d++)
        weights[d] = (hpgc_array){&self->weights[half + d], HPGC_INT32, EVERYWHERE};
    const hpgc_model model = {.labels = self->result.levels,
                              .lattice = self->lattice,
                              .unary.type = HPGC_INT64,
                              .fill_unary = fill_costs,
                              .fill_context = self,
                              .smoothness =
                                  has_quadratic_prior(self) ? HPGC_QUADRATIC : HPGC_LINEAR,
                              .truncation = (double)self->cap,
                              .weights = weights};
    hpgc_search search = {method_of(self), self->asked.cycles, .start = {levels, HPGC_INT32}};
    start_at_targets(self, levels);

    optimiser work;
    kept_flows none = {0};
    hpgc_status status = hpgc_optimiser_open(&work, &model, &search, self->call);
    work.flows = &none;
    if (status == HPGC_OK)
        status = hpgc_optimise(&work);
    if (status == HPGC_OK)
        memcpy(levels, work.now.labels, (size_t)self->view.pixels * sizeof *levels);
    self->result.cuts += work.result.cuts;
    self->result.gap += ldexp(work.result.gap, -self->shift) * self->data_unit;
    self->result.exact &= work.result.exact;
    hpgc_optimiser_close(&work);
    return status;
}
