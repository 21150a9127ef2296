#include "formats/picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/gzip.h"
#include "formats/picture_format.h"
#include "runtime/memory.h"
#include "runtime/status.h"

static const picture_format *const FORMATS[] = {
    &hpgc_png_format, &hpgc_jpeg_format, &hpgc_tiff_format, &hpgc_pnm_format,
    &hpgc_pfm_format, &hpgc_nrrd_format, &hpgc_npy_format,  &hpgc_nifti_format,
};

static hpgc_status recognise(const input *file, const picture_format **found)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        *found = FORMATS[i];
        if ((*found)->recognises(file))
            return HPGC_OK;
    }
    if (file->size == 0)
        return FAIL(HPGC_INVALID, "the file is empty");
    return FAIL(HPGC_INVALID, "not a PNG, JPEG, TIFF, PNM, PFM, NIfTI, NRRD or .npy file");
}

static hpgc_status measure(picture *opened, const input *start, size_t *size)
{
    const picture_format *format;
    TRY(recognise(start, &format));
    if (!format->measure)
        return FAIL(HPGC_INVALID, "the %s is gzipped; unpack it first", format->name);
    return format->measure(opened, start, size);
}

/* Unpacks no more than the header declares, so that the limits on that hold here too. */
static hpgc_status unpack(picture *opened)
{
    enum { LONGEST_HEADER = 1 << 14, LONGEST_TRAILER = 1 << 20 };
    input plain;
    size_t size = 0;
    hpgc_status status = hpgc_gunzip_start(&opened->file, LONGEST_HEADER, &plain);
    if (status == HPGC_OK)
        status = measure(opened, &plain, &size);
    hpgc_input_close(&plain);
    TRY(status);
    const input packed = opened->file;
    opened->file = (input){0};
    hpgc_picture_close(opened);
    opened->file = packed;
    return hpgc_gunzip_within(&opened->file, 0, size, size + LONGEST_TRAILER);
}

static hpgc_status decode(picture *opened)
{
    if (hpgc_is_gzip(&opened->file))
        TRY(unpack(opened));
    const picture_format *format;
    TRY(recognise(&opened->file, &format));
    TRY(format->read(opened));
    if (opened->decoded)
        hpgc_input_close(&opened->file);

    const tensor *samples = &opened->samples;
    hpgc_image *image = &opened->image;
    image->dimensions = image->dimensions == 3 || samples->shape[Z_AXIS] > 1 ? 3 : 2;
    const int first = 3 - image->dimensions;
    for (int axis = 0; axis < image->dimensions; axis++)
        image->shape[axis] = samples->shape[first + axis];
    image->channels = (int)samples->shape[CHANNEL_AXIS] - opened->has_alpha;
    image->values = (hpgc_array){samples->data, samples->type, samples->strides + first};
    if (opened->has_alpha)
        opened->alpha =
            (hpgc_array){samples->data + image->channels * samples->strides[CHANNEL_AXIS],
                         samples->type, samples->strides + first};
    return HPGC_OK;
}

hpgc_status hpgc_picture_open(const char *path, picture *opened)
{
    *opened = (picture){0};
    hpgc_status status = hpgc_input_open(path, &opened->file);
    if (status == HPGC_OK)
        status = decode(opened);
    return status ? FAIL(status, "%s: %s", path, hpgc_error_message()) : HPGC_OK;
}

void hpgc_picture_close(picture *opened)
{
    hpgc_input_close(&opened->file);
    hpgc_release(opened->decoded);
    free(opened->nifti);
    *opened = (picture){0};
}

typedef struct size_text {
    char text[64];
} size_text;

static size_text size_of(const picture *opened)
{
    const int64_t *shape = opened->samples.shape;
    size_text size;
    snprintf(size.text, sizeof size.text,
             opened->image.dimensions == 3 ? "%" PRId64 "x%" PRId64 "x%" PRId64
                                           : "%" PRId64 "x%" PRId64,
             shape[X_AXIS], shape[Y_AXIS], shape[Z_AXIS]);
    return size;
}

