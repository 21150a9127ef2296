/* Figures of pictorial structures, in JSON. The keys are the fields of hpgc/pose.h. */
#ifndef HPGC_FORMATS_FIGURE_H
#define HPGC_FORMATS_FIGURE_H

#include <hpgc/pose.h>
#include <jansson.h>

typedef struct figure_file {
    hpgc_figure figure;
    hpgc_part *parts;
    json_t *document; /* holds the names */
} figure_file;

/* Reads and checks a figure. Close it whether or not this succeeds. */
hpgc_status hpgc_figure_open(const char *path, figure_file *opened);

/* Also takes a zeroed one. */
void hpgc_figure_close(figure_file *opened);

#endif
