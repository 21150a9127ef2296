/* PNG, through libpng's classic interface, which leaves the values alone whatever the gamma. */
#include <png.h>
#include <string.h>
#include <zlib.h>

#include "formats/picture_format.h"
#include "runtime/status.h"

static bool is_png(const input *file)
{
    return hpgc_input_starts_with(file, "\x89PNG");
}

static void on_error(png_structp png, png_const_charp message)
{
    hpgc_set_message("%s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void take_bytes(png_structp png, png_bytep bytes, size_t count)
{
    input *rest = png_get_io_ptr(png);
    if (count > rest->size)
        png_error(png, "it is cut short");
    memcpy(bytes, rest->bytes, count);
    rest->bytes += count;
    rest->size -= count;
}

static hpgc_status decode(png_structp png, png_infop info, picture *opened)
{
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* text may be a bomb */
    png_read_info(png, info);
    png_set_expand(png);
    if (LITTLE_ENDIAN_HOST)
        png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    const int channels = png_get_channels(png, info);
    const int64_t height = png_get_image_height(png, info);
    TRY(hpgc_shape_picture(opened, png_get_bit_depth(png, info) == 16 ? HPGC_UINT16 : HPGC_UINT8, 1,
                           height, png_get_image_width(png, info), channels));
    TRY(hpgc_allocate_picture(opened));
    opened->has_alpha = channels % 2 == 0;
    for (int pass = 0; pass < passes; pass++)
        for (int64_t y = 0; y < height; y++)
            png_read_row(png, (png_bytep)opened->decoded + y * opened->samples.strides[Y_AXIS],
                         NULL);
    png_read_end(png, NULL);
    return HPGC_OK;
}

static hpgc_status try_decode(png_structp png, png_infop info, picture *opened)
{
    if (setjmp(png_jmpbuf(png)))
        return FAIL(HPGC_INVALID, "the PNG is damaged: %s", hpgc_error_message());
    return decode(png, info, opened);
}

static hpgc_status read_png(picture *opened)
{
    input rest = opened->file;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &rest, take_bytes);
    const hpgc_status status =
        info ? try_decode(png, info, opened) : FAIL(HPGC_NO_MEMORY, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static void encode(png_structp png, png_infop info, const tensor *samples)
{
    static const int COLOUR_TYPES[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_IHDR(png, info, (png_uint_32)lesser(samples->shape[X_AXIS], UINT32_MAX),
                 (png_uint_32)lesser(samples->shape[Y_AXIS], UINT32_MAX),
                 8 * (int)hpgc_type_size(samples->type),
                 COLOUR_TYPES[samples->shape[CHANNEL_AXIS] - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, FAST_DEFLATE);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    if (LITTLE_ENDIAN_HOST)
        png_set_swap(png);
    for (int64_t y = 0; y < samples->shape[Y_AXIS]; y++)
        png_write_row(png, (png_const_bytep)samples->data + y * samples->strides[Y_AXIS]);
    png_write_end(png, NULL);
}

static hpgc_status try_encode(png_structp png, png_infop info, const picture_content *content)
{
    if (setjmp(png_jmpbuf(png)))
        return HPGC_IO;
    encode(png, info, &content->samples);
    return HPGC_OK;
}

static hpgc_status write_png(FILE *stream, const void *content)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    const hpgc_status status =
        info ? try_encode(png, info, content) : FAIL(HPGC_NO_MEMORY, "out of memory");
    png_destroy_write_struct(&png, &info);
    return status;
}

const picture_format hpgc_png_format = {
    "PNG",
    is_png,
    read_png,
    .extensions = {".png"},
    write_png,
    .only_8_or_16_bits = true,
    .channels = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4,
};
