/* The sweep scheduler: when to discharge, when and how to relabel, and which side moves. */
#include <stdio.h>
#include <stdlib.h>
#include "runtime/clock.h"
#include "runtime/status.h"
#include "schedulers/regions.h"
#include "schedulers/solver.h"
static double P(const char*n,double d){char*s=getenv(n);return s?atof(s):d;}

typedef struct sweeper {
    solver base;
    regions work;
    _Atomic int64_t soft_excesses, soft_deficits;
    int64_t reached; /* tiles, by the latest relabel from nothing */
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
    const sweep_kernel *kernel = self->work.kernel;
    box tiles;
    FOR_EACH_AXIS (axis) {
        tiles.low[axis] = nodes->low[axis] / kernel->extent(axis);
        tiles.high[axis] = divide_up(nodes->high[axis], kernel->extent(axis));
    }
    const soft_nodes soft = kernel->start(&self->work.grid, &tiles);
    self->soft_excesses += soft.excesses;
    self->soft_deficits += soft.deficits;
}

static hpgc_status relabel_all(sweeper *self, run *call, sweep_totals *cost)
{
    sweep_totals reset = {0};
    TRY(hpgc_regions_once(&self->work, call, SWEEP_RESET, &reset));
    *cost = (sweep_totals){.work = reset.work / 4};
    TRY(hpgc_regions_repeat(&self->work, call, SWEEP_RELAX, INT64_MAX, cost));
    self->reached = cost->fresh;
    self->base.gave_up = cost->too_deep;
    return HPGC_OK;
}

static hpgc_status relabel_changes(sweeper *self, run *call, sweep_totals *cost)
{
    *cost = (sweep_totals){0};
    TRY(hpgc_regions_once(&self->work, call, SWEEP_DISTURB, cost));
    TRY(hpgc_regions_repeat(&self->work, call, SWEEP_PRUNE, INT64_MAX, cost));
    cost->work /= 2;
    TRY(hpgc_regions_repeat(&self->work, call, SWEEP_RELAX, INT64_MAX, cost));
    /* Discharges may have left closeness far below the truth, so only a fresh count can tell. */
    return cost->too_deep ? relabel_all(self, call, cost) : HPGC_OK;
}

static hpgc_status maximise_flow(sweeper *self, run *call, int64_t budget)
{
    const int V=P("V",0); const double F=P("F",.25), A=P("A",2), A1=P("A1",1), G=P("G",.5);
    double t0=V?seconds_now():0;
    for (int64_t phase = 0; !self->base.gave_up; phase++) {
        sweep_totals moved = {0}, cost;
        TRY(hpgc_regions_repeat(&self->work, call, SWEEP_DISCHARGE, budget, &moved));
        if (phase > 0 && moved.visits == 0)
            break;
        double t1=V?seconds_now():0;
        int inc=moved.fresh < self->reached * F;
        if (inc)
            TRY(relabel_changes(self, call, &cost));
        else
            TRY(relabel_all(self, call, &cost));
        self->base.steps += moved.work + cost.work;
        if(V){double t2=seconds_now(); fprintf(stderr,"dis %ld (%ld) touched %ld %.2f ms | %s %ld (%ld) reached %ld %.2f ms\n",moved.work,moved.visits,moved.fresh,1e3*(t1-t0),inc?"inc":"all",cost.work,cost.visits,self->reached,1e3*(t2-t1));t0=t2;}
        double f=A1+G*phase; if(f>A) f=A+phase/32.;
        budget = cost.work * f;
        hpgc_run_report(call, "solving", 1 - 0.8 * 4 / (double)(phase + 5));
    }
    return HPGC_OK;
}

static hpgc_status solve(solver *base, run *call)
{
    sweeper *self = (sweeper *)base;
    const int64_t *size = self->work.grid.size;
    const int64_t tiles = size[X] * size[Y] * size[Z];
    const bool reversed = self->soft_excesses > P("RV",2) * self->soft_deficits + tiles / 4;
    sweep_totals cost = {0};
    if (reversed)
        TRY(hpgc_regions_once(&self->work, call, SWEEP_REVERSE, &cost));
    TRY(maximise_flow(self, call, tiles*P("A0",1.5)));
    if (reversed && !base->gave_up) {
        TRY(hpgc_regions_once(&self->work, call, SWEEP_REVERSE, &cost));
        TRY(relabel_all(self, call, &cost));
        base->steps+=cost.work+tiles;
    }
    if(P("W",0)) fprintf(stderr,"%.2f\n",1.*base->steps/tiles);
    return HPGC_OK;
}

static const solver_class SWEEPER = {put, get, filled, solve};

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
        return FAIL(HPGC_TOO_LARGE, "the grid is too large for %d-bit lanes: it has over 2^31 tiles",
                    shape->lane_bits);
    sweeper *self = carve(block, 1, sizeof *self);
    regions work = {0};
    hpgc_regions_lay_out(&work, kernel, shape->size, call->workers, block);
    if (self) {
        self->base = (solver){&SWEEPER, *shape};
        self->work = work;
    }
    return HPGC_OK;
}
