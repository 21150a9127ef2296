#include "mpi/slab.h"

#include "runtime/status.h"

static hpgc_status fill_window(const window *part, void *peaks, piece_sums *sums)
{
    piece_sums own;
    TRY(hpgc_fill_solver(&part->grid, part->slab->call, peaks, &own));
    add_piece_sums(sums, own);
    return HPGC_OK;
}

static hpgc_status load(problem *base, run *call, intake *found)
{
    slab_problem *self = (slab_problem *)base;
    _Atomic uint64_t peaks[MAX_NEIGHBOURS] = {0};
    piece_sums sums;
    TRY(hpgc_agree(self->ranks, hpgc_solver_create(&base->shape, call, &base->solver)));
    TRY(hpgc_for_windows(self, fill_window, peaks, &sums));
    TRY(hpgc_combine(self->ranks, (void *)peaks, MAX_NEIGHBOURS, MPI_UINT64_T, MPI_MAX));
    *found = (intake){sums.cost, sums.deficit};
    hpgc_survey_peaks(base, peaks, found);
    return HPGC_OK;
}

static void release(problem *base)
{
    hpgc_faces_release(&((slab_problem *)base)->borders);
}

static hpgc_status check_window(const window *part, void *context, piece_sums *sums)
{
    (void)context, (void)sums;
    TRY(part->grid.base.class->check_arcs(&part->grid.base));
    return hpgc_check_terminals(&part->grid.base);
}

static hpgc_status check_capacities(const problem *base)
{
    return hpgc_for_windows((const slab_problem *)base, check_window, NULL, &(piece_sums){0});
}

static capacity_sample sample_of(const problem *base)
{
    return ((const slab_problem *)base)->sample;
}

static hpgc_status read_cut(const problem *base, run *call, uint8_t *labels, piece_sums *found)
{
    party *ranks = ((const slab_problem *)base)->ranks;
    TRY(hpgc_agree(ranks, HPGC_OK)); /* the last chance to fail with no label written */
    TRY(hpgc_read_cut(base, call, labels, found));
    return hpgc_add_up(ranks, found);
}

/* The labels are read again, with those of the slice on each side, which may be ghosts. */
static hpgc_status cost_window(const window *part, void *context, piece_sums *sums)
{
    const problem *base = &part->grid.base;
    const int axis = base->dimensions - 1, before = base->shape.open[0];
    int64_t size[AXES] = {base->shape.size[X], base->shape.size[Y], base->shape.size[Z]};
    const int64_t slice_nodes = base->nodes / size[axis];
    size[axis] += before + base->shape.open[1];
    uint8_t *labels;
    lanes sides;
    TRY(ALLOCATE(part->slab->call->account, slice_nodes * size[axis], labels));
    FOR_EACH_STRIP (row, size) {
        span own = row;
        own.at[axis] -= before;
        base->solver->class->get(base->solver, PLANE_SIDE, own, &sides);
        base->strips->labels(&sides, base->rule.lane_bits, (int)row.length,
                             labels + index_of(size, row.at));
    }
    amount cost = {0};
    const hpgc_status status = hpgc_cut_cost(base, context, labels + before * slice_nodes, &cost);
    hpgc_release(labels);
    add_amount(&sums->cost, cost);
    return status;
}

static hpgc_status cut_cost(const problem *base, run *call, const uint8_t *labels, amount *cost)
{
    (void)labels;
    piece_sums sums;
    TRY(hpgc_for_windows((const slab_problem *)base, cost_window, call, &sums));
    *cost = sums.cost;
    return HPGC_OK;
}

static const problem_class SLAB = {load,
                                   release,
                                   check_capacities,
                                   sample_of,
                                   .read_cut = read_cut,
                                   .cut_cost = cut_cost,
                                   .certify = hpgc_certify_slabs};

/* The same rows as one process would sample, so that reals get the same scale and the same cut. */
static hpgc_status take_sample(slab_problem *self)
{
    const problem *base = &self->base;
    const int axis = base->dimensions - 1;
    capacity_sample *seen = &self->sample;
    span row;
    for (int i = 0; (row = hpgc_row_to_sample(self->whole, i)).length; i++) {
        const int64_t slice = row.at[axis] - base->first_slice;
        if (slice < 0 || slice >= base->shape.size[axis])
            continue;
        window part;
        TRY(hpgc_open_window(self, slice, 1, &part));
        row.at[axis] = 0;
        hpgc_sample_grid_row(&part.grid, row, seen);
    }
    return hpgc_combine(self->ranks, seen, sizeof *seen / sizeof(double), MPI_DOUBLE, MPI_MAX);
}

hpgc_status hpgc_slab_problem_init(slab_problem *self, const hpgc_slab *given, party *ranks,
                                   run *call)
{
    *self = (slab_problem){{&SLAB}, given, ranks, call};
    grid_problem plain;
    TRY(hpgc_grid_problem_init(&plain, &given->grid.lattice, &call->options));
    TRY(hpgc_grid_problem_view(&plain, &(hpgc_grid){.arcs = (hpgc_array[MAX_NEIGHBOURS]){{0}}}));
    problem *base = &self->base;
    *base = plain.base;
    base->class = &SLAB;
    base->shape.open[0] = ranks->rank > 0;
    base->shape.open[1] = ranks->rank < ranks->size - 1;
    base->shape.border = ranks->size > 1 ? &self->borders.base : NULL;
    self->borders = hpgc_faces_of(ranks, &base->shape);

    memcpy(self->whole, base->shape.size, sizeof self->whole);
    int64_t *slices = &self->whole[base->dimensions - 1];
    TRY(hpgc_agree(ranks, HPGC_OK));
    MPI_Scan(slices, &base->first_slice, 1, MPI_INT64_T, MPI_SUM, ranks->ranks);
    base->first_slice -= *slices;
    TRY(hpgc_combine(ranks, slices, 1, MPI_INT64_T, MPI_SUM));

    window part;
    TRY(hpgc_open_window(self, 0, 1, &part));
    int widest = (int)part.grid.base.widest;
    TRY(hpgc_combine(ranks, &widest, 1, MPI_INT, MPI_MAX));
    base->widest = (hpgc_type)widest;
    return take_sample(self);
}
