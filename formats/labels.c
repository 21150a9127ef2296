#include "formats/labels.h"

#include <stdlib.h>
#include <string.h>

#include "formats/npy.h"
#include "formats/picture.h"
#include "runtime/status.h"

INLINE int label_at(const tensor *labels, int64_t i)
{
    return labels->type == HPGC_UINT8 ? ((const uint8_t *)labels->data)[i]
                                      : ((const int32_t *)labels->data)[i];
}

/* One line for each row; a single row is written as a column. */
static hpgc_status write_table(FILE *stream, const tensor *labels, char separator)
{
    const int64_t width = labels->rank > 1 ? labels->shape[labels->rank - 1] : 1;
    for (int64_t i = 0, x = 0, count = elements_in(labels); i < count; i++) {
        const int label = label_at(labels, i);
        if (label < 10)
            putc_unlocked('0' + label, stream);
        else
            fprintf(stream, "%d", label);
        x = x + 1 < width ? x + 1 : 0;
        putc_unlocked(x ? separator : '\n', stream);
    }
    return HPGC_OK;
}

static hpgc_status write_text(FILE *stream, const void *labels)
{
    return write_table(stream, labels, ' ');
}

static hpgc_status write_csv(FILE *stream, const void *labels)
{
    return write_table(stream, labels, ',');
}

static writer *array_writer(const char *path)
{
    if (hpgc_has_extension(path, ".npy"))
        return hpgc_write_npy;
    if (hpgc_has_extension(path, ".txt"))
        return write_text;
    return hpgc_has_extension(path, ".csv") ? write_csv : NULL;
}

hpgc_status hpgc_check_labels_path(const char *path, int rank)
{
    if (array_writer(path))
        return HPGC_OK;
    if (!hpgc_is_picture_path(path))
        return FAIL(HPGC_INVALID, "cannot write %s: labels go in .txt, .csv, " PICTURE_EXTENSIONS,
                    path);
    if (rank != 2 && rank != 3)
        return FAIL(HPGC_INVALID, "cannot write %s: only a 2D or 3D grid's labels make a picture",
                    path);
    return hpgc_check_picture_path(
        path, &(hpgc_image){.dimensions = rank, .channels = 1, .values.type = HPGC_UINT8});
}

/* Makes label `last` come out as `top`. */
static void shade_labels(tensor labels, int64_t top, int64_t last, bool wide, void *values)
{
    uint16_t shades[UINT16_MAX + 1];
    for (int64_t label = 0; label <= last; label++)
        shades[label] = (uint16_t)(label * top / last);
    for (int64_t i = 0, count = elements_in(&labels); i < count; i++)
        if (wide)
            ((uint16_t *)values)[i] = shades[label_at(&labels, i)];
        else
            ((uint8_t *)values)[i] = (uint8_t)shades[label_at(&labels, i)];
}

static hpgc_status write_label_picture(const char *path, const tensor *labels, int count)
{
    const bool wide = count > UINT8_MAX + 1;
    hpgc_image image = {.dimensions = labels->rank, .channels = 1};
    memcpy(image.shape, labels->shape, (size_t)labels->rank * sizeof *image.shape);
    const int64_t pixels = elements_in(labels), last = greater(count - 1, 1);
    if (pixels == 0 || last > UINT16_MAX)
        return FAIL(HPGC_INVALID,
                    "cannot write %s: a picture needs pixels, and at most 65536 labels", path);
    const int64_t top = !hpgc_is_display_path(path) ? last : wide ? UINT16_MAX : UINT8_MAX;
    void *values = malloc((size_t)pixels << wide);
    if (!values)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    shade_labels(*labels, top, last, wide, values);
    image.values = (hpgc_array){values, wide ? HPGC_UINT16 : HPGC_UINT8};
    const hpgc_status status = hpgc_write_picture(path, &image, NULL);
    free(values);
    return status;
}

hpgc_status hpgc_write_labels(const char *path, const tensor *labels, int count)
{
    TRY(hpgc_check_labels_path(path, labels->rank));
    writer *write_array = array_writer(path);
    return write_array ? hpgc_write_file(path, write_array, labels)
                       : write_label_picture(path, labels, count);
}
