#include "graph/grid_problem.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/status.h"

arc_row hpgc_arcs_from(const solver_shape *shape, span row, int k)
{
    arc_row arcs = {row, row, row};
    FOR_EACH_AXIS (axis) {
        const int step = step_of(shape->neighbours, k, axis);
        const int64_t head = arcs.heads.at[axis] += step;
        const bool open = axis == dimensions_of(shape->neighbours) - 1 && shape->open[head >= 0];
        if (axis != X && !open && (head < 0 || head == shape->size[axis]))
            arcs.tails.length = 0;
    }
    if (arcs.tails.length && arcs.heads.at[X] < 0) {
        arcs.tails.at[X]++;
        arcs.heads.at[X]++;
        arcs.tails.length--;
    } else if (arcs.tails.length) {
        arcs.tails.length = lesser(row.length, shape->size[X] - arcs.heads.at[X]);
        arcs.leaving.at[X] += arcs.tails.length;
    }
    arcs.heads.length = arcs.tails.length;
    arcs.leaving.length -= arcs.tails.length;
    return arcs;
}

/* The first of some arcs that is negative or NaN, or that is not 0 if it is `leaving`; or -1. */
static int first_bad(const strip_kernel *strips, const strip *arcs, bool leaving, double *value)
{
    double values[STRIP_LENGTH];
    strips->reals(arcs, values);
    for (int i = 0; i < arcs->length; i++)
        if (leaving ? values[i] != 0 : !(values[i] >= 0)) {
            *value = values[i];
            return i;
        }
    return -1;
}

static bool any_leave(const grid_problem *self, int k, span leaving)
{
    if (!leaving.length || self->clip)
        return false;
    const strip arcs = strip_of(&self->arcs[k], leaving);
    return first_bad(self->base.strips, &arcs, true, &(double){0}) >= 0;
}

hpgc_status hpgc_check_arcs(const strip_kernel *strips, strip arcs, int dimensions, span tails,
                            const int64_t step[AXES], bool leaving)
{
    double capacity;
    const int bad = first_bad(strips, &arcs, leaving, &capacity);
    if (bad < 0)
        return HPGC_OK;
    tails.at[X] += bad;
    return FAIL(HPGC_INVALID, "the arc from node %s in direction %s has capacity %g, but %s",
                hpgc_position(dimensions, tails.at).text, hpgc_position(dimensions, step).text,
                capacity, leaving ? "it leaves the grid and must have 0" : "must have 0 or more");
}

static hpgc_status check_span(const grid_problem *self, int k, arc_row row, bool leaving)
{
    const problem *base = &self->base;
    span tails = leaving ? row.leaving : row.tails;
    if (!tails.length || (leaving && self->clip))
        return HPGC_OK;
    const strip arcs = arcs_between(&self->arcs[k], tails, leaving ? tails : row.heads);
    const int neighbours = base->shape.neighbours;
    const int64_t step[AXES] = {step_of(neighbours, k, X), step_of(neighbours, k, Y),
                                step_of(neighbours, k, Z)};
    tails.at[base->dimensions - 1] += base->first_slice;
    return hpgc_check_arcs(base->strips, arcs, dimensions_of(neighbours), tails, step, leaving);
}

bool hpgc_has_leaving_arcs(const grid_problem *self)
{
    for (int k = 0; k < self->base.shape.neighbours; k++)
        FOR_EACH_STRIP (row, self->base.shape.size)
            if (any_leave(self, k, hpgc_arcs_from(&self->base.shape, row, k).leaving))
                return true;
    return false;
}

static hpgc_status check_arcs(const problem *base)
{
    const grid_problem *self = (const grid_problem *)base;
    for (int k = 0; k < base->shape.neighbours; k++)
        FOR_EACH_STRIP (row, base->shape.size) {
            const arc_row arcs = hpgc_arcs_from(&base->shape, row, k);
            TRY(check_span(self, k, arcs, false));
            TRY(check_span(self, k, arcs, true));
        }
    return HPGC_OK;
}

enum { CACHED_NODES = 1 << 19 }; /* with fewer, the capacities are likely to be in some cache */

typedef struct loading {
    const grid_problem *self;
    _Atomic uint64_t *peaks;
} loading;

void hpgc_survey_peaks(const problem *base, const _Atomic uint64_t *peaks, intake *found)
{
    found->peak = 0;
    found->demand = 0;
    for (int k = 0; k < base->shape.neighbours; k++) {
        const uint64_t peak = peaks[k], ceiling = (uint64_t)base->rule.ceiling;
        found->peak = peak > found->peak ? peak : found->peak;
        found->demand += peak < ceiling ? peak : ceiling;
    }
}

