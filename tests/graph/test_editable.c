/* Copying, resetting and filling an hpgc_graph in bulk. */
#include <math.h>

#include "graph/editable.h"
#include "tests/support/arrays.h"
#include "tests/support/ledger.h"
#include "tests/support/owned.h"
#include "tests/support/samples.h"

static model any_model(void)
{
    const recipe how = chance(70) ? any_recipe(4) : any_real_recipe();
    const int64_t nodes = between(1, 100);
    return chance(50) ? random_grid(any_lattice(200), how)
                      : random_network(nodes, 3 * nodes, nodes, how);
}

static void add_in_bulk(hpgc_graph *graph, const model *from)
{
    if (from->lattice.neighbours) {
        const hpgc_grid grid = grid_of(from, VARIED);
        SUCCEEDS(hpgc_graph_add_grid(graph, &grid, NULL));
    } else {
        const hpgc_network network = network_of(from, VARIED);
        SUCCEEDS(hpgc_graph_add_network(graph, &network, NULL));
    }
}

TEST(arrays_add_what_single_calls_do)
{
    for (int round = 0; begin_round(round, 500); round++) {
        const model twin = any_model();
        hpgc_graph *graph = blank_graph(&twin, NULL);
        if (chance(50))
            SUCCEEDS(hpgc_graph_solve(graph, NULL, NULL));
        add_in_bulk(graph, &twin);
        if (expect_solved(graph, &twin, (hpgc_options){0}))
            expect_results(graph, &twin);
        hpgc_graph_free(graph);
    }
}

TEST(a_few_changes_in_bulk_keep_the_flow_and_many_do_not)
{
    for (int round = 0; begin_round(round, 100); round++) {
        const hpgc_lattice lattice = {2, {20, 25}, round % 4 < 2 ? 4 : 8};
        const recipe how = {SPARSE, chance(50) ? HPGC_INT64 : HPGC_FLOAT64, 30, 60};
        model twin = random_grid(lattice, how), more = random_grid(lattice, how);
        hpgc_graph *graph = blank_graph(&twin, NULL);
        add_in_bulk(graph, &twin);
        expect_solved(graph, &twin, (hpgc_options){0});
        const bool few = round % 2;
        for (int64_t v = 0; v < twin.nodes; v++) {
            twin.source[v] += more.source[v] *= !few || chance(1);
            twin.sink[v] += more.sink[v] *= !few || chance(1);
        }
        for (int64_t e = 0; e < twin.edges; e++) {
            twin.edge[e].forth += more.edge[e].forth *= !few || chance(1);
            twin.edge[e].back += more.edge[e].back *= !few || chance(1);
        }
        add_in_bulk(graph, &more);
        if (how.type == HPGC_INT64)
            assert_true(graph->live == few);
        expect_solved(graph, &twin, (hpgc_options){0});
        hpgc_graph_free(graph);
    }
}

TEST(flows_are_the_same_on_any_threads)
{
    const model grid = random_grid((hpgc_lattice){2, {150, 150}, 4}, plain_recipe(SPARSE));
    const model twin = shuffled(&grid);
    int64_t *flows[2] = {scratch(twin.edges, sizeof(int64_t)),
                         scratch(twin.edges, sizeof(int64_t))};
    for (int threads = 1; threads <= 4; threads++) {
        hpgc_graph *graph = blank_graph(&twin, NULL);
        add_in_bulk(graph, &twin);
        SUCCEEDS(hpgc_graph_solve(graph, &(hpgc_options){threads}, NULL));
        SUCCEEDS(
            hpgc_graph_flows(graph, &(hpgc_options){threads}, &(hpgc_flows){flows[threads > 1]}));
        assert_memory_equal(flows[0], flows[threads > 1], (size_t)twin.edges * sizeof(int64_t));
        hpgc_graph_free(graph);
    }
}

TEST(a_general_graph_takes_a_grid)
{
    for (int round = 0; begin_round(round, 100); round++) {
        const model twin = random_grid(any_lattice(2000), plain_recipe(SPARSE));
        hpgc_graph *graph;
        SUCCEEDS(hpgc_graph_create(twin.nodes, HPGC_INT32, NULL, &graph));
        add_in_bulk(graph, &twin);
        expect_solved(graph, &twin, (hpgc_options){0});
        hpgc_graph_free(graph);
    }
}

