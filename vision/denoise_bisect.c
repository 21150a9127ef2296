/*
 * Exact total variation with one cut for each bit (Hochbaum 2001; Chambolle and Darbon 2009).
 *
 * With a convex D, the pixels at level t or above are the sink side of a cut in which each pixel's
 * excess is its slope D(t) - D(t - 1). These sets nest, so a cut at the middle level settles the
 * top bit of every pixel. The two sides are then independent, each is cut at its own middle, and
 * all such cuts together are one cut of the whole grid.
 *
 * Each goes on from the residual graph of the last. An edge between the sides is saturated, and
 * will stay so: its flow is already in the excesses, so both its arcs are dropped. Moving a pixel's
 * threshold only adds the change of slope to its excess.
 */
#include "graph/grid_problem.h"
#include "runtime/status.h"
#include "vision/denoise.h"

typedef struct bisection {
    const denoising *task;
    int32_t *levels; /* the threshold of the coming cut; after the last, the answer */
    int32_t *excess, *arcs;
    uint8_t *sides;
    int32_t rise; /* from that threshold to the sink side's next; 0 at the last cut */
    const problem *solved;
} bisection;

/* The slope of |d| is that of d^2, cut down to 1. */
typedef struct slopes {
    int shift;
    int32_t steepest;
} slopes;

static slopes slopes_of(const denoising *task)
{
    return (slopes){task->shift,
                    task->result.noise == HPGC_NOISE_GAUSSIAN ? INT32_MAX : 1 << task->shift};
}

INLINE int32_t slope_at(slopes rule, int32_t level, int32_t target)
{
    int32_t slope = ((2 * level - 1) << rule.shift) - 2 * target;
    slope = slope < rule.steepest ? slope : rule.steepest;
    slope = slope > -rule.steepest ? slope : -rule.steepest;
    return target == HOLE ? 0 : slope;
}

static void start_piece(void *context, const box *piece, piece_sums *sums)
{
    const bisection self = *(const bisection *)context;
    const denoising *task = self.task;
    const slopes rule = slopes_of(task);
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(task->view.size, row.at), end = first + row.length;
        for (int64_t v = first; v < end; v++) {
            self.levels[v] = self.rise;
            self.excess[v] = slope_at(rule, self.rise, task->targets[v]);
        }
        for (int k = 0; k < task->lattice.neighbours; k++) {
            const int32_t weight = task->weights[k];
            for (int64_t v = first; v < end; v++)
                self.arcs[k * task->view.pixels + v] = weight;
        }
    }
}

INLINE void carry_arcs(const void *residuals, int lane_bits, const uint8_t *tails,
                       const uint8_t *heads, int64_t length, int32_t *restrict arcs,
                       int32_t *restrict excess)
{
    for (int64_t i = 0; i < length; i++) {
        const int32_t left = lane_bits == 16   ? ((const int16_t *)residuals)[i]
                             : lane_bits == 32 ? ((const int32_t *)residuals)[i]
                                               : (int32_t)((const int64_t *)residuals)[i];
        excess[i] -= arcs[i] - left;
        arcs[i] = tails[i] == heads[i] ? left : 0;
    }
}

/* The solver's own excesses were cut down to fit its lanes, so they are found from the flow. */
static void carry_flow(const bisection *self, span row, int k)
{
    const problem *solved = self->solved;
    const arc_row inside = hpgc_arcs_from(&solved->shape, row, k);
    const int64_t length = inside.tails.length;
    if (!length)
        return;
    const int64_t tail = index_of(solved->shape.size, inside.tails.at);
    const uint8_t *tails = self->sides + tail;
    const uint8_t *heads = self->sides + index_of(solved->shape.size, inside.heads.at);
    int32_t *arcs = self->arcs + k * solved->nodes + tail, *excess = self->excess + tail;
    lanes residuals;
    solved->solver->class->get(solved->solver, k, inside.tails, &residuals);
    if (solved->rule.lane_bits == 16)
        carry_arcs(&residuals, 16, tails, heads, length, arcs, excess);
    else if (solved->rule.lane_bits == 32)
        carry_arcs(&residuals, 32, tails, heads, length, arcs, excess);
    else
        carry_arcs(&residuals, 64, tails, heads, length, arcs, excess);
}

