/* A profile as JSON, CSV, text, a trace and a web page. */
#ifndef HPGC_FORMATS_REPORT_H
#define HPGC_FORMATS_REPORT_H

#include <jansson.h>

#include <hpgc/profile.h>

#include "formats/output.h"

/* What the writers take. */
typedef struct profile_report {
    const hpgc_profile *profile;
    const json_t *summary; /* from hpgc_summarise_profile */
} profile_report;

/* How the graph was given. */
typedef struct profiled_file {
    const char *path; /* any bytes: those that are not UTF-8 become U+FFFD */
    bool real, has_terminals, gap;
} profiled_file;

/* Adds every figure to the object `summary`. Tables are arrays of flat objects. */
hpgc_status hpgc_summarise_profile(const hpgc_profile *profile, const profiled_file *file,
                                   json_t *summary);

writer hpgc_write_report_json, hpgc_write_report_csv, hpgc_write_report_html, hpgc_write_trace;

void hpgc_print_report(FILE *stream, const json_t *summary);

#endif
