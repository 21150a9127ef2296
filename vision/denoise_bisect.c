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
 *
 * Any flow is a valid start, and for D = d^2 the one that leaves the least sum of squared excesses
 * is maximal at every threshold at once. Over-relaxed sweeps come near it for less than one cut
 * costs, and leave the cuts almost nothing to push. They change the time, but never the answer.
 */
#include "graph/grid_problem.h"
#include "runtime/status.h"
#include "vision/denoise.h"

enum {
    BAND_PIXELS = 16384,
    SWEEPS = 40, /* fastest for a picture of 8 bits; a volume repays twice as many */
    SWEEPS_FOR_A_BIT = 14,
    STAGGER = 272, /* keeps the planes of a power of two from sharing the cache's sets */
};

typedef struct bisection {
    const denoising *task;
    const variation_kernel *kernel;
    solver_shape shape;
    slopes rule;
    int bits;
    int32_t *levels; /* the coming cut's thresholds; after the last, the answer */
    int32_t *excess; /* less what the solver holds, once it is loaded */
    int32_t *forth[MAX_NEIGHBOURS / 2]; /* the starting flow's residuals */
    int32_t rise;                       /* from a threshold to the sink side's next */
    solver *solver;
} bisection;

static void start_piece(void *context, const box *piece, piece_sums *sums)
{
    const bisection self = *(const bisection *)context;
    const int half = self.shape.neighbours / 2;
    const int32_t middle = 1 << (self.bits - 1);
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(self.shape.size, row.at), end = first + row.length;
        for (int64_t v = first; v < end; v++) {
            self.levels[v] = middle;
            self.excess[v] = slope_at(self.rule, middle, self.task->targets[v]);
        }
        for (int d = 0; d < half; d++) {
            const int32_t weight = self.task->weights[half + d];
            for (int64_t v = first; v < end; v++)
                self.forth[d][v] = weight;
        }
    }
}

/* A band's arcs reach into the next, so even and odd bands take turns. */
typedef struct sweep_turn {
    const bisection *self;
    int64_t parts[AXES];
    int parity, damping;
} sweep_turn;

static void sweep_band(void *context, int32_t task, int worker)
{
    const sweep_turn *turn = context;
    const bisection *self = turn->self;
    const int64_t *size = self->shape.size;
    const int neighbours = self->shape.neighbours;
    const box band = part_of(size, turn->parts, 2 * task + turn->parity);
    (void)worker;
    for (int k = neighbours / 2; k < neighbours; k++) {
        const int64_t stride = stride_of(size, neighbours, k);
        int32_t *residuals = self->forth[k - neighbours / 2];
        box tails;
        FOR_EACH_AXIS (axis) {
            tails.low[axis] = greater(band.low[axis], -step_of(neighbours, k, axis));
            tails.high[axis] = lesser(band.high[axis], size[axis] - step_of(neighbours, k, axis));
        }
        if (!volume_of(&tails))
            continue;
        for (; tails.low[Z] < tails.high[Z]; tails.low[Z]++) {
            const int64_t v = index_of(size, tails.low);
            const arc_run arcs = {tails.high[X] - tails.low[X],
                                  tails.high[Y] - tails.low[Y],
                                  size[X],
                                  residuals + v,
                                  self->excess + v,
                                  stride};
            self->kernel->spread(&arcs, 2 * self->task->weights[k], turn->damping);
        }
    }
}

static hpgc_status find_starting_flow(const bisection *self)
{
    const int axis = self->shape.size[Z] > 1 ? Z : Y;
    const int64_t bands = clamp(self->task->view.pixels / BAND_PIXELS, 1, self->shape.size[axis]);
    sweep_turn turn = {self, {1, 1, 1}};
    turn.parts[axis] = bands;
    const int sweeps = axis == Z ? 2 * SWEEPS : SWEEPS;
    for (int64_t left = sweeps + SWEEPS_FOR_A_BIT * greater(0, self->bits - 8); left > 0; left--) {
        turn.damping = (int)lesser(left, 3); /* the last ones settle the overshoot */
        for (turn.parity = 0; turn.parity < lesser(2, bands); turn.parity++) {
            const int32_t tasks = (int32_t)((bands + 1 - turn.parity) / 2);
            TRY(hpgc_run_job(self->task->call, &(job){"spread", sweep_band, &turn, tasks}));
        }
    }
    return HPGC_OK;
}

/* An edge's two residuals add up to twice its weight. */
static void load_arcs(const bisection *self, span row, int k)
{
    const int half = self->shape.neighbours / 2, lane_bits = self->shape.lane_bits;
    const arc_row arcs = hpgc_arcs_from(&self->shape, row, k);
    if (!arcs.tails.length)
        return;
    const bool back = k < half;
    const int32_t both = 2 * self->task->weights[k];
    const int32_t *forth = self->forth[back ? half - 1 - k : k - half] +
                           index_of(self->shape.size, back ? arcs.heads.at : arcs.tails.at);
    lanes values;
    for (int64_t i = 0; i < arcs.tails.length; i++)
        set_lane(&values, lane_bits, i, back ? both - forth[i] : forth[i]);
    self->solver->class->put(self->solver, k, arcs.tails, &values);
}