static void move_thresholds(const bisection *self, int64_t first, int64_t length)
{
    const slopes rule = slopes_of(self->task);
    const int32_t rise = self->rise, *targets = self->task->targets + first;
    const uint8_t *sides = self->sides + first;
    int32_t *restrict levels = self->levels + first, *restrict excess = self->excess + first;
    for (int64_t i = 0; i < length && !rise; i++)
        levels[i] -= !sides[i];
    for (int64_t i = 0; i < length && rise; i++) {
        const int32_t next = levels[i] + (sides[i] ? rise : -rise);
        excess[i] += slope_at(rule, next, targets[i]) - slope_at(rule, levels[i], targets[i]);
        levels[i] = next;
    }
}

static void advance_piece(void *context, const box *piece, piece_sums *sums)
{
    const bisection *self = context;
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        for (int k = 0; self->rise && k < self->solved->shape.neighbours; k++)
            carry_flow(self, row, k);
        move_thresholds(self, index_of(self->solved->shape.size, row.at), row.length);
    }
}

static hpgc_status cut_once(bisection *self, grid_problem *graph)
{
    const denoising *task = self->task;
    run *call = task->call;
    hpgc_array arcs[MAX_NEIGHBOURS];
    for (int k = 0; k < task->lattice.neighbours; k++)
        arcs[k] = (hpgc_array){self->arcs + k * task->view.pixels, HPGC_INT32};
    TRY(hpgc_grid_problem_init(graph, &task->lattice, &call->options));
    TRY(hpgc_grid_problem_view(
        graph, &(hpgc_grid){.source = {self->excess, HPGC_INT32}, .arcs = arcs, .clip = true}));
    hpgc_progress_callback *const progress = call->options.progress;
    call->progress_held = true;
    const hpgc_status status = hpgc_solve_problem(&graph->base, call, self->sides, NULL);
    call->progress_held = false;
    call->options.progress = progress;
    TRY(status);
    self->solved = &graph->base;
    self->rise /= 2;
    return hpgc_for_pieces(call, "bisect", task->view.size, advance_piece, self, NULL);
}

static hpgc_status cut_all(bisection *self, denoising *task)
{
    const int bits = 32 - __builtin_clz((unsigned)task->result.levels - 1);
    self->rise = 1 << (bits - 1);
    TRY(hpgc_for_pieces(task->call, "bisect", task->view.size, start_piece, self, NULL));
    for (int bit = 0; bit < bits; bit++) {
        hpgc_run_report(task->call, "denoising",
                        (task->channel + (double)bit / bits) / task->view.channels);
        grid_problem graph = {0};
        const hpgc_status status = cut_once(self, &graph);
        if (graph.base.class)
            hpgc_problem_release(&graph.base);
        TRY(status);
        task->result.cuts++;
    }
    return HPGC_OK;
}

static void lay_out(bisection *self, arena *block)
{
    const int64_t pixels = self->task->view.pixels;
    CARVE(block, pixels, self->excess);
    CARVE(block, pixels * self->task->lattice.neighbours, self->arcs);
    CARVE(block, pixels, self->sides);
}

hpgc_status hpgc_bisect_levels(denoising *self, int32_t *levels)
{
    bisection work = {self};
    arena block = {0};
    work.levels = levels;
    lay_out(&work, &block);
    TRY(ALLOCATE(self->call->account, block.bytes, block.base));
    lay_out(&work, &(arena){block.base});
    const hpgc_status status = cut_all(&work, self);
    hpgc_release(block.base);
    return status;
}
