/* The tree schedulers from inside: reuse at merges, wide indices, deep trees, and the rescue. */
#include "graph/cuts.h"
#include "schedulers/merging.h"
#include "tests/support/arrays.h"
#include "tests/support/owned.h"
#include "tests/support/samples.h"

/* The operations of each level, and of its search for paths: growing, augmenting and adopting. */
typedef struct work {
    int64_t tasks[MAX_LEVELS], all[MAX_LEVELS], searching[MAX_LEVELS];
} work;

static work count_work(const model *graph, hpgc_options options)
{
    const hpgc_grid grid = grid_of(graph, PLAIN);
    uint8_t *labels = scratch(graph->nodes, 1);
    run call;
    SUCCEEDS(hpgc_run_begin(&call, &options, graph->nodes));
    census counts = {call.account};
    SUCCEEDS(hpgc_cut_subject(&(subject){&grid, NULL, graph->nodes}, &call, &counts, labels, NULL));
    expect_labels(labels, solve_by_dinic(graph).smallest, graph->nodes);
    work done = {0};
    for (const task_census *task = counts.tasks; task < counts.tasks + counts.count; task++) {
        done.tasks[task->level]++;
        for (hpgc_stage stage = 0; stage < HPGC_STAGES; stage++) {
            const int64_t operations = hpgc_operations_total(&task->stages[stage]);
            done.all[task->level] += operations;
            if (stage != HPGC_STAGE_PLANT && stage != HPGC_STAGE_MERGE)
                done.searching[task->level] += operations;
        }
        assert_true(task->level == 0 ||
                    hpgc_operations_total(&task->stages[HPGC_STAGE_PLANT]) == 0);
    }
    hpgc_release(counts.tasks);
    hpgc_run_end(&call);
    return done;
}

TEST(merges_do_a_small_part_of_a_solve_from_scratch)
{
    const model graph = random_grid((hpgc_lattice){2, {256, 256}, 4}, plain_recipe(DENSE));
    const work serial = count_work(&graph, (hpgc_options){.scheduler = HPGC_SCHEDULER_SERIAL});
    const work merged =
        count_work(&graph, (hpgc_options){2, .scheduler = HPGC_SCHEDULER_HIERARCHICAL});
    assert_memory_equal(merged.tasks, ((int64_t[]){64, 16, 4, 1, 0}), 5 * sizeof(int64_t));
    for (int level = 1; level < 4; level++) { /* each covers the whole grid, with half the seams */
        assert_in_range(merged.searching[level], 1, serial.searching[0] / (2 << level));
        assert_in_range(merged.all[level], 1, serial.all[0] / (2 << level));
    }
}

TEST(a_merge_whose_seam_lies_within_one_tree_grows_nothing)
{
    model graph = random_grid((hpgc_lattice){2, {64, 64}, 4}, (recipe){DENSE, HPGC_INT64});
    for (int64_t e = 0; e < graph.edges; e++)
        if (graph.edge[e].tail != graph.edge[e].head)
            graph.edge[e].forth = graph.edge[e].back = 10;
    for (int64_t v = 0; v < graph.nodes; v++) { /* a source and a weak sink inside each block */
        graph.source[v] = v % 32 == 8 && v / 64 % 32 == 8 ? 100 : 0;
        graph.sink[v] = v % 32 == 24 && v / 64 % 32 == 24 ? 3 : 0;
    }
    const work merged =
        count_work(&graph, (hpgc_options){.scheduler = HPGC_SCHEDULER_HIERARCHICAL});
    assert_true(merged.searching[0] > graph.nodes && merged.all[1] > 0);
    assert_in_range(merged.searching[1], 0, 3); /* one look at the empty list of active nodes */
}

/* Solves a model step by step, with its trees' roots `headroom` under the greatest depth. */
static bool solve_inside(const model *graph, hpgc_options options, bool wide, int64_t headroom)
{
    run call;
    prepared ready = {0};
    const hpgc_grid grid = graph->lattice.neighbours ? grid_of(graph, PLAIN) : (hpgc_grid){0};
    const hpgc_network network = network_of(graph, PLAIN);
    SUCCEEDS(hpgc_run_begin(&call, &options, graph->nodes));
    SUCCEEDS(grid.arcs ? hpgc_prepare_grid(&ready, &grid, &call)
                       : hpgc_recognise(&ready.found, &network, false, &call));
    problem *posed = ready.found.chosen;
    posed->shape.wide_indices = wide;
    posed->shape.lane_bits = 16 << between(0, 2);
    posed->rule =
        (precision){posed->shape.lane_bits, .ceiling = excess_ceiling(posed->shape.lane_bits)};
    SUCCEEDS(posed->class->load(posed, &call, &posed->found));
    assert_true(posed->found.demand < posed->rule.ceiling);
    merger *trees = (merger *)posed->solver;
    assert_int_equal(trees->kernel->index_bits, wide ? 64 : 32);
    trees->root_depth = headroom ? (wide ? INT64_MAX : INT32_MAX) - headroom : 0;
    SUCCEEDS(trees->base.class->solve(&trees->base, &call));

    uint8_t *labels = scratch(graph->nodes, 1);
    piece_sums left;
    SUCCEEDS(hpgc_read_cut(posed, &call, labels, &left));
    const answer right = solve_by_dinic(graph);
    expect_labels(labels, right.smallest, graph->nodes);
    const int64_t flow = (int64_t)(posed->found.deficit - left.deficit);
    EXPECT(flow == right.minimum, "the flow is %d, not %.0Lf", (int)flow, right.minimum);
    const bool rescued = trees->abandoned[trees->tasks.first[trees->tasks.levels] - 1];
    hpgc_prepared_release(&ready);
    hpgc_run_end(&call);
    return rescued;
}