TEST(a_copy_replaces_any_graph_and_outlives_its_original)
{
    ledger books = {0};
    hpgc_graph *copy;
    SUCCEEDS(
        hpgc_graph_create(0, HPGC_INT8, &(hpgc_options){.allocator = allocator_of(&books)}, &copy));
    for (int round = 0; begin_round(round, 500); round++) {
        model twin = any_model();
        hpgc_graph *original = blank_graph(&twin, NULL);
        fill_graph(original, &twin);
        SUCCEEDS(hpgc_graph_copy(copy, original));
        hpgc_graph_free(original);
        assert_int_equal(hpgc_graph_nodes(copy), twin.nodes);
        assert_int_equal(hpgc_graph_edges(copy), twin.edges);
        if (!twin.lattice.neighbours) {
            SUCCEEDS(hpgc_graph_add_edge(copy, 0, twin.nodes - 1, 0, 0));
            join(&twin, 0, twin.nodes - 1, 0, 0);
        }
        if (expect_solved(copy, &twin, (hpgc_options){0}))
            expect_results(copy, &twin);
    }
    hpgc_graph_free(copy);
    assert_int_equal(books.held, 0);
}

TEST(a_warm_graph_is_reset_or_copied_and_solved_without_allocating)
{
    for (int round = 0; begin_round(round, 200); round++) {
        const model twin = any_model();
        ledger books = {0};
        hpgc_options options = any_options(HPGC_SCHEDULER_AUTO);
        options.allocator = allocator_of(&books);
        hpgc_graph *graph = blank_graph(&twin, &options), *original = blank_graph(&twin, NULL);
        fill_graph(original, &twin);
        int64_t warm = 0;
        for (int use = 0; use < 5; use++) {
            warm = use <= 3 ? books.calls : warm;
            SUCCEEDS(round % 2 ? hpgc_graph_reset(graph) : hpgc_graph_copy(graph, original));
            if (round % 2)
                fill_graph(graph, &twin);
            expect_solved(graph, &twin, options);
        }
        EXPECT(books.calls == warm, "%d more allocations", (int)(books.calls - warm));
        hpgc_graph_free(graph);
        hpgc_graph_free(original);
    }
}

TEST(a_bad_value_in_bulk_changes_nothing)
{
    for (int round = 0; begin_round(round, 100); round++) {
        const recipe how = {DENSE, round % 2 ? HPGC_FLOAT64 : HPGC_INT64, 30, 60};
        const hpgc_lattice lattice = {2, {9, 11}, 8};
        model twin = random_grid(lattice, how), bad = random_grid(lattice, how);
        twin.lattice.neighbours = round % 4 < 2 ? 0 : 8;
        hpgc_graph *graph = blank_graph(&twin, NULL);
        fill_graph(graph, &twin);
        expect_solved(graph, &twin, (hpgc_options){0});
        bad.edge[between(0, 9)].back = round % 2 ? NAN : -1;
        const hpgc_grid grid = grid_of(&bad, PLAIN);
        const hpgc_network network = network_of(&bad, PLAIN);
        FAILS(hpgc_graph_add_grid(graph, &grid, NULL), HPGC_INVALID, "capacity");
        FAILS(hpgc_graph_add_network(graph, &network, NULL), HPGC_INVALID, "edge");
        assert_int_equal(hpgc_graph_edges(graph), twin.edges);
        expect_results(graph, &twin);
        expect_solved(graph, &twin, (hpgc_options){.scheduler = HPGC_SCHEDULER_SERIAL});
        hpgc_graph_free(graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_add_what_single_calls_do),
        cmocka_unit_test(a_few_changes_in_bulk_keep_the_flow_and_many_do_not),
        cmocka_unit_test(flows_are_the_same_on_any_threads),
        cmocka_unit_test(a_general_graph_takes_a_grid),
        cmocka_unit_test(a_copy_replaces_any_graph_and_outlives_its_original),
        cmocka_unit_test(a_warm_graph_is_reset_or_copied_and_solved_without_allocating),
        cmocka_unit_test(a_bad_value_in_bulk_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
