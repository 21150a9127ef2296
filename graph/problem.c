/* What all kinds of problem do alike: their terminals, their labels and the costs of their cuts. */
#include "graph/problem.h"

#include <math.h>
#include <string.h>

#include "runtime/status.h"

void hpgc_problem_release(problem *self)
{
    hpgc_release(self->solver);
    if (self->class->release)
        self->class->release(self);
}

hpgc_status hpgc_problem_plane(problem *self, const hpgc_array *array, const char *name,
                               const int64_t size[AXES], plane *view)
{
    TRY(hpgc_plane_of(array, name, self->dimensions, size, view));
    if (view->type > self->widest)
        self->widest = view->type;
    return HPGC_OK;
}

static amount read_excesses(const problem *self, span row, lanes *excess)
{
    const strip source = strip_of(&self->source, row), sink = strip_of(&self->sink, row);
    return self->strips->excesses(&source, &sink, &self->rule, excess);
}

void hpgc_widen(const problem *self, const lanes *values, int64_t length, int64_t *out)
{
    const int bits = self->rule.lane_bits;
    self->strips->integers(&(strip){(const char *)values, bits / 8, lane_type(bits), (int)length},
                           out);
}

amount hpgc_given_excesses(const problem *self, span row, int64_t *out)
{
    lanes excess;
    const amount paid = read_excesses(self, row, &excess);
    hpgc_widen(self, &excess, row.length, out);
    return paid;
}

void hpgc_load_terminals(const problem *self, const box *piece, piece_sums *sums)
{
    lanes excess;
    solver *target = self->solver;
    FOR_EACH_ROW (row, piece) {
        add_amount(&sums->cost, read_excesses(self, row, &excess));
        sums->deficit += self->strips->deficit(&excess, self->rule.lane_bits, (int)row.length);
        target->class->put(target, PLANE_EXCESS, row, &excess);
    }
    if (target->class->filled)
        target->class->filled(target, piece);
}

static void read_reals(const problem *self, const plane *from, span row, double *values)
{
    const strip part = strip_of(from, row);
    self->strips->reals(&part, values);
}

hpgc_status hpgc_check_terminals(const problem *self)
{
    double source[STRIP_LENGTH], sink[STRIP_LENGTH];
    FOR_EACH_STRIP (row, self->shape.size) {
        read_reals(self, &self->source, row, source);
        read_reals(self, &self->sink, row, sink);
        for (int i = 0; i < row.length; i++) {
            int64_t at[AXES] = {row.at[X] + i, row.at[Y], row.at[Z]};
            if (self->dimensions == 1)
                at[X] = index_of(self->shape.size, at);
            at[self->dimensions - 1] += self->first_slice;
            const bool bad_source = !(source[i] > -INFINITY), bad_sink = !(sink[i] > -INFINITY);
            if (bad_source || bad_sink)
                return FAIL(HPGC_INVALID, "the %s capacity of node %s is %g",
                            bad_source ? "source" : "sink",
                            hpgc_position(self->dimensions, at).text,
                            bad_source ? source[i] : sink[i]);
            if (isinf(source[i]) && isinf(sink[i]))
                return FAIL(HPGC_INFEASIBLE,
                            "infeasible: node %s has infinite capacity to both terminals",
                            hpgc_position(self->dimensions, at).text);
        }
    }
    return HPGC_OK;
}

static void read_piece(void *context, const box *piece, piece_sums *sums)
{
    const labelling *out = context;
    const problem *self = out->self;
    const int lane_bits = self->rule.lane_bits;
    lanes values;
    uint8_t unwanted[STRIP_LENGTH];
    FOR_EACH_ROW (row, piece) {
        uint8_t *labels = out->labels ? out->labels + index_of(self->shape.size, row.at) : unwanted;
        self->solver->class->get(self->solver, PLANE_SIDE, row, &values);
        const int sinks = self->strips->labels(&values, lane_bits, (int)row.length, labels);
        sums->count += sinks;
        if (sinks) { /* every deficit is on the sink side */
            self->solver->class->get(self->solver, PLANE_EXCESS, row, &values);
            sums->deficit += self->strips->deficit(&values, lane_bits, (int)row.length);
        }
    }
}

hpgc_status hpgc_read_cut(const problem *self, run *call, uint8_t *labels, piece_sums *found)
{
    return hpgc_for_pieces(call, "label", self->shape.size, read_piece, &(labelling){self, labels},
                           found);
}

static void add_integer(amount *cost, int64_t capacity, int64_t less)
{
    cost->whole += (total)capacity - less;
    cost->unbounded |= capacity == HPGC_INFINITE;
}

void hpgc_add_cut(const problem *self, const strip *capacities, const uint8_t *cut, amount *cost)
{
    if (self->rule.real) {
        add_amount(cost, self->strips->real_arc_cost(capacities, cut));
        return;
    }
    int64_t values[STRIP_LENGTH];
    self->strips->integers(capacities, values);
    for (int i = 0; i < capacities->length; i++)
        add_integer(cost, cut[i] ? values[i] : 0, 0);
}

static void cost_real_terminals(const problem *self, span row, const uint8_t *labels, amount *cost)
{
    const strip source = strip_of(&self->source, row), sink = strip_of(&self->sink, row);
    add_amount(cost, self->strips->real_terminal_cost(&source, &sink, labels));
}

static void cost_integer_terminals(const problem *self, span row, const uint8_t *labels,
                                   amount *cost)
{
    int64_t paid[2][STRIP_LENGTH];
    const strip source = strip_of(&self->source, row), sink = strip_of(&self->sink, row);
    self->strips->integers(&sink, paid[0]);
    self->strips->integers(&source, paid[1]);
    for (int i = 0; i < row.length; i++)
        if (paid[labels[i]][i] > paid[!labels[i]][i])
            add_integer(cost, paid[labels[i]][i], paid[!labels[i]][i]);
}

static void cost_piece(void *context, const box *piece, piece_sums *sums)
{
    const labelling *given = context;
    const problem *self = given->self;
    FOR_EACH_ROW (row, piece)
        (self->rule.real ? cost_real_terminals : cost_integer_terminals)(
            self, row, given->labels + index_of(self->shape.size, row.at), &sums->cost);
}

hpgc_status hpgc_cut_cost(const problem *self, run *call, const uint8_t *labels, amount *cost)
{
    labelling given = {self, (uint8_t *)labels};
    piece_sums arcs, terminals;
    TRY(hpgc_for_pieces(call, "cost", self->arc_space, self->class->cost_arcs, &given, &arcs));
    TRY(hpgc_for_pieces(call, "cost", self->shape.size, cost_piece, &given, &terminals));
    *cost = arcs.cost;
    add_amount(cost, terminals.cost);
    return HPGC_OK;
}
