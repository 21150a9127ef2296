/*
 * Copies a model's costs. The first pass assumes the narrowest type and notes the ranges; only a
 * model that turns out to need a wider one, or has infinite costs, is copied again.
 */
#include <inttypes.h>

#include "energy/field.h"
#include "graph/column.h"
#include "runtime/status.h"

static const cost_range NO_COSTS = {INFINITY, -INFINITY, INFINITY};

typedef struct ranges {
    cost_range unary, table, weights, label_costs;
} ranges;

static void join(cost_range *range, const cost_range *more)
{
    *range = (cost_range){fmin(range->least, more->least), fmax(range->greatest, more->greatest),
                          fmin(range->least_positive, more->least_positive),
                          range->infinite || more->infinite, range->bad || more->bad};
}

static double magnitude_of(const cost_range *range)
{
    return fmax(0, fmax(-range->least, range->greatest));
}

static void copy_strip(const field *self, const plane *from, span part, number infinity, char *to,
                       cost_range *range)
{
    numbers values;
    read_numbers(strip_kernel_for(self->call->options.simd), self->real, from, part, &values);
    self->kernel->store(values.each, part.length, infinity, to, range);
}

static hpgc_status view_unary(const field *self, int label, plane *view)
{
    const hpgc_array *unary = &self->model->unary;
    if (self->model->fill_unary)
        return hpgc_plane_of(&(hpgc_array){self->filled, unary->type}, "unary", self->dimensions,
                             self->size, view);
    TRY(hpgc_plane_of(unary, "unary", self->dimensions, self->size, view));
    if (!unary->data)
        return HPGC_OK;
    view->data += label * (unary->strides ? unary->strides[self->dimensions] : view->stride[X]);
    FOR_EACH_AXIS (axis)
        view->stride[axis] *= unary->strides ? 1 : self->labels;
    return HPGC_OK;
}

typedef struct copying {
    const field *self;
    int first_label, end_label;
    atomic_flag busy;
    cost_range range;
} copying;

/* Short strips of all labels in turn, so that the caller's lines are read from the first cache. */
static void copy_unaries(void *context, const box *piece, piece_sums *sums)
{
    enum { SHORT = 128 };
    copying *shared = context;
    const field *self = shared->self;
    cost_range range = NO_COSTS;
    plane from;
    (void)sums;
    FOR_EACH_ROW (row, piece)
        for (span part = row; part.at[X] < piece->high[X]; part.at[X] += SHORT) {
            part.length = lesser(SHORT, piece->high[X] - part.at[X]);
            for (int label = shared->first_label; label < shared->end_label; label++) {
                const int64_t first =
                    (self->all_unaries ? label * self->nodes : 0) + index_of(self->size, part.at);
                view_unary(self, label, &from);
                copy_strip(self, &from, part, self->infinity[0],
                           cost_at(self, self->unaries, first), &range);
            }
        }
    while (atomic_flag_test_and_set(&shared->busy)) {
    }
    join(&shared->range, &range);
    atomic_flag_clear(&shared->busy);
}

static hpgc_status name_bad_unary(const field *self, int first_label, int end_label)
{
    plane from;
    numbers values;
    for (int label = first_label; label < end_label; label++)
        FOR_EACH_STRIP (row, self->size) {
            TRY(view_unary(self, label, &from));
            read_numbers(strip_kernel_for(self->call->options.simd), true, &from, row, &values);
            for (int i = 0; i < row.length; i++)
                if (!(values.real[i] > -INFINITY))
                    return FAIL(HPGC_INVALID, "the cost of label %d at node %s is %g", label,
                                hpgc_position(self->dimensions,
                                              (int64_t[]){row.at[X] + i, row.at[Y], row.at[Z]})
                                    .text,
                                values.real[i]);
        }
    return HPGC_OK;
}

static hpgc_status load_unaries(field *self, int first_label, int end_label, cost_range *range)
{
    const hpgc_model *model = self->model;
    for (int label = first_label; label < end_label;) {
        copying shared = {self, label, model->fill_unary ? label + 1 : end_label, ATOMIC_FLAG_INIT,
                          NO_COSTS};
        if (model->fill_unary && !model->fill_unary(model->fill_context, label, self->filled))
            return FAIL(HPGC_CANCELLED, "the unary callback gave up at label %d", label);
        TRY(hpgc_for_pieces(self->call, "model", self->size, copy_unaries, &shared, NULL));
        if (shared.range.bad)
            return name_bad_unary(self, label, shared.end_label);
        join(range, &shared.range);
        label = shared.end_label;
    }
    return HPGC_OK;
}

hpgc_status hpgc_unary_plane(field *self, int label, const char **costs)
{
    cost_range unused = NO_COSTS;
    *costs = cost_at(self, self->unaries, self->all_unaries ? label * self->nodes : 0);
    return self->all_unaries ? HPGC_OK : load_unaries(self, label, label + 1, &unused);
}

