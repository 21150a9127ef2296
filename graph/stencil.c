/*
 * A stencil whose steps are all to adjacent nodes is part of a standard one, and keeps the fast
 * path; a mask then costs a copy of the planes, in as few bits as they need. Longer steps and
 * periodic axes make a list of edges.
 */
#include "graph/stencil.h"

#include "runtime/status.h"

typedef struct source_grid {
    const hpgc_grid *given;
    run *call;
    const strip_kernel *strips;
    int64_t size[AXES], nodes;
    plane mask;
    hpgc_type widest;
} source_grid;

static void step_in(const hpgc_grid *grid, int k, int64_t step[AXES])
{
    const int dimensions = grid->lattice.dimensions;
    FOR_EACH_AXIS (axis)
        step[axis] = axis >= dimensions ? 0
                     : grid->offsets    ? grid->offsets[k * dimensions + dimensions - 1 - axis]
                                        : step_of(grid->lattice.neighbours, k, axis);
}

/*
 * Arranges the grid's planes by the directions of a standard stencil. False if they do not fit it.
 */
static bool fit_stencil(const hpgc_grid *grid, int neighbours, hpgc_array arcs[MAX_NEIGHBOURS])
{
    bool used[MAX_NEIGHBOURS] = {0};
    for (int k = 0; k < neighbours; k++)
        arcs[k] = (hpgc_array){0};
    for (int k = 0; k < grid->lattice.neighbours; k++) {
        int64_t step[AXES];
        step_in(grid, k, step);
        const int standard = direction_of(neighbours, step);
        if (standard < 0 || used[standard])
            return false;
        used[standard] = true;
        arcs[standard] = grid->arcs[k];
    }
    return true;
}

static bool wraps(const hpgc_grid *grid, int axis)
{
    return axis < grid->lattice.dimensions && grid->periodic[grid->lattice.dimensions - 1 - axis];
}

/* Moves `at` by `step`. False if that leaves the grid. */
static bool take_step(const source_grid *from, const int64_t step[AXES], int64_t at[AXES])
{
    FOR_EACH_AXIS (axis) {
        at[axis] += step[axis];
        if (at[axis] >= 0 && at[axis] < from->size[axis])
            continue;
        if (!wraps(from->given, axis))
            return false;
        at[axis] = (at[axis] % from->size[axis] + from->size[axis]) % from->size[axis];
    }
    return true;
}

static bool is_kept(const source_grid *from, const uint8_t *kept, const int64_t at[AXES])
{
    return !kept || kept[index_of(from->size, at)];
}

static hpgc_status read_mask(const source_grid *from, uint8_t **kept)
{
    numbers values;
    TRY(ALLOCATE(from->call->account, from->nodes, *kept));
    FOR_EACH_STRIP (row, from->size) {
        read_numbers(from->strips, true, &from->mask, row, &values);
        for (int i = 0; i < row.length; i++)
            (*kept)[index_of(from->size, row.at) + i] = values.real[i] != 0;
        TRY(hpgc_run_poll(from->call));
    }
    return HPGC_OK;
}

/* Where a plane's values go: to the same nodes of a column, or on to the end of a list of edges. */
typedef struct destination {
    column *values, *tails, *heads;
    int64_t edges;
} destination;

static hpgc_status store(run *call, column *values, int64_t i, number value)
{
    TRY(column_hold(call->account, call, values, i + 1, value));
    column_set(values, i, value);
    return HPGC_OK;
}

static hpgc_status append_edge(const source_grid *from, int64_t tail, int64_t head, number value,
                               destination *to)
{
    TRY(store(from->call, to->tails, to->edges, (number){tail}));
    TRY(store(from->call, to->heads, to->edges, (number){head}));
    return store(from->call, to->values, to->edges++, value);
}

static hpgc_status copy_value(const source_grid *from, const uint8_t *kept, const int64_t at[AXES],
                              const int64_t *step, number value, destination *to)
{
    const bool real = is_real(from->widest);
    int64_t head[AXES] = {at[X], at[Y], at[Z]};
    const bool inside = !step || take_step(from, step, head);
    const double shown = value_of(real, value);
    if (shown == 0 || !is_kept(from, kept, at) ||
        (inside ? !is_kept(from, kept, head) : from->given->clip))
        return HPGC_OK;
    if (step && !(inside && shown > 0))
        return hpgc_bad_arc(from->given->lattice.dimensions, at, step, shown, !inside);
    if (to->tails)
        return append_edge(from, index_of(from->size, at), index_of(from->size, head), value, to);
    return store(from->call, to->values, index_of(from->size, at), value);
}

/* Copies what the mask leaves of a plane of terminals, or of arcs with the given step. */
static hpgc_status copy_plane(const source_grid *from, const uint8_t *kept, const hpgc_array *array,
                              const int64_t *step, destination *to)
{
    plane values;
    numbers strip_values;
    TRY(hpgc_plane_of(array, "capacities", from->given->lattice.dimensions, from->size, &values));
    if (!to->tails) {
        *to->values = empty_column(is_real(from->widest));
        TRY(column_hold(from->call->account, from->call, to->values, from->nodes, (number){0}));
    }
    FOR_EACH_STRIP (row, from->size) {
        read_numbers(from->strips, is_real(from->widest), &values, row, &strip_values);
        for (int i = 0; i < row.length; i++)
            TRY(copy_value(from, kept, (int64_t[]){row.at[X] + i, row.at[Y], row.at[Z]}, step,
                           strip_values.each[i], to));
        TRY(hpgc_run_poll(from->call));
    }
    return HPGC_OK;
}

