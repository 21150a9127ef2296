/* Where workers go on a made-up machine: 2 packages of 2 NUMA nodes of 8 cores of 2 CPUs. */
#include <stdlib.h>

#include "runtime/topology.h"
#include "tests/support/harness.h"

enum { CPUS = 64, CORES = 32 };

/* Worker w must be on CPU `first + w * stride / sharing`. */
static void expect_placed(const char *pin, cpu_mask allowed, int workers, int first, int stride,
                          int sharing)
{
    int cpus[2 * CPUS];
    SUCCEEDS(hpgc_check_pin(pin));
    hpgc_place(pin, &allowed, workers, cpus);
    for (int w = 0; w < workers; w++)
        EXPECT(cpus[w] == first + w * stride / sharing, "%s: worker %d is on CPU %d", pin, w,
               cpus[w]);
}

TEST(the_whole_machine_is_allowed)
{
    const cpu_mask all = hpgc_allowed_cpus();
    assert_int_equal(hpgc_count_cpus(&all), CPUS);
    assert_int_equal(hpgc_count_cores(&all), CORES);
}

TEST(compact_fills_neighbouring_cores_before_their_second_cpus)
{
    expect_placed("compact", hpgc_allowed_cpus(), 8, 0, 2, 1);
    expect_placed("compact", hpgc_allowed_cpus(), CPUS, 0, 1, 1);
    expect_placed("compact", hpgc_allowed_cpus(), 2 * CPUS, 0, 1, 2);
}

TEST(scatter_gives_each_numa_node_its_share)
{
    expect_placed("scatter", hpgc_allowed_cpus(), 2, 0, 32, 1);
    expect_placed("scatter", hpgc_allowed_cpus(), 4, 0, 16, 1);
}

TEST(by_default_only_a_team_that_covers_every_core_is_pinned)
{
    expect_placed("auto", hpgc_allowed_cpus(), 8, NOT_PINNED, 0, 1);
    expect_placed("auto", hpgc_allowed_cpus(), CORES, 0, 2, 1);
    expect_placed("auto", hpgc_allowed_cpus(), CPUS, 0, 1, 1);
    expect_placed("none", hpgc_allowed_cpus(), CPUS, NOT_PINNED, 0, 1);
}

TEST(workers_stay_inside_the_mask)
{
    const cpu_mask second_node = {{0xffff0000}};
    expect_placed("compact", second_node, 4, 16, 2, 1);
    expect_placed("scatter", second_node, 2, 16, 8, 1);
    expect_placed("auto", second_node, 8, 16, 2, 1);
}

TEST(a_list_is_followed_and_checked)
{
    static const char *const BAD[] = {"",   "1,",  "1-", "5-2",
                                      "-1", "1 2", "64", "0-99999999999999999999"};
    expect_placed("4-6,7", hpgc_allowed_cpus(), 4, 4, 1, 1);
    expect_placed("9,6,3", hpgc_allowed_cpus(), 3, 9, -3, 1);
    expect_placed("5", hpgc_allowed_cpus(), 3, 5, 0, 1);
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        FAILS(hpgc_check_pin(BAD[i]), HPGC_INVALID, "pin");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_machine_is_allowed),
        cmocka_unit_test(compact_fills_neighbouring_cores_before_their_second_cpus),
        cmocka_unit_test(scatter_gives_each_numa_node_its_share),
        cmocka_unit_test(by_default_only_a_team_that_covers_every_core_is_pinned),
        cmocka_unit_test(workers_stay_inside_the_mask),
        cmocka_unit_test(a_list_is_followed_and_checked),
    };
    setenv("HWLOC_SYNTHETIC", "pack:2 numa:2 l3:1 core:8 pu:2", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
