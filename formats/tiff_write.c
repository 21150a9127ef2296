/* TIFF, a page for each slice, in strips. */
#include <stdlib.h>

#include "formats/deflate.h"
#include "formats/picture_format.h"
#include "formats/tiff.h"
#include "runtime/number.h"
#include "runtime/status.h"

enum { STRIP_BYTES = 1 << 18 };

typedef struct strips {
    tiff_memory memory;
    TIFF *tiff;
    packer *packing;
    uint32_t current;
} strips;

/* Floats would hardly shrink. */
static bool is_packed(const tensor *samples)
{
    return !is_real(samples->type);
}

static void describe_page(TIFF *tiff, const tensor *samples)
{
    static const uint16_t ALPHA = EXTRASAMPLE_UNASSALPHA;
    const int channels = (int)samples->shape[CHANNEL_AXIS];
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)samples->shape[X_AXIS]);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)samples->shape[Y_AXIS]);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)hpgc_type_size(samples->type));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, tiff_format_of(samples->type));
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (channels % 2 == 0)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &ALPHA);
    if (is_packed(samples))
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
}

/* Adds to the strip. libtiff reports a failure to `memory`. */
static void append(void *context, const uint8_t *bytes, size_t count)
{
    const strips *self = context;
    TIFFWriteRawStrip(self->tiff, self->current, (void *)bytes, (tmsize_t)count);
}

static bool write_page(strips *self, const tensor *samples, int64_t z)
{
    const int64_t height = samples->shape[Y_AXIS], pitch = samples->strides[Y_AXIS],
                  rows = clamp(STRIP_BYTES / pitch, 1, height);
    describe_page(self->tiff, samples);
    TIFFSetField(self->tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)rows);
    for (int64_t y = 0; y < height; y += rows) {
        const uint8_t *bytes = (const uint8_t *)samples->data + (z * height + y) * pitch;
        const size_t count = (size_t)(lesser(rows, height - y) * pitch);
        self->current = (uint32_t)(y / rows);
        if (is_packed(samples))
            hpgc_deflate(self->packing, bytes, count, true);
        else
            append(self, bytes, count);
    }
    return !self->memory.failed && TIFFWriteDirectory(self->tiff);
}

/* libtiff goes back over what it has written, which a pipe would not allow. */
hpgc_status hpgc_write_tiff(FILE *stream, const void *content)
{
    const tensor *samples = &((const picture_content *)content)->samples;
    input file = {0};
    strips self = {{&file}, .packing = hpgc_new_packer(false, append, &self)};
    if (!self.packing)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    self.tiff = hpgc_open_tiff(&self.memory, bytes_in(samples) > INT32_MAX ? "w8" : "w");
    bool written = self.tiff;
    for (int64_t z = 0; written && z < samples->shape[Z_AXIS]; z++)
        written = write_page(&self, samples, z);
    if (self.tiff)
        TIFFClose(self.tiff);
    if (written)
        fwrite(file.bytes, 1, file.size, stream);
    hpgc_input_close(&file);
    free(self.packing);
    return written && !self.memory.failed ? HPGC_OK : HPGC_IO;
}
