#include "graph/grid_problem.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "runtime/status.h"

/* Far above any machine's memory, and low enough that no count of bytes can overflow. */
static const int64_t MAX_NODES = INT64_C(1) << 44;

/* The arcs in one direction from a row of nodes. */
typedef struct arc_row {
    span tails, heads; /* of those that stay in the grid */
    span leaving;      /* the tails of the rest */
} arc_row;

static arc_row arcs_from(const solver_shape *shape, span row, int k)
{
    arc_row arcs = {row, row, row};
    FOR_EACH_AXIS (axis) {
        const int step = step_of(shape->neighbours, k, axis);
        const int64_t head = arcs.heads.at[axis] += step;
        if (axis != X && (head < 0 || head == shape->size[axis]))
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
static int first_bad(const grid_problem *self, int k, span tails, bool leaving, double *value)
{
    if (!tails.length || (leaving && self->clip))
        return -1;
    double values[STRIP_LENGTH];
    const strip part = strip_of(&self->arcs[k], tails);
    self->base.strips->reals(&part, values);
    for (int i = 0; i < tails.length; i++)
        if (leaving ? values[i] != 0 : !(values[i] >= 0)) {
            *value = values[i];
            return i;
        }
    return -1;
}

static hpgc_status check_span(const grid_problem *self, int k, span tails, bool leaving)
{
    double value;
    const int bad = first_bad(self, k, tails, leaving, &value);
    if (bad < 0)
        return HPGC_OK;
    const int neighbours = self->base.shape.neighbours, dimensions = self->base.dimensions;
    const int64_t step[AXES] = {step_of(neighbours, k, X), step_of(neighbours, k, Y),
                                step_of(neighbours, k, Z)};
    tails.at[X] += bad;
    return FAIL(HPGC_INVALID, "the arc from node %s in direction %d %s has capacity %g, but %s",
                hpgc_position(dimensions, tails.at).text, k, hpgc_position(dimensions, step).text,
                value, leaving ? "it leaves the grid and must have 0" : "must have 0 or more");
}

static hpgc_status check_arcs(const problem *base)
{
    const grid_problem *self = (const grid_problem *)base;
    for (int k = 0; k < base->shape.neighbours; k++)
        FOR_EACH_STRIP (row, base->shape.size) {
            const arc_row arcs = arcs_from(&base->shape, row, k);
            TRY(check_span(self, k, arcs.tails, false));
            TRY(check_span(self, k, arcs.leaving, true));
        }
    return HPGC_OK;
}

typedef struct loading {
    const grid_problem *self;
    _Atomic uint64_t peaks[MAX_NEIGHBOURS];
} loading;

static void survey(const loading *so_far, intake *found)
{
    const problem *base = &so_far->self->base;
    found->peak = 0;
    found->demand = 0;
    for (int k = 0; k < base->shape.neighbours; k++) {
        const uint64_t peak = so_far->peaks[k], ceiling = (uint64_t)base->rule.ceiling;
        found->peak = peak > found->peak ? peak : found->peak;
        found->demand += peak < ceiling ? peak : ceiling;
    }
}

static void load_piece(void *context, const box *piece, piece_sums *sums)
{
    loading *shared = context;
    const grid_problem *self = shared->self;
    const problem *base = &self->base;
    intake so_far;
    survey(shared, &so_far);
    if (so_far.demand >= excess_ceiling(base->rule.lane_bits))
        return;
    lanes values;
    for (int k = 0; k < base->shape.neighbours; k++)
        FOR_EACH_ROW (row, piece) {
            const arc_row arcs = arcs_from(&base->shape, row, k);
            if (arcs.tails.length) {
                const strip given = strip_of(&self->arcs[k], arcs.tails);
                raise_peak(&shared->peaks[k], base->strips->arcs(&given, &base->rule, &values));
                base->solver->class->put(base->solver, k, arcs.tails, &values);
            }
            if (first_bad(self, k, arcs.leaving, true, &(double){0}) >= 0)
                raise_peak(&shared->peaks[k], BAD_ARC);
        }
    hpgc_load_terminals(base, piece, sums);
}

static hpgc_status load(problem *base, run *call, intake *found)
{
    loading shared = {(grid_problem *)base};
    piece_sums sums;
    TRY(hpgc_solver_create(&base->shape, call, &base->solver));
    TRY(hpgc_for_pieces(call, "load", base->shape.size, load_piece, &shared, &sums));
    *found = (intake){sums.cost, sums.deficit};
    survey(&shared, found);
    return HPGC_OK;
}

static double sample_arcs(const problem *base)
{
    double greatest = 0;
    for (int k = 0; k < base->shape.neighbours; k++)
        greatest = fmax(greatest, hpgc_sample_plane(base, &((const grid_problem *)base)->arcs[k],
                                                    base->shape.size));
    return greatest;
}

typedef struct costing {
    const grid_problem *self;
    const uint8_t *labels;
} costing;

static void cost_piece(void *context, const box *piece, piece_sums *sums)
{
    const costing *given = context;
    const problem *base = &given->self->base;
    uint8_t cut[STRIP_LENGTH];
    for (int k = 0; k < base->shape.neighbours; k++)
        FOR_EACH_ROW (row, piece) {
            const arc_row arcs = arcs_from(&base->shape, row, k);
            if (!arcs.tails.length)
                continue;
            const uint8_t *tails = given->labels + index_of(base->shape.size, arcs.tails.at);
            const uint8_t *heads = given->labels + index_of(base->shape.size, arcs.heads.at);
            for (int64_t i = 0; i < arcs.tails.length; i++)
                cut[i] = heads[i] & ~tails[i];
            const strip capacities = strip_of(&given->self->arcs[k], arcs.tails);
            hpgc_add_cut(base, &capacities, cut, &sums->cost);
        }
}

static hpgc_status cut_arcs(const problem *base, run *call, const uint8_t *labels, amount *cost)
{
    piece_sums sums;
    TRY(hpgc_for_pieces(call, "cost", base->shape.size, cost_piece,
                        &(costing){(const grid_problem *)base, labels}, &sums));
    *cost = sums.cost;
    return HPGC_OK;
}

/* Capacity less residual, in lanes. False if a residual is negative. */
static bool read_flows(const grid_problem *self, int k, span tails, int64_t *flows)
{
    const problem *base = &self->base;
    lanes values;
    int64_t residuals[STRIP_LENGTH];
    const strip given = strip_of(&self->arcs[k], tails);
    const strip narrow = strip_of_lanes(&values, base->rule.lane_bits, tails.length);
    base->strips->arcs(&given, &base->rule, &values);
    base->strips->integers(&narrow, flows);
    base->solver->class->get(base->solver, k, tails, &values);
    base->strips->integers(&narrow, residuals);
    bool feasible = true;
    for (int i = 0; i < tails.length; i++) {
        feasible &= residuals[i] >= 0;
        flows[i] -= residuals[i];
    }
    return feasible;
}

static bool outflow(const problem *base, span nodes, int64_t *out)
{
    const grid_problem *self = (const grid_problem *)base;
    int64_t forth[STRIP_LENGTH], back[STRIP_LENGTH];
    bool feasible = true;
    memset(out, 0, (size_t)nodes.length * sizeof *out);
    for (int k = 0; k < base->shape.neighbours; k++) {
        const arc_row arcs = arcs_from(&base->shape, nodes, k);
        if (!arcs.tails.length)
            continue;
        feasible &= read_flows(self, k, arcs.tails, forth);
        feasible &= read_flows(self, opposite_of(base->shape.neighbours, k), arcs.heads, back);
        for (int i = 0; i < arcs.tails.length; i++) {
            feasible &= forth[i] == -back[i];
            out[arcs.tails.at[X] - nodes.at[X] + i] += forth[i];
        }
    }
    return feasible;
}

static const problem_class GRID = {load, check_arcs, sample_arcs, cut_arcs, outflow};

hpgc_status hpgc_grid_problem_init(grid_problem *self, const hpgc_lattice *lattice,
                                   const hpgc_options *options)
{
    if (!lattice)
        return FAIL(HPGC_INVALID, "the grid is NULL");
    const int dimensions = lattice->dimensions, neighbours = lattice->neighbours;
    if (!(dimensions == 2 && (neighbours == 4 || neighbours == 8)) &&
        !(dimensions == 3 && (neighbours == 6 || neighbours == 26)))
        return FAIL(HPGC_INVALID,
                    "a grid has 4 or 8 neighbours in 2D and 6 or 26 in 3D, not %d in %dD",
                    neighbours, dimensions);
    const hpgc_scheduler scheduler =
        options && options->scheduler ? options->scheduler : HPGC_SCHEDULER_SWEEP;
    problem base = {&GRID, {{1, 1, 1}, neighbours, 0, scheduler}, dimensions, 1, neighbours};
    for (int axis = 0; axis < dimensions; axis++) {
        const int64_t size = base.shape.size[axis] = lattice->shape[dimensions - 1 - axis];
        if (size < 1)
            return FAIL(HPGC_INVALID, "axis %d of the grid has size %" PRId64 ", not 1 or more",
                        dimensions - 1 - axis, size);
        if (size > MAX_NODES / base.nodes)
            return FAIL(HPGC_TOO_LARGE, "the grid is too large: it has over 2^44 nodes");
        base.nodes *= size;
    }
    self->base = base;
    return HPGC_OK;
}

hpgc_status hpgc_grid_problem_view(grid_problem *self, const hpgc_grid *grid)
{
    problem *base = &self->base;
    if (!grid->arcs)
        return FAIL(HPGC_INVALID, "the grid's arcs are NULL");
    TRY(hpgc_problem_plane(base, &grid->source, "source", base->shape.size, &base->source));
    TRY(hpgc_problem_plane(base, &grid->sink, "sink", base->shape.size, &base->sink));
    for (int k = 0; k < base->shape.neighbours; k++)
        TRY(hpgc_problem_plane(base, &grid->arcs[k], "arcs", base->shape.size, &self->arcs[k]));
    self->clip = grid->clip;
    return HPGC_OK;
}
