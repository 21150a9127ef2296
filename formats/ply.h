/* Coloured point clouds, as binary PLY. */
#ifndef HPGC_FORMATS_PLY_H
#define HPGC_FORMATS_PLY_H

#include <hpgc/status.h>
#include <stdint.h>

typedef struct point_cloud {
    int64_t count;
    const float *points;    /* x, y and z of each */
    const uint8_t *colours; /* red, green and blue of each */
} point_cloud;

/* Leaves out the points that are not finite. */
hpgc_status hpgc_write_ply(const char *path, const point_cloud *cloud);

#endif
