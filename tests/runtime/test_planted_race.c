/* ThreadSanitizer's silence in the other tests means something only if it reports these. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/run.h"
#include "tests/support/harness.h"

typedef struct plot {
    hpgc_graph *graphs[2];
    atomic_int arrived;
} plot;

/* Relaxed, so that the tasks overlap but nothing orders them. */
static void meet(plot *self, int arrivals)
{
    atomic_fetch_add_explicit(&self->arrived, 1, memory_order_relaxed);
    while (atomic_load_explicit(&self->arrived, memory_order_relaxed) < arrivals)
        usleep(100);
}

/* The workers take turns, since accesses at the very same moment can be missed. */
static void edit_graph(void *context, int32_t task, int worker)
{
    plot *self = context;
    (void)worker;
    for (int turn = 0; turn < 2; turn++) {
        meet(self, 2 * (turn + 1));
        if (turn == task)
            hpgc_graph_add_terminals(self->graphs[task], 0, 1, 1);
    }
}

typedef struct experiment {
    bool shared;
    FILE *log;
} experiment;

static bool edit_on_two_workers(const void *context)
{
    const experiment *asked = context;
    plot self = {0};
    run call;
    if (dup2(fileno(asked->log), STDERR_FILENO) < 0 ||
        hpgc_graph_create(1, HPGC_INT32, NULL, &self.graphs[0]) != HPGC_OK ||
        hpgc_graph_create(1, HPGC_INT32, NULL, &self.graphs[1]) != HPGC_OK ||
        hpgc_run_begin(&call, &(hpgc_options){2}, INT32_MAX) != HPGC_OK)
        return false;
    self.graphs[1] = self.graphs[!asked->shared];
    const hpgc_status status =
        hpgc_run_job(&call, &(job){"edits", edit_graph, &self, 2, .no_stealing = true});
    hpgc_run_end(&call);
    return status == HPGC_OK;
}

TEST(a_race_between_workers_is_reported_and_fails_its_program)
{
    if (!is_thread_sanitized())
        skip();
    for (int shared = 0; shared < 2; shared++) {
        const experiment asked = {shared, tmpfile()};
        char report[4096] = "";
        assert_non_null(asked.log);
        const bool passed = holds_in_child(edit_on_two_workers, &asked);
        assert_true(pread(fileno(asked.log), report, sizeof report - 1, 0) >= 0);
        assert_int_equal(fclose(asked.log), 0);
        EXPECT(passed == !shared && (strstr(report, "data race") != NULL) == shared,
               "with %d graphs, it said: %s", 2 - shared, report);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_between_workers_is_reported_and_fails_its_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
