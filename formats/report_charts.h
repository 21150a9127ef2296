/* The web page's pictures, as inline SVG. Their colours and strokes are the page's CSS classes. */
#ifndef HPGC_FORMATS_REPORT_CHARTS_H
#define HPGC_FORMATS_REPORT_CHARTS_H

#include <stdio.h>

#include <hpgc/profile.h>

enum { CHART_COLOURS = 12 }; /* the classes c0, c1 and so on */

/* A bar for the whole cut and for each stage, split by the kind of operation. */
void hpgc_draw_operations(FILE *stream, const hpgc_counts *counts);

/* A column for each move of a labelling run, or for each few, split in the same way. */
void hpgc_draw_moves(FILE *stream, const hpgc_profile *profile);

/* Over one PE and over the serial scheduler: in time, or in operations on the critical path. */
void hpgc_draw_speedups(FILE *stream, const hpgc_profile *profile, bool in_operations);

/* Its size is bounded, however many tasks and workers there are. */
void hpgc_draw_timeline(FILE *stream, const hpgc_profile *profile, const hpgc_timeline *line);

#endif
