/* Floating-point capacities: within the tolerance, and the same whatever runs them. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "tests/support/arrays.h"
#include "tests/support/samples.h"

TEST(tiny_graphs_are_within_the_tolerance_of_brute_force)
{
    for (int round = 0; begin_round(round, 3000); round++) {
        const hpgc_lattice lattice = any_lattice(9);
        const model graph = random_grid(lattice, any_real_recipe());
        const answer right = solve_by_brute_force(&graph);
        const hpgc_grid grid = grid_of(&graph, VARIED);
        const hpgc_network network = network_of(&graph, VARIED);
        expect_grid_cut(&graph, &right, &grid, any_options(HPGC_SCHEDULER_SWEEP));
        expect_network_cut(&graph, &right, &network, any_options(HPGC_SCHEDULER_AUTO));
    }
}

TEST(grids_are_within_the_tolerance_at_any_spread_of_magnitudes)
{
    for (int round = 0; begin_round(round, 600); round++) {
        const hpgc_lattice lattice = any_lattice(round % 20 ? 300 : 3000);
        const model graph = random_grid(lattice, any_real_recipe());
        const answer right = solve_by_dinic(&graph);
        const hpgc_grid grid = grid_of(&graph, VARIED);
        for (hpgc_scheduler s = HPGC_SCHEDULER_SWEEP; s <= HPGC_SCHEDULER_SERIAL; s++)
            expect_grid_cut(&graph, &right, &grid, any_options(s));
    }
}

TEST(networks_are_within_the_tolerance_at_any_spread_of_magnitudes)
{
    for (int round = 0; begin_round(round, 600); round++) {
        const int64_t nodes = between(1, 200), edges = between(0, (round % 10 ? 4 : 100) * nodes);
        const model graph = random_network(nodes, edges, nodes, any_real_recipe());
        const answer right = solve_by_dinic(&graph);
        const hpgc_network network = network_of(&graph, VARIED);
        expect_network_cut(&graph, &right, &network, any_options(HPGC_SCHEDULER_AUTO));
    }
}

TEST(labels_and_flow_are_the_same_bytes_on_any_threads_and_scheduler)
{
    for (int round = 0; begin_round(round, 6); round++) {
        recipe how = any_real_recipe();
        how.kind = round % 2 ? DENSE : SPARSE;
        const model graph = random_grid((hpgc_lattice){2, {181, 190}, 4}, how);
        const hpgc_grid grid = grid_of(&graph, PLAIN);
        uint8_t *first = scratch(graph.nodes, 1), *labels = scratch(graph.nodes, 1);
        hpgc_cut alone, cut;
        SUCCEEDS(hpgc_cut_grid(&grid, &(hpgc_options){1}, first, &alone));
        for (int run = 0; run < 4; run++) {
            hpgc_options options =
                any_options(run % 2 ? HPGC_SCHEDULER_SWEEP : HPGC_SCHEDULER_HIERARCHICAL);
            options.threads = run < 2 ? 2 : 8;
            SUCCEEDS(hpgc_cut_grid(&grid, &options, labels, &cut));
            expect_labels(labels, first, graph.nodes);
            assert_true(cut.real_flow == alone.real_flow);
        }
    }
}

static model grid_of_multiples(int unit_bits, hpgc_type type)
{
    const recipe how = {DENSE, type, 200, 500, false, unit_bits, unit_bits, .dyadic = true};
    return random_grid((hpgc_lattice){2, {70, 90}, 4}, how);
}

TEST(reals_with_short_fractions_take_narrow_lanes)
{
    for (int round = 0; begin_round(round, 8); round++) {
        const model graph = grid_of_multiples(round % 4 < 2 ? 0 : -3, HPGC_FLOAT32 + round % 2);
        const answer right = solve_by_dinic(&graph);
        const hpgc_grid grid = grid_of(&graph, PLAIN);
        uint8_t *labels = scratch(graph.nodes, 1);
        hpgc_cut cut;
        SUCCEEDS(hpgc_cut_grid(&grid, NULL, labels, &cut));
        assert_int_equal(cut.lane_bits, 16);
        assert_true(cut.real_flow == right.minimum + right.paid);
        expect_labels(labels, right.smallest, graph.nodes);
    }
}

TEST(fractions_and_large_arcs_that_the_sample_missed_still_count)
{
    for (int round = 0; begin_round(round, 8); round++) {
        model graph = grid_of_multiples(0, HPGC_FLOAT32 + round % 2);
        for (model_edge *edge = graph.edge; edge < graph.edge + graph.edges; edge++)
            if (edge->tail < edge->head && edge->head < 90)
                edge->forth = edge->back = round % 4 < 2 ? 0.75 : 1e5;
        for (int64_t v = 0; v < 90; v++)
            (v % 2 ? graph.source : graph.sink)[v] = 1e6;
        const answer right = solve_by_dinic(&graph);
        const hpgc_grid grid = grid_of(&graph, PLAIN);
        expect_grid_cut(&graph, &right, &grid, any_options(HPGC_SCHEDULER_AUTO));
    }
}

TEST(clipped_arcs_are_never_read)
{
    enum { WIDTH = 5 };
    const double source[2 * WIDTH] = {9}, sink[2 * WIDTH] = {[2 * WIDTH - 1] = 9};
    double *down = malloc(WIDTH * sizeof *down),
           right[2 * WIDTH]; /* a sanitizer guards the first */
    for (int i = 0; i < 2 * WIDTH; i++) {
        down[i % WIDTH] = 2;
        right[i] = i % WIDTH == WIDTH - 1 ? 1e-3 : 1;
    }
    const hpgc_array arcs[] = {{0}, {0}, {right, HPGC_FLOAT64}, {down, HPGC_FLOAT64}};
    const hpgc_grid grid = {
        {2, {2, WIDTH}, 4}, {source, HPGC_FLOAT64}, {sink, HPGC_FLOAT64}, arcs, .clip = true};
    hpgc_cut cut;
    SUCCEEDS(hpgc_cut_grid(&grid, NULL, NULL, &cut));
    free(down);
    assert_true(cut.real_flow == 2);
    assert_int_equal(cut.lane_bits, 16);
}

