#include "cli/settings.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/status.h"

static hpgc_status parse_text(const setting *self, const char *text, void *field)
{
    *(const char **)field = text;
    return *text ? HPGC_OK : FAIL(HPGC_INVALID, "%s is empty", self->name);
}

static hpgc_status parse_switch(const setting *self, const char *text, void *field)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text ? text : "yes", words[i]) == 0) {
            *(bool *)field = i % 2;
            return HPGC_OK;
        }
    return FAIL(HPGC_INVALID, "%s must be yes or no, not '%s'", self->name, text);
}

static hpgc_status parse_integer(const setting *self, const char *text, long least, long most,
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

static hpgc_status parse_count(const setting *self, const char *text, void *field)
{
    return parse_integer(self, text, 1, INT_MAX, field);
}

static hpgc_status parse_threads(const setting *self, const char *text, void *field)
{
    return parse_integer(self, text, 0, HPGC_MAX_THREADS, field);
}

static hpgc_status parse_bytes(const setting *self, const char *text, void *field)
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

static hpgc_status parse_rate(const setting *self, const char *text, void *field)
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

static hpgc_status parse_pes(const setting *self, const char *text, void *field)
{
    pe_list *list = field;
    list->count = 0;
    for (const char *next = text; list->count < HPGC_MAX_THREADS;) {
        char *end;
        const long pes = strtol(next, &end, 10);
        end += strspn(end, " ");
        if (pes < 1 || pes > HPGC_MAX_THREADS || (*end && *end != ','))
            break;
        list->each[list->count++] = (int)pes;
        if (!*end)
            return HPGC_OK;
        next = end + 1;
    }
    return FAIL(HPGC_INVALID, "%s must be a list such as 1,2,4 of numbers from 1 to %d, not '%s'",
                self->name, HPGC_MAX_THREADS, text);
}

static hpgc_status parse_choice(const setting *self, const char *text, unsigned *field,
                                const char *(*name_of)(unsigned))
{
    char names[256] = "";
    for (unsigned value = 0; name_of(value); value++) {
        if (strcasecmp(text, name_of(value)) == 0) {
            *field = value;
            return HPGC_OK;
        }
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", value ? ", " : "", name_of(value));
    }
    return FAIL(HPGC_INVALID, "%s must be one of %s, not '%s'", self->name, names, text);
}

static hpgc_status parse_scheduler(const setting *self, const char *text, void *field)
{
    return parse_choice(self, text, field, hpgc_scheduler_name);
}

static hpgc_status parse_policy(const setting *self, const char *text, void *field)
{
    return parse_choice(self, text, field, hpgc_policy_name);
}

static hpgc_status parse_simd(const setting *self, const char *text, void *field)
{
    return parse_choice(self, text, field, hpgc_simd_name);
}

static hpgc_status parse_weight(const setting *self, const char *text, void *field)
{
    return parse_choice(self, text, field, hpgc_weight_name);
}

static hpgc_status parse_method(const setting *self, const char *text, void *field)
{
    return parse_choice(self, text, field, hpgc_method_name);
}

static const char *smoothness_name(unsigned smoothness)
{
    static const char *const names[] = {"potts", "linear", "quadratic"};
    return smoothness < COUNT_OF(names) ? names[smoothness] : NULL;
}

static hpgc_status parse_smoothness(const setting *self, const char *text, void *field)
{
    return parse_choice(self, text, field, smoothness_name);
}

static hpgc_status parse_positive(const setting *self, const char *text, void *field)
{
    char *end;
    const double value = *(double *)field = strtod(text, &end);
    if (*end || !(value > 0) || isinf(value))
        return FAIL(HPGC_INVALID, "%s must be a positive number, not '%s'", self->name, text);
    return HPGC_OK;
}

static hpgc_status parse_cycles(const setting *self, const char *text, void *field)
{
    return parse_integer(self, text, 0, INT_MAX, field);
}

static hpgc_status parse_seed(const setting *self, const char *text, void *field)
{
    int seed;
    TRY(parse_integer(self, text, 0, INT_MAX, &seed));
    *(uint64_t *)field = (uint64_t)seed;
    return HPGC_OK;
}

#define AT(field) offsetof(settings, field)

const setting SETTINGS[] = {
    {"output", 'o', "FILE", FOR_ALL, parse_text, AT(output),
     "write the result, in the format of the extension", true},
    {"unary", 0, "FILE", FOR_MODEL, parse_text, AT(model.paths[UNARY_FILE]),
     "a grid's costs D, of shape ([Z,] Y, X, L)", true},
    {"pairwise", 0, "FILE", FOR_MODEL, parse_text, AT(model.paths[PAIRWISE_FILE]),
     "V, of shape (L, L)", true},
    {"smoothness", 0, "NAME", FOR_MODEL, parse_smoothness, AT(model.smoothness),
     "V without a file: potts (default), linear, quadratic"},
    {"truncation", 0, "T", FOR_MODEL, parse_positive, AT(model.truncation),
     "the most that such a V can be"},
    {"weights", 0, "FILE", FOR_MODEL, parse_text, AT(model.paths[WEIGHTS_FILE]),
     "w to the next node along each axis: (axes, [Z,] Y, X)", true},
    {"lambda", 0, "W", FOR_MODEL, parse_positive, AT(model.weight), "one w for every edge"},
    {"label-costs", 0, "FILE", FOR_MODEL, parse_text, AT(model.paths[LABEL_COSTS_FILE]),
     "the cost of using each label, of shape (L)", true},
    {"method", 'm', "NAME", FOR_MODEL, parse_method, AT(model.search.method),
     "auto (default); expansion, swap, icm or pyramid;\nor exact, ishikawa, descent or exhaustive"},
    {"cycles", 0, "N", FOR_MODEL, parse_cycles, AT(model.search.cycles),
     "at most N passes over the labels (0: until none helps)"},
    {"seed", 0, "N", FOR_MODEL, parse_seed, AT(model.search.seed),
     "shuffle the labels for each cycle (0: in order)"},
    {"start", 0, "FILE", FOR_MODEL, parse_text, AT(model.paths[START_FILE]),
     "the labelling to start from", true},
    {"fuse", 0, "FILE", FOR_LABEL, parse_text, AT(model.paths[SECOND_FILE]),
     "only fuse this labelling with --start", true},
    {"scheduler", 's', "NAME", FOR_SOLVING, parse_scheduler, AT(run.scheduler),
     "auto (default), sweep, hierarchical, serial,\nor partitioned, which is approximate"},
    {"block", 0, "N", FOR_SOLVING, parse_count, AT(run.block),
     "side of a grid's first blocks (32 in 2D, 16 in 3D),\nor nodes in a general graph's (16384)"},
    {"fan-in", 0, "N", FOR_SOLVING, parse_count, AT(run.fan_in),
     "blocks in one merge, a power of two (4; 8 in 3D)"},
    {"policy", 0, "NAME", FOR_SOLVING, parse_policy, AT(run.policy),
     "who runs which block: stealing (default), static, levels"},
    {"verify", 0, NULL, FOR_CUT, parse_switch, AT(run.verify),
     "prove the cut minimal: check that it equals the flow"},
    {"gap", 0, NULL, FOR_CUT | FOR_PROFILE, parse_switch, AT(run.measure_gap),
     "compare an approximate result with the minimum"},
    {"pes", 0, "LIST", FOR_PROFILE, parse_pes, AT(pes),
     "counts of processing elements (1,2,4,8,16,32,64)"},
    {"weight", 0, "WHAT", FOR_PROFILE, parse_weight, AT(experiment.weight),
     "what a modelled task weighs: time (default), operations"},
    {"clock", 0, "RATE", FOR_PROFILE, parse_rate, AT(experiment.clock),
     "a PE's clock, for the cycle budget (100MHz)"},
    {"frame-rate", 0, "RATE", FOR_PROFILE, parse_rate, AT(experiment.frame_rate),
     "frames a second, for the cycle budget (30)"},
    {"labels", 0, "N", FOR_PROFILE, parse_count, AT(experiment.labels),
     "cuts in a frame, for the cycle budget (30)"},
    {"report", 0, "FILE", FOR_PROFILE, parse_text, AT(report), "write a report, as .html", true},
    {"trace", 0, "FILE", FOR_PROFILE, parse_text, AT(trace), "write a trace for Perfetto, as .json",
     true},
    {"compress", 0, NULL, FOR_CONVERT, parse_switch, AT(compress),
     "compress a .bbk or .bq with snappy"},
    {"threads", 't', "N", FOR_ALL, parse_threads, AT(run.threads),
     "use at most N (default: the CPUs that may be used)"},
    {"pin", 0, "HOW", FOR_SOLVING, parse_text, AT(run.pin),
     "auto (default), compact, scatter, none, or CPUs as 0-3,8"},
    {"simd", 0, "LEVEL", FOR_SOLVING, parse_simd, AT(run.simd),
     "auto (default), baseline, avx2 or avx512"},
    {"memory-limit", 0, "SIZE", FOR_SOLVING, parse_bytes, AT(run.memory_limit),
     "refuse a job that needs more, such as 500M or 2G"},
    {"repeat", 0, "N", FOR_ALL, parse_count, AT(repeat), "run N times, and report the fastest"},
    {"json", 0, NULL, FOR_ALL, parse_switch, AT(json), "print one JSON object"},
    {"quiet", 'q', NULL, FOR_ALL, parse_switch, AT(quiet), "show no progress bar"},
    {"config", 'c', "FILE", FOR_ALL, parse_text, AT(config),
     "read options from an INI file; those given here win"},
    {"help", 'h', NULL, FOR_ALL, parse_switch, AT(help), "show this help"},
    {NULL},
};

_Static_assert(COUNT_OF(SETTINGS) <= MAX_OPTIONS, "raise MAX_OPTIONS");

hpgc_status apply_setting(const setting *which, const char *text, settings *chosen)
{
    return which->parse(which, text, (char *)chosen + which->offset);
}
