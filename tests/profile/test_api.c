#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "profile/study.h"
#include "tests/support/random.h"

enum { SIDE = 32, PLANES = 6 };

static const hpgc_grid *noise(void)
{
    static int32_t planes[PLANES][SIDE * SIDE];
    static hpgc_array arrays[PLANES];
    static hpgc_grid grid;
    generator random = {3};
    for (int k = 0; k < PLANES; k++) {
        arrays[k] = (hpgc_array){planes[k], HPGC_INT32};
        for (int v = 0; v < SIDE * SIDE; v++)
            planes[k][v] = (int32_t)random_between(&random, 0, 20);
    }
    grid = (hpgc_grid){{2, {SIDE, SIDE}, 4}, arrays[0], arrays[1], arrays + 2, true};
    return &grid;
}

static const hpgc_experiment QUICK = {(const int[]){1, 2, 1024}, 3, .repeat = 1};

/* Through a run of its own, since a profile uses no more threads than there are CPUs. */
static census count_on(int threads, hpgc_policy policy, memory *account)
{
    const hpgc_options options = {threads, "none", HPGC_SCHEDULER_HIERARCHICAL, 4,
                                  .policy = policy};
    census taken = {account};
    subject given;
    run call;
    assert_int_equal(hpgc_grid_subject(noise(), &given), HPGC_OK);
    assert_int_equal(hpgc_run_begin(&call, &options, INT64_MAX), HPGC_OK);
    assert_int_equal(hpgc_cut_subject(&given, &call, &taken, NULL, NULL), HPGC_OK);
    hpgc_run_end(&call);
    for (int32_t task = 0; task < taken.count; task++)
        taken.tasks[task].worker = 0;
    return taken;
}

static void counts_are_the_same_under_any_threads_and_policy(void **state)
{
    (void)state;
    memory account = {0};
    const census first = count_on(1, HPGC_POLICY_STEALING, &account);
    assert_int_equal(first.count, 85);
    assert_true(hpgc_operations_total(&first.tasks[84].stages[HPGC_STAGE_MERGE]) > 0);
    for (hpgc_policy policy = 0; hpgc_policy_name(policy); policy++)
        for (int threads = 1; threads <= 8; threads += 1 + threads / 2) {
            const census other = count_on(threads, policy, &account);
            assert_int_equal(other.count, first.count);
            assert_memory_equal(other.tasks, first.tasks, 85 * sizeof *first.tasks);
            hpgc_release(other.tasks);
        }
    hpgc_release(first.tasks);
}

static void the_path_in_operations_is_the_heaviest_chain(void **state)
{
    (void)state;
    hpgc_profile *profile;
    assert_int_equal(hpgc_profile_grid(noise(), &(hpgc_options){.block = 4}, &QUICK, &profile),
                     HPGC_OK);
    const hpgc_counts *counts = &profile->counts;
    int64_t heaviest = 0;
    for (int leaf = 0; leaf < 64; leaf++) {
        const int chain[] = {leaf, 64 + leaf / 4, 80 + leaf / 16, 84};
        int64_t sum = 0;
        for (int level = 0; level < 4; level++)
            sum += hpgc_operations_total(&counts->tasks[chain[level]].operations);
        heaviest = greater(heaviest, sum);
    }
    assert_int_equal(counts->critical_operations, heaviest);
    assert_int_equal(profile->scaling[2].path_operations, heaviest);
    assert_int_equal(profile->scaling[0].path_operations,
                     hpgc_operations_total(&counts->operations));
    assert_int_equal(lround(profile->scaling[0].cycles_per_task), 100000000 / (30 * 30 * 85));
    hpgc_profile_free(profile);
}

static void bad_experiments_are_refused(void **state)
{
    (void)state;
    const hpgc_experiment bad[] = {{NULL, 1},
                                   {(const int[]){0}, 1},
                                   {(const int[]){1, HPGC_MAX_THREADS + 1}, 2},
                                   {.repeat = -1},
                                   {.clock = NAN},
                                   {.frame_rate = INFINITY},
                                   {.labels = -1},
                                   {.weight = HPGC_WEIGHT_OPERATIONS}};
    const hpgc_options sweep = {.scheduler = HPGC_SCHEDULER_SWEEP};
    hpgc_profile *profile = NULL;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(hpgc_profile_grid(noise(), &sweep, &bad[i], &profile), HPGC_INVALID);
    assert_int_equal(hpgc_profile_grid(NULL, NULL, NULL, &profile), HPGC_INVALID);
    assert_int_equal(hpgc_profile_grid(noise(), NULL, NULL, NULL), HPGC_INVALID);
    assert_int_equal(hpgc_profile_network(&(hpgc_network){-1}, NULL, NULL, &profile), HPGC_INVALID);
    assert_int_equal(
        hpgc_profile_grid(noise(), &(hpgc_options){.memory_limit = 20000}, NULL, &profile),
        HPGC_NO_MEMORY);
    assert_null(profile);
}

static void a_graph_without_nodes_has_no_operations(void **state)
{
    (void)state;
    hpgc_profile *profile;
    const hpgc_experiment counted = {.weight = HPGC_WEIGHT_OPERATIONS};
    assert_int_equal(hpgc_profile_network(&(hpgc_network){0}, NULL, &counted, &profile), HPGC_OK);
    assert_int_equal(hpgc_operations_total(&profile->counts.operations), 0);
    assert_int_equal(profile->scaling_count, 7);
    for (int i = 0; i < profile->scaling_count; i++)
        assert_true(isfinite(profile->scaling[i].speedup + profile->scaling[i].over_serial));
    hpgc_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_the_same_under_any_threads_and_policy),
        cmocka_unit_test(the_path_in_operations_is_the_heaviest_chain),
        cmocka_unit_test(bad_experiments_are_refused),
        cmocka_unit_test(a_graph_without_nodes_has_no_operations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
