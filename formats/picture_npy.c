/* Arrays as pictures: (Y, X), (Y, X, 3 or 4), (Z, Y, X) or (Z, Y, X, channels). */
#include "formats/npy.h"
#include "formats/picture_format.h"
#include "runtime/status.h"

static hpgc_status shape_like(picture *opened, const tensor *array)
{
    if (array->rank < 2 || array->rank > PICTURE_AXES)
        return FAIL(HPGC_INVALID, "a picture or volume has 2 to 4 axes, but the .npy has %d",
                    array->rank);
    const bool colour = array->rank == 3 && (array->shape[2] == 3 || array->shape[2] == 4);
    const int first = array->rank == 2 || colour ? Y_AXIS : Z_AXIS;
    int64_t shape[PICTURE_AXES] = {1, 1, 1, 1};
    for (int axis = 0; axis < array->rank; axis++)
        shape[first + axis] = array->shape[axis];
    TRY(hpgc_shape_picture(opened, array->type, shape[0], shape[1], shape[2], shape[3]));
    for (int axis = 0; axis < array->rank; axis++)
        opened->samples.strides[first + axis] = array->strides[axis];
    opened->samples.data = array->data;
    opened->image.dimensions = 3 - first;
    opened->has_alpha = colour && array->shape[2] == 4;
    return HPGC_OK;
}

static hpgc_status read_array(picture *opened)
{
    tensor array;
    TRY(hpgc_read_npy(&opened->file, &array));
    return shape_like(opened, &array);
}

static hpgc_status measure_array(picture *opened, const input *start, size_t *size)
{
    tensor array = {0};
    bool swapped;
    TRY(hpgc_read_npy_header(start, &array, size, &swapped));
    *size += bytes_in(&array);
    return shape_like(opened, &array);
}

static hpgc_status write_array(FILE *stream, const void *content)
{
    const hpgc_image *image = ((const picture_content *)content)->image;
    tensor array = {image->values.data, image->values.type};
    for (; array.rank < image->dimensions; array.rank++)
        array.shape[array.rank] = image->shape[array.rank];
    if (image->channels > 1)
        array.shape[array.rank++] = image->channels;
    return hpgc_write_npy(stream, &array);
}

const picture_format hpgc_npy_format = {
    ".npy",      hpgc_is_npy,     read_array, measure_array, .extensions = {".npy"},
    write_array, .volumes = true,
};
