#include "tests/support/fields.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/geometry.h"

static void add_edge(test_field *field, int64_t tail, int64_t head, double weight)
{
    field->tails[field->edges] = tail;
    field->heads[field->edges] = head;
    field->weights[field->edges++] = weight;
}

static hpgc_array array_from(const test_field *field, const double *values, int64_t count,
                             double scale)
{
    int64_t *wholes = scratch(count, sizeof *wholes);
    double *reals = scratch(count, sizeof *reals);
    for (int64_t i = 0; i < count; i++) {
        reals[i] = values[i] * scale;
        wholes[i] = isinf(values[i]) ? HPGC_INFINITE : (int64_t)reals[i];
    }
    return field->scale < 1 ? (hpgc_array){reals, HPGC_FLOAT64} : (hpgc_array){wholes, HPGC_INT64};
}

static void make_grid(test_field *field, int most_nodes, hpgc_array *weights)
{
    static const int STENCILS[] = {4, 4, 8, 6, 26};
    const int neighbours = ONE_OF(STENCILS), dimensions = dimensions_of(neighbours);
    int64_t size[AXES] = {1, 1, 1};
    field->model.lattice = (hpgc_lattice){dimensions, {0}, neighbours};
    field->nodes = 1;
    for (int axis = dimensions - 1; axis >= 0; axis--) {
        const int64_t most = (int64_t)pow((double)most_nodes / field->nodes, 1.0 / (axis + 1));
        size[axis] = between(divide_up(most, 2), most);
        field->model.lattice.shape[dimensions - 1 - axis] = size[axis];
        field->nodes *= (int)size[axis];
    }
    for (int k = neighbours / 2; k < neighbours; k++) {
        double *plane = scratch(field->nodes, sizeof *plane);
        for (int v = 0; v < field->nodes; v++) {
            span head = span_of_node(size, v);
            bool inside = true;
            for (int axis = 0; axis < AXES; axis++) {
                head.at[axis] += step_of(neighbours, k, axis);
                inside &= head.at[axis] >= 0 && head.at[axis] < size[axis];
            }
            plane[v] = (double)between(0, 3);
            if (inside)
                add_edge(field, v, index_of(size, head.at), plane[v]);
        }
        weights[k - neighbours / 2] = array_from(field, plane, field->nodes, 1);
    }
}

static void make_graph(test_field *field, int most_nodes, hpgc_array *weights)
{
    field->nodes = (int)between(2, most_nodes);
    for (int64_t left = between(0, 3 * (int64_t)field->nodes); left > 0; left--) {
        const int64_t tail = between(0, field->nodes - 1);
        add_edge(field, tail, (tail + between(1, field->nodes - 1)) % field->nodes,
                 (double)between(0, 3));
    }
    field->model.nodes = field->nodes;
    field->model.edges = field->edges;
    field->model.tails = (hpgc_array){field->tails, HPGC_INT64};
    field->model.heads = (hpgc_array){field->heads, HPGC_INT64};
    *weights = array_from(field, field->weights, field->edges, 1);
}

static void fill_table(const field_wish *wish, double *table)
{
    const double unit = (double)between(1, 6), cap = (double)between(1, 4),
                 lean = (double)between(0, 2);
    const bool square = chance(50), on_a_circle = chance(50);
    for (int a = 0; a < wish->labels; a++)
        for (int b = 0; b < wish->labels; b++) {
            const double d = abs(a - b), round = on_a_circle ? fmin(d, wish->labels - d) : d;
            const double by_kind[] = {d > 0, fmin(round, cap),
                                      (square ? d * d : d) + lean * fmax(a - b, 0),
                                      fmin(d * d, 2 + cap), (double)between(-2, 4)};
            const bool forbidden = wish->infinities && wish->v == ANY_V && chance(10);
            table[a * wish->labels + b] = forbidden ? INFINITY : unit * by_kind[wish->v];
        }
}

static void make_costs(test_field *field, const field_wish *wish)
{
    const int64_t labels = field->labels, cells = labels * labels;
    const bool each_its_own = !field->model.lattice.neighbours && chance(50);
    field->tables = scratch((field->edges + 1) * cells, sizeof(double));
    for (int edge = 0; edge <= field->edges; edge++)
        if (edge == 0 || each_its_own)
            fill_table(wish, field->tables + edge * cells);
        else
            for (int64_t i = 0; i < cells; i++)
                field->tables[edge * cells + i] = field->tables[i];
    field->unary = scratch(field->nodes * labels, sizeof(double));
    for (int64_t i = 0, centre = 0; i < field->nodes * labels; i++) {
        centre = i % labels ? centre : between(-1, labels);
        field->unary[i] = wish->convex_unaries ? 3 * pow((double)(i % labels - centre), 2)
                          : wish->infinities && chance(15) ? INFINITY
                                                           : (double)between(-5, 25);
    }
    field->label_costs = scratch(labels, sizeof(double));
    for (int label = 0; wish->label_costs && label < labels; label++)
        field->label_costs[label] = (double)between(0, 20);
    hpgc_model *model = &field->model;
    model->smoothness = each_its_own ? HPGC_MATRICES : HPGC_MATRIX;
    model->pairwise = array_from(field, field->tables, (field->edges + 1) * cells, field->scale);
    model->unary = array_from(field, field->unary, field->nodes * labels, field->scale);
    if (wish->label_costs)
        model->label_costs = array_from(field, field->label_costs, labels, field->scale);
}

test_field random_field(field_wish wish)
{
    static const double SCALES[] = {1, 1, 1, 1000, 1e9, 0.1, 1e-7};
    const int64_t room = 13 * (int64_t)wish.most_nodes;
    test_field field = {0,
                        0,
                        wish.labels,
                        scratch(room, sizeof(int64_t)),
                        scratch(room, sizeof(int64_t)),
                        scratch(room, sizeof(double)),
                        .scale = wish.integers ? 1 : ONE_OF(SCALES)};
    hpgc_array *weights = scratch(13, sizeof *weights);
    field.model = (hpgc_model){wish.labels, .weights = weights};
    (wish.grid || chance(50) ? make_grid : make_graph)(&field, wish.most_nodes, weights);
    make_costs(&field, &wish);
    return field;
}

double energy_of(const test_field *field, const int32_t *labels)
{
    double sum = 0;
    uint64_t used = 0;
    for (int v = 0; v < field->nodes; v++) {
        sum += field->unary[v * field->labels + labels[v]];
        sum += used >> labels[v] & 1 ? 0 : field->label_costs[labels[v]];
        used |= UINT64_C(1) << labels[v];
    }
    for (int e = 0; e < field->edges; e++) {
        const int cell =
            (e * field->labels + labels[field->tails[e]]) * field->labels + labels[field->heads[e]];
        sum += field->weights[e] > 0 ? field->weights[e] * field->tables[cell] : 0;
    }
    return sum;
}

double best_choice(const test_field *field, const int32_t *first, const int32_t *second)
{
    int32_t labels[32];
    double least = INFINITY;
    for (unsigned choice = 0; choice < 1U << field->nodes; choice++) {
        for (int v = 0; v < field->nodes; v++)
            labels[v] = choice >> v & 1 ? second[v] : first[v];
        least = fmin(least, energy_of(field, labels));
    }
    return least;
}

double least_energy(const test_field *field)
{
    int32_t labels[32] = {0};
    double least = INFINITY;
    for (int v = 0; v < field->nodes;) {
        least = fmin(least, energy_of(field, labels));
        for (v = 0; v < field->nodes && ++labels[v] == field->labels; v++)
            labels[v] = 0;
    }
    return least;
}