static hpgc_status copy_array(const field *self, const hpgc_array *array, int dimensions,
                              const int64_t size[AXES], number infinity, char *to,
                              cost_range *range)
{
    plane from;
    TRY(hpgc_plane_of(array, "costs", dimensions, size, &from));
    FOR_EACH_STRIP (row, size) {
        copy_strip(self, &from, row, infinity, cost_at(self, to, index_of(size, row.at)), range);
        TRY(hpgc_run_poll(self->call));
    }
    return HPGC_OK;
}

static void store_one(const field *self, scalar value, char *costs, int64_t i, cost_range *range)
{
    const number stored = number_from(self, value);
    self->kernel->store(&stored, 1, stored, cost_at(self, costs, i), range);
}

static hpgc_status load_table(field *self, cost_range *range)
{
    const hpgc_model *model = self->model;
    const int64_t labels = self->labels,
                  tables = model->smoothness == HPGC_MATRICES ? self->edges : 1;
    self->rule =
        (smoothness){.table_step = model->smoothness == HPGC_MATRICES ? labels * labels : 0,
                     .labels = self->labels};
    TRY(hpgc_allocate(self->call->account, (size_t)greater(tables, 1),
                      (size_t)(labels * labels) * self->cost_bytes, &self->table));
    if (model->smoothness >= HPGC_MATRIX)
        return copy_array(self, &model->pairwise, self->rule.table_step ? 3 : 2,
                          (int64_t[]){labels, labels, tables}, self->infinity[1], self->table,
                          range);
    const double cap = model->smoothness == HPGC_POTTS ? 1
                       : model->truncation > 0         ? model->truncation
                                                       : INFINITY;
    for (int64_t i = 0; i < labels * labels; i++) {
        const int64_t apart = i / labels - i % labels;
        const double d = (double)apart;
        store_one(self, fmin(model->smoothness == HPGC_QUADRATIC ? d * d : fabs(d), cap),
                  self->table, i, range);
    }
    return HPGC_OK;
}

static bool follows_formula(const field *self, int power, scalar unit, scalar cap)
{
    for (int a = 0; a < self->labels; a++)
        for (int b = 0; b < self->labels; b++) {
            const scalar d = a > b ? a - b : b - a, uncapped = unit * (power == 2 ? d * d : d);
            if (v_of_edge(self, 0, a, b) != (uncapped < cap ? uncapped : cap))
                return false;
        }
    return true;
}

/*
 * Most matrices are a multiple of Potts or of a truncated distance, which SIMD computes faster than
 * it looks up.
 */
static void choose_rule(field *self)
{
    const int last = self->labels - 1;
    const scalar unit = v_of_edge(self, 0, 0, last > 0), cap = v_of_edge(self, 0, 0, last);
    const scalar room = self->kernel->type == HPGC_INT32 ? INT32_MAX : 0x1p62;
    self->rule.table = self->table;
    for (int power = 1; power <= 2 && !self->rule.table_step && self->rule.table; power++)
        if (unit >= 0 && unit * last * last <= room && follows_formula(self, power, unit, cap)) {
            *(power == 1 ? &self->rule.linear : &self->rule.quadratic) = number_from(self, unit);
            self->rule.cap = number_from(self, cap);
            self->rule.table = NULL;
        }
}

static hpgc_status load_weights(field *self, cost_range *range)
{
    static const int32_t one = 1;
    static const ptrdiff_t still[AXES];
    const hpgc_model *model = self->model;
    const int half = model->lattice.neighbours / 2;
    TRY(hpgc_allocate(self->call->account, (size_t)self->edges, self->cost_bytes, &self->weights));
    const hpgc_array ones = {&one, HPGC_INT32, still};
    if (!half)
        return copy_array(self, model->weights ? model->weights : &ones, 1,
                          (int64_t[]){self->edges, 1, 1}, (number){0}, self->weights, range);
    const solver_shape shape = {{self->size[X], self->size[Y], self->size[Z]}, 2 * half};
    for (int d = 0; d < half; d++) {
        plane from;
        TRY(hpgc_plane_of(model->weights ? &model->weights[d] : &ones, "weights", self->dimensions,
                          self->size, &from));
        FOR_EACH_STRIP (row, self->size) {
            const span tails = hpgc_arcs_from(&shape, row, half + d).tails;
            if (tails.length)
                copy_strip(
                    self, &from, tails, (number){0},
                    cost_at(self, self->weights, d * self->nodes + index_of(self->size, tails.at)),
                    range);
            TRY(hpgc_run_poll(self->call));
        }
    }
    return HPGC_OK;
}

static void release_costs(field *self)
{
    char **const arrays[] = {&self->unaries, &self->weights, &self->table, &self->label_costs};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        hpgc_release(*arrays[i]);
        *arrays[i] = NULL;
    }
}

