/* Small inputs of the kinds that break graph-cut libraries, each with its known result. */
#include <math.h>
#include <string.h>

#include "tests/support/arrays.h"
#include "tests/support/owned.h"
#include "tests/support/samples.h"

typedef struct known_case {
    hpgc_type type;
    const char *labels;
    cost flow;
    cost terminals[4][2];
    cost edges[3][2]; /* from each node to the next */
} known_case;

static model row_of(const known_case *known)
{
    const int64_t nodes = (int64_t)strlen(known->labels);
    model graph = random_grid((hpgc_lattice){2, {1, nodes}, 4}, (recipe){DENSE, known->type});
    for (int64_t v = 0; v < nodes; v++) {
        graph.source[v] = known->terminals[v][0];
        graph.sink[v] = known->terminals[v][1];
        if (v + 1 < nodes)
            graph.edge[v] = (model_edge){v, v + 1, known->edges[v][0], known->edges[v][1]};
    }
    return graph;
}

/* Through all four interfaces, under every exact scheduler. */
static void expect_case(known_case known)
{
    model graph = row_of(&known);
    const cost paid = isinf(known.flow) ? 0 : always_paid(&graph);
    answer right = {known.flow - paid, paid, scratch(graph.nodes, 1)};
    for (int64_t v = 0; v < graph.nodes; v++)
        right.smallest[v] = known.labels[v] == '1';
    const hpgc_grid grid = grid_of(&graph, PLAIN);
    const hpgc_network network = network_of(&graph, PLAIN);
    for (hpgc_scheduler s = HPGC_SCHEDULER_AUTO; s <= HPGC_SCHEDULER_SERIAL; s++) {
        const hpgc_options options = {.scheduler = s, .block = 1};
        expect_grid_cut(&graph, &right, &grid, options);
        if (s != HPGC_SCHEDULER_SWEEP)
            expect_network_cut(&graph, &right, &network, options);
        for (int neighbours = s == HPGC_SCHEDULER_SWEEP ? 4 : 0; neighbours <= 4; neighbours += 4) {
            graph.lattice.neighbours = neighbours;
            hpgc_graph *owned = blank_graph(&graph, NULL);
            fill_graph(owned, &graph);
            expect_solved(owned, &graph, options);
            hpgc_graph_free(owned);
        }
    }
}

static hpgc_graph *graph_of(known_case known)
{
    model twin = row_of(&known);
    twin.lattice.neighbours = 0;
    twin.edges = twin.nodes - 1;
    hpgc_graph *graph = blank_graph(&twin, NULL);
    fill_graph(graph, &twin);
    return graph;
}

static double flow_of(hpgc_graph *graph)
{
    hpgc_cut cut;
    SUCCEEDS(hpgc_graph_solve(graph, NULL, &cut));
    return cut.real_flow;
}

TEST(sides_directions_ties_and_clamping)
{
    expect_case((known_case){HPGC_INT64, "0", 2, {{7, 2}}});
    expect_case((known_case){HPGC_INT64, "01", 2, {{9, 0}, {0, 9}}, {{2, 7}}});
    expect_case((known_case){HPGC_INT64, "10", 7, {{0, 9}, {9, 0}}, {{2, 7}}});
    expect_case((known_case){HPGC_INT64, "0010", 1, {{5, 0}, {0, 0}, {0, 5}}, {{1, 0}, {1, 0}}});
    expect_case((known_case){HPGC_INT64, "01", 3, {{5, 0}, {0, 9}}, {{3, 0}}});
}

TEST(totals_and_residuals_wider_than_capacities)
{
    expect_case((known_case){HPGC_INT64, "00", 4e9, {{2e9, 2e9}, {2e9, 2e9}}});
    expect_case(
        (known_case){HPGC_INT64, "00", 0x1p62, {{0x1p62, 0}, {0, 0x1p62}}, {{0x1p62, 0x1p62}}});
    expect_case((known_case){HPGC_INT64, "00", 0x1p63, {{0x1p62, 0x1p62}, {0x1p62, 0x1p62}}});
}

