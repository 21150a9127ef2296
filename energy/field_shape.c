/* A field's nodes and edges. */
#include <float.h>
#include <inttypes.h>

#include "energy/field.h"
#include "graph/column.h"
#include "runtime/status.h"

static hpgc_status check_type(const hpgc_array *array, const char *name, bool present,
                              double *rounding)
{
    if (present && !hpgc_type_size(array->type))
        return FAIL(HPGC_INVALID, "%s: %d is not an element type", name, (int)array->type);
    if (present && is_real(array->type))
        *rounding = fmax(*rounding, array->type == HPGC_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    return HPGC_OK;
}

static hpgc_status check_costs(field *self, const hpgc_model *model)
{
    const bool tabled = model->smoothness >= HPGC_MATRIX;
    if ((unsigned)model->smoothness > HPGC_MATRICES ||
        (model->smoothness == HPGC_MATRICES && self->neighbours))
        return FAIL(HPGC_INVALID, "%d is not a smoothness for this kind of graph",
                    (int)model->smoothness);
    if (tabled && !model->pairwise.data && self->edges)
        return FAIL(HPGC_INVALID, "the pairwise matrix is NULL");
    if (!(model->truncation >= 0))
        return FAIL(HPGC_INVALID, "the truncation must be 0 or more, not %g", model->truncation);
    self->rounding = !tabled && model->truncation != floor(model->truncation) ? DBL_EPSILON : 0;
    TRY(check_type(&model->unary, "unary", model->unary.data || model->fill_unary,
                   &self->rounding));
    TRY(check_type(&model->pairwise, "pairwise", tabled, &self->rounding));
    TRY(check_type(&model->label_costs, "label costs", model->label_costs.data, &self->rounding));
    for (int d = 0; model->weights && d < greater(1, self->neighbours / 2); d++)
        TRY(check_type(&model->weights[d], "weights", model->weights[d].data, &self->rounding));
    return HPGC_OK;
}

static hpgc_status check_graph(field *self, const hpgc_model *model)
{
    if (self->neighbours) {
        TRY(hpgc_count_nodes(&model->lattice, self->size, &self->nodes));
        self->dimensions = model->lattice.dimensions;
        self->edges = self->nodes * (self->neighbours / 2);
        return hpgc_check_stencil(&model->lattice);
    }
    if (model->nodes < 1 || model->edges < 0)
        return FAIL(HPGC_INVALID, "a model cannot have %" PRId64 " nodes and %" PRId64 " edges",
                    model->nodes, model->edges);
    if (greater(model->nodes, model->edges) > MAX_ELEMENTS)
        return FAIL(HPGC_TOO_LARGE, "the model is too large: it has over 2^44 nodes or edges");
    double real_ends = 0;
    TRY(check_type(&model->tails, "tails", model->edges, &real_ends));
    TRY(check_type(&model->heads, "heads", model->edges, &real_ends));
    if (model->edges && (real_ends > 0 || !model->tails.data || !model->heads.data))
        return FAIL(HPGC_INVALID, "the tails and heads must be arrays of integers");
    self->size[X] = self->nodes = model->nodes;
    self->edges = model->edges;
    return HPGC_OK;
}

hpgc_status hpgc_field_shape(field *self, const hpgc_model *model)
{
    if (!model)
        return FAIL(HPGC_INVALID, "the model is NULL");
    if (model->labels < 1 || model->labels > HPGC_MAX_LABELS)
        return FAIL(model->labels < 1 ? HPGC_INVALID : HPGC_TOO_LARGE,
                    "a model has 1 to %d labels, not %d", HPGC_MAX_LABELS, model->labels);
    *self = (field){model, .labels = model->labels, .dimensions = 1, .size = {1, 1, 1},
                    .neighbours = model->lattice.neighbours};
    TRY(check_graph(self, model));
    TRY(check_costs(self, model));
    self->real = self->rounding > 0;
    return HPGC_OK;
}

bool hpgc_edge_ends(const field *self, int64_t edge, int64_t ends[2])
{
    if (!self->neighbours) {
        ends[0] = self->ends[0][edge];
        ends[1] = self->ends[1][edge];
        return ends[0] != ends[1];
    }
    const solver_shape shape = {{self->size[X], self->size[Y], self->size[Z]}, self->neighbours};
    ends[0] = ends[1] = edge % self->nodes;
    const arc_row arcs = hpgc_arcs_from(&shape, span_of_node(self->size, ends[0]),
                                        self->neighbours / 2 + (int)(edge / self->nodes));
    if (arcs.tails.length)
        ends[1] = index_of(self->size, arcs.heads.at);
    return arcs.tails.length;
}

void hpgc_edge_space(const field *self, int64_t size[AXES])
{
    FOR_EACH_AXIS (axis)
        size[axis] = self->neighbours ? self->size[axis] : axis == X ? self->edges : 1;
}

static void visit_listed(const field *self, span edges, const choice choices[2],
                         edge_run_function *visit, void *context, piece_sums *sums)
{
    const int64_t first = edges.at[X];
    int32_t labels[2][2][STRIP_LENGTH];
    for (int which = 0; which < 2; which++)
        for (int end = 0; end < 2; end++)
            for (int i = 0; i < edges.length; i++)
                labels[which][end][i] = *labels_at(choices[which], self->ends[end][first + i]);
    const edge_run listed = {first,
                             edges.length,
                             cost_at(self, self->weights, first),
                             {labels[0][0], labels[0][1]},
                             {labels[1][0], labels[1][1]}};
    visit(context, &listed, &(edge_places){{first, first}}, sums);
}

void hpgc_for_edge_runs(const field *self, const box *piece, choice keep, choice take,
                        edge_run_function *visit, void *context, piece_sums *sums)
{
    const int half = self->neighbours / 2;
    if (!half) {
        visit_listed(self, first_row(piece), (choice[]){keep, take}, visit, context, sums);
        return;
    }
    const solver_shape shape = {{self->size[X], self->size[Y], self->size[Z]}, self->neighbours};
    FOR_EACH_ROW (row, piece)
        for (int d = 0; d < half; d++) {
            const arc_row arcs = hpgc_arcs_from(&shape, row, half + d);
            if (!arcs.tails.length)
                continue;
            const int64_t tail = index_of(self->size, arcs.tails.at),
                          head = index_of(self->size, arcs.heads.at);
            const edge_run along = {d * self->nodes + tail,
                                    arcs.tails.length,
                                    cost_at(self, self->weights, d * self->nodes + tail),
                                    {labels_at(keep, tail), labels_at(keep, head)},
                                    {labels_at(take, tail), labels_at(take, head)}};
            visit(context, &along, &(edge_places){{tail, head}, half + d, arcs}, sums);
        }
}

hpgc_status hpgc_read_labelling(const field *self, const hpgc_array *given, int32_t *labels)
{
    plane from;
    numbers values;
    if (!given || (given->data && is_real(given->type)))
        return FAIL(HPGC_INVALID, "a labelling must be an array of integers");
    TRY(hpgc_plane_of(given, "the labelling", self->dimensions, self->size, &from));
    FOR_EACH_STRIP (row, self->size) {
        read_numbers(strip_kernel_for(self->call->options.simd), false, &from, row, &values);
        for (int i = 0; i < row.length; i++) {
            const int64_t at[AXES] = {row.at[X] + i, row.at[Y], row.at[Z]};
            if (values.whole[i] < 0 || values.whole[i] >= self->labels)
                return FAIL(
                    HPGC_INVALID, "node %s has label %" PRId64 ", but labels go from 0 to %d",
                    hpgc_position(self->dimensions, at).text, values.whole[i], self->labels - 1);
            labels[index_of(self->size, at)] = (int32_t)values.whole[i];
        }
    }
    return HPGC_OK;
}