static hpgc_status load_costs(field *self, hpgc_type type, ranges *found)
{
    const move_kernel *const *kernel = hpgc_move_kernels;
    while ((*kernel)->type != type || (*kernel)->simd != self->call->options.simd)
        kernel++;
    release_costs(self);
    self->kernel = *kernel;
    self->cost_bytes = hpgc_type_size(type);
    *found = (ranges){NO_COSTS, NO_COSTS, NO_COSTS, NO_COSTS};
    TRY(hpgc_allocate(self->call->account,
                      (size_t)(self->nodes * (self->all_unaries ? self->labels : 1)),
                      self->cost_bytes, &self->unaries));
    TRY(load_table(self, &found->table));
    TRY(load_weights(self, &found->weights));
    if (self->model->label_costs.data) {
        TRY(hpgc_allocate(self->call->account, (size_t)self->labels, self->cost_bytes,
                          &self->label_costs));
        TRY(copy_array(self, &self->model->label_costs, 1, (int64_t[]){self->labels, 1, 1},
                       self->infinity[0], self->label_costs, &found->label_costs));
    }
    if (found->table.bad)
        return FAIL(HPGC_INVALID, "a pairwise cost is NaN or minus infinity");
    if (found->weights.bad || found->weights.infinite || found->weights.least < 0)
        return FAIL(HPGC_INVALID, "a weight is negative, infinite or NaN");
    if (found->label_costs.bad || found->label_costs.least < 0)
        return FAIL(HPGC_INVALID, "a label cost is negative or NaN");
    return load_unaries(self, 0, self->labels, &found->unary);
}

/* Sets the stand-ins for infinity, and finds the narrowest type that is safe. */
static hpgc_status choose_type(field *self, const ranges *found, hpgc_type *type)
{
    const double nodes = (double)self->nodes, edges = (double)self->edges,
                 weight = magnitude_of(&found->weights);
    double unary = magnitude_of(&found->unary) + magnitude_of(&found->label_costs);
    double pairwise = weight * magnitude_of(&found->table);
    const double finite = nodes * unary + edges * pairwise, infinity = finite > 0 ? 4 * finite : 4;
    const double table_infinity = infinity / fmin(1, found->weights.least_positive);
    const bool hard_unaries = found->unary.infinite || found->label_costs.infinite;
    self->finite_most = hard_unaries || found->table.infinite ? infinity / 2 : INFINITY;
    unary = hard_unaries ? 2 * infinity : unary;
    pairwise = self->edge_most =
        fmax(weight, 1) * (found->table.infinite ? table_infinity : magnitude_of(&found->table));

    self->node_most =
        2 * unary + 16 * pairwise * (self->neighbours ? self->neighbours : fmax(edges, 1));
    if (!(nodes * unary + 16 * fmax(edges, 1) * pairwise < (self->real ? 1e300 : 0x1p62)) ||
        (!self->real && weight >= 0x1p62))
        return FAIL(HPGC_OVERFLOW, "the model's costs could add up to more than 64 bits hold");
    self->infinity[0] = number_from(self, hard_unaries ? infinity : 0);
    self->infinity[1] = number_from(self, found->table.infinite ? table_infinity : 0);
    *type = self->real                                  ? HPGC_FLOAT64
            : fmax(self->node_most, weight) < INT32_MAX ? HPGC_INT32
                                                        : HPGC_INT64;
    return HPGC_OK;
}

static hpgc_status list_edges(field *self)
{
    const hpgc_model *model = self->model;
    for (int end = 0; end < 2; end++)
        TRY(ALLOCATE(self->call->account, self->edges, self->ends[end]));
    for (int64_t edge = 0; edge < self->edges; edge++) {
        const int64_t ends[2] = {number_at(false, &model->tails, edge).whole,
                                 number_at(false, &model->heads, edge).whole};
        TRY(poll_at(self, edge));
        if (lesser(ends[0], ends[1]) < 0 || greater(ends[0], ends[1]) >= self->nodes ||
            ends[0] == ends[1])
            return FAIL(HPGC_INVALID,
                        "edge %" PRId64 " joins nodes %" PRId64 " and %" PRId64
                        ", but must join two from 0 to %" PRId64,
                        edge, ends[0], ends[1], self->nodes - 1);
        self->ends[0][edge] = ends[0];
        self->ends[1][edge] = ends[1];
    }
    return HPGC_OK;
}

hpgc_status hpgc_field_load(field *self, const hpgc_model *model, bool all_unaries, run *call)
{
    TRY(hpgc_field_shape(self, model));
    self->call = call;
    self->all_unaries = all_unaries || !model->fill_unary;
    if (model->fill_unary)
        TRY(hpgc_allocate(call->account, (size_t)self->nodes, hpgc_type_size(model->unary.type),
                          &self->filled));
    if (!self->neighbours)
        TRY(list_edges(self));
    ranges found;
    hpgc_type type = self->real ? HPGC_FLOAT64 : HPGC_INT32;
    TRY(load_costs(self, type, &found));
    TRY(choose_type(self, &found, &type));
    if (type != self->kernel->type || isfinite(self->finite_most))
        TRY(load_costs(self, type, &found));
    choose_rule(self);
    return HPGC_OK;
}

void hpgc_field_release(field *self)
{
    release_costs(self);
    hpgc_release(self->filled);
    hpgc_release(self->ends[0]);
    hpgc_release(self->ends[1]);
}
