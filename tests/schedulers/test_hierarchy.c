/* The tasks of the hierarchical scheduler: their counts, and that children tile their parent. */
#include "schedulers/hierarchy.h"
#include "tests/support/harness.h"

static hierarchy hierarchy_of(const int64_t size[AXES], int64_t block, int fan_in)
{
    hierarchy tasks;
    arena measured = {0};
    SUCCEEDS(hpgc_hierarchy_lay_out(&tasks, size, block, fan_in, &measured));
    SUCCEEDS(hpgc_hierarchy_lay_out(&tasks, size, block, fan_in,
                                    &(arena){scratch((int64_t)measured.bytes, 1)}));
    return tasks;
}

/* `counts` ends with the root's 1. */
static void expect_levels(const int64_t size[AXES], int64_t block, int fan_in, const int *counts)
{
    const hierarchy tasks = hierarchy_of(size, block, fan_in);
    int level = 0;
    do
        assert_int_equal(tasks.first[level + 1] - tasks.first[level], counts[level]);
    while (counts[level++] != 1);
    assert_int_equal(tasks.levels, level);
}

TEST(levels_have_the_known_counts)
{
    expect_levels((int64_t[]){256, 256, 1}, 32, 4, (int[]){64, 16, 4, 1});
    expect_levels((int64_t[]){256, 256, 1}, 32, 2, (int[]){64, 32, 16, 8, 4, 2, 1});
    expect_levels((int64_t[]){257, 100, 1}, 32, 4, (int[]){36, 10, 3, 1});
    expect_levels((int64_t[]){64, 64, 64}, 16, 8, (int[]){64, 8, 1});
    expect_levels((int64_t[]){1, 1, 1}, 32, 4, (int[]){1});
}

static bool contains(const box *outer, const box *inner)
{
    bool inside = true;
    FOR_EACH_AXIS (axis)
        inside &= outer->low[axis] <= inner->low[axis] && inner->high[axis] <= outer->high[axis];
    return inside;
}

static void expect_tree(const hierarchy *tasks, int fan_in)
{
    const int32_t count = tasks->first[tasks->levels];
    int64_t *volumes = scratch(count, sizeof *volumes),
            *children = scratch(count, sizeof *children);
    for (int32_t task = 0; task < count - 1; task++) {
        const int32_t parent = tasks->links[task].parent;
        assert_in_range(parent, task + 1, count - 1);
        assert_true(contains(&tasks->regions[parent], &tasks->regions[task]));
        volumes[parent] += volume_of(&tasks->regions[task]);
        children[parent]++;
    }
    for (int32_t task = tasks->first[1]; task < count; task++) {
        assert_int_equal(volumes[task], volume_of(&tasks->regions[task]));
        assert_true(children[task] == tasks->links[task].children && children[task] <= fan_in);
    }
    assert_int_equal(tasks->links[count - 1].parent, NO_TASK);
}

TEST(blocks_cover_a_ragged_grid_once_and_merge_up_to_the_whole)
{
    for (int round = 0; begin_round(round, 300); round++) {
        const int64_t size[AXES] = {between(1, 60), between(1, 40), round % 2 ? 1 : between(1, 20)};
        const int64_t block = between(1, 17), nodes = size[X] * size[Y] * size[Z];
        const int fan_in = 1 << between(1, 5);
        const hierarchy tasks = hierarchy_of(size, block, fan_in);
        uint8_t *covered = scratch(nodes, 1);
        for (int32_t task = 0; task < tasks.first[1]; task++)
            FOR_EACH_ROW (row, &tasks.regions[task])
                for (int64_t i = 0; i < row.length; i++)
                    covered[index_of(size, row.at) + i]++;
        for (int64_t v = 0; v < nodes; v++)
            assert_int_equal(covered[v], 1);
        expect_tree(&tasks, fan_in);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_have_the_known_counts),
        cmocka_unit_test(blocks_cover_a_ragged_grid_once_and_merge_up_to_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
