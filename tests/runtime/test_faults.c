/*
 * Each allocation of each public call fails in turn, and each of its polls cancels in turn. The
 * call must say so, write nothing and leak nothing, and then give its usual bytes when repeated.
 */
#include <stdlib.h>
#include <string.h>

#include "runtime/run.h"
#include "tests/support/ledger.h"
#include "tests/support/trials.h"

enum { UNWRITTEN = 0x5a, SMALL = 18, LARGE = 96 /* enough for two workers */ };

typedef struct watcher {
    int64_t calls, cancelling;
    double fraction;
    bool confused;
} watcher;

static bool watch(void *context, const hpgc_progress *progress)
{
    watcher *self = context;
    self->confused |=
        !progress->stage || !(progress->fraction >= self->fraction && progress->fraction <= 1);
    self->fraction = progress->fraction;
    return ++self->calls == self->cancelling;
}

typedef struct rig {
    const trial *row;
    hpgc_status fault; /* HPGC_NO_MEMORY or HPGC_CANCELLED */
    stage on;
    size_t bytes; /* of the output, which ends with a graph's labels and flow */
    void *usual;
    ledger books;
    watcher by;
} rig;

static bool is_unwritten(const unsigned char *bytes, size_t count)
{
    return bytes[0] == UNWRITTEN && memcmp(bytes, bytes + 1, count - 1) == 0;
}

static void append_graph(const rig *self)
{
    hpgc_graph *graph = self->on.graph;
    uint8_t *labels = (uint8_t *)self->on.output + self->bytes / 2;
    hpgc_cut cut;
    SUCCEEDS(hpgc_graph_solve(graph, NULL, &cut));
    SUCCEEDS(hpgc_graph_labels(graph, labels));
    const double facts[] = {cut.real_flow, (double)hpgc_graph_edges(graph)};
    memcpy(labels + hpgc_graph_nodes(graph), facts, sizeof facts);
}

/* Makes the call with its `nth` chance of a fault taken, or none. Returns the chances it had. */
static int64_t attempt(rig *self, int64_t nth)
{
    const trial *row = self->row;
    stage *on = &self->on;
    const bool cancels = self->fault == HPGC_CANCELLED;
    self->books = (ledger){0};
    self->by = (watcher){0};
    if (row->before)
        SUCCEEDS(row->before(on, row->variant));
    memset(on->output, UNWRITTEN, self->bytes);
    memset(&on->result, UNWRITTEN, sizeof on->result);
    self->books.calls = 0;
    self->books.failing = cancels ? 0 : nth;
    self->by = (watcher){.cancelling = cancels ? nth : 0};

    const hpgc_status status = row->call(on, row->variant);
    const int64_t chances = cancels ? self->by.calls : self->books.calls;
    EXPECT(!self->by.confused, "%s: its progress went down or past 1", row->name);
    EXPECT(!cancels || !nth || chances < nth || (status && chances == nth),
           "%s: progress call %d was ignored", row->name, (int)nth);
    self->books.failing = self->by.cancelling = 0;
    if (status != HPGC_OK) {
        EXPECT(nth && status == self->fault, "%s: status %d", row->name, status);
        EXPECT((cancels && row->answers_early) ||
                   (is_unwritten(on->output, self->bytes) &&
                    is_unwritten(on->result.bytes, sizeof on->result.bytes)),
               "%s: it wrote before fault %d", row->name, (int)nth);
        if (row->before) /* there is an object, which must be as good as ever */
            SUCCEEDS(row->call(on, row->variant));
    }
    if (status == HPGC_OK || row->before) {
        if (on->graph)
            append_graph(self);
        if (!nth)
            memcpy(self->usual, on->output, self->bytes);
        EXPECT(memcmp(self->usual, on->output, self->bytes) == 0,
               "%s: another answer after fault %d", row->name, (int)nth);
    }
    clear_stage(on);
    EXPECT(!self->books.held, "%s: a leak after fault %d", row->name, (int)nth);
    return chances;
}

/* Tries every chance of a fault, or about `most` of them, evenly spread. */
static void try_faults(const trial *row, hpgc_status fault, int64_t side, int most)
{
    int tries = 1; /* `most`, as HPGC_TEST_ROUNDS scales it */
    while (begin_round(tries, most))
        tries++;
    begin_round(0, 1);
    const scene given = scene_of(side);
    const size_t bytes = (size_t)given.pixels * OUTPUT_BYTES;
    rig self = {row, fault, {&given, {2}, scratch(1, bytes)}, bytes, scratch(1, bytes)};
    self.on.options.allocator = allocator_of(&self.books);
    self.on.options.progress = fault == HPGC_CANCELLED ? watch : NULL;
    self.on.options.progress_context = &self.by;
    const int64_t chances = attempt(&self, 0), step = divide_up(chances, tries);
    for (int64_t nth = chances; nth > 0; nth -= between(1, 2 * step - 1))
        attempt(&self, nth);
}

static void survives_its_faults(void **state)
{
    try_faults(*state, HPGC_CANCELLED, LARGE, is_thread_sanitized() ? 20 : 5);
    if (is_thread_sanitized()) /* the rest fail on one thread, where nothing can race */
        return;
    try_faults(*state, HPGC_NO_MEMORY, LARGE, 3);
    try_faults(*state, HPGC_NO_MEMORY, SMALL, 1000);
    try_faults(*state, HPGC_CANCELLED, SMALL, 1000);
}

int main(void)
{
    struct CMUnitTest tests[256];
    int count = 0;
    for (const trial *row; (row = trial_at(count)); count++)
        tests[count] =
            (struct CMUnitTest){row->name, survives_its_faults, .initial_state = (void *)row};
    hpgc_run_set_pace(0);
    return _cmocka_run_group_tests("faults", tests, (size_t)count, NULL, NULL);
}