TEST(hard_constraints)
{
    const cost hard = INFINITY;
    for (hpgc_type type = HPGC_FLOAT32; type <= HPGC_FLOAT64; type++) {
        expect_case((known_case){type, "01", 0.25, {{hard, 0}, {0, hard}}, {{0.25, 0}}});
        expect_case((known_case){type, "01", 0.25, {{1e19, 0}, {0, 1e19}}, {{0.25, 0}}});
        expect_case((known_case){type, "01", hard, {{hard, 0}, {0, hard}}, {{hard, 0}}});
    }
    expect_case((known_case){HPGC_INT64, "01", 3, {{hard, 0}, {0, hard}}, {{3, hard}}});
    expect_case((known_case){HPGC_INT64, "01", hard, {{hard, 0}, {0, hard}}, {{hard, 0}}});
    expect_case((known_case){HPGC_INT64, "0", hard, {{hard, hard}}});
    expect_case((known_case){HPGC_FLOAT64, "0", hard, {{hard, hard}}});
}

TEST(a_flow_is_not_a_residual)
{
    hpgc_graph *graph = graph_of((known_case){HPGC_INT64, "01", 4, {{6, 1}, {0, 9}}, {{3, 4}}});
    int64_t flow, forth, back, terminals[2];
    assert_true(flow_of(graph) == 4);
    SUCCEEDS(hpgc_graph_flows(graph, NULL, &(hpgc_flows){&flow, &forth, &back, terminals}));
    assert_true(flow == 3 && forth == 0 && back == 7 && terminals[0] == 2 && terminals[1] == -6);
    hpgc_graph_free(graph);
}

TEST(floats_end)
{
    hpgc_graph *graph = graph_of(
        (known_case){HPGC_FLOAT64, "000", 1, {{1, 0}, {0, 0}, {0, 1 - 0x1p-53}}, {{1, 1}, {1, 1}}});
    SUCCEEDS(hpgc_graph_add_edge_real(graph, 2, 0, 0.5, 0.5));
    assert_true(fabs(flow_of(graph) - 1) < 1e-9);
    hpgc_graph_free(graph);
}

TEST(bad_values_are_named_and_change_nothing)
{
    static const double BAD[] = {NAN, -1e-9, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        model twin =
            random_grid((hpgc_lattice){2, {40, 50}, 4}, (recipe){DENSE, HPGC_FLOAT64, 9, 9});
        hpgc_graph *graph = blank_graph(&twin, NULL);
        fill_graph(graph, &twin);
        FAILS(hpgc_graph_set_edge_real(graph, 1234, 1, BAD[i]), HPGC_INVALID, "edge 1234");
        FAILS(hpgc_graph_add_edge_real(graph, 1234, 1235, BAD[i], 1), HPGC_INVALID, "1234");
        FAILS(hpgc_graph_add_terminals_real(graph, 77, 1, NAN), HPGC_INVALID, "node 77");
        expect_solved(graph, &twin, (hpgc_options){0});
        hpgc_graph_free(graph);

        twin.edge[1234].forth = BAD[i];
        hpgc_grid grid = grid_of(&twin, VARIED);
        hpgc_network network = network_of(&twin, VARIED);
        FAILS(hpgc_cut_grid(&grid, NULL, NULL, NULL), HPGC_INVALID, "(24, 34)");
        FAILS(hpgc_cut_network(&network, NULL, NULL, NULL), HPGC_INVALID, "edge 1234");
        grid.periodic[0] = true;
        FAILS(hpgc_cut_grid(&grid, NULL, NULL, NULL), HPGC_INVALID, "(24, 34)");

        twin.edge[1234].forth = 0;
        twin.sink[77] = i ? -INFINITY : NAN;
        grid = grid_of(&twin, VARIED);
        network = network_of(&twin, VARIED);
        FAILS(hpgc_cut_grid(&grid, NULL, NULL, NULL), HPGC_INVALID, "(1, 27)");
        FAILS(hpgc_cut_network(&network, NULL, NULL, NULL), HPGC_INVALID, "node 77");
    }
}

