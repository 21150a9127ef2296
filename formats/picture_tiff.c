/*
 * TIFF, through libtiff. A page is stored in blocks, which are strips or tiles, and a block holds
 * every channel or just one. The pages that are laid out like the first make a stack; the others
 * are thumbnails and the like.
 */
#include <stdlib.h>
#include <string.h>

#include "formats/picture_format.h"
#include "formats/tiff.h"
#include "formats/unpacked.h"
#include "runtime/status.h"

/* A taller strip is read a row at a time. A tile may be so much larger than its page. */
enum { LARGE_BLOCK = 16 << 20 };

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
    for (*type = 0; *type <= HPGC_FLOAT64; ++*type)
        if (tiff_format_of(*type) == page->format && 8 * hpgc_type_size(*type) == bits)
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

/* How the current page is read. */
typedef struct blocking {
    enum { TILES, STRIPS, ROWS } unit;
    uint32_t across, down;
    int64_t bytes, pitch;
} blocking;

static blocking blocking_of(TIFF *tiff, const layout *page)
{
    blocking by = {STRIPS, page->width, page->height};
    if (TIFFIsTiled(tiff)) {
        by = (blocking){TILES, .bytes = TIFFTileSize(tiff), TIFFTileRowSize(tiff)};
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &by.across);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &by.down);
        return by;
    }
    TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &by.down);
    by.bytes = TIFFStripSize(tiff);
    by.pitch = TIFFScanlineSize(tiff);
    return by.bytes > LARGE_BLOCK ? (blocking){ROWS, page->width, 1, by.pitch, by.pitch} : by;
}

/* Returns the bytes that it got. */
static int64_t read_block(const reader *self, const blocking *by, uint32_t block)
{
    const uint32_t height = self->first.height;
    if (by->unit == ROWS)
        return by->bytes * TIFFReadScanline(self->tiff, self->block, block % height,
                                            (uint16_t)(block / height));
    return (by->unit == TILES ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(self->tiff, block,
                                                                            self->block, by->bytes);
}

/* Puts the samples at `slice`, as they are stored but in whole bytes; or nowhere, if it is NULL. */
static hpgc_status read_blocks(reader *self, char *slice)
{
    const layout *page = &self->first;
    const blocking by = blocking_of(self->tiff, page);
    const int planes =
        short_field(self->tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page->channels : 1;
    const int64_t size = divide_up(page->bits, 8), pixel = size * page->channels;
    if (by.bytes < 1 || !by.across || !by.down ||
        by.bytes > LARGE_BLOCK + 4 * pixel * page->width * page->height)
        return FAIL(HPGC_INVALID, "the TIFF is damaged: its strips or tiles do not suit its size");
    if (needs_rehearsal((size_t)by.bytes, self->opened->file.size))
        return FAIL(HPGC_TOO_LARGE, "the TIFF's rows or tiles are too large; save smaller tiles");
    free(self->block);
    self->block = calloc((size_t)by.bytes, 1);
    if (!self->block)
        return FAIL(HPGC_NO_MEMORY, "out of memory");

    uint32_t block = 0;
    self->memory.failed = false; /* a bad tag that libtiff could pass over does no harm */
    for (int plane = 0; plane < planes; plane++)
        for (int64_t top = 0; top < page->height; top += by.down)
            for (int64_t left = 0; left < page->width; left += by.across, block++) {
                const int64_t rows = lesser(by.down, page->height - top),
                              count =
                                  lesser(by.across, page->width - left) * page->channels / planes;
                if (read_block(self, &by, block) < rows * by.pitch || self->memory.failed)
                    return damaged();
                for (int64_t y = 0; slice && y < rows; y++)
                    place_row(slice + ((top + y) * page->width + left) * pixel + plane * size,
                              (size_t)(size * planes), self->block + y * by.pitch, count,
                              page->bits);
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
    uint16_t extras = 0, *meanings = NULL;
    TIFFGetField(self->tiff, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    opened->has_alpha = extras && page->channels > 1 && page->photometric <= PHOTOMETRIC_RGB &&
                        meanings[extras - 1] != EXTRASAMPLE_UNSPECIFIED;
    hpgc_type type;
    TRY(choose_type(page, &type));
    int64_t depth = 0;
    for (bool found = true; found; depth++)
        TRY(turn_page(self, &found));
    return hpgc_shape_picture(opened, type, depth, page->height, page->width,
                              page->photometric == PHOTOMETRIC_PALETTE ? 3 : page->channels);
}

/* Until the picture has its memory, this is a rehearsal. */
static hpgc_status read_pages(reader *self)
{
    if (!TIFFSetDirectory(self->tiff, 0))
        return damaged();
    layout_of(self->tiff); /* which asks JPEG for RGB again */
    bool found = true;
    for (int64_t z = 0; found && z < self->opened->samples.shape[Z_AXIS]; z++) {
        TRY(self->opened->decoded ? read_page(self, z) : read_blocks(self, NULL));
        TRY(turn_page(self, &found));
    }
    return HPGC_OK;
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
    if (needs_rehearsal(bytes_in(&self->opened->samples), self->opened->file.size))
        TRY(read_pages(self));
    TRY(hpgc_allocate_picture(self->opened));
    TRY(read_pages(self));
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

const picture_format hpgc_tiff_format = {
    "TIFF",
    is_tiff,
    read_tiff,
    .extensions = {".tif", ".tiff"},
    hpgc_write_tiff,
    .volumes = true,
    .channels = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4,
};
