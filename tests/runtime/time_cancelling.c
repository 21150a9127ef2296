/*
 * How long each public call can leave a request to cancel unanswered. This measures, and is no
 * test. Usage: time_cancelling SIDE SECONDS [NAME]... Each call whose name has one of those in it
 * gets a square scene, and is cancelled after SECONDS.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/clock.h"
#include "tests/support/trials.h"

typedef struct stopwatch {
    double deadline, latest, longest;
} stopwatch;

static bool note_time(void *context, const hpgc_progress *progress)
{
    stopwatch *self = context;
    const double now = seconds_now();
    (void)progress;
    self->longest = fmax(self->longest, now - self->latest);
    self->latest = now;
    return now > self->deadline;
}

static void time_trial(const trial *row, stage *on, double seconds)
{
    on->options = (hpgc_options){0};
    if (row->before)
        SUCCEEDS(row->before(on, row->variant));
    const double start = seconds_now();
    stopwatch watch = {start + seconds, start};
    on->options = (hpgc_options){.progress = note_time, .progress_context = &watch};
    const hpgc_status status = row->call(on, row->variant);
    const double end = seconds_now();
    printf("%-32s %8.0f %12.0f %10.0f  %s\n", row->name, 1e3 * (end - start), 1e3 * watch.longest,
           1e3 * (end - watch.latest), status ? hpgc_error_message() : "ended");
    clear_stage(on);
}

int main(int count, char **words)
{
    if (count < 3)
        return fputs("Usage: time_cancelling SIDE SECONDS [NAME]...\n", stderr), 2;
    begin_round(0, 1);
    const scene given = scene_of(strtol(words[1], NULL, 10));
    stage on = {&given, .output = scratch(given.pixels, OUTPUT_BYTES)};
    printf("%-32s %8s %12s %10s\n", "milliseconds", "in all", "longest gap", "last gap");
    for (int i = 0; trial_at(i); i++) {
        bool chosen = count == 3;
        for (int word = 3; word < count; word++)
            chosen |= strstr(trial_at(i)->name, words[word]) != NULL;
        if (chosen)
            time_trial(trial_at(i), &on, strtod(words[2], NULL));
    }
    return 0;
}
