/*
 * --config: an INI file whose keys are long options and the names of a command's operands. Keys
 * before any section are for every command that knows them; a section names one command.
 */
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/command.h"
#include "formats/input.h"
#include "runtime/status.h"

typedef struct reading {
    const command *which;
    const bool *given;
    settings *chosen;
    const char *next, *end;
    int line;
    int failed_line; /* the first, which the message is about */
} reading;

/* Takes the place of fgets, to count lines, and to keep indented keys from reading as values. */
static char *next_line(char *line, int room, void *context)
{
    reading *self = context;
    if (self->failed_line || self->next == self->end)
        return NULL;
    self->line++;
    int length = 0;
    for (; self->next < self->end && *self->next != '\n' && *self->next != '\r'; self->next++) {
        if (length == room - 2 || !*self->next) {
            hpgc_set_message("the line is longer than %d bytes, or is not text", room - 2);
            self->failed_line = self->line;
            return NULL;
        }
        line[length++] = *self->next;
    }
    line[length] = '\0';
    self->next += self->next < self->end && *self->next == '\r';
    self->next += self->next < self->end && *self->next == '\n';
    for (char *hash = line; (hash = strchr(hash, '#')); hash++)
        if (hash > line && strchr(" \t", hash[-1]) && strchr(" \t", hash[1]))
            *hash = ';'; /* inih knows only this mark for a comment after a value */
    const char *start = line + strspn(line, " \t");
    return memmove(line, start, strlen(start) + 1);
}

/* Copies a value, without its quotes, into the slot of `owned` that its key has. */
static hpgc_status keep(reading *self, int slot, const char *value, bool is_path, const char **kept)
{
    int length = (int)strlen(value);
    if (length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0]) {
        value++;
        length -= 2;
    }
    const char *config = self->chosen->config, *slash = strrchr(config, '/');
    const int folder = is_path && slash && length && *value != '/' ? (int)(slash + 1 - config) : 0;
    char *copy = malloc((size_t)folder + (size_t)length + 1);
    if (!copy)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    snprintf(copy, (size_t)folder + (size_t)length + 1, "%.*s%.*s", folder, config, length, value);
    free(self->chosen->owned[slot]);
    *kept = self->chosen->owned[slot] = copy;
    return HPGC_OK;
}

static bool is_any_option(const char *key)
{
    setting rows[MAX_OPTIONS];
    for (int i = 0; COMMANDS[i]; i++) {
        list_options(COMMANDS[i], rows);
        if (find_option(rows, key))
            return true;
    }
    return false;
}

static hpgc_status set_key(reading *self, const char *section, const char *key, const char *value)
{
    settings *chosen = self->chosen;
    if (*section && !find_command(section))
        return FAIL(HPGC_INVALID, "the section [%s] is not a command", section);
    if (*section && find_command(section) != self->which)
        return HPGC_OK;
    for (int i = 0; i < MAX_OPERANDS && self->which->operands[i]; i++)
        if (strcasecmp(key, self->which->operands[i]) == 0) {
            const bool given = chosen->operands[i] != chosen->owned[MAX_OPTIONS + i];
            return given ? HPGC_OK : keep(self, MAX_OPTIONS + i, value, true, &chosen->operands[i]);
        }
    setting rows[MAX_OPTIONS];
    list_options(self->which, rows);
    const setting *row = find_option(rows, key);
    if (!row)
        return !*section && is_any_option(key) ? HPGC_OK
                                               : FAIL(HPGC_INVALID, "unknown key '%s'", key);
    if (self->given[row - rows])
        return HPGC_OK;
    const bool is_path = row->parse == parse_input || row->parse == parse_output;
    TRY(keep(self, (int)(row - rows), value, is_path, &value));
    return row->parse(row, value, field_of(row, chosen));
}

static int on_key(void *context, const char *section, const char *key, const char *value)
{
    reading *self = context;
    if (set_key(self, section, key, value) != HPGC_OK)
        self->failed_line = self->line;
    return !self->failed_line;
}

hpgc_status read_config(const command *which, const bool given[MAX_OPTIONS], settings *chosen)
{
    const char *path = chosen->config;
    input file;
    const hpgc_status status = hpgc_input_open(path, &file);
    if (status != HPGC_OK)
        return FAIL(status, "%s: %s", path, hpgc_error_message());
    reading self = {which, given, chosen, text_of_input(&file), file.bytes + file.size};
    const int bad_line = ini_parse_stream(next_line, &self, on_key, &self);
    hpgc_input_close(&file);
    if (bad_line && bad_line != self.failed_line)
        return FAIL(HPGC_INVALID, "%s:%d: expected 'key = value' or '[command]'", path, bad_line);
    if (self.failed_line)
        return FAIL(HPGC_INVALID, "%s:%d: %s", path, self.failed_line, hpgc_error_message());
    return HPGC_OK;
}