static bool fits_lanes(const loading *so_far)
{
    intake found;
    hpgc_survey_peaks(&so_far->self->base, so_far->peaks, &found);
    return found.demand < excess_ceiling(so_far->self->base.rule.lane_bits);
}

static void load_piece(void *context, const box *piece, piece_sums *sums)
{
    loading *shared = context;
    const grid_problem *self = shared->self;
    const problem *base = &self->base;
    if (!fits_lanes(shared))
        return;
    lanes values;
    for (int k = 0; k < base->shape.neighbours; k++)
        FOR_EACH_ROW (row, piece) {
            const arc_row arcs = hpgc_arcs_from(&base->shape, row, k);
            if (base->nodes > CACHED_NODES)
                prefetch_strip(k + 1 < base->shape.neighbours ? &self->arcs[k + 1] : &base->source,
                               row);
            if (arcs.tails.length) {
                const strip given = arcs_between(&self->arcs[k], arcs.tails, arcs.heads);
                raise_peak(&shared->peaks[k], base->strips->arcs(&given, &base->rule, &values));
                base->solver->class->put(base->solver, k, arcs.tails, &values);
            }
            if (any_leave(self, k, arcs.leaving))
                raise_peak(&shared->peaks[k], BAD_ARC);
        }
    if (fits_lanes(shared))
        hpgc_load_terminals(base, piece, sums);
}

hpgc_status hpgc_fill_solver(const grid_problem *self, run *call, _Atomic uint64_t *peaks,
                             piece_sums *sums)
{
    return hpgc_for_pieces(call, "load", self->base.shape.size, load_piece, &(loading){self, peaks},
                           sums);
}

static hpgc_status load(problem *base, run *call, intake *found)
{
    _Atomic uint64_t peaks[MAX_NEIGHBOURS] = {0};
    piece_sums sums;
    TRY(hpgc_solver_create(&base->shape, call, &base->solver));
    TRY(hpgc_fill_solver((grid_problem *)base, call, peaks, &sums));
    *found = (intake){sums.cost, sums.deficit};
    hpgc_survey_peaks(base, peaks, found);
    return HPGC_OK;
}

void hpgc_sample_grid_row(const grid_problem *self, span row, capacity_sample *seen)
{
    const problem *base = &self->base;
    for (int k = 0; k < base->shape.neighbours; k++) {
        const arc_row arcs = hpgc_arcs_from(&base->shape, row, k);
        if (arcs.tails.length)
            hpgc_sample_strip(base->strips, arcs_between(&self->arcs[k], arcs.tails, arcs.heads),
                              true, seen);
    }
    hpgc_sample_strip(base->strips, strip_of(&base->source, row), false, seen);
    hpgc_sample_strip(base->strips, strip_of(&base->sink, row), false, seen);
}

static capacity_sample take_sample(const problem *base)
{
    capacity_sample seen = {0};
    span row;
    for (int i = 0; (row = hpgc_row_to_sample(base->shape.size, i)).length; i++)
        hpgc_sample_grid_row((const grid_problem *)base, row, &seen);
    return seen;
}

static void cost_piece(void *context, const box *piece, piece_sums *sums)
{
    const labelling *given = context;
    const problem *base = given->self;
    const grid_problem *self = (const grid_problem *)base;
    uint8_t cut[STRIP_LENGTH];
    for (int k = 0; k < base->shape.neighbours; k++)
        FOR_EACH_ROW (row, piece) {
            const arc_row arcs = hpgc_arcs_from(&base->shape, row, k);
            if (!arcs.tails.length)
                continue;
            const uint8_t *tails = given->labels + index_of(base->shape.size, arcs.tails.at);
            const uint8_t *heads = given->labels + index_of(base->shape.size, arcs.heads.at);
            uint8_t any = 0;
            for (int64_t i = 0; i < arcs.tails.length; i++)
                any |= cut[i] = heads[i] & ~tails[i];
            if (!any)
                continue;
            if (k + 1 < base->shape.neighbours)
                prefetch_strip(&self->arcs[k + 1], row);
            const strip capacities = arcs_between(&self->arcs[k], arcs.tails, arcs.heads);
            hpgc_add_cut(base, &capacities, cut, &sums->cost);
        }
}

void hpgc_read_arcs(const grid_problem *self, int k, span tails, int64_t *capacities,
                    int64_t *residuals)
{
    const problem *base = &self->base;
    span heads = tails;
    FOR_EACH_AXIS (axis)
        heads.at[axis] += step_of(base->shape.neighbours, k, axis);
    const strip given = arcs_between(&self->arcs[k], tails, heads);
    lanes values;
    base->strips->arcs(&given, &base->rule, &values);
    hpgc_widen(base, &values, tails.length, capacities);
    base->solver->class->get(base->solver, k, tails, &values);
    hpgc_widen(base, &values, tails.length, residuals);
}

