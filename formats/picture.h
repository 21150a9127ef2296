/* Pictures and volumes in files. */
#ifndef HPGC_FORMATS_PICTURE_H
#define HPGC_FORMATS_PICTURE_H

#include <hpgc/image.h>
#include <hpgc/status.h>

#include "formats/input.h"

/* It points into itself, so it must not be moved. */
typedef struct picture {
    hpgc_image image; /* as the file has them: palettes looked up, and alpha left out */
    hpgc_array alpha; /* of shape ([Z,] Y, X); no data if there is none */
} picture;

/* Close it whether or not this succeeds. */
hpgc_status hpgc_picture_open(const char *path, picture *opened);

/* Also takes a zeroed picture. */
void hpgc_picture_close(picture *opened);

/* Fails unless both have one size and, where both files say, one place in space. */
hpgc_status hpgc_check_same_geometry(const picture *first, const picture *second);

/* Fails if the extension is unknown, or its format cannot hold such an image; needs no data. */
hpgc_status hpgc_check_picture_path(const char *path, const hpgc_image *image);

/* `image` is in C order; a second or fourth channel is alpha. `like` gives a geometry, or is NULL.
 */
hpgc_status hpgc_write_picture(const char *path, const hpgc_image *image, const picture *like);

#endif
