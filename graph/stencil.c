/*
 * A stencil whose steps are all to adjacent nodes is part of a standard one, and keeps the fast
 * path. Longer steps and periodic axes make a list of edges. A mask is applied as values are read.
 */
#include "graph/stencil.h"

#include "runtime/status.h"

typedef struct source_grid {
    const hpgc_grid *given;
    prepared *made;
    run *call;
    const strip_kernel *strips;
    int64_t size[AXES], nodes, edges;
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

/* Arranges the grid's planes by the directions of a standard stencil, if they fit it. */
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

static void pack_mask(void *context, const box *piece, piece_sums *sums)
{
    const source_grid *from = context;
    numbers values;
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        uint8_t *kept = from->made->kept + index_of(from->size, row.at);
        read_numbers(from->strips, true, &from->mask, row, &values);
        for (int64_t i = 0; i < row.length; i++)
            kept[i] = values.real[i] != 0;
    }
}

static hpgc_status read_mask(source_grid *from)
{
    prepared *made = from->made;
    const int dimensions = from->given->lattice.dimensions;
    TRY(hpgc_plane_of(&from->given->mask, "mask", dimensions, from->size, &from->mask));
    TRY(ALLOCATE(from->call->account, from->nodes, made->kept));
    TRY(hpgc_plane_of(&(hpgc_array){made->kept, HPGC_UINT8}, "mask", dimensions, from->size,
                      &made->mask));
    return hpgc_for_pieces(from->call, "mask", from->size, pack_mask, from, NULL);
}

static const plane *mask_of(const prepared *made)
{
    return made->kept ? &made->mask : NULL;
}

static hpgc_status as_grid(const source_grid *from, int neighbours, const hpgc_array *arcs)
{
    hpgc_grid plain = *from->given;
    plain.lattice.neighbours = neighbours;
    plain.arcs = arcs;
    grid_problem *grid = &from->made->found.grid;
    TRY(hpgc_grid_problem_init(grid, &plain.lattice, &from->call->options));
    from->made->found.chosen = &grid->base;
    TRY(hpgc_grid_problem_view(grid, &plain));
    grid->base.source.mask = grid->base.sink.mask = mask_of(from->made);
    for (int k = 0; k < neighbours; k++)
        grid->arcs[k].mask = mask_of(from->made);
    return HPGC_OK;
}

static hpgc_status view_masked(const source_grid *from, const hpgc_array *array, plane *view)
{
    TRY(hpgc_plane_of(array, "capacities", from->given->lattice.dimensions, from->size, view));
    view->mask = mask_of(from->made);
    return HPGC_OK;
}

static hpgc_status copy_terminals(const source_grid *from, const hpgc_array *array, column *copy)
{
    const bool real = is_real(from->widest);
    plane given;
    numbers values;
    TRY(view_masked(from, array, &given));
    TRY(hpgc_column_move(from->call->account, from->call, copy, real ? HPGC_FLOAT64 : HPGC_INT64,
                         from->nodes));
    FOR_EACH_STRIP (row, from->size) {
        TRY(hpgc_run_poll(from->call));
        read_numbers(from->strips, real, &given, row, &values);
        hpgc_column_store(copy, index_of(from->size, row.at), &values, (int)row.length);
    }
    return HPGC_OK;
}

/* Shortens `tails` to a run whose heads are a run too. False if they are all off the grid. */
static bool find_heads(const source_grid *from, const int64_t step[AXES], span *tails, span *heads)
{
    bool inside = true;
    FOR_EACH_AXIS (axis) {
        const int64_t size = from->size[axis], at = tails->at[axis] + step[axis];
        heads->at[axis] = (at % size + size) % size;
        inside &= at == heads->at[axis] || wraps(from->given, axis);
    }
    heads->length = tails->length = lesser(tails->length, from->size[X] - heads->at[X]);
    return inside;
}

/* One direction's arcs, and those that are listed as their reverses. */
typedef struct direction {
    int64_t step[AXES];
    plane forth, back;
    bool listed; /* or else they are another direction's reverses, and need only be checked */
} direction;

static hpgc_status list_edges(source_grid *from, const direction *arcs, span tails, span heads)
{
    const bool real = is_real(from->widest);
    const strip both[] = {arcs_between(&arcs->forth, tails, heads),
                          arcs_between(&arcs->back, heads, tails)};
    edge_numbers edges;
    edges.length = (int)tails.length;
    for (int way = 0; way < 2; way++)
        read_strip(from->strips, real, &both[way], &edges.values[way]);
    hpgc_number_edges(&edges, index_of(from->size, tails.at), index_of(from->size, heads.at));
    for (int which = 0; which < LIST_COLUMNS; which++) {
        column *list = &from->made->list[which];
        const numbers *values = edge_column(&edges, which);
        TRY(column_hold(from->call->account, from->call, list, from->edges + edges.length,
                        hpgc_greatest_number(values, edges.length)));
        hpgc_column_store(list, from->edges, values, edges.length);
    }
    from->edges += edges.length;
    return HPGC_OK;
}

