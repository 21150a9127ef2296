#include "formats/report_tables.h"

#include <string.h>

#include "formats/report.h"

/* clang-format off */
#define KINDS                                                                       \
    {"read", "read", AS_COUNT}, {"write", "write", AS_COUNT},                       \
    {"arithmetic", "arithmetic", AS_COUNT}, {"logic", "logic", AS_COUNT},           \
    {"compare", "compare", AS_COUNT}, {"branch", "branch", AS_COUNT},               \
    {"operations", "all", AS_COUNT}, {"share", "share", AS_PERCENT}
/* clang-format on */

const report_section hpgc_report_sections[SECTIONS] = {
    [CUT_SECTION] = {"Result",
                     NULL,
                     {{"scheduler", "scheduler"},
                      {"policy", "policy"},
                      {"nodes", "nodes", AS_COUNT},
                      {"flow", "cost of the cut", AS_COST},
                      {"energy", "energy", AS_COST},
                      {"exact", "exact"},
                      {"gap", "cost above the minimum", AS_COST},
                      {"differing_share", "labels that differ", AS_PERCENT},
                      {"lane_bits", "bits in a capacity"}}},
    [SCALING_SECTION] =
        {"Scaling",
         "Modelled rows replay the recorded tasks on virtual PEs. The model ignores "
         "memory bandwidth.",
         {{"serial_seconds", "serial scheduler", AS_SECONDS},
          {"one_pe_seconds", "one PE", AS_SECONDS},
          {"critical_seconds", "critical path (modelled)", AS_SECONDS},
          {"weight", "modelled tasks weigh"}},
         "scaling",
         {{"pes", "PEs"},
          {"modelled", "", AS_ORIGIN},
          {"seconds", "time", AS_SECONDS},
          {"speedup", "speed-up", AS_TIMES},
          {"over_serial", "over serial", AS_TIMES},
          {"efficiency", "efficiency", AS_PERCENT},
          {"model_seconds", "predicted", AS_SECONDS},
          {"spread", "spread", AS_PERCENT},
          {"cpus", "pinned to", AS_CPUS}}},
    [PHASES_SECTION] = {"Time on one PE", .table = "phases",
                        .columns = {{"phase", "phase"},
                                    {"tasks", "tasks", AS_COUNT},
                                    {"seconds", "time", AS_SECONDS},
                                    {"share", "share", AS_PERCENT}}},
    [STAGES_SECTION] = {"Operations",
                        "From here on all figures are the tree kernel's, counted at source level.",
                        {{"counted_scheduler", "counted under"},
                         {"total_operations", "operations", AS_COUNT},
                         {"serial_operations", "in one serial cut", AS_COUNT},
                         {"critical_operations", "on the critical path", AS_COUNT}},
                        "stages",
                        {{"stage", "stage"}, KINDS}},
    [PATH_SECTION] = {"Operations on the critical path",
                      "All modelled. The budget assumes that no PE is idle, and the frame rate one "
                      "operation a cycle.",
                      {{"clock", "clock", AS_HERTZ},
                       {"frame_rate", "frames a second wanted"},
                       {"labels", "cuts in a frame"},
                       {"operations_per_task", "operations in a mean task", AS_COUNT}},
                      "scaling",
                      {{"pes", "PEs"},
                       {"path_operations", "operations", AS_COUNT},
                       {"path_speedup", "speed-up", AS_TIMES},
                       {"path_over_serial", "over serial", AS_TIMES},
                       {"cycles_per_task", "cycle budget of a task", AS_COUNT},
                       {"frames_per_second", "frames a second", AS_DECIMAL}}},
    [LEVELS_SECTION] = {"Levels",
                        NULL,
                        {{"l1_bytes", "L1 data cache", AS_BYTES},
                         {"l2_bytes", "L2 cache", AS_BYTES},
                         {"l3_bytes", "L3 cache", AS_BYTES}},
                        "levels",
                        {{"level", "level"},
                         {"tasks", "tasks", AS_COUNT},
                         {"operations", "operations", AS_COUNT},
                         {"share", "share", AS_PERCENT},
                         {"critical_share", "of the critical path", AS_PERCENT},
                         {"working_set_bytes", "working set", AS_BYTES},
                         {"fits_in", "fits in"}}},
    [WORKERS_SECTION] = {"Workers", .table = "workers", .columns = {{"worker", "worker"}, KINDS}},
    [MEMORY_SECTION] = {"Memory",
                        NULL,
                        {{"bytes_moved", "read and written", AS_BYTES},
                         {"operations_per_byte", "operations for each byte", AS_DECIMAL}},
                        "arrays",
                        {{"array", "array"},
                         {"bytes_read", "bytes read", AS_COUNT},
                         {"bytes_written", "bytes written", AS_COUNT}}},
    [MOVES_SECTION] = {"Moves", "All counts above are sums over these.", .table = "moves",
                       .columns = {{"cycle", "cycle"},
                                   {"label", "label"},
                                   {"taken", "nodes taken", AS_COUNT},
                                   KINDS}},
};

bool hpgc_has_section(const json_t *summary, const report_section *section)
{
    return !section->table || json_object_get(summary, section->table);
}

bool hpgc_has_fact(const json_t *summary, const figure *fact)
{
    const json_t *value = json_object_get(summary, fact->key);
    return value && !json_is_null(value);
}

