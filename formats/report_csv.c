/* The scaling table, each row led by what is the same for all, so that files can be joined. */
#include <string.h>

#include "formats/report.h"

/* A spreadsheet would take some first characters for a formula, but for an apostrophe. */
static void write_text(FILE *stream, const char *text)
{
    fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputc('"', stream);
}

static void write_value(FILE *stream, const json_t *value)
{
    if (json_is_string(value))
        write_text(stream, json_string_value(value));
    else if (!json_is_null(value))
        json_dumpf(value, stream, JSON_ENCODE_ANY);
}

static void write_cell(FILE *stream, const json_t *value)
{
    if (!json_is_array(value))
        write_value(stream, value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? " " : "", stream);
        write_value(stream, json_array_get(value, i));
    }
}

static void write_line(FILE *stream, const json_t *summary, const json_t *row, bool heading)
{
    const json_t *const parts[] = {summary, json_object_get(summary, "operations"), row};
    const char *separator = "", *key;
    json_t *value;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        json_object_foreach ((json_t *)parts[i], key, value) {
            const bool nested = json_is_array(value) || json_is_object(value);
            if (parts[i] == summary && (nested || json_object_get(row, key)))
                continue;
            fprintf(stream, "%s%s", separator, heading ? key : "");
            if (!heading)
                write_cell(stream, value);
            separator = ",";
        }
    fputc('\n', stream);
}

hpgc_status hpgc_write_report_csv(FILE *stream, const void *content)
{
    const json_t *summary = ((const profile_report *)content)->summary;
    const json_t *rows = json_object_get(summary, "scaling");
    write_line(stream, summary, json_array_get(rows, 0), true);
    for (size_t i = 0; i < json_array_size(rows); i++)
        write_line(stream, summary, json_array_get(rows, i), false);
    return HPGC_OK;
}
