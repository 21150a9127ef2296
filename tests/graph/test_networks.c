/* One-shot cuts of general graphs, against brute force and Dinic's algorithm. */
#include "tests/support/arrays.h"
#include "tests/support/samples.h"

static const hpgc_scheduler SCHEDULERS[] = {HPGC_SCHEDULER_AUTO, HPGC_SCHEDULER_HIERARCHICAL,
                                            HPGC_SCHEDULER_SERIAL};

static void expect_all_schedulers_right(const model *graph, const answer *right,
                                        const hpgc_network *network)
{
    for (size_t s = 0; s < COUNT_OF(SCHEDULERS); s++)
        expect_network_cut(graph, right, network, any_options(SCHEDULERS[s]));
}

/* Returns the scheduler that `auto` takes. */
static hpgc_scheduler expect_dinics_cut(const model *graph, packing how)
{
    const answer right = solve_by_dinic(graph);
    const hpgc_network network = network_of(graph, how);
    expect_all_schedulers_right(graph, &right, &network);
    return expect_network_cut(graph, &right, &network, (hpgc_options){0}).scheduler;
}

static model any_network(int64_t most)
{
    const int64_t nodes = between(1, most), edges = between(0, 4 * nodes);
    const int64_t reach = chance(50) ? nodes : between(1, 20);
    return random_network(nodes, edges, reach, any_recipe((int)between(1, 8)));
}

TEST(tiny_networks_match_brute_force)
{
    for (int round = 0; begin_round(round, 2000); round++) {
        const model graph = any_network(9);
        const answer right = solve_by_brute_force(&graph);
        const hpgc_network network = network_of(&graph, VARIED);
        expect_all_schedulers_right(&graph, &right, &network);
    }
}

TEST(small_networks_match_dinic)
{
    for (int round = 0; begin_round(round, 1000); round++) {
        const model graph = any_network(round % 20 ? 300 : 3000);
        expect_dinics_cut(&graph, VARIED);
    }
}

TEST(large_shuffled_networks_are_partitioned_and_match_dinic)
{
    for (int round = 0; begin_round(round, 6); round++) {
        const int64_t nodes = between(16385, 25000);
        const model local = random_network(nodes, nodes * (1 + round % 3), 40, any_recipe(6));
        const model graph = shuffled(&local);
        expect_dinics_cut(&graph, PLAIN);
    }
}

TEST(the_callers_blocks_change_no_label)
{
    for (int round = 0; begin_round(round, 400); round++) {
        const model graph = any_network(round % 100 ? 200 : 20000);
        const int64_t last = between(0, graph.nodes - 1) / between(1, 30);
        cost *blocks = scratch(graph.nodes, sizeof *blocks);
        for (int64_t v = 0; v < graph.nodes; v++)
            blocks[v] = between(0, last);
        hpgc_network network = network_of(&graph, PLAIN);
        network.blocks = pack(blocks, 1, &graph.nodes, HPGC_INT64, VARIED);
        const answer right = solve_by_dinic(&graph);
        expect_all_schedulers_right(&graph, &right, &network);
    }
}

TEST(a_partitioned_cut_solves_the_callers_blocks_alone)
{
    for (int round = 0; begin_round(round, 100); round++) {
        model graph = random_network(200, 700, 200, plain_recipe(DENSE));
        cost blocks[200];
        for (int v = 0; v < 200; v++)
            blocks[v] = 2 * between(0, 2);
        hpgc_network network = network_of(&graph, PLAIN);
        network.blocks = pack(blocks, 1, &graph.nodes, HPGC_INT64, PLAIN);
        hpgc_options options = any_options(HPGC_SCHEDULER_PARTITIONED);
        options.measure_gap = true;
        uint8_t labels[200];
        hpgc_cut cut;
        SUCCEEDS(hpgc_cut_network(&network, &options, labels, &cut));
        assert_true(cut.flow == always_paid(&graph) + cost_of(&graph, labels));
        assert_true(cut.gap == cost_of(&graph, labels) - solve_by_dinic(&graph).minimum);
        for (model_edge *edge = graph.edge; edge < graph.edge + graph.edges; edge++)
            if (blocks[edge->tail] != blocks[edge->head])
                edge->forth = edge->back = 0;
        expect_labels(labels, solve_by_dinic(&graph).smallest, graph.nodes);
    }
}

