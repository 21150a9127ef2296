#include "formats/model_files.h"

#include <inttypes.h>

#include "formats/gzip.h"
#include "formats/npy.h"
#include "runtime/number.h"
#include "runtime/status.h"

typedef struct shape_text {
    char text[24 * MAX_RANK];
} shape_text;

static shape_text text_of(int rank, const int64_t *shape)
{
    shape_text out = {"("};
    for (int axis = 0; axis <= rank; axis++) {
        const size_t used = strlen(out.text);
        if (axis < rank)
            snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64, axis ? ", " : "",
                     shape[axis]);
        else
            snprintf(out.text + used, sizeof out.text - used, ")");
    }
    return out;
}

static hpgc_status expect_shape(const tensor *array, int rank, const int64_t *shape)
{
    if (array->rank == rank && memcmp(array->shape, shape, (size_t)rank * sizeof *shape) == 0)
        return HPGC_OK;
    return FAIL(HPGC_INVALID, "its shape is %s, but the model needs %s",
                text_of(array->rank, array->shape).text, text_of(rank, shape).text);
}

static hpgc_array whole_of(const tensor *array)
{
    return (hpgc_array){array->data, array->type, array->strides};
}

static hpgc_status view_unary(model_files *self, const tensor *unary)
{
    const int dimensions = unary->rank - 1;
    if (dimensions != 2 && dimensions != 3)
        return FAIL(HPGC_INVALID, "its shape is %s, but unaries have ([Z,] Y, X, labels)",
                    text_of(unary->rank, unary->shape).text);
    self->model = (hpgc_model){(int)lesser(unary->shape[dimensions], INT32_MAX),
                               {dimensions, {0}, 2 * dimensions},
                               .unary = whole_of(unary)};
    self->labels = (tensor){.type = HPGC_INT32, .rank = dimensions};
    for (int axis = 0; axis < dimensions; axis++)
        self->labels.shape[axis] = self->model.lattice.shape[axis] = unary->shape[axis];
    return HPGC_OK;
}

static hpgc_status view_weights(model_files *self, const tensor *weights)
{
    const int axes = self->labels.rank;
    int64_t shape[MAX_RANK + 1] = {axes};
    memcpy(shape + 1, self->labels.shape, sizeof self->labels.shape);
    TRY(expect_shape(weights, axes + 1, shape));
    for (int axis = 0; axis < axes; axis++)
        self->weights[axes - 1 - axis] = slice_of(weights, axis);
    self->model.weights = self->weights;
    return HPGC_OK;
}

static hpgc_status open_part(model_files *self, model_part part, const char *path)
{
    const tensor *array = &self->parts[part];
    const int64_t labels[] = {self->model.labels, self->model.labels};
    TRY(hpgc_input_open(path, &self->files[part]));
    TRY(hpgc_gunzip(&self->files[part]));
    TRY(hpgc_read_npy(&self->files[part], &self->parts[part]));
    self->real |= part < START_FILE && is_real(array->type);
    switch (part) {
    case UNARY_FILE:
        return view_unary(self, array);
    case PAIRWISE_FILE:
        self->model.smoothness = HPGC_MATRIX;
        self->model.pairwise = whole_of(array);
        return expect_shape(array, 2, labels);
    case WEIGHTS_FILE:
        return view_weights(self, array);
    case LABEL_COSTS_FILE:
        self->model.label_costs = whole_of(array);
        return expect_shape(array, 1, labels);
    default:
        self->labellings[part - START_FILE] = whole_of(array);
        return expect_shape(array, self->labels.rank, self->labels.shape);
    }
}

static hpgc_status open_uai(model_files *self, const char *path)
{
    TRY(hpgc_input_open(path, &self->files[UNARY_FILE]));
    TRY(hpgc_gunzip(&self->files[UNARY_FILE]));
    if (hpgc_is_npy(&self->files[UNARY_FILE]))
        return FAIL(HPGC_INVALID, "this is a .npy file, not a UAI one: give it as --unary");
    return hpgc_read_uai(&self->files[UNARY_FILE], self);
}

static hpgc_status blame(const char *path, hpgc_status status)
{
    return status ? FAIL(status, "%s: %s", path, hpgc_error_message()) : HPGC_OK;
}

hpgc_status hpgc_model_files_open(const char *uai, const char *const paths[MODEL_PARTS],
                                  model_files *opened)
{
    *opened = (model_files){0};
    if (uai ? paths[UNARY_FILE] || paths[PAIRWISE_FILE] || paths[WEIGHTS_FILE] : !paths[UNARY_FILE])
        return FAIL(HPGC_INVALID,
                    "a model is either a UAI file, or --unary with its --pairwise and --weights");
    if (uai)
        TRY(blame(uai, open_uai(opened, uai)));
    for (model_part part = UNARY_FILE; part < MODEL_PARTS; part++)
        if (paths[part])
            TRY(blame(paths[part], open_part(opened, part, paths[part])));
    return HPGC_OK;
}

void hpgc_model_files_weigh(model_files *opened, double weight)
{
    static const ptrdiff_t still[3];
    const bool real = weight != floor(weight) || weight > 0x1p53;
    opened->real |= real;
    opened->weight = real ? (number){.real = weight} : (number){(int64_t)weight};
    for (size_t axis = 0; axis < COUNT_OF(opened->weights); axis++)
        opened->weights[axis] =
            (hpgc_array){&opened->weight, real ? HPGC_FLOAT64 : HPGC_INT64, still};
    opened->model.weights = opened->weights;
}

void hpgc_model_files_close(model_files *opened)
{
    for (int part = 0; part < MODEL_PARTS; part++)
        hpgc_input_close(&opened->files[part]);
    for (size_t i = 0; i < COUNT_OF(opened->owned); i++)
        hpgc_release(opened->owned[i]);
}
