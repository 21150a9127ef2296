/*
 * Moving flow changes no mask's cost, and leaves every residual at least 0. So whatever the flow,
 *
 *     constant - the deficits that are left
 *
 * is a lower bound, and for a maximal flow it is the minimum. New costs are added to the excesses
 * of the last flow (Kohli and Torr 2007), which often proves enough with no cut at all; otherwise
 * the cut stops as soon as it does.
 *
 * A cost beyond the sum of its pixel's arcs is cut down to that. The lanes then stay narrow, and
 * pixels whose label is certain look unchanged from one bound to the next.
 */
#include "energy/branch_cut.h"

#include <string.h>

#include "graph/grid_problem.h"
#include "runtime/status.h"

/* Shifting a pixel costs as much as rewriting about this many. */
enum { SHIFT_COST = 16 };

static void get_row(const solver *from, int which, span row, int32_t *values)
{
    int16_t narrow[STRIP_LENGTH];
    const bool wide = from->shape.lane_bits == 32;
    from->class->get(from, which, row, wide ? (void *)values : narrow);
    for (int64_t i = 0; !wide && i < row.length; i++)
        values[i] = narrow[i];
}

static void put_row(solver *to, int which, span row, const int32_t *values)
{
    int16_t narrow[STRIP_LENGTH];
    const bool wide = to->shape.lane_bits == 32;
    for (int64_t i = 0; !wide && i < row.length; i++)
        narrow[i] = (int16_t)values[i];
    to->class->put(to, which, row, wide ? (const void *)values : narrow);
}

static const int32_t *arcs_at(const solver_shape *shape, const int32_t *arcs, int k, span tails)
{
    const int64_t *size = shape->size;
    return arcs + (k - shape->neighbours / 2) * size[X] * size[Y] * size[Z] +
           index_of(size, tails.at);
}

int64_t hpgc_weigh_arcs(const solver_shape *shape, const int32_t *arcs)
{
    int64_t sum = 0;
    for (int k = shape->neighbours / 2; arcs && k < shape->neighbours; k++) {
        uint32_t most = 0;
        FOR_EACH_STRIP (row, shape->size) {
            const span tails = hpgc_arcs_from(shape, row, k).tails;
            const uint32_t *values = (const uint32_t *)arcs_at(shape, arcs, k, tails);
            for (int64_t i = 0; i < tails.length; i++)
                most = values[i] > most ? values[i] : most;
        }
        if (most > HPGC_MAX_PAIRWISE)
            return -1;
        sum += 2 * (int64_t)most;
    }
    return sum;
}

static void add_excesses(solver *to, span row, const int32_t *amounts, int sign)
{
    int32_t excess[STRIP_LENGTH];
    get_row(to, PLANE_EXCESS, row, excess);
    for (int64_t i = 0; i < row.length; i++)
        excess[i] += sign * amounts[i];
    put_row(to, PLANE_EXCESS, row, excess);
}

/* Each edge keeps as much of its flow as fits, and the rest goes back. */
static void replace_edges(solver *to, arc_row edges, int k, const int32_t *capacities)
{
    const int reverse = opposite_of(to->shape.neighbours, k);
    int32_t forth[STRIP_LENGTH], back[STRIP_LENGTH], returned[STRIP_LENGTH] = {0};
    get_row(to, k, edges.tails, forth);
    get_row(to, reverse, edges.heads, back);
    for (int64_t i = 0; i < edges.tails.length; i++) {
        const int32_t flow = (back[i] - forth[i]) / 2;
        const int32_t kept = (int32_t)clamp(flow, -capacities[i], capacities[i]);
        forth[i] = capacities[i] - kept;
        back[i] = capacities[i] + kept;
        returned[i] = flow - kept;
    }
    put_row(to, k, edges.tails, forth);
    put_row(to, reverse, edges.heads, back);
    add_excesses(to, edges.tails, returned, 1);
    add_excesses(to, edges.heads, returned, -1);
}

static void replace_arcs(bounder *self, run *call, const int32_t *arcs)
{
    const solver_shape *shape = &self->solver->shape;
    self->searched = false;
    FOR_EACH_STRIP (row, shape->size) {
        for (int k = shape->neighbours / 2; k < shape->neighbours; k++) {
            const arc_row edges = hpgc_arcs_from(shape, row, k);
            if (edges.tails.length)
                replace_edges(self->solver, edges, k, arcs_at(shape, arcs, k, edges.tails));
        }
        if (hpgc_run_cancelled(call, 0))
            return;
    }
}

double hpgc_bounder_bytes(const run *call, const hpgc_tree *tree, const solver_shape *shape)
{
    const int64_t *size = shape->size, planes = tree->arcs_vary ? shape->neighbours / 2 : 0;
    const size_t plane_bytes = (size_t)(size[X] * size[Y] * size[Z]) * sizeof(int32_t);
    size_t solver_bytes = 0; /* if the grid is too large for one, opening says so */
    hpgc_solver_bytes(shape, call, &solver_bytes);
    return (double)hpgc_footprint(call->account, solver_bytes) +
           2 * (double)hpgc_footprint(call->account, plane_bytes) +
           (double)planes * (double)plane_bytes + (double)tree->scratch_bytes;
}