/* Whether no voxel moves by over a tenth of its size, which forgives a header's rounding. */
static bool same_place(const picture *first, const picture *second)
{
    const double(*a)[4] = first->affine, (*b)[4] = second->affine;
    const double voxel = hypot(a[0][0], hypot(a[1][0], a[2][0]));
    for (int row = 0; row < 3; row++) {
        double moved = fabs(a[row][3] - b[row][3]);
        for (int column = 0; column < 3; column++)
            moved += fabs(a[row][column] - b[row][column]) *
                     (double)(first->samples.shape[X_AXIS - column] - 1);
        if (moved > voxel / 10)
            return false;
    }
    return true;
}

hpgc_status hpgc_check_same_geometry(const picture *first, const picture *second)
{
    for (int axis = 0; axis < CHANNEL_AXIS; axis++)
        if (first->samples.shape[axis] != second->samples.shape[axis] ||
            first->image.dimensions != second->image.dimensions)
            return FAIL(HPGC_INVALID, "the pictures differ in size: %s and %s", size_of(first).text,
                        size_of(second).text);
    if (first->placed && second->placed && !same_place(first, second))
        return FAIL(HPGC_INVALID, "the volumes differ in origin, spacing or orientation; "
                                  "resample one onto the other");
    return HPGC_OK;
}

static const picture_format *format_named_by(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        for (size_t j = 0; j < COUNT_OF(FORMATS[i]->extensions); j++)
            if (FORMATS[i]->extensions[j] && hpgc_has_extension(path, FORMATS[i]->extensions[j]))
                return FORMATS[i];
    return NULL;
}

bool hpgc_is_picture_path(const char *path)
{
    return format_named_by(path) != NULL;
}

bool hpgc_is_display_path(const char *path)
{
    const picture_format *format = format_named_by(path);
    return format && format->only_8_or_16_bits;
}

static bool holds_channels(const picture_format *format, int channels)
{
    return !format->channels || (channels < 32 && format->channels >> channels & 1);
}

hpgc_status hpgc_check_picture_path(const char *path, const hpgc_image *image)
{
    const picture_format *format = format_named_by(path);
    const hpgc_type type = image->values.type;
    if (!format)
        return FAIL(HPGC_INVALID, "cannot write %s: pictures go in " PICTURE_EXTENSIONS, path);
    if (image->dimensions == 3 && !format->volumes)
        return FAIL(HPGC_INVALID, "cannot write %s: %s is 2D; volumes go in .tif, .nii or .npy",
                    path, format->name);
    if (format->only_8_or_16_bits && type != HPGC_UINT8 && type != HPGC_UINT16)
        return FAIL(HPGC_INVALID,
                    "cannot write %s: %s holds only unsigned integers of 8 or 16 bits; "
                    "these values go in .tif, .nii or .npy",
                    path, format->name);
    if (!holds_channels(format, image->channels))
        return FAIL(HPGC_INVALID, "cannot write %s: %s cannot hold %d channels", path, format->name,
                    image->channels);
    return HPGC_OK;
}

hpgc_status hpgc_write_picture(const char *path, const hpgc_image *image, const picture *like)
{
    TRY(hpgc_check_picture_path(path, image));
    picture_content content = {
        {image->values.data, image->values.type, PICTURE_AXES, {1, 1, 1, image->channels}},
        image,
        like,
        path};
    for (int axis = 0; axis < image->dimensions; axis++)
        content.samples.shape[3 - image->dimensions + axis] = image->shape[axis];
    set_c_order(&content.samples);
    return hpgc_write_file(path, format_named_by(path)->write, &content);
}

hpgc_status hpgc_copy_picture(const char *path, const picture *original)
{
    hpgc_image image = original->image;
    TRY(hpgc_check_picture_path(path, &image));
    image.channels +=
        original->has_alpha && holds_channels(format_named_by(path), image.channels + 1);
    tensor samples = original->samples;
    samples.shape[CHANNEL_AXIS] = image.channels;
    const bool ready = is_in_c_order(&samples);
    char *packed = ready ? NULL : hpgc_pack_tensor(&samples);
    image.values = (hpgc_array){ready ? samples.data : packed, samples.type};
    const hpgc_status status = image.values.data ? hpgc_write_picture(path, &image, original)
                                                 : FAIL(HPGC_NO_MEMORY, "out of memory");
    free(packed);
    return status;
}
