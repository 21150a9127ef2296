/* Going through a slab's capacities a few slices at a time. */
#include <inttypes.h>

#include "mpi/slab.h"
#include "runtime/status.h"

enum { WINDOW_NODES = 1 << 21 }; /* that a reader is asked for: enough for many threads */

static solver *solver_of(const solver *relay)
{
    return ((const window *)relay)->slab->base.solver;
}

static void move_into_slab(const solver *relay, int64_t at[AXES])
{
    const window *self = (const window *)relay;
    at[self->grid.base.dimensions - 1] += self->first;
}

static void put(solver *relay, int which, span nodes, const void *values)
{
    move_into_slab(relay, nodes.at);
    solver_of(relay)->class->put(solver_of(relay), which, nodes, values);
}

static void get(const solver *relay, int which, span nodes, void *values)
{
    move_into_slab(relay, nodes.at);
    solver_of(relay)->class->get(solver_of(relay), which, nodes, values);
}

static void filled(solver *relay, const box *nodes)
{
    box moved = *nodes;
    move_into_slab(relay, moved.low);
    move_into_slab(relay, moved.high);
    solver_of(relay)->class->filled(solver_of(relay), &moved);
}

static const solver_class RELAY = {put, get, filled};

static hpgc_status read_slices(const slab_problem *self, int64_t first, int64_t count,
                               hpgc_grid *grid)
{
    hpgc_set_message("its reader failed");
    hpgc_run_stand_aside(true);
    const hpgc_status status = self->given->read(self->given->context, first, count, grid);
    hpgc_run_stand_aside(false);
    if (status != HPGC_OK)
        return FAIL(status, "cannot read slice %" PRId64 ": %s", self->base.first_slice + first,
                    hpgc_error_message());
    return HPGC_OK;
}

static void skip_slices(plane *view, int axis, int64_t count)
{
    view->data += count * view->stride[axis];
}

hpgc_status hpgc_open_window(const slab_problem *self, int64_t first, int64_t count, window *opened)
{
    const problem *slab = &self->base;
    const int axis = slab->dimensions - 1;
    hpgc_grid grid = self->given->grid;
    grid.lattice.shape[0] = count;
    *opened = (window){{&RELAY}, .slab = self, .first = first};
    TRY(hpgc_grid_problem_init(&opened->grid, &grid.lattice, &self->call->options));
    if (self->given->read)
        TRY(read_slices(self, first, count, &grid));
    if (!grid.arcs)
        return FAIL(HPGC_INVALID, "the grid's arcs are NULL");
    TRY(hpgc_grid_problem_view(&opened->grid, &grid));

    problem *base = &opened->grid.base;
    if (!self->given->read) {
        skip_slices(&base->source, axis, first);
        skip_slices(&base->sink, axis, first);
        for (int k = 0; k < slab->shape.neighbours; k++)
            skip_slices(&opened->grid.arcs[k], axis, first);
    }
    base->shape.open[0] = first > 0 || slab->shape.open[0];
    base->shape.open[1] = first + count < slab->shape.size[axis] || slab->shape.open[1];
    base->first_slice = slab->first_slice + first;
    base->rule = slab->rule;
    base->solver = &opened->relay;
    return HPGC_OK;
}

hpgc_status hpgc_for_windows(const slab_problem *self, window_visitor *visit, void *context,
                             piece_sums *sums)
{
    const int64_t slices = self->given->grid.lattice.shape[0];
    const int64_t wanted = WINDOW_NODES / (self->base.nodes / slices);
    const int64_t count = greater(1, wanted / SOLVER_ALIGNMENT) * SOLVER_ALIGNMENT;
    *sums = (piece_sums){0};
    for (int64_t first = 0; first < slices; first += count) {
        window part;
        TRY(hpgc_open_window(self, first, lesser(count, slices - first), &part));
        TRY(visit(&part, context, sums));
    }
    return hpgc_add_up(self->ranks, sums);
}
