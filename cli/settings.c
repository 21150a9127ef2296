#include "cli/settings.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/status.h"

hpgc_status parse_text(const setting *self, const char *text, void *field)
{
    *(const char **)field = text;
    return *text ? HPGC_OK : FAIL(HPGC_INVALID, "%s is empty", self->name);
}

hpgc_status parse_input(const setting *self, const char *text, void *field)
{
    return parse_text(self, text, field);
}

hpgc_status parse_output(const setting *self, const char *text, void *field)
{
    return parse_text(self, text, field);
}

hpgc_status parse_switch(const setting *self, const char *text, void *field)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text ? text : "yes", words[i]) == 0) {
            *(bool *)field = i % 2;
            return HPGC_OK;
        }
    return FAIL(HPGC_INVALID, "%s must be yes or no, not '%s'", self->name, text);
}

static hpgc_status parse_between(const setting *self, const char *text, long least, long most,
                                 int *field)
{
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        return FAIL(HPGC_INVALID, "%s must be a whole number from %ld to %ld, not '%s'", self->name,
                    least, most, text);
    *field = (int)value;
    return HPGC_OK;
}

hpgc_status parse_count(const setting *self, const char *text, void *field)
{
    return parse_between(self, text, 1, INT_MAX, field);
}

hpgc_status parse_whole(const setting *self, const char *text, void *field)
{
    return parse_between(self, text, 0, INT_MAX, field);
}

hpgc_status parse_integer(const setting *self, const char *text, void *field)
{
    return parse_between(self, text, -INT_MAX, INT_MAX, field);
}

static hpgc_status parse_threads(const setting *self, const char *text, void *field)
{
    return parse_between(self, text, 0, HPGC_MAX_THREADS, field);
}

hpgc_status parse_bytes(const setting *self, const char *text, void *field)
{
    static const char UNITS[] = "KMGT";
    char *end;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(UNITS, toupper((unsigned char)*end)) : NULL;
    if (unit)
        bytes = ldexp(bytes, 10 * (int)(unit - UNITS + 1));
    if (end[unit != NULL] || !(bytes >= 1 && bytes < 0x1p63))
        return FAIL(HPGC_INVALID, "%s must be a size such as 500M or 2G, not '%s'", self->name,
                    text);
    *(size_t *)field = (size_t)bytes;
    return HPGC_OK;
}

hpgc_status parse_rate(const setting *self, const char *text, void *field)
{
    static const char UNITS[] = "KMG";
    char *end;
    double rate = strtod(text, &end);
    const char *unit = *end ? strchr(UNITS, toupper((unsigned char)*end)) : NULL;
    if (unit)
        rate *= pow(1000, (double)(unit - UNITS + 1));
    end += unit != NULL;
    if ((*end && strcasecmp(end, "Hz") != 0) || !(rate >= 1e-6 && rate <= 1e15))
        return FAIL(HPGC_INVALID, "%s must be a rate such as 30 or 100MHz, not '%s'", self->name,
                    text);
    *(double *)field = rate;
    return HPGC_OK;
}

int read_numbers(const char *text, double *numbers, int room)
{
    for (int count = 0; count < room;) {
        char *end;
        numbers[count] = strtod(text, &end);
        if (end == text || !isfinite(numbers[count++]))
            break;
        end += strspn(end, " \t");
        if (*end != ',')
            return *end ? 0 : count;
        text = end + 1;
    }
    return 0;
}

hpgc_status parse_real(const setting *self, const char *text, void *field)
{
    if (!read_numbers(text, field, 1))
        return FAIL(HPGC_INVALID, "%s must be a number, not '%s'", self->name, text);
    return HPGC_OK;
}

hpgc_status parse_positive(const setting *self, const char *text, void *field)
{
    if (!read_numbers(text, field, 1) || *(double *)field <= 0)
        return FAIL(HPGC_INVALID, "%s must be a positive number, not '%s'", self->name, text);
    return HPGC_OK;
}

hpgc_status parse_choice(const setting *self, const char *text, void *field)
{
    char names[256] = "";
    for (unsigned value = 0; self->name_of(value); value++) {
        if (strcasecmp(text, self->name_of(value)) == 0) {
            *(unsigned *)field = value;
            return HPGC_OK;
        }
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", value ? ", " : "",
                 self->name_of(value));
    }
    return FAIL(HPGC_INVALID, "%s must be one of %s, not '%s'", self->name, names, text);
}

#define AT(field) offsetof(settings, field)

const setting SCHEDULER_OPTIONS[] = {
    {"scheduler", 's', "NAME", parse_choice, AT(run.scheduler),
     "auto (default), sweep, hierarchical, serial,\nor partitioned, which is approximate",
     hpgc_scheduler_name},
    {"block", 0, "N", parse_count, AT(run.block),
     "side of a grid's first blocks (32 in 2D, 16 in 3D),\nor nodes in a general graph's (16384)"},
    {"fan-in", 0, "N", parse_count, AT(run.fan_in),
     "blocks in one merge, a power of two (4; 8 in 3D)"},
    {"policy", 0, "NAME", parse_choice, AT(run.policy),
     "who runs which block: stealing (default), static, levels", hpgc_policy_name},
    {NULL},
};

const setting PROOF_OPTIONS[] = {
    {"verify", 0, NULL, parse_switch, AT(run.verify),
     "prove the cut minimal: check that it equals the flow"},
    {"gap", 0, NULL, parse_switch, AT(run.measure_gap),
     "compare an approximate result with the minimum"},
    {NULL},
};

const setting RUNTIME_OPTIONS[] = {
    {"pin", 0, "HOW", parse_text, AT(run.pin),
     "auto (default), compact, scatter, none, or CPUs as 0-3,8"},
    {"simd", 0, "LEVEL", parse_choice, AT(run.simd), "auto (default), baseline, avx2 or avx512",
     hpgc_simd_name},
    {"memory-limit", 0, "SIZE", parse_bytes, AT(run.memory_limit),
     "refuse a job that needs more, such as 500M or 2G"},
    {NULL},
};

const setting COMMON_OPTIONS[] = {
    {"output", 'o', "FILE", parse_output, AT(output),
     "write the result, in the format of the extension"},
    {"threads", 't', "N", parse_threads, AT(run.threads),
     "use at most N (default: the CPUs that may be used)"},
    {"repeat", 0, "N", parse_count, AT(repeat), "run N times, and report the fastest"},
    {"json", 0, NULL, parse_switch, AT(json), "print one JSON object"},
    {"quiet", 'q', NULL, parse_switch, AT(quiet), "show no progress bar"},
    {"config", 'c', "FILE", parse_input, AT(config),
     "read options from an INI file; those given here win"},
    {"help", 'h', NULL, parse_switch, AT(help), "show this help"},
    {NULL},
};