TEST(capacity_that_leaves_the_grid_is_refused_or_clipped)
{
    const int32_t ones[] = {1, 1}, source[] = {9, -9};
    const hpgc_array arcs[4] = {[2] = {ones, HPGC_INT32}};
    hpgc_grid grid = {{2, {1, 2}, 4}, {source, HPGC_INT32}, .arcs = arcs};
    hpgc_cut cut;
    FAILS(hpgc_cut_grid(&grid, NULL, NULL, &cut), HPGC_INVALID, "leaves the grid");
    grid.clip = true;
    SUCCEEDS(hpgc_cut_grid(&grid, NULL, NULL, &cut));
    assert_int_equal(cut.flow, 1 - 9);
}

TEST(bad_ids_loops_and_repeats)
{
    hpgc_graph *graph = graph_of((known_case){HPGC_INT64, "000", 0, {{9, 0}, {0, 9}}, {{2, 0}}});
    FAILS(hpgc_graph_add_edge(graph, 0, 3, 1, 1), HPGC_INVALID, "no node 3");
    FAILS(hpgc_graph_add_edge(graph, -2, 1, 1, 1), HPGC_INVALID, "no node -2");
    FAILS(hpgc_graph_set_edge(graph, 2, 1, 1), HPGC_INVALID, "no edge 2");
    FAILS(hpgc_graph_add_to_edge(graph, 0, -3, 0), HPGC_INVALID, "edge 0");
    FAILS(hpgc_graph_add_terminals(graph, 0, INT64_MAX - 2, 0), HPGC_OVERFLOW, "node 0");
    FAILS(hpgc_graph_add_terminals_real(graph, 0, 0.5, 0), HPGC_INVALID, "integers");
    SUCCEEDS(hpgc_graph_add_edge(graph, 0, 0, 5, 5));
    assert_true(flow_of(graph) == 2);
    SUCCEEDS(hpgc_graph_add_edge(graph, 0, 1, 2, 0));
    assert_true(flow_of(graph) == 4);
    hpgc_graph_free(graph);

    const int32_t ends[] = {0, 3, -2, 1};
    for (int i = 0; i < 4; i += 2) {
        const hpgc_network network = {3, 1, .tails = {&ends[i], HPGC_INT32},
                                      .heads = {&ends[i + 1], HPGC_INT32}};
        FAILS(hpgc_cut_network(&network, NULL, NULL, NULL), HPGC_INVALID, "edge 0");
    }
}

TEST(a_chain_of_70000_nodes)
{
    model graph = empty_model(70000, HPGC_INT64);
    for (int64_t v = 1; v < graph.nodes; v++)
        join(&graph, v - 1, v, v == 12 ? 2 : 3, 0);
    graph.source[0] = graph.sink[graph.nodes - 1] = 3;
    const answer right = solve_by_dinic(&graph);
    const hpgc_network network = network_of(&graph, PLAIN);
    assert_int_equal(expect_network_cut(&graph, &right, &network, (hpgc_options){0}).flow, 2);
    expect_network_cut(&graph, &right, &network,
                       (hpgc_options){.scheduler = HPGC_SCHEDULER_SERIAL});
}

TEST(edits_up_and_down)
{
    hpgc_graph *graph = graph_of((known_case){HPGC_INT64, "01", 4, {{5, 0}, {0, 5}}, {{4, 0}}});
    assert_true(flow_of(graph) == 4);
    SUCCEEDS(hpgc_graph_set_edge(graph, 0, 1, 0));
    assert_true(flow_of(graph) == 1);
    SUCCEEDS(hpgc_graph_set_edge(graph, 0, 9, 0));
    SUCCEEDS(hpgc_graph_set_terminals(graph, 0, 2, 0));
    assert_true(flow_of(graph) == 2);
    hpgc_graph_free(graph);
}

