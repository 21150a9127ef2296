/* Pictures and volumes in files. */
#ifndef HPGC_FORMATS_PICTURE_H
#define HPGC_FORMATS_PICTURE_H

#include <hpgc/image.h>
#include <hpgc/status.h>

#include "formats/input.h"
#include "formats/tensor.h"

#define PICTURE_EXTENSIONS ".png, .tif, .pgm, .ppm, .pfm, .nii, .nii.gz or .npy"

/* It points into itself, so it must not be moved. */
typedef struct picture {
    hpgc_image image; /* as the file has them: palettes looked up, and alpha left out */
    hpgc_array alpha; /* of shape ([Z,] Y, X); no data if there is none */

    /* The rest is private to formats/. */
    input file;
    char *decoded;  /* holds the samples, unless the file does */
    tensor samples; /* (Z, Y, X, channels), with alpha last */
    bool has_alpha;
    bool placed;         /* whether the file gives `affine` */
    double affine[3][4]; /* from (x, y, z, 1) to right, anterior and superior */
    void *nifti;         /* the header of a NIfTI file, from malloc */
} picture;

/* Close it whether or not this succeeds. */
hpgc_status hpgc_picture_open(const char *path, picture *opened);

/* Also takes a zeroed picture. */
void hpgc_picture_close(picture *opened);

/* Fails unless both have one size and, where both files say, one place in space. */
hpgc_status hpgc_check_same_geometry(const picture *first, const picture *second);

/* Whether the extension is that of a format that can be written. */
bool hpgc_is_picture_path(const char *path);

/* Whether it is PNG or PNM, whose values run from black to white. */
bool hpgc_is_display_path(const char *path);

/* Fails if the extension is unknown, or its format cannot hold such an image; needs no data. */
hpgc_status hpgc_check_picture_path(const char *path, const hpgc_image *image);

/*
 * `image` is in C order; a second or fourth channel is alpha. `like` gives a geometry, or is NULL.
 */
hpgc_status hpgc_write_picture(const char *path, const hpgc_image *image, const picture *like);

/* Keeps the values, and the alpha and the geometry if the format has room for them. */
hpgc_status hpgc_copy_picture(const char *path, const picture *original);

#endif