static void find_arcs(const problem *base, int64_t edge, int64_t arcs[2])
{
    arcs[0] = base->shape.neighbours / 2 + edge / base->nodes;
    arcs[1] = opposite_of(base->shape.neighbours, (int)arcs[0]);
}

/* Reads a run of edges that all stay in the grid, or that all leave it. */
static void read_edges(const problem *base, int64_t first, edge_states *out)
{
    int64_t k[2];
    find_arcs(base, first, k);
    const int64_t tail = first % base->nodes;
    const arc_row arcs = hpgc_arcs_from(&base->shape, strip_at(base->shape.size, tail), (int)k[0]);
    const bool staying = arcs.tails.length && index_of(base->shape.size, arcs.tails.at) == tail;
    const int64_t stride =
        staying ? stride_of(base->shape.size, base->shape.neighbours, (int)k[0]) : 0;
    out->length = (int)(staying ? arcs.tails : arcs.leaving).length;
    for (int way = 0; way < 2; way++) {
        for (int i = 0; i < out->length; i++) {
            out->ends[way][i] = tail + i + way * stride;
            out->capacities[way][i] = out->residuals[way][i] = 0;
        }
        if (staying)
            hpgc_read_arcs((const grid_problem *)base, (int)k[way], way ? arcs.heads : arcs.tails,
                           out->capacities[way], out->residuals[way]);
    }
}

static const problem_class GRID = {
    load,       NULL,      check_arcs,    take_sample,   cost_piece,
    read_edges, find_arcs, hpgc_read_cut, hpgc_cut_cost, hpgc_certify_flow};

hpgc_status hpgc_count_nodes(const hpgc_lattice *lattice, int64_t size[AXES], int64_t *nodes)
{
    if (!lattice)
        return FAIL(HPGC_INVALID, "the lattice is NULL");
    const int dimensions = lattice->dimensions;
    if (dimensions != 2 && dimensions != 3)
        return FAIL(HPGC_INVALID, "a grid has 2 or 3 dimensions, not %d", dimensions);
    *nodes = size[Z] = 1;
    for (int axis = 0; axis < dimensions; axis++) {
        size[axis] = lattice->shape[dimensions - 1 - axis];
        if (size[axis] < 1)
            return FAIL(HPGC_INVALID, "axis %d of the grid has size %" PRId64 ", not 1 or more",
                        dimensions - 1 - axis, size[axis]);
        if (size[axis] > MAX_ELEMENTS / *nodes)
            return FAIL(HPGC_TOO_LARGE, "the grid is too large: it has over 2^44 nodes");
        *nodes *= size[axis];
    }
    return HPGC_OK;
}

hpgc_status hpgc_check_stencil(const hpgc_lattice *lattice)
{
    const int dimensions = lattice->dimensions, neighbours = lattice->neighbours;
    if (neighbours == 2 * dimensions || neighbours == (dimensions == 2 ? 8 : 26))
        return HPGC_OK;
    return FAIL(HPGC_INVALID, "a grid has 4 or 8 neighbours in 2D and 6 or 26 in 3D, not %d in %dD",
                neighbours, dimensions);
}

hpgc_status hpgc_grid_problem_init(grid_problem *self, const hpgc_lattice *lattice,
                                   const hpgc_options *options)
{
    problem base = {&GRID, .strips = strip_kernel_for(options->simd)};
    TRY(hpgc_count_nodes(lattice, base.shape.size, &base.nodes));
    TRY(hpgc_check_stencil(lattice));
    base.dimensions = lattice->dimensions;
    base.degree = base.shape.neighbours = lattice->neighbours;
    base.edges = base.nodes * (lattice->neighbours / 2);
    base.shape.scheduler = options->scheduler ? options->scheduler : HPGC_SCHEDULER_SWEEP;
    memcpy(base.arc_space, base.shape.size, sizeof base.arc_space);
    self->base = base;
    return HPGC_OK;
}

hpgc_status hpgc_grid_problem_view(grid_problem *self, const hpgc_grid *grid)
{
    problem *base = &self->base;
    TRY(hpgc_problem_plane(base, &grid->source, "source", base->shape.size, &base->source));
    TRY(hpgc_problem_plane(base, &grid->sink, "sink", base->shape.size, &base->sink));
    for (int k = 0; k < base->shape.neighbours; k++)
        TRY(hpgc_problem_plane(base, &grid->arcs[k], "arcs", base->shape.size, &self->arcs[k]));
    self->clip = grid->clip;
    return HPGC_OK;
}
