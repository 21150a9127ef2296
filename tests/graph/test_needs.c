/* The memory that is foretold, used and allowed. */
#include "tests/support/arrays.h"
#include "tests/support/ledger.h"
#include "tests/support/samples.h"

static hpgc_options any_counted_options(ledger *books, bool is_grid)
{
    hpgc_scheduler scheduler =
        (hpgc_scheduler)between(HPGC_SCHEDULER_AUTO, HPGC_SCHEDULER_PARTITIONED);
    if (scheduler == HPGC_SCHEDULER_SWEEP && !is_grid)
        scheduler = HPGC_SCHEDULER_AUTO;
    hpgc_options options = any_options(scheduler);
    options.measure_gap = chance(30);
    if (chance(70))
        options.allocator = allocator_of(books);
    return options;
}

static void expect_within(const hpgc_cut *cut, const ledger *books, hpgc_memory_need need)
{
    EXPECT(cut->peak_bytes <= need.most, "%zu bytes, not at most %zu", cut->peak_bytes, need.most);
    assert_true(!books->calls || books->peak == cut->peak_bytes);
    assert_true(need.least <= need.most && books->held == 0);
}

static recipe any_finite_recipe(int round)
{
    static const int64_t PEAKS[] = {30, 30, 1 << 20, INT64_C(1) << 40};
    return (recipe){DENSE, round % 5 ? HPGC_INT64 : HPGC_FLOAT32, ONE_OF(PEAKS), 60};
}

TEST(a_grid_needs_what_is_foretold_and_no_less)
{
    for (int round = 0; begin_round(round, 500); round++) {
        const recipe how = any_finite_recipe(round);
        const model graph = random_grid(any_lattice(round % 50 ? 500 : 40000), how);
        const hpgc_grid grid = grid_of(&graph, PLAIN);
        ledger books = {0};
        hpgc_options options = any_counted_options(&books, true);
        hpgc_memory_need need;
        hpgc_cut cut;
        SUCCEEDS(hpgc_grid_memory(&graph.lattice, &options, &need));
        assert_int_equal(books.calls, 0);
        SUCCEEDS(hpgc_cut_grid(&grid, &options, NULL, &cut));
        expect_within(&cut, &books, need);
        if (cut.lane_bits == 16)
            EXPECT(cut.peak_bytes == need.least, "%zu bytes, not %zu", cut.peak_bytes, need.least);
        options.memory_limit = cut.peak_bytes;
        SUCCEEDS(hpgc_cut_grid(&grid, &options, NULL, NULL));
        options.memory_limit--;
        FAILS(hpgc_cut_grid(&grid, &options, NULL, NULL), HPGC_NO_MEMORY, "the limit is");
    }
}

TEST(a_network_needs_no_more_than_is_foretold)
{
    for (int round = 0; begin_round(round, 500); round++) {
        const int64_t nodes = between(1, round % 50 ? 500 : 20000), edges = between(0, 5 * nodes);
        const model graph = random_network(nodes, edges, nodes, any_finite_recipe(round));
        const hpgc_network network = network_of(&graph, PLAIN);
        ledger books = {0};
        const hpgc_options options = any_counted_options(&books, false);
        hpgc_memory_need need;
        hpgc_cut cut;
        SUCCEEDS(hpgc_network_memory(nodes, edges, &options, &need));
        SUCCEEDS(hpgc_cut_network(&network, &options, NULL, &cut));
        expect_within(&cut, &books, need);
    }
}

TEST(narrow_sweeps_need_few_bytes_a_node)
{
    static const struct {
        hpgc_lattice lattice;
        int64_t bytes;
    } CASES[] = {{{2, {1640, 2000}, 4}, 14},
                 {{3, {181, 217, 181}, 6}, 18},
                 {{2, {1411, 1411}, 8}, 22},
                 {{3, {100, 160, 140}, 26}, 62}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        for (hpgc_simd simd = HPGC_SIMD_BASELINE; hpgc_simd_available(simd); simd++) {
            hpgc_memory_need need;
            SUCCEEDS(hpgc_grid_memory(&CASES[i].lattice, &(hpgc_options){2, .simd = simd}, &need));
            assert_in_range(need.least, 1, CASES[i].bytes * nodes_in(&CASES[i].lattice));
        }
}

TEST(huge_sizes_give_their_need_or_are_too_large)
{
    static const hpgc_lattice HUGE_GRIDS[] = {{2, {65536, 65537}, 4}, {3, {1000, 1000, 1000}, 26}};
    const hpgc_array arcs[26] = {{0}};
    const hpgc_options options = {.memory_limit = 1 << 30};
    hpgc_memory_need need;
    hpgc_graph *graph;
    for (size_t i = 0; i < COUNT_OF(HUGE_GRIDS); i++) {
        const hpgc_lattice *lattice = &HUGE_GRIDS[i];
        const int64_t arc_bytes = 2 * nodes_in(lattice) * lattice->neighbours;
        SUCCEEDS(hpgc_grid_memory(lattice, NULL, &need));
        assert_in_range(need.least, arc_bytes, 2 * arc_bytes);
        FAILS(hpgc_cut_grid(&(hpgc_grid){*lattice, .arcs = arcs}, &options, NULL, NULL),
              HPGC_NO_MEMORY, "needs");
        FAILS(hpgc_graph_create_grid(lattice, HPGC_INT32, &options, &graph), HPGC_NO_MEMORY,
              "needs");
    }
    const hpgc_options trees = {.scheduler = HPGC_SCHEDULER_HIERARCHICAL};
    FAILS(hpgc_grid_memory(&HUGE_GRIDS[0], &trees, &need), HPGC_TOO_LARGE, "too large");
    FAILS(hpgc_grid_memory(&(hpgc_lattice){3, {INT64_MAX, 4, INT64_MAX}, 6}, NULL, &need),
          HPGC_TOO_LARGE, "too large");
    FAILS(hpgc_network_memory(INT64_MAX, 1, NULL, &need), HPGC_TOO_LARGE, "too large");
    FAILS(hpgc_graph_create(INT64_C(1) << 43, HPGC_INT32, NULL, &graph), HPGC_NO_MEMORY, "needs");
    SUCCEEDS(hpgc_network_memory(INT64_C(1) << 32, INT64_C(1) << 33, NULL, &need));
    assert_true(need.least > UINT64_C(16) << 34);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_needs_what_is_foretold_and_no_less),
        cmocka_unit_test(a_network_needs_no_more_than_is_foretold),
        cmocka_unit_test(narrow_sweeps_need_few_bytes_a_node),
        cmocka_unit_test(huge_sizes_give_their_need_or_are_too_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
