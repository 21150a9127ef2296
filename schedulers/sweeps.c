/* The sweep scheduler: when to discharge, when and how to relabel, and which side moves. */
#include "runtime/status.h"
#include "schedulers/regions.h"
#include "schedulers/solver.h"

/*
 * After an edit, a new deficit would wake all the excess that can reach it, though the nearest will
 * fill it. Wary relabels wake one layer each; if that many layers are not enough, they wake all.
 */
enum { WARY_PHASES = 64 };

typedef struct sweeper {
    solver base;
    regions work;
    _Atomic int64_t soft_excesses, soft_deficits;
    int64_t tiles;      /* of the whole grid, even if this is a slab */
    int64_t full_cost;  /* of the latest relabel from nothing */
    int64_t few;        /* touched tiles: with fewer, relabelling only the changes should pay */
    int64_t too_costly; /* touched tiles with which it has not paid; 0 if it always has */
} sweeper;

static void put(solver *base, int plane, span nodes, const void *lanes)
{
    const regions *work = &((sweeper *)base)->work;
    work->kernel->put(&work->grid, plane, nodes, lanes);
}

static void get(const solver *base, int plane, span nodes, void *lanes)
{
    const regions *work = &((const sweeper *)base)->work;
    work->kernel->get(&work->grid, plane, nodes, lanes);
}

static void filled(solver *base, const box *nodes)
{
    sweeper *self = (sweeper *)base;
    const box tiles = hpgc_tiles_of(&self->work, nodes);
    const soft_nodes soft = self->work.kernel->start(&self->work.grid, &tiles);
    self->soft_excesses += soft.excesses;
    self->soft_deficits += soft.deficits;
}

static hpgc_status relabel_all(sweeper *self, run *call, int64_t *cost)
{
    sweep_totals reset = {0}, relaxed = {0};
    hpgc_regions_stir_all(&self->work);
    TRY(hpgc_regions_once(&self->work, call, SWEEP_RESET, &reset));
    TRY(hpgc_regions_repeat(&self->work, call, SWEEP_RELAX, INT64_MAX, &relaxed));
    *cost = self->full_cost = reset.work / 4 + relaxed.work; /* a reset is a light visit */
    self->few = relaxed.fresh / 4;
    self->base.gave_up = relaxed.too_deep;
    return HPGC_OK;
}

/* Where flows are long, one saturated arc can cut off a great deal; then it starts afresh. */
static hpgc_status relabel_changes(sweeper *self, run *call, int64_t *cost)
{
    sweep_totals disturbed = {0}, pruned = {0}, relaxed = {0};
    const int64_t budget = self->full_cost * 3 / 4 + self->tiles / 64;
    TRY(hpgc_regions_once(&self->work, call, SWEEP_DISTURB, &disturbed));
    TRY(hpgc_regions_repeat(&self->work, call, SWEEP_PRUNE, budget, &pruned));
    if (pruned.work >= budget) {
        self->too_costly = disturbed.visits;
        return relabel_all(self, call, cost);
    }
    TRY(hpgc_regions_repeat(&self->work, call, SWEEP_RELAX, INT64_MAX, &relaxed));
    *cost = (disturbed.work + pruned.work) / 2 + relaxed.work;
    /* Discharges may have left closeness far below the truth, so only a fresh count can tell. */
    return relaxed.too_deep ? relabel_all(self, call, cost) : HPGC_OK;
}

/*
 * The discharges that a relabel earns. The first relabels shut out the most stranded excess, so
 * they come soonest. The slow growth after them gives any excess the time to arrive in the end.
 */
static int64_t budget_after(int64_t relabel_cost, int64_t phase)
{
    return relabel_cost * (32 + lesser(16 * phase, 32) + phase) / 32;
}

int64_t hpgc_sweeps_deficit(const solver *base)
{
    const regions *work = &((const sweeper *)base)->work;
    return work->kernel->deficit(&work->grid);
}

/* Alternates discharges and relabels, until a relabel meets no excess. */
static hpgc_status run_phases(sweeper *self, run *call, int64_t budget, bool relabelled)
{
    for (int64_t phase = 0, cost; !self->base.gave_up; phase++, relabelled = true) {
        sweep_totals moved = {0};
        if (budget)
            TRY(hpgc_regions_repeat(&self->work, call, SWEEP_DISCHARGE, budget, &moved));
        if (relabelled && moved.visits == 0)
            break;
        if (self->base.tolerated && hpgc_sweeps_deficit(&self->base) <= self->base.tolerated)
            break;
        self->work.grid.wary &= phase < WARY_PHASES;
        const bool local =
            moved.fresh < self->few && (!self->too_costly || moved.fresh < self->too_costly / 2);
        TRY((local ? relabel_changes : relabel_all)(self, call, &cost));
        budget = greater(1, budget_after(cost, phase));
        hpgc_run_report(call, "solving", 0.95 - 3 / (double)(phase + 5));
    }
    return HPGC_OK;
}