static hpgc_status copy_terminals(prepared *self, const source_grid *from, const uint8_t *kept)
{
    TRY(copy_plane(from, kept, &from->given->source, NULL, &(destination){&self->owned[0]}));
    return copy_plane(from, kept, &from->given->sink, NULL, &(destination){&self->owned[1]});
}

static hpgc_status as_grid(prepared *self, const source_grid *from, const uint8_t *kept,
                           int neighbours, hpgc_array *arcs)
{
    hpgc_grid plain = *from->given;
    plain.lattice.neighbours = neighbours;
    plain.offsets = NULL;
    plain.arcs = arcs;
    if (kept) {
        TRY(copy_terminals(self, from, kept));
        plain.source = array_of(&self->owned[0]);
        plain.sink = array_of(&self->owned[1]);
    }
    for (int k = 0; kept && k < neighbours; k++) {
        int64_t step[AXES];
        step_in(&plain, k, step);
        TRY(copy_plane(from, kept, &arcs[k], step, &(destination){&self->owned[2 + k]}));
        arcs[k] = array_of(&self->owned[2 + k]);
    }
    TRY(hpgc_grid_problem_init(&self->found.grid, &plain.lattice, &from->call->options));
    self->found.chosen = &self->found.grid.base;
    return hpgc_grid_problem_view(&self->found.grid, &plain);
}

static hpgc_status as_network(prepared *self, const source_grid *from, const uint8_t *kept)
{
    column *owned = self->owned;
    destination list = {&owned[2], &owned[3], &owned[4]};
    owned[2] = empty_column(is_real(from->widest));
    owned[3] = owned[4] = empty_column(false);
    TRY(copy_terminals(self, from, kept));
    for (int k = 0; k < from->given->lattice.neighbours; k++) {
        int64_t step[AXES];
        step_in(from->given, k, step);
        TRY(copy_plane(from, kept, &from->given->arcs[k], step, &list));
    }
    const hpgc_network network = {from->nodes,          list.edges,           array_of(&owned[0]),
                                  array_of(&owned[1]),  array_of(list.tails), array_of(list.heads),
                                  array_of(list.values)};
    return hpgc_recognise(&self->found, &network, true, from->call);
}

static hpgc_status convert(prepared *self, const source_grid *from, const uint8_t *kept)
{
    const hpgc_grid *grid = from->given;
    const int few = 2 * grid->lattice.dimensions, many = few == 4 ? 8 : 26;
    hpgc_array arcs[MAX_NEIGHBOURS];
    if (wraps(grid, X) || wraps(grid, Y) || wraps(grid, Z))
        return as_network(self, from, kept);
    if (fit_stencil(grid, few, arcs))
        return as_grid(self, from, kept, few, arcs);
    if (fit_stencil(grid, many, arcs))
        return as_grid(self, from, kept, many, arcs);
    return as_network(self, from, kept);
}

static hpgc_type wider(hpgc_type type, const hpgc_array *array)
{
    return array->data && array->type > type && hpgc_type_size(array->type) ? array->type : type;
}

hpgc_status hpgc_prepare_grid(prepared *self, const hpgc_grid *grid, run *call)
{
    *self = (prepared){0};
    source_grid from = {grid, call, strip_kernel_for(call->options.simd)};
    TRY(hpgc_count_nodes(&grid->lattice, from.size, &from.nodes));
    if (!grid->offsets)
        TRY(hpgc_check_stencil(&grid->lattice));
    if (grid->lattice.neighbours < 0 || (grid->lattice.neighbours && !grid->arcs))
        return FAIL(HPGC_INVALID, "the grid has no arcs for its %d directions",
                    grid->lattice.neighbours);
    from.widest = wider(wider(HPGC_INT32, &grid->source), &grid->sink);
    for (int k = 0; k < grid->lattice.neighbours; k++)
        from.widest = wider(from.widest, &grid->arcs[k]);
    if (grid->single_precision && is_real(from.widest))
        from.widest = HPGC_FLOAT32;
    TRY(hpgc_plane_of(&grid->mask, "mask", grid->lattice.dimensions, from.size, &from.mask));

    uint8_t *kept = NULL;
    hpgc_status status = grid->mask.data ? read_mask(&from, &kept) : HPGC_OK;
    if (status == HPGC_OK)
        status = convert(self, &from, kept);
    hpgc_release(kept);
    if (status == HPGC_OK)
        self->found.chosen->widest = from.widest; /* the copies are doubles, whatever was given */
    return status;
}

void hpgc_prepared_release(prepared *self)
{
    hpgc_recognition_release(&self->found);
    for (int i = 0; i < OWNED_PLANES; i++)
        hpgc_release(self->owned[i].data);
}
