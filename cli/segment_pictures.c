/* A segmentation as a mask, an overlay or a cut-out. */
#include <stdlib.h>

#include "cli/segment.h"
#include "runtime/status.h"

int64_t pixels_of(const picture *scene)
{
    const int64_t *shape = scene->image.shape;
    return shape[0] * shape[1] * (scene->image.dimensions == 3 ? shape[2] : 1);
}

value_range extremes_of(const image *view)
{
    value_range found = {INFINITY, -INFINITY};
    float values[STRIP_LENGTH];
    for (int channel = 0; channel < view->channels; channel++)
        FOR_EACH_STRIP (row, view->size) {
            hpgc_image_read(view, channel, index_of(view->size, row.at), row.length, values);
            for (int64_t i = 0; i < row.length; i++) {
                found.least = values[i] < found.least ? values[i] : found.least;
                found.greatest = values[i] > found.greatest ? values[i] : found.greatest;
            }
        }
    return found;
}

static hpgc_image layout_of(rendering kind, const picture *scene)
{
    hpgc_image layout = scene->image;
    layout.channels = kind == MASK ? 1 : kind == OVERLAY ? 3 : layout.channels + 1;
    layout.values = (hpgc_array){NULL, kind == CUTOUT ? layout.values.type : HPGC_UINT8};
    return layout;
}

hpgc_status check_rendering(const char *path, rendering kind, const picture *scene)
{
    const hpgc_image layout = layout_of(kind, scene);
    return hpgc_check_picture_path(path, &layout);
}

static void draw_overlay(const image *view, const uint8_t *labels, uint8_t *out)
{
    static const uint8_t TINTS[][3] = {{255, 64, 0},  {0, 200, 80},  {40, 100, 255},
                                       {255, 220, 0}, {220, 0, 220}, {0, 220, 220}};
    const value_range range =
        view->first.type == HPGC_UINT8 ? (value_range){0, UINT8_MAX} : extremes_of(view);
    const double width = (double)range.greatest - range.least;
    float values[STRIP_LENGTH];
    for (int channel = 0; channel < 3; channel++)
        FOR_EACH_STRIP (row, view->size) {
            const int64_t first = index_of(view->size, row.at);
            hpgc_image_read(view, view->channels < 3 ? 0 : channel, first, row.length, values);
            for (int64_t i = 0, v = first; i < row.length; i++, v++) {
                double shown =
                    width > 0 ? ((double)values[i] - range.least) / width * UINT8_MAX : 0;
                if (labels[v])
                    shown = (shown + TINTS[(labels[v] - 1U) % COUNT_OF(TINTS)][channel]) / 2;
                out[3 * v + channel] = (uint8_t)(shown + 0.5);
            }
        }
}

static void draw_cutout(const image *view, const uint8_t *labels, char *out)
{
    static const union {
        int8_t int8;
        int16_t int16;
        int32_t int32;
        int64_t int64;
        float float32;
        double float64;
    } OPAQUE[] = {
        [HPGC_INT8] = {.int8 = INT8_MAX},    [HPGC_UINT8] = {.int8 = -1},
        [HPGC_INT16] = {.int16 = INT16_MAX}, [HPGC_UINT16] = {.int16 = -1},
        [HPGC_INT32] = {.int32 = INT32_MAX}, [HPGC_UINT32] = {.int32 = -1},
        [HPGC_INT64] = {.int64 = INT64_MAX}, [HPGC_UINT64] = {.int64 = -1},
        [HPGC_FLOAT32] = {.float32 = 1},     [HPGC_FLOAT64] = {.float64 = 1},
    };
    const size_t bytes = hpgc_type_size(view->first.type);
    FOR_EACH_STRIP (row, view->size) {
        const strip from = strip_of(&view->first, row);
        for (int64_t i = 0; i < row.length; i++, out += bytes) {
            for (int channel = 0; channel < view->channels; channel++, out += bytes)
                memcpy(out, from.data + i * from.stride + channel * view->channel_stride, bytes);
            if (*labels++)
                memcpy(out, &OPAQUE[view->first.type], bytes);
        }
    }
}

hpgc_status write_rendering(const char *path, rendering kind, const picture *scene,
                            const uint8_t *labels, int classes)
{
    hpgc_image drawn = layout_of(kind, scene);
    image view;
    TRY(hpgc_image_of(&scene->image, "the picture", &view));
    uint8_t *out =
        calloc((size_t)(view.pixels * drawn.channels), hpgc_type_size(drawn.values.type));
    if (!out)
        return FAIL(HPGC_NO_MEMORY, "out of memory for %s", path);
    if (kind == OVERLAY)
        draw_overlay(&view, labels, out);
    else if (kind == CUTOUT)
        draw_cutout(&view, labels, (char *)out);
    else
        for (int64_t v = 0; v < view.pixels; v++)
            out[v] = (uint8_t)(classes > 2 ? labels[v] + 1 : labels[v] * UINT8_MAX);
    drawn.values.data = out;
    const hpgc_status status = hpgc_write_picture(path, &drawn, scene);
    free(out);
    return status;
}