/* Before the first cut the solver has no excess and `rise` is 0, so this loads the excesses. */
static void move_thresholds(void *context, const box *piece, piece_sums *sums)
{
    const bisection *self = context;
    const solver_class *class = self->solver->class;
    lanes sides, excess;
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        const int64_t v = index_of(self->shape.size, row.at);
        class->get(self->solver, PLANE_SIDE, row, &sides);
        class->get(self->solver, PLANE_EXCESS, row, &excess);
        self->kernel->move(
            (pixel_run){row.length, self->task->targets + v, self->levels + v, self->excess + v},
            self->rule, self->rise, self->shape.lane_bits, &sides, &excess);
        class->put(self->solver, PLANE_EXCESS, row, &excess);
    }
    class->filled(self->solver, piece);
}

static void load_piece(void *context, const box *piece, piece_sums *sums)
{
    const bisection *self = context;
    for (int k = 0; k < self->shape.neighbours; k++)
        FOR_EACH_ROW (row, piece)
            load_arcs(self, row, k);
    move_thresholds(context, piece, sums);
}

static void read_last_bit(void *context, const box *piece, piece_sums *sums)
{
    const bisection *self = context;
    const int lane_bits = self->shape.lane_bits;
    lanes sides;
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        int32_t *levels = self->levels + index_of(self->shape.size, row.at);
        self->solver->class->get(self->solver, PLANE_SIDE, row, &sides);
        for (int64_t i = 0; i < row.length; i++)
            levels[i] -= lane_of(&sides, lane_bits, i) <= 0;
    }
}

static hpgc_status visit_all(bisection *self, piece_function *visit)
{
    return hpgc_for_pieces(self->task->call, "bisect", self->shape.size, visit, self, NULL);
}

/* Stops early if the solver gives up. */
static hpgc_status cut_all(bisection *self)
{
    const denoising *task = self->task;
    run *call = task->call;
    hpgc_release(self->solver);
    self->solver = NULL;
    self->rise = 0;
    TRY(hpgc_solver_create(&self->shape, call, &self->solver));
    TRY(visit_all(self, start_piece));
    if (self->shape.warm)
        TRY(find_starting_flow(self));
    TRY(visit_all(self, load_piece));
    for (int left = self->bits - 1;; left--) {
        hpgc_run_begin_step(call);
        const hpgc_status status = self->solver->class->solve(self->solver, call);
        hpgc_run_end_step(call);
        if (status != HPGC_OK || self->solver->gave_up)
            return status;
        hpgc_run_report(call, "denoising",
                        (task->channel + 1 - (double)left / self->bits) / task->view.channels);
        if (!left)
            return visit_all(self, read_last_bit);
        self->rise = 1 << (left - 1);
        TRY(hpgc_sever_sweeps(self->solver, call));
        TRY(visit_all(self, move_thresholds));
    }
}

static hpgc_status cut_in_narrowest_lanes(bisection *self)
{
    int64_t demand = 0;
    for (int k = 0; k < self->shape.neighbours; k++)
        demand += 2 * (int64_t)self->task->weights[k];
    for (int bits = demand < excess_ceiling(16) ? 16 : 32; bits <= 32; bits *= 2) {
        self->shape.lane_bits = bits;
        TRY(cut_all(self));
        if (!self->solver->gave_up)
            return HPGC_OK;
    }
    return FAIL(HPGC_TOO_LARGE, "the picture is too large: a flow's path has over 2^31 pixels");
}

hpgc_status hpgc_bisect_levels(denoising *self, int32_t *levels)
{
    const variation_kernel *const *kernel = hpgc_variation_kernels;
    while ((*kernel)->simd != self->call->options.simd)
        kernel++;
    const bool squared = self->result.noise == HPGC_NOISE_GAUSSIAN;
    const int half = self->lattice.neighbours / 2;
    const int64_t apart = divide_up(self->view.pixels, CACHE_LINE) * CACHE_LINE + STAGGER;
    bisection work = {self,
                      *kernel,
                      {.neighbours = 2 * half,
                       .scheduler = HPGC_SCHEDULER_SWEEP,
                       .warm = squared && !self->holes},
                      {self->shift, squared ? INT32_MAX : 1 << self->shift},
                      32 - __builtin_clz((unsigned)self->result.levels - 1)};
    memcpy(work.shape.size, self->view.size, sizeof work.shape.size);
    work.levels = levels;
    TRY(ALLOCATE(self->call->account, (1 + half) * apart, work.excess));
    for (int d = 0; d < half; d++)
        work.forth[d] = work.excess + (1 + d) * apart;
    const hpgc_status status = cut_in_narrowest_lanes(&work);
    self->result.cuts += work.bits;
    hpgc_release(work.solver);
    hpgc_release(work.excess);
    return status;
}
