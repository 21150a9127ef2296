/*
 * TIFF, through libtiff. A page is stored in blocks, which are strips or tiles, and a block holds
 * every channel or just one. The pages that are laid out like the first make a stack; the others
 * are thumbnails and the like.
 */
#include <stdlib.h>
#include <string.h>

#include "formats/picture_format.h"
#include "formats/tiff_memory.h"
#include "runtime/status.h"

/* By hpgc_type. */
static const uint16_t SAMPLE_FORMATS[] = {
    SAMPLEFORMAT_INT,    SAMPLEFORMAT_UINT,   SAMPLEFORMAT_INT, SAMPLEFORMAT_UINT,
    SAMPLEFORMAT_INT,    SAMPLEFORMAT_UINT,   SAMPLEFORMAT_INT, SAMPLEFORMAT_UINT,
    SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_IEEEFP,
};

enum { LZW_RATIO = 4096, LARGEST_SPARE_TILE = 16 << 20, STRIP_BYTES = 1 << 18 };

typedef struct layout {
    uint32_t width, height;
    uint16_t channels, bits, format, photometric;
} layout;

typedef struct reader {
    tiff_memory memory;
    TIFF *tiff;
    layout first;
    picture *opened;
    uint8_t *block;
} reader;

static bool is_tiff(const input *file)
{
    return hpgc_input_starts_with(file, "II*") || hpgc_input_starts_with(file, "II+") ||
           (file->size >= 4 &&
            (memcmp(file->bytes, "MM\0*", 4) == 0 || memcmp(file->bytes, "MM\0+", 4) == 0));
}

static hpgc_status damaged(void)
{
    return FAIL(HPGC_INVALID, "the TIFF is damaged: %s", hpgc_error_message());
}

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 1;
    TIFFGetField(tiff, tag, &value);
    return value;
}

static layout layout_of(TIFF *tiff)
{
    layout page = {.channels = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
                   .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE),
                   .format = short_field(tiff, TIFFTAG_SAMPLEFORMAT),
                   .photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC)};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
    if (page.photometric == PHOTOMETRIC_YCBCR &&
        short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
        short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        page.photometric = PHOTOMETRIC_RGB;
    return page;
}

static hpgc_status choose_type(const layout *page, hpgc_type *type)
{
    const bool whole = page->format == SAMPLEFORMAT_UINT;
    if (page->photometric > PHOTOMETRIC_RGB &&
        !(page->photometric == PHOTOMETRIC_PALETTE && whole && page->bits <= 8 &&
          page->channels == 1) &&
        !(page->photometric == PHOTOMETRIC_SEPARATED && whole && page->bits == 8 &&
          page->channels == 4))
        return FAIL(HPGC_INVALID,
                    "the TIFF's colour space (%d) is not supported; save it as grey or RGB",
                    page->photometric);
    const size_t bits =
        whole && page->bits < 16 ? 8 * (size_t)divide_up(page->bits, 8) : page->bits;
    for (*type = 0; *type < COUNT_OF(SAMPLE_FORMATS); ++*type)
        if (SAMPLE_FORMATS[*type] == page->format && 8 * hpgc_type_size(*type) == bits)
            return HPGC_OK;
    return FAIL(HPGC_INVALID, "the TIFF's samples (%d bits, format %d) are not supported",
                page->bits, page->format);
}

/* Moves to the next page of the stack, if there is one. */
static hpgc_status turn_page(reader *self, bool *found)
{
    for (*found = false; !*found && !TIFFLastDirectory(self->tiff);) {
        if (!TIFFReadDirectory(self->tiff))
            return damaged();
        const layout page = layout_of(self->tiff);
        *found = memcmp(&page, &self->first, sizeof page) == 0;
    }
    return HPGC_OK;
}

/* Sample i of a row in which they fill no whole bytes, first bit highest. */
static unsigned bits_at(const uint8_t *row, int64_t i, int bits)
{
    const int64_t end = (i + 1) * bits;
    unsigned window = 0;
    for (int64_t byte = i * bits / 8; 8 * byte < end; byte++)
        window = window << 8 | row[byte];
    return window >> (-end & 7) & ((1U << bits) - 1);
}

static void place_row(char *to, size_t step, const uint8_t *row, int64_t count, int bits)
{
    const size_t size = (size_t)bits / 8;
    if (bits < 8)
        for (int64_t i = 0; i < count; i++, to += step)
            *to = (char)bits_at(row, i, bits);
    else if (bits % 8)
        for (int64_t i = 0; i < count; i++, to += step)
            *(uint16_t *)to = (uint16_t)bits_at(row, i, bits);
    else if (step == size)
        memcpy(to, row, (size_t)count * size);
    else
        for (int64_t i = 0; i < count; i++, to += step, row += size)
            memcpy(to, row, size);
}

