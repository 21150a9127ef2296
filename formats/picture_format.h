/* What each format of pictures provides, and what it may build on. */
#ifndef HPGC_FORMATS_PICTURE_FORMAT_H
#define HPGC_FORMATS_PICTURE_FORMAT_H

#include <math.h>

#include "formats/output.h"
#include "formats/picture.h"

enum { Z_AXIS, Y_AXIS, X_AXIS, CHANNEL_AXIS, PICTURE_AXES };

/* What a format's writer is given. */
typedef struct picture_content {
    tensor samples; /* (Z, Y, X, channels), in C order */
    const hpgc_image *image;
    const picture *like;
    const char *path;
} picture_content;

typedef struct picture_format {
    const char *name;
    bool (*recognises)(const input *file);
    hpgc_status (*read)(picture *opened); /* from its `file`, into `samples` and what follows */
    /* If the format is also read gzipped: the size of a whole file, from its first bytes. */
    hpgc_status (*measure)(picture *opened, const input *start, size_t *size);

    const char *extensions[3]; /* for writing */
    writer *write;
    bool volumes;
    bool only_8_or_16_bits;
    unsigned channels; /* bit n is set if it holds n channels; 0 for any number */
} picture_format;

extern const picture_format hpgc_png_format, hpgc_jpeg_format, hpgc_tiff_format, hpgc_pnm_format,
    hpgc_pfm_format, hpgc_nifti_format, hpgc_nrrd_format, hpgc_npy_format;

/* Sets out `samples` in C order, without data. Refuses a size out of proportion to the file's. */
hpgc_status hpgc_shape_picture(picture *opened, hpgc_type type, int64_t depth, int64_t height,
                               int64_t width, int64_t channels);

/* Gives `samples` zeroed memory, as `decoded`. */
hpgc_status hpgc_allocate_picture(picture *opened);

/* Points `samples` into the file, after putting the bytes there in the machine's order. */
hpgc_status hpgc_view_samples(picture *opened, size_t offset, bool swapped);

/* Fails if `room` bytes cannot hold the samples. */
hpgc_status hpgc_check_samples_fit(const picture *opened, size_t room);

/* Turns `samples` upright, given the orientation as TIFF and EXIF number it. */
void hpgc_orient_samples(tensor *samples, int orientation);

/* Replaces decoded CMYK of 8 bits by RGB. */
void hpgc_cmyk_to_rgb(picture *opened, bool inverted);

INLINE void flip_axis(tensor *samples, int axis)
{
    samples->data += (samples->shape[axis] - 1) * samples->strides[axis];
    samples->strides[axis] *= -1;
}

/* For samples that are stored one whole channel after another. */
INLINE void separate_channels(tensor *samples)
{
    for (int axis = 0; axis < CHANNEL_AXIS; axis++)
        samples->strides[axis] /= samples->shape[CHANNEL_AXIS];
    samples->strides[CHANNEL_AXIS] = samples->strides[Z_AXIS] * samples->shape[Z_AXIS];
}

/* Headers mark an unknown spacing in many ways, and a flipped axis by its sign. */
INLINE double usable_spacing(double spacing)
{
    return isfinite(spacing) ? fabs(spacing) : 0;
}

#endif
