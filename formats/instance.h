/* A min-cut problem read from a file, whose format is told by its content. */
#ifndef HPGC_FORMATS_INSTANCE_H
#define HPGC_FORMATS_INSTANCE_H

#include <hpgc/grid.h>

#include "formats/input.h"
#include "formats/tensor.h"

/* It points into itself, so it must not be moved. */
typedef struct instance {
    hpgc_grid grid;
    bool real;     /* the capacities are floating-point */
    tensor labels; /* the shape of the result; no data */

    input file;
    tensor planes;
    hpgc_array arcs[26];
} instance;

/* Close the instance whether or not this succeeds. Messages start with the path. */
hpgc_status hpgc_instance_open(const char *path, instance *opened);
void hpgc_instance_close(instance *opened);

#endif
