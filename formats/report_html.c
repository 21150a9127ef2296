/* One page that needs no script, font or other file. */
#include <string.h>

#include "formats/report.h"
#include "formats/report_charts.h"
#include "formats/report_tables.h"

static const char STYLE[] =
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1c2330;--faint:#5f6b7c;--rule:#dde2e9}\n"
    "@media(prefers-color-scheme:dark){"
    ":root{--paper:#14181f;--ink:#e3e8ef;--faint:#9aa6b6;--rule:#303846}}\n"
    "body{max-width:960px;margin:2em auto;padding:0 1em;font:15px/1.45 system-ui,sans-serif;"
    "background:var(--paper);color:var(--ink)}\n"
    "h1{font-size:1.6em;overflow-wrap:anywhere}h3{font-size:1em;margin:1.2em 0 0}\n"
    "h2{font-size:1.2em;margin:1.8em 0 .4em;padding-top:.8em;border-top:1px solid var(--rule)}\n"
    "p,dt,th{color:var(--faint)}p{margin:.4em 0}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.6em 2.4em}dt{font-size:.85em}\n"
    "dd{margin:0;font-size:1.15em;font-weight:600}\n"
    ".table{overflow:auto;max-height:32em;margin-top:1em}\n"
    "table{border-collapse:collapse;font-size:.92em;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.25em .6em;text-align:right;white-space:nowrap;"
    "border-bottom:1px solid var(--rule)}\n"
    "th{font-weight:500;position:sticky;top:0;background:var(--paper)}\n"
    "th:first-child,td:first-child{text-align:left;padding-left:0}\n"
    "svg{display:block;width:100%;overflow:visible}text{font-size:12px;fill:var(--faint)}\n"
    "text.inside{fill:#fff;text-anchor:middle;pointer-events:none}\n"
    "rect,path,circle{fill:var(--c)}.task{stroke:var(--paper);stroke-width:.25}\n"
    ".rule,.ideal,.curve{fill:none;stroke:var(--rule)}\n"
    ".ideal{stroke:var(--faint);stroke-dasharray:1 4}\n"
    ".curve,circle{stroke:var(--c);stroke-width:2}\n"
    ".curve.modelled{stroke-dasharray:6 5}circle.modelled{fill:var(--paper)}\n"
    ".key{display:flex;flex-wrap:wrap;justify-content:center;gap:0 1.4em;font-size:.88em}\n"
    ".key i{display:inline-block;width:.8em;height:.8em;margin-right:.4em;background:var(--c)}\n";

static const char *const COLOURS[CHART_COLOURS] = {"2f6fb5", "d9731a", "2e8f63", "c2456b",
                                                   "7b5bb8", "1f93a8", "a8891c", "8a5a44",
                                                   "6b7785", "cf6fc0", "6a9a2b", "e0554a"};

static void write_escaped(FILE *stream, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
}

static void write_head(FILE *stream, const char *file)
{
    fputs("<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
          "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
          "<title>hpgc profile of ",
          stream);
    write_escaped(stream, file);
    fprintf(stream, "</title>\n<style>\n%s", STYLE);
    for (int colour = 0; colour < CHART_COLOURS; colour++)
        fprintf(stream, ".c%d{--c:#%s}", colour, COLOURS[colour]);
    fputs("\n</style>\n<h1>hpgc profile of ", stream);
    write_escaped(stream, file);
    fputs("</h1>\n", stream);
}

static void write_facts(FILE *stream, const json_t *summary, const figure *facts)
{
    fputs("<dl>", stream);
    for (const figure *fact = facts; fact->key; fact++) {
        const figure_text value = hpgc_format_figure(summary, fact);
        if (hpgc_has_fact(summary, fact))
            fprintf(stream, "<div><dt>%s</dt><dd>%s</dd></div>\n", fact->heading, value.text);
    }
    fputs("</dl>\n", stream);
}

static void write_table(FILE *stream, const json_t *rows, const figure *columns)
{
    fputs("<div class='table'><table>\n<tr>", stream);
    for (const figure *column = columns; column->key; column++)
        fprintf(stream, "<th>%s</th>", column->heading);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        fputs("</tr>\n<tr>", stream);
        for (const figure *column = columns; column->key; column++) {
            const figure_text cell = hpgc_format_figure(json_array_get(rows, i), column);
            fprintf(stream, "<td>%s</td>", cell.text);
        }
    }
    fputs("</tr>\n</table></div>\n", stream);
}

static void write_timelines(FILE *stream, const hpgc_profile *profile)
{
    fputs("<h2>Timeline of workers</h2>\n<p>Gaps are idle time. Where tasks are too many to draw, "
          "a bar is as high as its worker is busy.</p>\n",
          stream);
    for (int i = 0; i < profile->timeline_count; i++) {
        const hpgc_timeline *line = &profile->timelines[i];
        fprintf(stream, "<h3>%s on %d PE%s%s</h3>\n", line->modelled ? "Modelled" : "Measured",
                line->pes, line->pes == 1 ? "" : "s",
                line->unit == HPGC_WEIGHT_OPERATIONS ? ", in operations" : "");
        hpgc_draw_timeline(stream, profile, line);
    }
}

hpgc_status hpgc_write_report_html(FILE *stream, const void *content)
{
    const profile_report *report = content;
    const json_t *summary = report->summary;
    write_head(stream, json_string_value(json_object_get(summary, "file")));
    for (int i = 0; i < SECTIONS; i++) {
        const report_section *section = &hpgc_report_sections[i];
        if (!hpgc_has_section(summary, section))
            continue;
        if (i != CUT_SECTION)
            fprintf(stream, "<h2>%s</h2>\n", section->title);
        if (section->note)
            fprintf(stream, "<p>%s</p>\n", section->note);
        if (section->facts->key)
            write_facts(stream, summary, section->facts);
        if (i == SCALING_SECTION || i == PATH_SECTION)
            hpgc_draw_speedups(stream, report->profile, i == PATH_SECTION);
        if (i == STAGES_SECTION)
            hpgc_draw_operations(stream, &report->profile->counts);
        if (i == MOVES_SECTION)
            hpgc_draw_moves(stream, report->profile);
        if (section->table)
            write_table(stream, json_object_get(summary, section->table), section->columns);
        if (i == SCALING_SECTION)
            write_timelines(stream, report->profile);
    }
    fputs("</html>\n", stream);
    return HPGC_OK;
}
