/* What commands share while they run: timing, the progress bar and plain reports. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "runtime/clock.h"
#include "runtime/status.h"

typedef struct bar {
    double next_drawing;
    bool drawn;
    int round, rounds;
} bar;

static bool draw_bar(void *context, const hpgc_progress *progress)
{
    static const char FULL[] = "##############################";
    const int width = sizeof FULL - 1;
    bar *self = context;
    if (seconds_now() < self->next_drawing)
        return false;
    const double fraction = (self->round + progress->fraction) / self->rounds;
    fprintf(stderr, "\r%-10s [%-*.*s] %3.0f%%", progress->stage, width, (int)(fraction * width),
            FULL, 100 * fraction);
    self->next_drawing = seconds_now() + 0.05;
    self->drawn = true;
    return false;
}

hpgc_status time_repeats(const settings *chosen,
                         hpgc_status (*action)(void *, const hpgc_options *), void *context,
                         double *seconds)
{
    bar shown = {.next_drawing = seconds_now() + 0.1, .rounds = (int)greater(1, chosen->repeat)};
    hpgc_options options = chosen->run;
    if (!chosen->quiet && isatty(STDERR_FILENO)) {
        options.progress = draw_bar;
        options.progress_context = &shown;
    }
    hpgc_status status = HPGC_OK;
    for (*seconds = INFINITY; shown.round < shown.rounds && status == HPGC_OK; shown.round++) {
        const double start = seconds_now();
        status = action(context, &options);
        *seconds = fmin(*seconds, seconds_now() - start);
    }
    if (shown.drawn)
        fputs("\r\033[K", stderr);
    return status;
}

hpgc_status run_with_bar(const settings *chosen,
                         hpgc_status (*action)(void *, const hpgc_options *), void *context)
{
    settings once = *chosen;
    once.repeat = 1;
    return time_repeats(&once, action, context, &(double){0});
}

static void print_value(const json_t *value)
{
    if (json_is_string(value))
        printf(" %s", json_string_value(value));
    else if (json_is_boolean(value))
        printf(" %s", json_is_true(value) ? "yes" : "no");
    else if (json_is_integer(value))
        printf(" %" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        printf(" %.12g", json_is_null(value) ? INFINITY : json_number_value(value));
}

void report_gap(json_t *report, double bound, double gap)
{
    if (!isfinite(gap))
        return;
    json_object_set_new(report, "bound", json_real(bound));
    json_object_set_new(report, "gap", json_real(gap));
}

void print_members(const json_t *report)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)report, key, value) {
        printf("%-16s", key);
        if (strcmp(key, "seconds") == 0)
            printf(" %.3g", json_number_value(value));
        else if (!json_is_array(value))
            print_value(value);
        for (size_t i = 0; i < json_array_size(value); i++)
            print_value(json_array_get(value, i));
        putchar('\n');
    }
}
