/* hpgc in other people's processes: forks, limits, masks, and threads of the host's own. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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

static void *cut_until_told(void *stop)
{
    /* More sizes of crew than are kept, so that some are always starting and stopping. */
    for (int cuts = 0; !*(atomic_bool *)stop; cuts++)
        if (!threads_of_right_cut((hpgc_options){2 + cuts % 6}))
            return stop;
    return NULL;
}

TEST(parent_and_child_both_cut_after_each_fork)
{
    skip_if_emulated();
    skip_if_sanitized();
    pthread_t other;
    atomic_bool stop = false;
    bool all_right = true;
    void *failed;
    assert_int_equal(pthread_create(&other, NULL, cut_until_told, &stop), 0);
    for (int forks = 0; forks < 50; forks++)
        all_right &= cuts_on_two_threads(NULL) && holds_in_child(cuts_on_two_threads, NULL);
    stop = true;
    assert_int_equal(pthread_join(other, &failed), 0);
    assert_true(all_right && !failed);
}

/* A line of /proc/self/status, or -1. Sizes are in kilobytes. */
static long own_status(const char *name)
{
    char line[256];
    long value = -1;
    FILE *lines = fopen("/proc/self/status", "r");
    while (lines && fgets(line, sizeof line, lines))
        if (strncmp(line, name, strlen(name)) == 0)
            value = strtol(line + strlen(name), NULL, 10);
    return lines && fclose(lines) == 0 ? value : -1;
}

TEST(the_library_is_opened_and_closed_again_and_again)
{
    const char *path = getenv("HPGC_LIBRARY");
    long threads = 0;
    if (!path)
        skip();
    for (int opened = 0; opened < 20; opened++) {
        uint8_t labels[NODES];
        hpgc_cut cut;
        __typeof__(hpgc_cut_grid) *cut_grid;
        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        EXPECT(library, "%s", dlerror());
        *(void **)&cut_grid = dlsym(library, "hpgc_cut_grid");
        assert_true(cut_grid && cut_grid != hpgc_cut_grid);
        assert_int_equal(cut_grid(&grid, &(hpgc_options){3}, labels, &cut), HPGC_OK);
        assert_int_equal(dlclose(library), 0); /* while its workers still spin */
        assert_true(cut.threads == 3 && memcmp(labels, right.smallest, NODES) == 0);
        threads = opened ? threads : own_status("Threads:");
    }
    assert_in_range(own_status("Threads:"), 1, threads);
}

/* Small cuts by each exact scheduler, and now and then a large one by another size of crew. */
static void solve_many(int count)
{
    hpgc_grid small = grid;
    small.lattice.shape[0] = 2;
    small.clip = true;
    for (int i = 0; i < count; i++) {
        const hpgc_options options = {2 + i / 50 % 6, .scheduler = (hpgc_scheduler)(i % 4)};
        SUCCEEDS(hpgc_cut_grid(i % 50 ? &small : &grid, &options, NULL, NULL));
    }
}

TEST(memory_and_threads_stay_flat_over_10000_solves)
{
    skip_if_emulated();
    skip_if_sanitized();
    solve_many(1200);
    const long heap = (long)mallinfo2().uordblks, resident = own_status("VmRSS:");
    const long threads = own_status("Threads:");
    solve_many(10200); /* whole turns of the crews, so that the same ones are kept */
    const long grown = (long)mallinfo2().uordblks - heap;
    EXPECT(grown < 64 << 10, "the heap grew by %ld bytes", grown);
    assert_in_range(own_status("VmRSS:"), 1, resident + 4096);
    assert_in_range(own_status("Threads:"), 1, threads + 8); /* a crew may still be leaving */
}

static bool copes_with_spare_bytes(const void *spare)
{
    const rlim_t limit = (rlim_t)own_status("VmSize:") * 1024 + *(const rlim_t *)spare;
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
    skip_if_emulated();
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
        cmocka_unit_test(parent_and_child_both_cut_after_each_fork),
        cmocka_unit_test(the_library_is_opened_and_closed_again_and_again),
        cmocka_unit_test(memory_and_threads_stay_flat_over_10000_solves),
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