static hpgc_status reverse(sweeper *self, run *call)
{
    return hpgc_regions_once(&self->work, call, SWEEP_REVERSE, &(sweep_totals){0});
}

/*
 * Excess that can move but never arrive wanders until a relabel shuts it out, whereas a deficit
 * that is never filled costs nothing. So if the soft nodes are mostly excesses, the graph is solved
 * reversed. Reversing and labelling it again cost a few visits a tile, so the majority must be
 * clear.
 */
static hpgc_status solve(solver *base, run *call)
{
    sweeper *self = (sweeper *)base;
    const int64_t *size = self->work.grid.size;
    int64_t counts[] = {size[X] * size[Y] * size[Z],
                        self->soft_excesses - self->soft_deficits * 5 / 2};
    self->soft_excesses = self->soft_deficits = 0; /* for the next time that it is filled */
    border *others = base->shape.border;
    if (others)
        TRY(others->begin(others, &self->work, call, counts, COUNT_OF(counts)));
    const int64_t tiles = self->tiles = counts[0], majority = counts[1];
    const bool reversed = !base->shape.warm && majority > tiles / 4;
    self->few = self->too_costly = 0;
    self->work.grid.wary = false;
    hpgc_regions_stir_all(&self->work);
    if (reversed)
        TRY(reverse(self, call));
    TRY(run_phases(self, call, base->shape.warm ? 0 : tiles * 3 / 2, false));
    if (!reversed || base->gave_up)
        return HPGC_OK;
    TRY(reverse(self, call));
    return relabel_all(self, call, &(int64_t){0});
}

hpgc_status hpgc_sever_sweeps(solver *base, run *call)
{
    sweeper *self = (sweeper *)base;
    hpgc_regions_stir_all(&self->work);
    return hpgc_regions_once(&self->work, call, SWEEP_SEVER, &(sweep_totals){0});
}

static int64_t shift(solver *base, const int64_t node[AXES], int64_t arc_or_excess, int64_t amount)
{
    regions *work = &((sweeper *)base)->work;
    const int *bits = work->tile_bits;
    hpgc_regions_stir(work,
                      (int64_t[]){node[X] >> bits[X], node[Y] >> bits[Y], node[Z] >> bits[Z]});
    return work->kernel->shift(&work->grid, (int)arc_or_excess, node, amount);
}

static hpgc_status solve_again(solver *base, run *call)
{
    sweeper *self = (sweeper *)base;
    int64_t cost;
    self->too_costly = 0;
    self->work.grid.wary = true;
    self->few = greater(self->few, self->work.grid.size[X] * self->work.grid.size[Y] / 16);
    TRY(relabel_changes(self, call, &cost));
    return run_phases(self, call, greater(1, budget_after(cost, 1)), true);
}

typedef struct forwarding {
    const sweeper *self;
    span_visitor *visit;
    void *context;
} forwarding;

static void visit_nodes(void *context, span tiles)
{
    const forwarding *to = context;
    box nodes;
    FOR_EACH_AXIS (axis) {
        const int bits = to->self->work.tile_bits[axis];
        const int64_t end = tiles.at[axis] + (axis == X ? tiles.length : 1);
        nodes.low[axis] = tiles.at[axis] << bits;
        nodes.high[axis] = lesser(end << bits, to->self->base.shape.size[axis]);
    }
    FOR_EACH_ROW (row, &nodes)
        to->visit(to->context, row);
}

static void take_moved(solver *base, span_visitor *visit, void *context)
{
    sweeper *self = (sweeper *)base;
    hpgc_regions_settle(&self->work, visit ? visit_nodes : NULL,
                        &(forwarding){self, visit, context});
}

static const solver_class SWEEPER = {put, get, filled, solve, shift, solve_again, take_moved};

static const sweep_kernel *find_kernel(const solver_shape *shape, hpgc_simd simd)
{
    const sweep_kernel *const *kernel = hpgc_sweep_kernels;
    while ((*kernel)->neighbours != shape->neighbours || (*kernel)->lane_bits != shape->lane_bits ||
           (*kernel)->simd != simd)
        kernel++;
    return *kernel;
}

hpgc_status hpgc_lay_out_sweeps(const solver_shape *shape, const run *call, arena *block)
{
    const sweep_kernel *kernel = find_kernel(shape, call->options.simd);
    int64_t tiles = 1;
    FOR_EACH_AXIS (axis)
        tiles *= divide_up(shape->size[axis], kernel->extent(axis));
    if (tiles > INT32_MAX - 64)
        return FAIL(HPGC_TOO_LARGE,
                    "the grid is too large for %d-bit lanes: it has over 2^31 tiles",
                    shape->lane_bits);
    sweeper *self = carve(block, 1, sizeof *self);
    regions work = {0};
    hpgc_regions_lay_out(&work, kernel, shape, call->workers, block);
    if (self) {
        self->base = (solver){&SWEEPER, *shape};
        self->work = work;
    }
    return HPGC_OK;
}
