/* JPEG, through TurboJPEG, turned upright as its EXIF block says. */
#include <libexif/exif-loader.h>
#include <limits.h>
#include <turbojpeg.h>

#include "formats/picture_format.h"
#include "runtime/status.h"

/* Huffman codes spend at least a bit on each block of 8x8 pixels. */
enum { MOST_PIXELS_PER_BYTE = 8 * 8 * 8 };

static bool is_jpeg(const input *file)
{
    return hpgc_input_starts_with(file, "\xFF\xD8\xFF");
}

static int orientation_of(const input *file)
{
    ExifLoader *loader = exif_loader_new();
    exif_loader_write(loader, (unsigned char *)file->bytes,
                      (unsigned)lesser((int64_t)file->size, INT_MAX));
    ExifData *exif = exif_loader_get_data(loader);
    exif_loader_unref(loader);
    if (!exif)
        return 1;
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const int orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                                ? exif_get_short(entry->data, exif_data_get_byte_order(exif))
                                : 1;
    exif_data_unref(exif);
    return orientation;
}

static hpgc_status damaged(tjhandle decoder)
{
    return FAIL(HPGC_INVALID, "the JPEG is damaged or of a rare kind: %s", tjGetErrorStr2(decoder));
}

static hpgc_status decode(tjhandle decoder, picture *opened)
{
    const unsigned char *bytes = (const unsigned char *)opened->file.bytes;
    const size_t size = opened->file.size;
    int width = 0, height = 0, subsampling, space = -1;
    /* An unusual subsampling fails here, after the rest is known, and still decodes. */
    if (tjDecompressHeader3(decoder, bytes, size, &width, &height, &subsampling, &space) != 0 &&
        space < 0)
        return damaged(decoder);
    if (width < 1 || height < 1)
        return FAIL(HPGC_INVALID, "the JPEG is cut short");
    const int layout = space == TJCS_GRAY                         ? TJPF_GRAY
                       : space == TJCS_CMYK || space == TJCS_YCCK ? TJPF_CMYK
                                                                  : TJPF_RGB;
    TRY(hpgc_shape_picture(opened, HPGC_UINT8, 1, height, width, tjPixelSize[layout]));
    TRY(hpgc_check_samples_fit(opened, size * MOST_PIXELS_PER_BYTE * (size_t)tjPixelSize[layout]));
    TRY(hpgc_allocate_picture(opened));
    if (tjDecompress2(decoder, bytes, size, (unsigned char *)opened->decoded, width, 0, height,
                      layout, TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0)
        return damaged(decoder);
    if (layout == TJPF_CMYK)
        hpgc_cmyk_to_rgb(opened, true); /* as Photoshop stores it */
    hpgc_orient_samples(&opened->samples, orientation_of(&opened->file));
    return HPGC_OK;
}

static hpgc_status read_jpeg(picture *opened)
{
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    const hpgc_status status = decode(decoder, opened);
    tjDestroy(decoder);
    return status;
}

const picture_format hpgc_jpeg_format = {"JPEG", is_jpeg, read_jpeg};