TEST(the_extremes_of_a_double_are_cut)
{
    static const cost NARROW[] = {0x1p-1074L, DBL_MIN, 1, DBL_MAX / 4, DBL_MAX};
    static const cost WIDE[] = {DBL_MAX, INFINITY};
    for (size_t i = 0; i < COUNT_OF(NARROW) * COUNT_OF(WIDE); i++) {
        model graph = empty_model(3, HPGC_FLOAT64);
        graph.source[0] = graph.sink[2] = WIDE[i % 2];
        join(&graph, 0, 1, WIDE[i % 2], 0);
        join(&graph, 1, 2, NARROW[i / 2], WIDE[i % 2]);
        const answer right = solve_by_brute_force(&graph);
        const hpgc_network network = network_of(&graph, PLAIN);
        expect_network_cut(&graph, &right, &network, (hpgc_options){.verify = true});
    }
}

TEST(a_subnormal_minimum_is_within_the_tolerance_too)
{
    const cost unit = 0x1p-1074L, least = 0x5p27L * unit;
    model graph = empty_model(5, HPGC_FLOAT64);
    graph.source[0] = graph.sink[2] = INFINITY;
    join(&graph, 0, 1, least, 0);
    join(&graph, 1, 2, least + unit, 0);
    join(&graph, 3, 4, 0x1p70L * unit, 0); /* makes the first scale too coarse to tell them apart */
    const hpgc_network network = network_of(&graph, PLAIN);
    hpgc_cut cut;
    SUCCEEDS(hpgc_cut_network(&network, NULL, NULL, &cut));
    assert_true(cut.real_flow == least);
}

TEST(a_cut_that_costs_more_than_a_double_holds_overflows)
{
    model graph = empty_model(2, HPGC_FLOAT64);
    graph.source[0] = graph.sink[1] = INFINITY;
    join(&graph, 0, 1, DBL_MAX, 0);
    join(&graph, 0, 1, DBL_MAX, 0);
    const hpgc_network network = network_of(&graph, PLAIN);
    FAILS(hpgc_cut_network(&network, NULL, NULL, NULL), HPGC_OVERFLOW, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_graphs_are_within_the_tolerance_of_brute_force),
        cmocka_unit_test(grids_are_within_the_tolerance_at_any_spread_of_magnitudes),
        cmocka_unit_test(networks_are_within_the_tolerance_at_any_spread_of_magnitudes),
        cmocka_unit_test(labels_and_flow_are_the_same_bytes_on_any_threads_and_scheduler),
        cmocka_unit_test(reals_with_short_fractions_take_narrow_lanes),
        cmocka_unit_test(fractions_and_large_arcs_that_the_sample_missed_still_count),
        cmocka_unit_test(clipped_arcs_are_never_read),
        cmocka_unit_test(the_extremes_of_a_double_are_cut),
        cmocka_unit_test(a_subnormal_minimum_is_within_the_tolerance_too),
        cmocka_unit_test(a_cut_that_costs_more_than_a_double_holds_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
