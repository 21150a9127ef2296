/* The certificate accepts a maximum flow, and nothing that has been tampered with. */
#include "graph/stencil.h"
#include "tests/support/arrays.h"
#include "tests/support/samples.h"

static void shift(const problem *solved, const model_edge *edge, int64_t e, int way, int64_t change)
{
    int64_t arcs[2];
    solved->class->find_arcs(solved, e, arcs);
    const span tail = span_of_node(solved->shape.size, way ? edge->head : edge->tail);
    solved->solver->class->shift(solved->solver, tail.at, arcs[way], change);
}

static void expect_tampering_found(const model *graph, problem *solved, run *call)
{
    const answer right = solve_by_dinic(graph);
    const total flow = (total)right.minimum;
    SUCCEEDS(hpgc_solve_problem(solved, call, NULL, NULL));
    SUCCEEDS(hpgc_certify_flow(solved, call, flow));
    FAILS(hpgc_certify_flow(solved, call, flow + 1), HPGC_UNCERTIFIED, "the arcs carry");

    int64_t e = 0; /* one that crosses the cut forwards, and so is full */
    while (right.smallest[graph->edge[e].tail] >= right.smallest[graph->edge[e].head])
        e++;
    const model_edge *edge = &graph->edge[e];
    shift(solved, edge, e, 0, 1);
    FAILS(hpgc_certify_flow(solved, call, flow), HPGC_UNCERTIFIED, "capacity");
    shift(solved, edge, e, 1, -1); /* a feasible flow again, but no longer a maximum one */
    FAILS(hpgc_certify_flow(solved, call, flow), HPGC_UNCERTIFIED, "verification failed");
    shift(solved, edge, e, 0, -2);
    shift(solved, edge, e, 1, 2);
    FAILS(hpgc_certify_flow(solved, call, flow), HPGC_UNCERTIFIED, "capacity");
}

TEST(a_corrupted_residual_is_rejected)
{
    for (int round = 0; begin_round(round, 60); round++) {
        const model graph =
            random_grid((hpgc_lattice){2, {19, 23}, 4}, (recipe){DENSE, HPGC_INT64, 9, 60});
        const hpgc_grid grid = grid_of(&graph, PLAIN);
        const hpgc_network network = network_of(&graph, PLAIN);
        const hpgc_options options = {
            .scheduler = round % 3 ? HPGC_SCHEDULER_SERIAL : HPGC_SCHEDULER_SWEEP, .verify = true};
        run call;
        prepared ready = {0};
        SUCCEEDS(hpgc_run_begin(&call, &options, graph.nodes));
        SUCCEEDS(round % 3 < 2 ? hpgc_prepare_grid(&ready, &grid, &call)
                               : hpgc_recognise(&ready.found, &network, false, &call));
        expect_tampering_found(&graph, ready.found.chosen, &call);
        hpgc_prepared_release(&ready);
        hpgc_run_end(&call);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_corrupted_residual_is_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