/* Puts the samples at `slice`, as they are stored but in whole bytes. */
static hpgc_status read_blocks(reader *self, char *slice)
{
    TIFF *tiff = self->tiff;
    const layout *page = &self->first;
    const bool tiled = TIFFIsTiled(tiff);
    uint32_t across = page->width, down = page->height;
    if (tiled)
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &across);
    TIFFGetField(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &down);
    const int planes =
        short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page->channels : 1;
    const int64_t size = divide_up(page->bits, 8), pixel = size * page->channels,
                  room = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff),
                  pitch = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    if (room < 1 || !across || !down ||
        room > LARGEST_SPARE_TILE + 4 * pixel * page->width * page->height)
        return FAIL(HPGC_INVALID, "the TIFF is damaged: its strips or tiles do not suit its size");
    free(self->block);
    self->block = calloc((size_t)room, 1);
    if (!self->block)
        return FAIL(HPGC_NO_MEMORY, "out of memory");

    uint32_t block = 0;
    self->memory.failed = false; /* a bad tag that libtiff could pass over does no harm */
    for (int plane = 0; plane < planes; plane++)
        for (int64_t top = 0; top < page->height; top += down)
            for (int64_t left = 0; left < page->width; left += across, block++) {
                const int64_t rows = lesser(down, page->height - top),
                              count = lesser(across, page->width - left) * page->channels / planes;
                const int64_t got = tiled ? TIFFReadEncodedTile(tiff, block, self->block, room)
                                          : TIFFReadEncodedStrip(tiff, block, self->block, room);
                if (got < rows * pitch || self->memory.failed)
                    return damaged();
                for (int64_t y = 0; y < rows; y++)
                    place_row(slice + ((top + y) * page->width + left) * pixel + plane * size,
                              (size_t)(size * planes), self->block + y * pitch, count, page->bits);
            }
    return HPGC_OK;
}

