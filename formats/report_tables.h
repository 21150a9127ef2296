/* The tables that people read, on the terminal and on the web page, as views of the summary. */
#ifndef HPGC_FORMATS_REPORT_TABLES_H
#define HPGC_FORMATS_REPORT_TABLES_H

#include <jansson.h>

#include "runtime/base.h"

typedef enum figure_style {
    AS_IS,
    AS_COUNT,
    AS_COST,  /* with every digit, whole or real */
    AS_ROUGH, /* a count, as 20 M */
    AS_BYTES,
    AS_SECONDS,
    AS_HERTZ,
    AS_TIMES,
    AS_PERCENT,
    AS_DECIMAL,
    AS_ORIGIN, /* modelled, or measured */
    AS_CPUS,
} figure_style;

typedef struct figure {
    const char *key, *heading;
    figure_style style;
} figure;

enum { MAX_FIGURES = 12, FIGURE_BYTES = 48 };

/* Either list ends with a NULL key. */
typedef struct report_section {
    const char *title, *note;
    figure facts[MAX_FIGURES]; /* members of the summary, which may be absent */
    const char *table;         /* the member that holds the rows, or NULL */
    figure columns[MAX_FIGURES];
} report_section;

enum {
    CUT_SECTION,
    SCALING_SECTION,
    PHASES_SECTION,
    STAGES_SECTION,
    PATH_SECTION,
    LEVELS_SECTION,
    WORKERS_SECTION,
    MEMORY_SECTION,
    MOVES_SECTION,
    SECTIONS
};

extern const report_section hpgc_report_sections[SECTIONS];

typedef struct figure_text {
    char text[FIGURE_BYTES];
} figure_text;

/* False for a section whose table the summary lacks. */
bool hpgc_has_section(const json_t *summary, const report_section *section);

/* False for a fact that is absent or null. */
bool hpgc_has_fact(const json_t *summary, const figure *fact);

figure_text hpgc_format_number(double number, figure_style style);

/* One member of `object`. No figure holds anything that the user wrote. */
figure_text hpgc_format_figure(const json_t *object, const figure *which);

#endif