hpgc_status hpgc_bounder_open(bounder *self, run *call, const hpgc_tree *tree,
                              const solver_shape *shape, int32_t ceiling)
{
    const int64_t *size = shape->size;
    *self = (bounder){.whole = {{0}, {size[X], size[Y], size[Z]}}, .ceiling = ceiling};
    const int64_t pixels = volume_of(&self->whole), edges = pixels * (shape->neighbours / 2);
    TRY(hpgc_solver_create(shape, call, &self->solver));
    TRY(ALLOCATE(call->account, pixels, self->terms.costs));
    TRY(ALLOCATE(call->account, pixels, self->given));
    TRY(ALLOCATE(call->account, size[Y] * size[Z], self->surplus));
    if (tree->scratch_bytes)
        TRY(hpgc_allocate(call->account, tree->scratch_bytes, 1, &self->terms.scratch));
    if (tree->arcs_vary)
        TRY(ALLOCATE(call->account, edges, self->terms.arcs));
    if (tree->arcs && tree->arcs_vary)
        memcpy(self->terms.arcs, tree->arcs, (size_t)edges * sizeof *tree->arcs);
    else if (tree->arcs)
        replace_arcs(self, call, tree->arcs);
    return hpgc_run_poll(call);
}

void hpgc_bounder_close(bounder *self)
{
    hpgc_release(self->solver);
    hpgc_release(self->terms.costs);
    hpgc_release(self->terms.arcs);
    hpgc_release(self->terms.scratch);
    hpgc_release(self->given);
    hpgc_release(self->surplus);
    *self = (bounder){0};
}

/* Returns the strip's surplus. Pixels are shifted one by one until `shifts` run out. */
static int64_t load_strip(bounder *self, span row, int64_t *shifts)
{
    const int64_t first = index_of(self->whole.high, row.at);
    const int32_t *costs = self->terms.costs + first, ceiling = self->ceiling;
    int32_t *given = self->given + first, change[STRIP_LENGTH], changed = 0;
    int64_t surplus = 0;
    for (int64_t i = 0; i < row.length; i++) {
        const int32_t raised = costs[i] > -ceiling ? costs[i] : -ceiling;
        const int32_t cost = raised < ceiling ? raised : ceiling;
        surplus += (uint32_t)(raised - costs[i]);
        change[i] = cost - given[i];
        changed += change[i] != 0;
        given[i] = cost;
    }
    *shifts -= changed;
    self->searched &= *shifts >= 0;
    if (changed && !self->searched)
        add_excesses(self->solver, row, change, 1);
    for (int64_t i = 0; changed && self->searched && i < row.length; i++, row.at[X]++)
        if (change[i])
            self->solver->class->shift(self->solver, row.at, PLANE_EXCESS, change[i]);
    return surplus;
}

void hpgc_bounder_load(bounder *self, run *call)
{
    const int64_t *size = self->whole.high, pixels = volume_of(&self->whole);
    const int64_t end = divide_up(clamp(self->terms.end, 0, pixels), size[X]);
    int64_t shifts = pixels / SHIFT_COST;
    if (self->terms.arcs)
        replace_arcs(self, call, self->terms.arcs);
    for (int64_t row = greater(self->terms.first, 0) / size[X]; row < end; row++) {
        int64_t surplus = 0;
        for (int64_t x = 0; x < size[X]; x += STRIP_LENGTH)
            surplus += load_strip(self, strip_at(size, row * size[X] + x), &shifts);
        self->all_surplus += surplus - self->surplus[row];
        self->surplus[row] = surplus;
        if (row % 64 == 0 && hpgc_run_cancelled(call, 0))
            return;
    }
}

int64_t hpgc_bounder_floor(const bounder *self)
{
    return self->terms.constant - self->all_surplus - hpgc_sweeps_deficit(self->solver);
}

hpgc_status hpgc_bounder_cut(bounder *self, run *call, int64_t enough)
{
    solver *flow = self->solver;
    const total spare = (total)self->terms.constant - self->all_surplus - enough;
    flow->tolerated = spare > 0 ? (int64_t)spare : 0;
    if (self->searched)
        return flow->class->solve_again(flow, call);
    self->searched = true;
    flow->class->filled(flow, &self->whole);
    return flow->class->solve(flow, call);
}

void hpgc_bounder_read(const bounder *self, uint8_t *labels)
{
    FOR_EACH_STRIP (row, self->whole.high) {
        int32_t sides[STRIP_LENGTH];
        get_row(self->solver, PLANE_SIDE, row, sides);
        for (int64_t i = 0; i < row.length; i++)
            *labels++ = sides[i] > 0;
    }
}