/* Groups the digits of the whole part. There must be room for the commas. */
static figure_text with_commas(figure_text plain)
{
    figure_text grouped = {""};
    const size_t first = plain.text[0] == '-';
    const size_t last = first + strspn(plain.text + first, "0123456789");
    char *end = grouped.text;
    for (size_t i = 0; plain.text[i]; i++) {
        if (i > first && i < last && (last - i) % 3 == 0)
            *end++ = ',';
        *end++ = plain.text[i];
    }
    return grouped;
}

/* Each of the four units is `step` times the one before. */
static figure_text in_units(double number, double step, const char *const units[4])
{
    figure_text result;
    int unit = 0;
    for (; unit < 3 && number >= step; unit++)
        number /= step;
    snprintf(result.text, FIGURE_BYTES, number < 999 ? "%.3g %s" : "%.0f %s", number, units[unit]);
    return result;
}

figure_text hpgc_format_number(double number, figure_style style)
{
    figure_text result;
    switch (style) {
    case AS_COUNT:
        snprintf(result.text, FIGURE_BYTES, number < 1e30 ? "%.0f" : "%.0g", number);
        return with_commas(result);
    case AS_ROUGH:
        return in_units(number, 1000, (const char *[]){"", "k", "M", "G"});
    case AS_BYTES:
        return in_units(number, 1024, (const char *[]){"B", "KiB", "MiB", "GiB"});
    case AS_SECONDS:
        return in_units(1e9 * number, 1000, (const char *[]){"ns", "us", "ms", "s"});
    case AS_HERTZ:
        return in_units(number, 1000, (const char *[]){"Hz", "kHz", "MHz", "GHz"});
    case AS_TIMES:
        snprintf(result.text, FIGURE_BYTES, "%.2fx", number);
        break;
    case AS_PERCENT:
        snprintf(result.text, FIGURE_BYTES, "%.1f%%", 100 * number);
        break;
    default:
        snprintf(result.text, FIGURE_BYTES, style == AS_DECIMAL ? "%.3g" : "%.12g", number);
    }
    return result;
}

static figure_text list_cpus(const json_t *cpus)
{
    enum { LONGEST = 24 };
    figure_text result = {"none"};
    int used = 0;
    for (size_t i = 0; json_is_integer(json_array_get(cpus, i)) && used < LONGEST; i++) {
        used += snprintf(result.text + used, (size_t)(FIGURE_BYTES - used), "%s%d", i ? "," : "",
                         (int)json_integer_value(json_array_get(cpus, i)));
        if (used >= LONGEST && i + 1 < json_array_size(cpus))
            snprintf(result.text + used, (size_t)(FIGURE_BYTES - used), ",...");
    }
    return result;
}

figure_text hpgc_format_figure(const json_t *object, const figure *which)
{
    static const char *const ANSWERS[2][2] = {{"no", "yes"}, {"measured", "modelled"}};
    const json_t *value = json_object_get(object, which->key);
    figure_text result = {"-"};
    if (json_is_array(value))
        return list_cpus(value);
    if (json_is_integer(value) && (which->style == AS_IS || which->style == AS_COST))
        snprintf(result.text, FIGURE_BYTES, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_number(value))
        result = hpgc_format_number(json_number_value(value), which->style);
    else if (json_is_string(value))
        snprintf(result.text, FIGURE_BYTES, "%s", json_string_value(value));
    else if (json_is_boolean(value))
        snprintf(result.text, FIGURE_BYTES, "%s",
                 ANSWERS[which->style == AS_ORIGIN][json_is_true(value)]);
    return which->style == AS_COST ? with_commas(result) : result;
}

static void print_table(FILE *stream, const json_t *rows, const figure *columns)
{
    int widths[MAX_FIGURES] = {0};
    for (int c = 0; columns[c].key; c++) {
        widths[c] = (int)strlen(columns[c].heading);
        for (size_t r = 0; r < json_array_size(rows); r++) {
            const figure_text cell = hpgc_format_figure(json_array_get(rows, r), &columns[c]);
            widths[c] = (int)greater(widths[c], (int64_t)strlen(cell.text));
        }
        fprintf(stream, "  %*s", widths[c], columns[c].heading);
    }
    for (size_t r = 0; r < json_array_size(rows); r++)
        for (int c = 0; columns[c].key; c++) {
            const figure_text cell = hpgc_format_figure(json_array_get(rows, r), &columns[c]);
            fprintf(stream, "%s  %*s", c ? "" : "\n", widths[c], cell.text);
        }
    fputc('\n', stream);
}

void hpgc_print_report(FILE *stream, const json_t *summary)
{
    for (int i = 0; i < SECTIONS; i++) {
        const report_section *section = &hpgc_report_sections[i];
        if (!hpgc_has_section(summary, section))
            continue;
        fprintf(stream, "%s%s\n", i ? "\n" : "", section->title);
        if (section->note)
            fprintf(stream, "  %s\n", section->note);
        for (const figure *fact = section->facts; fact->key; fact++) {
            const figure_text value = hpgc_format_figure(summary, fact);
            if (hpgc_has_fact(summary, fact))
                fprintf(stream, "  %-27s%s\n", fact->heading, value.text);
        }
        if (section->table && section->facts->key)
            fputc('\n', stream);
        if (section->table)
            print_table(stream, json_object_get(summary, section->table), section->columns);
    }
}
