/* Writing the DIMACS max-flow format. instance.h has its reader. */
#ifndef HPGC_FORMATS_DIMACS_H
#define HPGC_FORMATS_DIMACS_H

#include <hpgc/network.h>

#include "formats/output.h"

typedef struct network_file {
    const hpgc_network *network;
    bool real;
    /* DIMACS has no negative capacities: set to what was added to every cut to be rid of them. */
    double *offset;
} network_file;

/* The content is a network_file. The source is node 1, the sink 2, and the network's start at 3. */
writer hpgc_write_dimacs;

#endif
