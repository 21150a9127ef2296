/* The command line, and the help that describes it. */
#include <ctype.h>
#include <getopt.h>
#include <string.h>

#include "cli/command.h"
#include "runtime/options.h"
#include "runtime/status.h"

enum { LONG_ONLY = 256 }; /* added to a setting's index, for getopt_long's code */

static int code_of(const setting *rows, const setting *row)
{
    return row->letter ? row->letter : LONG_ONLY + (int)(row - rows);
}

static void describe_options(const setting *rows, struct option *longs, char *letters)
{
    *letters++ = ':';
    for (const setting *row = rows; row->name; row++) {
        *longs++ = (struct option){row->name, row->value ? required_argument : no_argument, NULL,
                                   code_of(rows, row)};
        if (row->letter)
            *letters++ = row->letter;
        if (row->letter && row->value)
            *letters++ = ':';
    }
}

static hpgc_status parse_options(const setting *rows, int count, char **arguments, settings *chosen)
{
    struct option longs[MAX_OPTIONS] = {{0}};
    char letters[2 * MAX_OPTIONS] = "";
    describe_options(rows, longs, letters);
    for (int code; (code = getopt_long(count, arguments, letters, longs, NULL)) != -1;) {
        if (code == ':')
            return FAIL(HPGC_INVALID, "%s needs a value", arguments[optind - 1]);
        if (code == '?' && optopt && strncmp(arguments[optind - 1], "--", 2) != 0)
            return FAIL(HPGC_INVALID, "unknown option -%c", optopt);
        if (code == '?')
            return FAIL(HPGC_INVALID, "unknown option %s", arguments[optind - 1]);
        const setting *row = rows;
        while (code_of(rows, row) != code)
            row++;
        TRY(row->parse(row, row->value ? optarg : NULL, field_of(row, chosen)));
        chosen->given[row - rows] = true;
    }
    return HPGC_OK;
}

hpgc_status parse_arguments(const command *which, int count, char **arguments, settings *chosen)
{
    setting rows[MAX_OPTIONS];
    list_options(which, rows);
    TRY(parse_options(rows, count, arguments, chosen));
    if (chosen->help)
        return HPGC_OK;
    for (int i = 0; optind + i < count; i++) {
        if (i == MAX_OPERANDS || !which->operands[i])
            return FAIL(HPGC_INVALID, "unexpected argument '%s'", arguments[optind + i]);
        chosen->operands[i] = arguments[optind + i];
    }
    if (chosen->config)
        TRY(read_config(which, chosen->given, chosen));
    for (int i = 0; i < MAX_OPERANDS && which->operands[i]; i++) {
        const bool is_output = strcmp(which->operands[i], "output") == 0;
        if (is_output && chosen->operands[i] && (!chosen->output || optind + i < count))
            chosen->output = chosen->operands[i];
        const bool replaced =
            which->instead && *(const char **)field_of(find_option(rows, which->instead), chosen);
        if (!replaced && !(is_output ? chosen->output : chosen->operands[i]))
            return FAIL(HPGC_INVALID, "no %s was given", which->operands[i]);
    }
    if (which->check)
        TRY(which->check(chosen));
    return hpgc_options_resolve(&chosen->run, &(hpgc_options){0});
}

static void print_setting(const setting *row)
{
    enum { COLUMN = 26 };
    int used = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
    used += printf("--%s %s", row->name, row->value ? row->value : "");
    for (const char *line = row->help; *line; used = 0) {
        const int length = (int)strcspn(line, "\n");
        if (used >= COLUMN) {
            putchar('\n');
            used = 0;
        }
        printf("%*s%.*s\n", COLUMN - used, "", length, line);
        line += length + (line[length] == '\n');
    }
}

void print_help(const command *which)
{
    printf("Usage: %s %s", PROGRAM, which->name);
    for (int i = 0; i < MAX_OPERANDS && which->operands[i]; i++) {
        putchar(' ');
        for (const char *letter = which->operands[i]; *letter; letter++)
            putchar(toupper((unsigned char)*letter));
    }
    printf(" [OPTION]...\n%s.\n\n%s\n\nOptions:\n", which->summary, which->description);
    setting rows[MAX_OPTIONS];
    list_options(which, rows);
    for (const setting *row = rows; row->name; row++)
        print_setting(row);
}
