/* A look at a few rows of a problem's capacities, from which a scale for reals is guessed. */
#ifndef HPGC_GRAPH_SAMPLE_H
#define HPGC_GRAPH_SAMPLE_H

#include "graph/plane.h"

enum { MOST_FRACTION_BITS = 8 };

/* Two samples are joined by taking the greater of each field. */
typedef struct capacity_sample {
    double greatest_arc;  /* that is finite */
    double fraction_bits; /* after the point, of any capacity; no longer counted past the most */
} capacity_sample;

/* One of a few rows, evenly spread over an array. Past the last it is empty. */
span hpgc_row_to_sample(const int64_t size[AXES], int index);

void hpgc_sample_strip(const strip_kernel *strips, strip capacities, bool arcs,
                       capacity_sample *seen);

/* Adds all those rows of a plane. */
void hpgc_sample_plane(const strip_kernel *strips, const plane *capacities,
                       const int64_t size[AXES], bool arcs, capacity_sample *seen);

#endif