static hpgc_status take_row(source_grid *from, const direction *arcs, span tails)
{
    for (const int64_t end = tails.at[X] + tails.length; tails.at[X] < end;
         tails.at[X] += tails.length) {
        span heads;
        tails.length = end - tails.at[X];
        const bool inside = find_heads(from, arcs->step, &tails, &heads);
        if (inside || !from->given->clip)
            TRY(hpgc_check_arcs(from->strips,
                                arcs_between(&arcs->forth, tails, inside ? heads : tails),
                                from->given->lattice.dimensions, tails, arcs->step, !inside));
        if (inside && arcs->listed)
            TRY(list_edges(from, arcs, tails, heads));
    }
    return hpgc_run_poll(from->call);
}

/* The first direction with a step, or the count of directions. */
static int first_with(const hpgc_grid *grid, const int64_t step[AXES], int sign)
{
    int k = 0;
    for (int64_t own[AXES]; k < grid->lattice.neighbours; k++) {
        step_in(grid, k, own);
        if (own[X] == sign * step[X] && own[Y] == sign * step[Y] && own[Z] == sign * step[Z])
            break;
    }
    return k;
}

/* The first direction with each step shares its edges with the first that has the opposite one. */
static hpgc_status take_direction(source_grid *from, int k)
{
    const hpgc_grid *grid = from->given;
    direction arcs;
    step_in(grid, k, arcs.step);
    const int back = first_with(grid, arcs.step, -1);
    const bool paired =
        first_with(grid, arcs.step, 1) == k && back != k && back < grid->lattice.neighbours;
    arcs.listed = !paired || k < back;
    TRY(view_masked(from, &grid->arcs[k], &arcs.forth));
    TRY(view_masked(from, paired ? &grid->arcs[back] : &(hpgc_array){0}, &arcs.back));
    FOR_EACH_STRIP (row, from->size)
        TRY(take_row(from, &arcs, row));
    return HPGC_OK;
}

static hpgc_status as_network(source_grid *from)
{
    column *list = from->made->list, *terminals = from->made->terminals;
    list[0] = list[1] = empty_column(is_real(from->widest));
    list[2] = list[3] = empty_column(false);
    TRY(copy_terminals(from, &from->given->source, &terminals[0]));
    TRY(copy_terminals(from, &from->given->sink, &terminals[1]));
    for (int k = 0; k < from->given->lattice.neighbours; k++)
        TRY(take_direction(from, k));
    const hpgc_network network = {
        from->nodes,        from->edges,        array_of(&terminals[0]), array_of(&terminals[1]),
        array_of(&list[2]), array_of(&list[3]), array_of(&list[0]),      array_of(&list[1])};
    return hpgc_recognise(&from->made->found, &network, true, from->call);
}

static hpgc_status convert(source_grid *from)
{
    const hpgc_grid *grid = from->given;
    const int few = 2 * grid->lattice.dimensions, many = few == 4 ? 8 : 26;
    hpgc_array arcs[MAX_NEIGHBOURS];
    if (wraps(grid, X) || wraps(grid, Y) || wraps(grid, Z))
        return as_network(from);
    if (fit_stencil(grid, few, arcs))
        return as_grid(from, few, arcs);
    if (fit_stencil(grid, many, arcs))
        return as_grid(from, many, arcs);
    return as_network(from);
}

static hpgc_type wider(hpgc_type type, const hpgc_array *array)
{
    return array->data && array->type > type && hpgc_type_size(array->type) ? array->type : type;
}

hpgc_status hpgc_prepare_grid(prepared *self, const hpgc_grid *grid, run *call)
{
    *self = (prepared){0};
    source_grid from = {grid, self, call, strip_kernel_for(call->options.simd)};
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
    if (grid->mask.data)
        TRY(read_mask(&from));
    TRY(convert(&from));
    self->found.chosen->widest = from.widest; /* copies are doubles, whatever was given */
    return HPGC_OK;
}

void hpgc_prepared_release(prepared *self)
{
    hpgc_recognition_release(&self->found);
    hpgc_release(self->kept);
    for (int i = 0; i < LIST_COLUMNS; i++)
        hpgc_release(self->list[i].data);
    for (int i = 0; i < 2; i++)
        hpgc_release(self->terminals[i].data);
}