static hpgc_status look_up_palette(const reader *self, uint8_t *slice, int64_t pixels)
{
    uint16_t *palette[3];
    if (!TIFFGetField(self->tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return FAIL(HPGC_INVALID, "the TIFF is damaged: it has no palette");
    for (int64_t i = pixels - 1; i >= 0; i--)
        for (int channel = 2; channel >= 0; channel--)
            slice[3 * i + channel] = palette[channel][slice[i]] >> 8;
    return HPGC_OK;
}

/* Makes samples of up to 8 bits run from 0 for black to 255. */
static void stretch(const layout *page, uint8_t *slice, int64_t count)
{
    const bool inverted = page->photometric == PHOTOMETRIC_MINISWHITE && page->channels == 1;
    if (page->bits == 8 && !inverted)
        return;
    uint8_t levels[UINT8_MAX + 1];
    for (int level = 0, most = (1 << page->bits) - 1; level <= most; level++)
        levels[level] = (uint8_t)((inverted ? most - level : level) * UINT8_MAX / most);
    for (int64_t i = 0; i < count; i++)
        slice[i] = levels[slice[i]];
}

static hpgc_status read_page(reader *self, int64_t z)
{
    const tensor *samples = &self->opened->samples;
    const int64_t bytes = samples->strides[Z_AXIS];
    char *slice = self->opened->decoded + z * bytes;
    TRY(read_blocks(self, slice));
    if (self->first.photometric == PHOTOMETRIC_PALETTE)
        return look_up_palette(self, (uint8_t *)slice, bytes / 3);
    if (samples->type == HPGC_UINT8)
        stretch(&self->first, (uint8_t *)slice, bytes);
    return HPGC_OK;
}

static hpgc_status shape_stack(reader *self)
{
    const layout *page = &self->first;
    picture *opened = self->opened;
    const int compression = short_field(self->tiff, TIFFTAG_COMPRESSION);
    uint16_t extras = 0, *meanings = NULL;
    TIFFGetField(self->tiff, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    opened->has_alpha = extras && page->channels > 1 && page->photometric <= PHOTOMETRIC_RGB &&
                        meanings[extras - 1] != EXTRASAMPLE_UNSPECIFIED;
    hpgc_type type;
    TRY(choose_type(page, &type));
    int64_t depth = 0;
    for (bool found = true; found; depth++)
        TRY(turn_page(self, &found));
    TRY(hpgc_shape_picture(opened, type, depth, page->height, page->width,
                           page->photometric == PHOTOMETRIC_PALETTE ? 3 : page->channels));

    /* libtiff fills what it cannot decode, so a false size would cost its whole memory. */
    const int64_t stored = depth * page->height * page->width * page->channels * page->bits / 8,
                  size = (int64_t)opened->file.size;
    const bool bounded = compression == COMPRESSION_LZW || compression == COMPRESSION_PACKBITS ||
                         compression == COMPRESSION_ADOBE_DEFLATE;
    if (compression == COMPRESSION_NONE ? stored > size : bounded && stored > LZW_RATIO * size)
        return FAIL(HPGC_INVALID, "the TIFF is cut short");
    return hpgc_allocate_picture(opened);
}

/* ImageJ lists in the description each axis along which there is more than one page. */
static hpgc_status refuse_hyperstack(TIFF *tiff)
{
    const char *text;
    if (!TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text) || strncmp(text, "ImageJ=", 7) != 0)
        return HPGC_OK;
    static const char *const AXES[] = {"\nchannels=", "\nslices=", "\nframes="};
    int axes = 0;
    for (size_t i = 0; i < COUNT_OF(AXES); i++) {
        const char *found = strstr(text, AXES[i]);
        axes += found && strtol(found + strlen(AXES[i]), NULL, 10) > 1;
    }
    if (axes > 1)
        return FAIL(HPGC_INVALID, "the TIFF is an ImageJ hyperstack, whose pages are not one "
                                  "volume; split its channels and times first");
    return HPGC_OK;
}

static hpgc_status read_stack(reader *self)
{
    TRY(refuse_hyperstack(self->tiff));
    const int orientation = short_field(self->tiff, TIFFTAG_ORIENTATION);
    self->first = layout_of(self->tiff);
    TRY(shape_stack(self));
    if (!TIFFSetDirectory(self->tiff, 0))
        return damaged();
    layout_of(self->tiff); /* which asks JPEG for RGB again */
    bool found = true;
    for (int64_t z = 0; found && z < self->opened->samples.shape[Z_AXIS]; z++) {
        TRY(read_page(self, z));
        TRY(turn_page(self, &found));
    }
    if (self->first.photometric == PHOTOMETRIC_SEPARATED)
        hpgc_cmyk_to_rgb(self->opened, false);
    hpgc_orient_samples(&self->opened->samples, orientation);
    return HPGC_OK;
}

static hpgc_status read_tiff(picture *opened)
{
    reader self = {{&opened->file}, .opened = opened};
    self.tiff = hpgc_open_tiff(&self.memory, "r");
    if (!self.tiff)
        return damaged();
    const hpgc_status status = read_stack(&self);
    TIFFClose(self.tiff);
    free(self.block);
    return status;
}

static void describe_page(TIFF *tiff, const tensor *samples)
{
    static const uint16_t ALPHA = EXTRASAMPLE_UNASSALPHA;
    const int channels = (int)samples->shape[CHANNEL_AXIS];
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)samples->shape[X_AXIS]);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)samples->shape[Y_AXIS]);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)hpgc_type_size(samples->type));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLE_FORMATS[samples->type]);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (channels % 2 == 0)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &ALPHA);
    if (SAMPLE_FORMATS[samples->type] != SAMPLEFORMAT_IEEEFP) { /* which would hardly shrink */
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
        TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, FAST_DEFLATE);
    }
}

static bool write_page(TIFF *tiff, const tensor *samples, int64_t z)
{
    const int64_t height = samples->shape[Y_AXIS], pitch = samples->strides[Y_AXIS],
                  rows = clamp(STRIP_BYTES / pitch, 1, height);
    describe_page(tiff, samples);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)rows);
    for (int64_t y = 0; y < height; y += rows)
        if (TIFFWriteEncodedStrip(tiff, (uint32_t)(y / rows),
                                  (char *)samples->data + (z * height + y) * pitch,
                                  lesser(rows, height - y) * pitch) < 0)
            return false;
    return TIFFWriteDirectory(tiff);
}

/* libtiff goes back over what it has written, which a pipe would not allow. */
static hpgc_status write_tiff(FILE *stream, const void *content)
{
    const tensor *samples = &((const picture_content *)content)->samples;
    input file = {0};
    tiff_memory memory = {&file};
    TIFF *tiff = hpgc_open_tiff(&memory, bytes_in(samples) > INT32_MAX ? "w8" : "w");
    bool written = tiff;
    for (int64_t z = 0; written && z < samples->shape[Z_AXIS]; z++)
        written = write_page(tiff, samples, z);
    if (tiff)
        TIFFClose(tiff);
    if (written)
        fwrite(file.bytes, 1, file.size, stream);
    hpgc_input_close(&file);
    return written && !memory.failed ? HPGC_OK : HPGC_IO;
}

const picture_format hpgc_tiff_format = {
    "TIFF",
    is_tiff,
    read_tiff,
    .extensions = {".tif", ".tiff"},
    write_tiff,
    .volumes = true,
    .channels = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4,
};
