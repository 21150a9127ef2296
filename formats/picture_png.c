/* PNG, through libpng's classic interface, which leaves the values alone whatever the gamma. */
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "formats/deflate.h"
#include "formats/picture_format.h"
#include "formats/unpacked.h"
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

/* The shape once palettes are looked up, and a transparent colour has become alpha. */
static hpgc_status shape_like(png_structp png, png_infop info, picture *opened)
{
    const int kind = png_get_color_type(png, info);
    opened->has_alpha = kind & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    return hpgc_shape_picture(opened, png_get_bit_depth(png, info) == 16 ? HPGC_UINT16 : HPGC_UINT8,
                              1, png_get_image_height(png, info), png_get_image_width(png, info),
                              (kind & PNG_COLOR_MASK_COLOR ? 3 : 1) + opened->has_alpha);
}

/* Leaves `decoded` NULL after a rehearsal. */
static hpgc_status decode(png_structp png, png_infop info, bool rehearsed, picture *opened)
{
    const tensor *samples = &opened->samples;
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* text may be a bomb */
    png_read_info(png, info);
    TRY(shape_like(png, info, opened));
    if (rehearsed || !needs_rehearsal(bytes_in(samples), opened->file.size)) {
        TRY(hpgc_allocate_picture(opened));
        png_set_expand(png);
        if (LITTLE_ENDIAN_HOST)
            png_set_swap(png);
    }
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const ptrdiff_t pitch = samples->strides[Y_AXIS];
    if (opened->decoded && png_get_rowbytes(png, info) != (size_t)pitch)
        png_error(png, "its rows do not suit its size");
    for (int pass = 0; pass < passes; pass++)
        for (int64_t y = 0; y < samples->shape[Y_AXIS]; y++)
            png_read_row(png, opened->decoded ? (png_bytep)opened->decoded + y * pitch : NULL,
                         NULL);
    png_read_end(png, NULL);
    return HPGC_OK;
}

static hpgc_status try_decode(png_structp png, png_infop info, bool rehearsed, picture *opened)
{
    if (setjmp(png_jmpbuf(png)))
        return FAIL(HPGC_INVALID, "the PNG is damaged: %s", hpgc_error_message());
    return decode(png, info, rehearsed, opened);
}

static hpgc_status read_once(picture *opened, bool rehearsed)
{
    input rest = opened->file;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &rest, take_bytes);
    const hpgc_status status =
        info ? try_decode(png, info, rehearsed, opened) : FAIL(HPGC_NO_MEMORY, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static hpgc_status read_png(picture *opened)
{
    TRY(read_once(opened, false));
    return opened->decoded ? HPGC_OK : read_once(opened, true);
}

static void write_packed(void *png, const uint8_t *bytes, size_t count)
{
    png_write_chunk(png, (png_const_bytep) "IDAT", bytes, count);
}

/* Each byte is stored less the one above it, which is PNG's filter "up". */
static void pack_rows(packer *packing, const tensor *samples)
{
    static const uint8_t ZEROS[1 << 14];
    const int64_t pitch = samples->strides[Y_AXIS], height = samples->shape[Y_AXIS];
    const size_t size = hpgc_type_size(samples->type);
    uint8_t piece[1 + sizeof ZEROS] = {PNG_FILTER_VALUE_UP};
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < pitch; x += sizeof ZEROS) {
            const uint8_t *row = (const uint8_t *)samples->data + y * pitch + x,
                          *above = y ? row - pitch : ZEROS;
            const int64_t count = lesser(pitch - x, sizeof ZEROS);
            for (int64_t i = 0; i < count; i++)
                piece[1 + i] = row[i] - above[i];
            if (LITTLE_ENDIAN_HOST)
                hpgc_swap_bytes((char *)piece + 1, count / (int64_t)size, size);
            hpgc_deflate(packing, piece + (x > 0), (size_t)count + (x == 0),
                         y == height - 1 && x + count == pitch);
        }
}

/* libpng writes the chunks, but its zlib would take three times as long to pack the rows. */
static hpgc_status encode(png_structp png, png_infop info, packer *packing, const tensor *samples)
{
    static const int COLOUR_TYPES[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return HPGC_IO;
    png_set_IHDR(png, info, (png_uint_32)lesser(samples->shape[X_AXIS], UINT32_MAX),
                 (png_uint_32)lesser(samples->shape[Y_AXIS], UINT32_MAX),
                 8 * (int)hpgc_type_size(samples->type),
                 COLOUR_TYPES[samples->shape[CHANNEL_AXIS] - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    pack_rows(packing, samples);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    return HPGC_OK;
}

static hpgc_status write_png(FILE *stream, const void *content)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    packer *packing = hpgc_new_packer(false, write_packed, png);
    png_init_io(png, stream);
    const hpgc_status status =
        info && packing ? encode(png, info, packing, &((const picture_content *)content)->samples)
                        : FAIL(HPGC_NO_MEMORY, "out of memory");
    free(packing);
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