/* The edges of a grid in any order and direction, some of them in two parts. */
static model listed_grid(int round, recipe how)
{
    static const hpgc_lattice LATTICES[] = {
        {2, {33, 41}, 4}, {2, {50, 23}, 8}, {3, {9, 11, 13}, 6}, {3, {13, 9, 10}, 26},
        {2, {400, 3}, 8}, {2, {3, 400}, 4}, {3, {120, 3, 3}, 26}};
    const model grid = random_grid(LATTICES[round % COUNT_OF(LATTICES)], how);
    const int64_t *order = permutation(grid.edges);
    model graph = grid;
    graph.edges = graph.room = 0;
    for (int64_t e = 0; e < grid.edges; e++) {
        const model_edge *edge = &grid.edge[order[e]];
        const bool split = chance(30);
        join(&graph, edge->head, edge->tail, edge->back, split ? 0 : edge->forth);
        if (split)
            join(&graph, edge->tail, edge->head, edge->forth, 0);
    }
    return graph;
}

TEST(grids_are_recognised)
{
    for (int round = 0; begin_round(round, 42); round++) {
        recipe how = round % 3 ? plain_recipe(DENSE) : any_real_recipe();
        how.kind = (flavour)between(DENSE, EXCESS);
        const model graph = listed_grid(round, how);
        assert_int_equal(expect_dinics_cut(&graph, VARIED), HPGC_SCHEDULER_SWEEP);
    }
}

TEST(recognised_grids_take_any_capacities)
{
    for (int round = 0; begin_round(round, 42); round++) {
        const model graph = listed_grid(round, any_recipe(4));
        expect_dinics_cut(&graph, PLAIN);
    }
}

TEST(a_stride_that_only_one_of_many_edges_has_is_found)
{
    for (int round = 0; begin_round(round, 4); round++) {
        model graph = random_grid((hpgc_lattice){2, {300, 300}, 4}, plain_recipe(DENSE));
        graph.edge[between(0, graph.edges - 1)] = (model_edge){610, 911, 50, 50};
        graph.lattice.neighbours = 0;
        assert_int_equal(expect_dinics_cut(&graph, PLAIN), HPGC_SCHEDULER_SWEEP);
    }
}

TEST(a_grid_with_one_edge_round_a_side_is_no_grid)
{
    for (int round = 0; begin_round(round, 14); round++) {
        model graph = listed_grid(round, plain_recipe(DENSE));
        const int64_t row = graph.lattice.shape[graph.lattice.dimensions - 1];
        join(&graph, 2 * row - 1, 2 * row, round % 2 ? 0 : 1000, round % 2 ? 1000 : 0);
        assert_int_equal(expect_dinics_cut(&graph, PLAIN), HPGC_SCHEDULER_HIERARCHICAL);
        const hpgc_network network = network_of(&graph, PLAIN);
        const hpgc_options sweeps = {.scheduler = HPGC_SCHEDULER_SWEEP};
        FAILS(hpgc_cut_network(&network, &sweeps, NULL, NULL), HPGC_INVALID, "only grids");
    }
}

TEST(networks_without_nodes_or_edges_are_cut)
{
    for (int64_t nodes = 0; nodes < 3; nodes++) {
        const model graph = random_network(nodes, 0, 0, plain_recipe(DENSE));
        expect_dinics_cut(&graph, PLAIN);
        hpgc_cut cut;
        SUCCEEDS(hpgc_cut_network(&(hpgc_network){nodes}, NULL, NULL, &cut));
        assert_int_equal(cut.flow, 0);
    }
}

TEST(a_node_with_more_arcs_than_16_bits_count_is_cut)
{
    model graph = random_network(70001, 0, 0, (recipe){DENSE, HPGC_INT64, 0, 3});
    for (int64_t v = 1; v < graph.nodes; v++)
        join(&graph, 0, v, 1, 2);
    expect_dinics_cut(&graph, PLAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_networks_match_brute_force),
        cmocka_unit_test(small_networks_match_dinic),
        cmocka_unit_test(large_shuffled_networks_are_partitioned_and_match_dinic),
        cmocka_unit_test(the_callers_blocks_change_no_label),
        cmocka_unit_test(a_partitioned_cut_solves_the_callers_blocks_alone),
        cmocka_unit_test(grids_are_recognised),
        cmocka_unit_test(recognised_grids_take_any_capacities),
        cmocka_unit_test(a_stride_that_only_one_of_many_edges_has_is_found),
        cmocka_unit_test(a_grid_with_one_edge_round_a_side_is_no_grid),
        cmocka_unit_test(networks_without_nodes_or_edges_are_cut),
        cmocka_unit_test(a_node_with_more_arcs_than_16_bits_count_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
