/*
 * Any problem in any way, against Dinic's algorithm and the certificate. A round is one problem,
 * so HPGC_TEST_ROUNDS=50000 runs a million.
 */
#include "tests/support/arrays.h"
#include "tests/support/edits.h"

/* Mostly small, so that many fit; now and then large enough for a few threads, or for 64. */
static int64_t most_nodes(int round)
{
    return round % 50000 == 49999 ? 1 << 20 : round % 1000 == 999 ? 40000 : chance(95) ? 60 : 600;
}

static model any_graph(int64_t most, recipe *how)
{
    const hpgc_lattice lattice = any_lattice(most);
    const int64_t nodes = nodes_in(&lattice);
    *how = chance(25) ? any_real_recipe() : any_recipe(lattice.neighbours);
    if (chance(65))
        return random_grid(lattice, *how);
    return random_network(nodes, between(0, 4 * nodes), between(1, nodes), *how);
}

TEST(no_way_of_solving_differs)
{
    for (int round = 0; begin_round(round, 2000); round++) {
        recipe how;
        const model graph = any_graph(most_nodes(round), &how);
        hpgc_scheduler scheduler =
            (hpgc_scheduler)between(HPGC_SCHEDULER_AUTO, HPGC_SCHEDULER_SERIAL);
        if (scheduler == HPGC_SCHEDULER_SWEEP && !graph.lattice.neighbours)
            scheduler = HPGC_SCHEDULER_AUTO;
        if (chance(15) && graph.nodes < 10000) {
            follow_edits(graph, how, scheduler, 50);
            continue;
        }
        const answer right = solve_by_dinic(&graph);
        hpgc_options options = any_options(scheduler);
        options.threads = (int)between(1, 64);
        options.verify = true;
        if (graph.lattice.neighbours) {
            const hpgc_grid grid = grid_of(&graph, VARIED);
            expect_grid_cut(&graph, &right, &grid, options);
        } else {
            const hpgc_network network = network_of(&graph, VARIED);
            expect_network_cut(&graph, &right, &network, options);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_way_of_solving_differs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