static void expect_no_results(hpgc_graph *graph)
{
    uint8_t labels[2];
    int64_t count;
    FAILS(hpgc_graph_labels(graph, labels), HPGC_NOT_SOLVED, "solved");
    FAILS(hpgc_graph_label(graph, 0, labels), HPGC_NOT_SOLVED, "solved");
    FAILS(hpgc_graph_changed(graph, NULL, 0, &count), HPGC_NOT_SOLVED, "solved");
    FAILS(hpgc_graph_cut_edges(graph, NULL, 0, &count), HPGC_NOT_SOLVED, "solved");
    FAILS(hpgc_graph_other_labels(graph, NULL, labels), HPGC_NOT_SOLVED, "solved");
    FAILS(hpgc_graph_flows(graph, NULL, &(hpgc_flows){0}), HPGC_NOT_SOLVED, "solved");
}

TEST(results_are_never_stale)
{
    hpgc_graph *graph =
        graph_of((known_case){HPGC_INT64, "01", 4, {{INFINITY, 0}, {0, INFINITY}}, {{4, 0}}});
    expect_no_results(graph);
    assert_true(flow_of(graph) == 4);
    SUCCEEDS(hpgc_graph_set_edge(graph, 0, HPGC_INFINITE, 0));
    expect_no_results(graph);
    FAILS(hpgc_graph_solve(graph, NULL, NULL), HPGC_INFEASIBLE, "infeasible");
    expect_no_results(graph);
    SUCCEEDS(hpgc_graph_set_edge(graph, 0, 6, 0));
    assert_true(flow_of(graph) == 6);
    SUCCEEDS(hpgc_graph_reset(graph));
    expect_no_results(graph);
    hpgc_graph_free(graph);
}

TEST(bad_options_are_refused)
{
    static const hpgc_options BAD[] = {
        {.threads = -1},     {.threads = HPGC_MAX_THREADS + 1},
        {.scheduler = 9},    {.policy = 9},
        {.simd = 9},         {.block = -1},
        {.fan_in = 1},       {.fan_in = 6},
        {.pin = "sideways"}, {.pin = "3-1"},
        {.pin = "4000"},     {.scheduler = HPGC_SCHEDULER_PARTITIONED, .verify = true}};
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        FAILS(hpgc_cut_network(&(hpgc_network){1}, &BAD[i], NULL, NULL), HPGC_INVALID, " ");
    FAILS(hpgc_cut_network(NULL, NULL, NULL, NULL), HPGC_INVALID, "NULL");
    FAILS(hpgc_cut_grid(NULL, NULL, NULL, NULL), HPGC_INVALID, "NULL");
    FAILS(hpgc_graph_solve(NULL, NULL, NULL), HPGC_INVALID, "NULL");
    FAILS(hpgc_cut_grid(&(hpgc_grid){{2, {0, 3}, 4}}, NULL, NULL, NULL), HPGC_INVALID, "size 0");
    FAILS(hpgc_cut_grid(&(hpgc_grid){{2, {3, 3}, 6}}, NULL, NULL, NULL), HPGC_INVALID, "not 6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sides_directions_ties_and_clamping),
        cmocka_unit_test(totals_and_residuals_wider_than_capacities),
        cmocka_unit_test(hard_constraints),
        cmocka_unit_test(a_flow_is_not_a_residual),
        cmocka_unit_test(floats_end),
        cmocka_unit_test(bad_values_are_named_and_change_nothing),
        cmocka_unit_test(capacity_that_leaves_the_grid_is_refused_or_clipped),
        cmocka_unit_test(bad_ids_loops_and_repeats),
        cmocka_unit_test(a_chain_of_70000_nodes),
        cmocka_unit_test(edits_up_and_down),
        cmocka_unit_test(results_are_never_stale),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