static hpgc_options any_tree_options(void)
{
    return any_options(chance(70) ? HPGC_SCHEDULER_HIERARCHICAL : HPGC_SCHEDULER_SERIAL);
}

TEST(indices_of_64_bits_give_the_same_cut)
{
    for (int round = 0; begin_round(round, 300); round++) {
        const int64_t nodes = between(1, 500);
        const model graph =
            random_network(nodes, 3 * nodes, nodes, plain_recipe((flavour)between(DENSE, EXCESS)));
        solve_inside(&graph, any_tree_options(), true, 0);
    }
}

TEST(depths_that_start_just_under_their_limit_give_the_same_cut)
{
    for (int round = 0; begin_round(round, 600); round++) {
        const hpgc_lattice lattice = any_lattice(600);
        model graph = random_grid(lattice, plain_recipe((flavour)between(DENSE, EXCESS)));
        if (round % 3)
            graph.lattice.neighbours = 0;
        const int64_t headroom = between(1, chance(50) ? 70 : 700);
        /* All roots must be equally deep, so only the last task may grow far enough to replant. */
        hpgc_options options = any_tree_options();
        options.block = 1;
        options.fan_in = 1 << 16;
        solve_inside(&graph, options, round % 3 == 2, headroom);
    }
}

/* After GENRMF (Goldfarb and Grigoriadis 1988): roomy square frames, joined by narrow shuffles. */
static model frames(int64_t side, int64_t count)
{
    const int64_t area = side * side;
    model graph = empty_model(area * count, HPGC_INT64);
    for (int64_t first = 0; first < graph.nodes; first += area) {
        const int64_t *across = permutation(area);
        for (int64_t i = 0; i < area; i++) {
            if (i % side)
                join(&graph, first + i - 1, first + i, 1500, 1500);
            if (i >= side)
                join(&graph, first + i - side, first + i, 1500, 1500);
            if (first)
                join(&graph, first - area + i, first + across[i], between(1, 20), 0);
        }
    }
    graph.source[0] = graph.sink[graph.nodes - 1] = 10000;
    return graph;
}

/* After AK (Cherkassky and Goldberg 1997): a path that loses one unit at each of its nodes. */
static model leaking_path(int64_t length)
{
    model graph = empty_model(2 * length, HPGC_INT64);
    for (int64_t v = 0; v + 1 < length; v++) {
        join(&graph, v, v + 1, length - v, 0);
        join(&graph, v, length, 1, 0);
        join(&graph, length + v, length + v + 1, length, 0);
    }
    graph.source[0] = graph.sink[graph.nodes - 1] = length;
    return graph;
}

TEST(push_relabel_rescues_the_trees_from_hard_graphs)
{
    for (int round = 0; begin_round(round, 8); round++) {
        const model graph = round % 2 ? frames(between(10, 14), between(10, 30))
                                      : leaking_path(between(1000, 2000));
        const bool rescued =
            solve_inside(&graph, any_options(HPGC_SCHEDULER_AUTO), round % 4 >= 2, 0);
        assert_true(rescued || round % 2);
    }
}

TEST(a_rescued_graph_can_be_edited)
{
    for (int round = 0; begin_round(round, 4); round++) {
        model twin = round % 2 ? frames(12, 20) : leaking_path(1000);
        hpgc_graph *graph = blank_graph(&twin, NULL);
        fill_graph(graph, &twin);
        const hpgc_options options = any_options(HPGC_SCHEDULER_AUTO);
        for (int step = 0; step < 4; step++) {
            expect_solved(graph, &twin, options);
            twin.source[0] = step % 2 ? 9000 : between(0, 500);
            SUCCEEDS(hpgc_graph_set_terminals(graph, 0, whole_of(twin.source[0]), 0));
        }
        expect_solved(graph, &twin, options);
        expect_results(graph, &twin);
        hpgc_graph_free(graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merges_do_a_small_part_of_a_solve_from_scratch),
        cmocka_unit_test(a_merge_whose_seam_lies_within_one_tree_grows_nothing),
        cmocka_unit_test(indices_of_64_bits_give_the_same_cut),
        cmocka_unit_test(depths_that_start_just_under_their_limit_give_the_same_cut),
        cmocka_unit_test(push_relabel_rescues_the_trees_from_hard_graphs),
        cmocka_unit_test(a_rescued_graph_can_be_edited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
