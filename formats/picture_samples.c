/*
 * A picture's samples: their limits, their memory and their order. A flat mask and a decompression
 * bomb differ only in the size that the header declares, so that is checked before any unpacking.
 */
#include <inttypes.h>

#include "formats/picture_format.h"
#include "formats/unpacked.h"
#include "runtime/status.h"

/*
 * The most that a file may hold if it expands over MOST_EXPANSION times: strokes in RGBA on a
 * photograph of 130 megapixels, or the labels of a whole-body scan, 512x512x2048, in 16 bits.
 */
enum {
    FLAT_SLICE_PIXELS = 1 << 27,
    FLAT_SLICE_BYTES = 1 << 29,
    FLAT_SAMPLES = 1 << 29,
    FLAT_BYTES = 1 << 30,
};

hpgc_status hpgc_shape_picture(picture *opened, hpgc_type type, int64_t depth, int64_t height,
                               int64_t width, int64_t channels)
{
    if (depth < 1 || height < 1 || width < 1 || channels < 1)
        return FAIL(HPGC_INVALID, "the picture has no pixels");
    const double pixels = (double)height * (double)width,
                 count = pixels * (double)depth * (double)channels,
                 bytes = count * (double)hpgc_type_size(type);
    const bool usual = pixels <= FLAT_SLICE_PIXELS && bytes / (double)depth <= FLAT_SLICE_BYTES &&
                       count <= FLAT_SAMPLES && bytes <= FLAT_BYTES;
    if (!usual && bytes > MOST_EXPANSION * (double)opened->file.size)
        return FAIL(HPGC_TOO_LARGE,
                    "the header declares %.0f MB, too large for a file of %zu bytes; "
                    "if that is meant, save it uncompressed",
                    bytes / 1e6, opened->file.size);
    if (channels > UINT16_MAX)
        return FAIL(HPGC_TOO_LARGE, "%" PRId64 " channels are too many", channels);
    opened->samples = (tensor){NULL, type, PICTURE_AXES, {depth, height, width, channels}};
    set_c_order(&opened->samples);
    return bytes > (double)opened->file.size ? hpgc_check_unpacking(bytes) : HPGC_OK;
}

hpgc_status hpgc_allocate_picture(picture *opened)
{
    TRY(hpgc_allocate_unpacked(bytes_in(&opened->samples), &opened->decoded));
    opened->samples.data = opened->decoded;
    return HPGC_OK;
}

hpgc_status hpgc_check_samples_fit(const picture *opened, size_t room)
{
    if (bytes_in(&opened->samples) > room)
        return FAIL(HPGC_INVALID, "the file is cut short: its header declares %zu bytes of samples",
                    bytes_in(&opened->samples));
    return HPGC_OK;
}

hpgc_status hpgc_view_samples(picture *opened, size_t offset, bool swapped)
{
    tensor *samples = &opened->samples;
    TRY(hpgc_check_samples_fit(opened,
                               offset < opened->file.size ? opened->file.size - offset : 0));
    char *data = opened->file.bytes + offset;
    if (swapped)
        hpgc_swap_bytes(data, elements_in(samples), hpgc_type_size(samples->type));
    samples->data = data;
    return HPGC_OK;
}

void hpgc_orient_samples(tensor *samples, int orientation)
{
    if (orientation >= 5 && orientation <= 8) {
        const tensor stored = *samples;
        samples->shape[X_AXIS] = stored.shape[Y_AXIS];
        samples->shape[Y_AXIS] = stored.shape[X_AXIS];
        samples->strides[X_AXIS] = stored.strides[Y_AXIS];
        samples->strides[Y_AXIS] = stored.strides[X_AXIS];
        orientation -= 4;
    }
    if (orientation == 2 || orientation == 3)
        flip_axis(samples, X_AXIS);
    if (orientation == 3 || orientation == 4)
        flip_axis(samples, Y_AXIS);
}

void hpgc_cmyk_to_rgb(picture *opened, bool inverted)
{
    uint8_t *bytes = (uint8_t *)opened->decoded;
    const int to_light = inverted ? 0 : UINT8_MAX;
    for (int64_t i = 0, pixels = elements_in(&opened->samples) / 4; i < pixels; i++) {
        const int light = bytes[4 * i + 3] ^ to_light;
        for (int channel = 0; channel < 3; channel++)
            bytes[3 * i + channel] =
                (uint8_t)(((bytes[4 * i + channel] ^ to_light) * light + 127) / UINT8_MAX);
    }
    opened->samples.shape[CHANNEL_AXIS] = 3;
    set_c_order(&opened->samples);
}
