/* hpgc in other people's processes: forks, limits, masks, and threads of the host's own. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/run.h"
#include "tests/support/arrays.h"
#include "tests/support/samples.h"

enum { SIDE = 190, NODES = SIDE * SIDE }; /* enough for 8 workers */

static hpgc_grid grid;
static answer right;

static void draw_grid(void)
{
    const model graph = random_grid((hpgc_lattice){2, {SIDE, SIDE}, 4}, plain_recipe(DENSE));
    grid = grid_of(&graph, PLAIN);
    right = solve_by_dinic(&graph);
}

/* The threads that a right cut used, or 0. Unlike cmocka, safe in any thread or child. */
static int threads_of_right_cut(hpgc_options options)
{
    uint8_t labels[NODES];
    hpgc_cut cut;
    const bool is_right = hpgc_cut_grid(&grid, &options, labels, &cut) == HPGC_OK &&
                          memcmp(labels, right.smallest, NODES) == 0;
    return is_right ? cut.threads : 0;
}

static bool cuts_on_two_threads(const void *unused)
{
    (void)unused;
    return threads_of_right_cut((hpgc_options){2}) == 2;
}

/* ThreadSanitizer allows no threads after a fork, and no sanitizer runs in little address space. */
static void skip_if_sanitized(void)
{
    if (is_sanitized())
        skip();
}

TEST(parent_and_child_both_cut_after_a_fork)
{
    skip_if_sanitized();
    assert_true(cuts_on_two_threads(NULL));
    assert_true(holds_in_child(cuts_on_two_threads, NULL));
    assert_true(cuts_on_two_threads(NULL));
}

static bool copes_with_spare_bytes(const void *spare)
{
    char pages[32];
    FILE *sizes = fopen("/proc/self/statm", "r");
    const bool known = sizes && fgets(pages, sizeof pages, sizes);
    if (!sizes || fclose(sizes) != 0 || !known)
        return false;
    const rlim_t limit = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + *(const rlim_t *)spare;
    if (setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) != 0)
        return false;
    run call;
    if (hpgc_run_begin(&call, &(hpgc_options){64}, INT32_MAX) != HPGC_OK)
        return false;
    hpgc_run_end(&call);
    return call.workers < 64 && (threads_of_right_cut((hpgc_options){64}) > 0 ||
                                 strstr(hpgc_error_message(), "out of memory"));
}

TEST(threads_that_cannot_be_had_are_done_without)
{
    skip_if_sanitized();
    for (rlim_t spare = 1 << 20; spare <= 64 << 20; spare *= 2)
        EXPECT(holds_in_child(copes_with_spare_bytes, &spare), "with %zu bytes", (size_t)spare);
}

static cpu_set_t own_mask(void)
{
    cpu_set_t mask;
    CPU_ZERO(&mask);
    sched_getaffinity(0, sizeof mask, &mask);
    return mask;
}

TEST(the_callers_mask_is_as_it_was)
{
    static const char *const PINS[] = {"auto", "none", "compact", "scatter"};
    const cpu_set_t before = own_mask();
    for (size_t i = 0; i < COUNT_OF(PINS); i++)
        for (int threads = 0; threads <= 3; threads++) {
            assert_true(threads_of_right_cut((hpgc_options){threads, PINS[i]}) > 0);
            const cpu_set_t after = own_mask();
            assert_true(CPU_EQUAL(&before, &after));
        }
}

static void note_mask(void *masks, int32_t task, int worker)
{
    (void)task;
    ((cpu_set_t *)masks)[worker] = own_mask();
}

static void find_masks(const char *pin, int workers, cpu_set_t *masks)
{
    run call;
    SUCCEEDS(hpgc_run_begin(&call, &(hpgc_options){workers, pin}, INT32_MAX));
    assert_int_equal(call.workers, workers);
    SUCCEEDS(hpgc_run_job(&call, &(job){"masks", note_mask, masks, workers, .no_stealing = true}));
    hpgc_run_end(&call);
}

TEST(pinned_workers_have_a_cpu_each)
{
    cpu_set_t masks[2], all = own_mask();
    find_masks("compact", 2, masks);
    assert_true(CPU_COUNT(&masks[0]) == 1 && CPU_COUNT(&masks[1]) == 1);
    assert_int_equal(CPU_EQUAL(&masks[0], &masks[1]), CPU_COUNT(&all) == 1);
}

TEST(workers_stay_on_the_one_cpu_that_the_caller_is_allowed)
{
    static const char *const PINS[] = {"auto", "none", "compact"};
    const cpu_set_t all = own_mask();
    cpu_set_t one, masks[8];
    find_masks("none", 8, masks); /* leaves a crew that must not be used again */
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    for (size_t i = 0; i < COUNT_OF(PINS); i++) {
        find_masks(PINS[i], 8, masks);
        for (int worker = 0; worker < 8; worker++)
            assert_true(CPU_EQUAL(&masks[worker], &one));
    }
    assert_int_equal(threads_of_right_cut((hpgc_options){0}), 1);
    assert_int_equal(threads_of_right_cut((hpgc_options){8}), 8);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
}

TEST(a_call_inside_the_hosts_parallel_region_runs_on_its_caller)
{
    atomic_int callers = 0, alone = 0;
#pragma omp parallel num_threads(3) default(none) shared(callers, alone)
    {
        callers++;
        alone += threads_of_right_cut((hpgc_options){4}) == 1;
    }
    assert_true(callers == 3 && alone == 3);
}

static void *cut_repeatedly(void *right_cuts)
{
    for (int threads = 1; threads <= 6; threads++) {
        const hpgc_options options = {threads,
                                      .scheduler = threads % 2 ? HPGC_SCHEDULER_HIERARCHICAL : 0};
        *(int *)right_cuts += threads_of_right_cut(options) == threads;
    }
    return NULL;
}

TEST(concurrent_callers_each_get_a_crew)
{
    pthread_t callers[4];
    int right_cuts[4] = {0};
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, cut_repeatedly, &right_cuts[i]), 0);
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_join(callers[i], NULL), 0);
    for (int i = 0; i < 4; i++)
        assert_int_equal(right_cuts[i], 6);
}

typedef struct host {
    pthread_t thread;
    int calls, strays, inner_threads;
} host;

static bool cut_inside(void *context, const hpgc_progress *progress)
{
    host *self = context;
    (void)progress;
    self->strays += !pthread_equal(pthread_self(), self->thread);
    if (self->calls++ == 0)
        self->inner_threads = threads_of_right_cut((hpgc_options){2});
    return false;
}

TEST(callbacks_run_on_the_callers_thread_and_may_cut)
{
    host self = {pthread_self()};
    assert_int_equal(
        threads_of_right_cut((hpgc_options){4, .progress = cut_inside, .progress_context = &self}),
        4);
    assert_true(self.inner_threads == 1 && self.strays == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parent_and_child_both_cut_after_a_fork),
        cmocka_unit_test(threads_that_cannot_be_had_are_done_without),
        cmocka_unit_test(the_callers_mask_is_as_it_was),
        cmocka_unit_test(pinned_workers_have_a_cpu_each),
        cmocka_unit_test(workers_stay_on_the_one_cpu_that_the_caller_is_allowed),
        cmocka_unit_test(a_call_inside_the_hosts_parallel_region_runs_on_its_caller),
        cmocka_unit_test(concurrent_callers_each_get_a_crew),
        cmocka_unit_test(callbacks_run_on_the_callers_thread_and_may_cut),
    };
    draw_grid();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
