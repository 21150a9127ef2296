/* After any edits, an hpgc_graph gives what a fresh solve would. */
#include <math.h>

#include "graph/editable.h"
#include "tests/support/arrays.h"
#include "tests/support/edits.h"
#include "tests/support/owned.h"
#include "tests/support/samples.h"

static hpgc_scheduler any_tree_scheduler(void)
{
    return chance(50) ? HPGC_SCHEDULER_HIERARCHICAL : HPGC_SCHEDULER_SERIAL;
}

static void follow_grid(hpgc_lattice lattice, recipe how)
{
    const model twin = random_grid(lattice, how);
    follow_edits(twin, how, chance(60) ? HPGC_SCHEDULER_SWEEP : any_tree_scheduler(), 50);
}

static void follow_network(int64_t nodes, recipe how)
{
    const model twin = random_network(nodes, between(0, 4 * nodes), nodes, how);
    follow_edits(twin, how, chance(50) ? HPGC_SCHEDULER_AUTO : any_tree_scheduler(), 50);
}

TEST(grids_of_integers)
{
    for (int round = 0; begin_round(round, 1000); round++) {
        const hpgc_lattice lattice = any_lattice(round % 20 ? 150 : 2000);
        follow_grid(lattice, any_recipe(lattice.neighbours));
    }
}

TEST(networks_of_integers)
{
    for (int round = 0; begin_round(round, 1000); round++) {
        const recipe how = any_recipe(4);
        follow_network(between(1, round % 20 ? 60 : 1000), how);
    }
}

TEST(grids_of_reals)
{
    for (int round = 0; begin_round(round, 400); round++) {
        const recipe how = any_real_recipe();
        follow_grid(any_lattice(100), how);
    }
}

TEST(networks_of_reals)
{
    for (int round = 0; begin_round(round, 400); round++) {
        const recipe how = any_real_recipe();
        follow_network(between(1, 60), how);
    }
}

TEST(grids_of_many_regions)
{
    static const hpgc_lattice LATTICES[] = {
        {2, {130, 131}, 4}, {3, {24, 24, 25}, 6}, {2, {3, 4300}, 4}, {2, {120, 100}, 8}};
    for (int round = 0; begin_round(round, 4); round++) {
        const recipe how = plain_recipe(round % 2 ? EXCESS : DENSE);
        const model twin = random_grid(LATTICES[round % COUNT_OF(LATTICES)], how);
        follow_edits(twin, how, HPGC_SCHEDULER_SWEEP, 50);
    }
}

TEST(networks_that_are_recognised_as_grids)
{
    static const hpgc_lattice LATTICES[] = {
        {2, {33, 35}, 4}, {3, {10, 11, 10}, 6}, {2, {350, 3}, 8}};
    static const hpgc_scheduler SCHEDULERS[] = {HPGC_SCHEDULER_AUTO, HPGC_SCHEDULER_SWEEP,
                                                HPGC_SCHEDULER_HIERARCHICAL};
    for (int round = 0; begin_round(round, 30); round++) {
        const recipe how = round % 4 ? any_recipe(4) : any_real_recipe();
        model twin = random_grid(ONE_OF(LATTICES), how);
        twin.lattice.neighbours = 0;
        for (int64_t e = 0; e < 100; e++)
            join(&twin, twin.edge[e].head, twin.edge[e].tail, twin.edge[e].forth, 0);
        follow_edits(twin, how, ONE_OF(SCHEDULERS), round % 2 ? 0 : 20);
    }
}

TEST(a_solved_graph_takes_more_nodes_and_edges)
{
    for (int round = 0; begin_round(round, 100); round++) {
        model twin = random_network(60, 150, 60, plain_recipe(DENSE));
        const model whole = twin;
        twin.nodes = twin.edges = twin.room = 0;
        hpgc_graph *graph = blank_graph(&twin, NULL);
        const hpgc_options options = any_options(HPGC_SCHEDULER_AUTO);
        for (int64_t v = 0; v < whole.nodes; v++) {
            SUCCEEDS(hpgc_graph_add_nodes(graph, 1));
            SUCCEEDS(hpgc_graph_set_terminals(graph, v, whole_of(whole.source[v]),
                                              whole_of(whole.sink[v])));
            twin.nodes++;
            for (const model_edge *edge = whole.edge; edge < whole.edge + whole.edges; edge++)
                if (greater(edge->tail, edge->head) == v) {
                    join(&twin, edge->tail, edge->head, edge->forth, edge->back);
                    SUCCEEDS(hpgc_graph_add_edge(graph, edge->tail, edge->head,
                                                 whole_of(edge->forth), whole_of(edge->back)));
                }
            if (chance(20))
                expect_solved(graph, &twin, options);
        }
        hpgc_graph_free(graph);
    }
}

/* Only a solve from scratch forgets how much the arcs have grown. */
static bool goes_on_after_setting(pair *both, int64_t capacity, hpgc_options options)
{
    both->twin.edge[5].forth = capacity;
    SUCCEEDS(hpgc_graph_set_edge(both->graph, 5, capacity, 0));
    expect_solved(both->graph, &both->twin, options);
    return both->graph->arcs_grown > 0;
}

TEST(a_solve_goes_on_from_the_last_until_the_lanes_are_outgrown)
{
    for (int round = 0; begin_round(round, 16); round++) {
        const recipe how = {DENSE, round % 2 ? HPGC_FLOAT32 : HPGC_INT64, 30, 60};
        model twin = random_grid((hpgc_lattice){2, {20, 30}, 4}, how);
        const hpgc_options options = any_options((hpgc_scheduler)(round / 2 % 4));
        if (options.scheduler == HPGC_SCHEDULER_AUTO)
            twin.lattice.neighbours = 0;
        twin.edge[5].back = 0;
        pair both = {blank_graph(&twin, NULL), twin};
        fill_graph(both.graph, &twin);
        expect_solved(both.graph, &twin, options);
        assert_true(goes_on_after_setting(&both, 50, options));
        assert_true(goes_on_after_setting(&both, 0, options));
        if (how.type == HPGC_INT64) {
            assert_false(goes_on_after_setting(&both, 1 << 14, options));
            assert_true(goes_on_after_setting(&both, 1 << 20, options));
            assert_false(goes_on_after_setting(&both, 1 << 30, options));
        }
        hpgc_graph_free(both.graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_of_integers),
        cmocka_unit_test(networks_of_integers),
        cmocka_unit_test(grids_of_reals),
        cmocka_unit_test(networks_of_reals),
        cmocka_unit_test(grids_of_many_regions),
        cmocka_unit_test(networks_that_are_recognised_as_grids),
        cmocka_unit_test(a_solved_graph_takes_more_nodes_and_edges),
        cmocka_unit_test(a_solve_goes_on_from_the_last_until_the_lanes_are_outgrown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
