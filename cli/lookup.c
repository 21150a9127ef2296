/* Finding commands and their options by name. */
#include <strings.h>

#include "cli/command.h"

const command *find_command(const char *name)
{
    for (int i = 0; COMMANDS[i]; i++)
        if (strcasecmp(name, COMMANDS[i]->name) == 0)
            return COMMANDS[i];
    return NULL;
}

static setting *append(setting *next, option_table table)
{
    for (const setting *row = table.rows; row && row->name; row++) {
        *next = *row;
        next++->offset += table.offset;
    }
    return next;
}

void list_options(const command *which, setting rows[MAX_OPTIONS])
{
    setting *next = rows;
    for (size_t i = 0; i < COUNT_OF(which->tables); i++)
        next = append(next, which->tables[i]);
    *append(next, (option_table){COMMON_OPTIONS}) = (setting){NULL};
}

const setting *find_option(const setting *rows, const char *name)
{
    for (const setting *row = rows; row->name; row++)
        if (strcasecmp(name, row->name) == 0)
            return row;
    return NULL;
}

const char *first_given(const command *which, const setting *table, const settings *chosen)
{
    setting rows[MAX_OPTIONS];
    list_options(which, rows);
    for (int i = 0; rows[i].name; i++)
        if ((chosen->given[i] || chosen->owned[i]) && find_option(table, rows[i].name))
            return rows[i].name;
    return NULL;
}
