/* One-shot cuts of integer grids, against brute force and Dinic's algorithm. */
#include "tests/support/arrays.h"
#include "tests/support/samples.h"

static void expect_all_schedulers_right(const model *graph, const answer *right, packing how)
{
    const hpgc_grid grid = grid_of(graph, how);
    for (hpgc_scheduler s = HPGC_SCHEDULER_AUTO; s <= HPGC_SCHEDULER_SERIAL; s++)
        expect_grid_cut(graph, right, &grid, any_options(s));
}

static model any_grid(int64_t most)
{
    const hpgc_lattice lattice = any_lattice(most);
    return random_grid(lattice, any_recipe(lattice.neighbours));
}

TEST(tiny_grids_match_brute_force_and_so_does_dinic)
{
    for (int round = 0; begin_round(round, 2000); round++) {
        const model graph = any_grid(10);
        const answer right = solve_by_brute_force(&graph), dinic = solve_by_dinic(&graph);
        if (right.minimum < 0x1p63L) {
            assert_true(dinic.minimum == right.minimum);
            expect_labels(dinic.smallest, right.smallest, graph.nodes);
            expect_labels(dinic.largest, right.largest, graph.nodes);
        }
        expect_all_schedulers_right(&graph, &right, PLAIN);
    }
}

TEST(small_grids_match_dinic_in_every_type_and_layout)
{
    for (int round = 0; begin_round(round, 2000); round++) {
        const model graph = any_grid(chance(90) ? 400 : 4000);
        const answer right = solve_by_dinic(&graph);
        expect_all_schedulers_right(&graph, &right, chance(50) ? VARIED : PLAIN);
    }
}

TEST(large_grids_match_dinic_on_many_threads)
{
    static const hpgc_lattice LATTICES[] = {
        {2, {131, 150}, 4},    {2, {5, 4301}, 8},   {3, {27, 29, 31}, 6}, {3, {17, 33, 30}, 26},
        {2, {150, 113}, 8},    {2, {3, 17001}, 4},  {3, {2, 3, 4301}, 6}, {2, {9001, 2}, 4},
        {3, {1, 4, 4250}, 26}, {3, {700, 5, 5}, 6}, {2, {1, 20000}, 4}};
    for (int round = 0; begin_round(round, 22); round++) {
        const hpgc_lattice lattice = LATTICES[round % COUNT_OF(LATTICES)];
        const model graph = random_grid(lattice, any_recipe(lattice.neighbours));
        const answer right = solve_by_dinic(&graph);
        expect_all_schedulers_right(&graph, &right, PLAIN);
    }
}

TEST(every_thread_count_up_to_64_gives_the_same_labels)
{
    static const int THREADS[] = {1, 2, 3, 8, 31, 64};
    begin_round(0, 1);
    const model graph = random_grid((hpgc_lattice){2, {515, 513}, 4}, plain_recipe(DENSE));
    const answer right = solve_by_dinic(&graph);
    const hpgc_grid grid = grid_of(&graph, PLAIN);
    for (size_t i = 0; i < COUNT_OF(THREADS); i++)
        for (hpgc_scheduler s = HPGC_SCHEDULER_SWEEP; s <= HPGC_SCHEDULER_HIERARCHICAL; s++) {
            const hpgc_options options = {THREADS[i], .scheduler = s, .policy = i % 3};
            const hpgc_cut cut = expect_grid_cut(&graph, &right, &grid, options);
            assert_int_equal(cut.threads, THREADS[i]);
            assert_int_equal(cut.scheduler, s);
        }
}

TEST(lanes_are_the_narrowest_that_cannot_overflow)
{
    static const struct {
        int64_t peak;
        int lane_bits;
    } CASES[] = {{(1 << 12) - 1, 16}, {1 << 12, 32}, {(1 << 28) - 1, 32}, {1 << 28, 64}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const recipe how = {BRIM, HPGC_INT64, CASES[i].peak, INT64_C(1) << 40};
        const model graph = random_grid((hpgc_lattice){2, {20, 37}, 4}, how);
        const answer right = solve_by_dinic(&graph);
        const hpgc_grid grid = grid_of(&graph, PLAIN);
        assert_int_equal(expect_grid_cut(&graph, &right, &grid, (hpgc_options){0}).lane_bits,
                         CASES[i].lane_bits);
    }
}

/* One path through every node, to and fro, with capacities of 3 but for one of 2. */
static model corridor(int64_t rows, int64_t columns, int64_t narrow_edge)
{
    model graph = random_grid((hpgc_lattice){2, {rows, columns}, 4}, (recipe){DENSE, HPGC_INT64});
    for (int64_t e = 0; e < graph.edges; e++) {
        model_edge *edge = &graph.edge[e];
        const int64_t turn = edge->tail / columns % 2 ? 0 : columns - 1;
        if (edge->head != edge->tail && (e < graph.nodes || edge->tail % columns == turn))
            edge->forth = edge->back = e == narrow_edge ? 2 : 3;
    }
    graph.source[0] = graph.sink[graph.nodes - 1] = 9;
    return graph;
}

TEST(a_corridor_longer_than_65535_steps_is_followed)
{
    static const int64_t NARROW[] = {5, 271 * 260 - 5};
    for (int round = 0; round < 2; round++) {
        begin_round(round, 2);
        const model graph = corridor(271, 260, NARROW[round]);
        const answer right = solve_by_dinic(&graph);
        assert_true(right.minimum == 2);
        expect_all_schedulers_right(&graph, &right, PLAIN);
    }
}

static int64_t block_of(const hpgc_lattice *lattice, int64_t block, int64_t v)
{
    int64_t corner = 0, stride = 1;
    for (int axis = lattice->dimensions - 1; axis >= 0; stride *= lattice->shape[axis--])
        corner += v / stride % lattice->shape[axis] / block * stride;
    return corner;
}

static answer solve_blocks_alone(const model *graph, int64_t block)
{
    model parted = *graph;
    parted.edges = parted.room = 0;
    for (int64_t e = 0; e < graph->edges; e++) {
        const model_edge *edge = &graph->edge[e];
        if (block_of(&graph->lattice, block, edge->tail) ==
            block_of(&graph->lattice, block, edge->head))
            join(&parted, edge->tail, edge->head, edge->forth, edge->back);
    }
    return solve_by_dinic(&parted);
}

TEST(a_partitioned_cut_solves_blocks_alone_and_tells_its_true_cost)
{
    for (int round = 0; begin_round(round, 300); round++) {
        const hpgc_lattice lattice = any_lattice(round % 100 ? 500 : 30000);
        const model graph = random_grid(lattice, plain_recipe((flavour)between(DENSE, EXCESS)));
        const hpgc_grid grid = grid_of(&graph, PLAIN);
        hpgc_options options = any_options(HPGC_SCHEDULER_PARTITIONED);
        options.block = (int)between(1, 12);
        options.measure_gap = chance(50);
        uint8_t *labels = scratch(graph.nodes, 1);
        hpgc_cut cut;
        SUCCEEDS(hpgc_cut_grid(&grid, &options, labels, &cut));
        expect_labels(labels, solve_blocks_alone(&graph, options.block).smallest, graph.nodes);

        const answer right = solve_by_dinic(&graph);
        int64_t differing = 0;
        for (int64_t v = 0; v < graph.nodes; v++)
            differing += labels[v] != right.smallest[v];
        assert_false(cut.exact);
        assert_true(cut.flow == right.paid + cost_of(&graph, labels));
        assert_true(cut.gap == options.measure_gap * (cost_of(&graph, labels) - right.minimum));
        assert_int_equal(cut.differing_nodes, options.measure_gap * differing);
    }
}

/* Gives a grid a random stencil: its own, part of the fullest, or one with long steps. */
static const int *choose_stencil(hpgc_grid *grid)
{
    hpgc_lattice *lattice = &grid->lattice;
    if (chance(50))
        return offsets_of(lattice);
    const int reach = chance(60) ? 1 : 3;
    lattice->neighbours = (int)between(0, 7);
    int *offsets = scratch(lattice->neighbours, 3 * sizeof *offsets);
    for (int i = 0; i < lattice->neighbours * lattice->dimensions; i++)
        offsets[i] = (int)between(-reach, reach);
    return grid->offsets = offsets;
}

/* Draws one direction's arcs, and joins in the model those that count. */
static hpgc_array draw_plane(const hpgc_grid *grid, const int *offset, const cost *mask,
                             const recipe *how, model *graph)
{
    cost *values = scratch(graph->nodes, sizeof *values);
    for (int64_t v = 0; v < graph->nodes; v++) {
        const int64_t head = node_beside(&grid->lattice, grid->periodic, v, offset);
        values[v] = head >= 0 || grid->clip ? draw_arc(how) : 0;
        if (head >= 0 && mask[v] && mask[head])
            join(graph, v, head, values[v], 0);
    }
    return pack(values, grid->lattice.dimensions, grid->lattice.shape, how->type, VARIED);
}

TEST(masks_periodic_axes_and_other_stencils_match_dinic)
{
    for (int round = 0; begin_round(round, 1000); round++) {
        hpgc_grid grid = {any_lattice(round % 20 ? 300 : 5000)};
        const hpgc_lattice *lattice = &grid.lattice;
        const recipe how = chance(80) ? any_recipe(lattice->neighbours) : any_real_recipe();
        const int *offsets = choose_stencil(&grid);
        const bool masked = chance(60);
        grid.clip = chance(50);
        for (int axis = 0; axis < lattice->dimensions; axis++)
            grid.periodic[axis] = chance(20);
        model graph = random_network(nodes_in(lattice), 0, 0, how);
        grid.source = pack(graph.source, lattice->dimensions, lattice->shape, how.type, VARIED);
        grid.sink = pack(graph.sink, lattice->dimensions, lattice->shape, how.type, VARIED);
        cost *mask = scratch(graph.nodes, sizeof *mask);
        for (int64_t v = 0; v < graph.nodes; v++) {
            mask[v] = masked ? between(0, 3) : 1;
            if (!mask[v])
                graph.source[v] = graph.sink[v] = 0;
        }
        if (masked)
            grid.mask = pack(mask, lattice->dimensions, lattice->shape, HPGC_INT64, VARIED);
        hpgc_array *arcs = scratch(lattice->neighbours, sizeof *arcs);
        for (int64_t k = 0; k < lattice->neighbours; k++)
            arcs[k] = draw_plane(&grid, offsets + k * lattice->dimensions, mask, &how, &graph);
        grid.arcs = arcs;
        const answer right = solve_by_dinic(&graph);
        expect_grid_cut(&graph, &right, &grid, any_options(HPGC_SCHEDULER_AUTO));
        expect_grid_cut(&graph, &right, &grid, any_options(HPGC_SCHEDULER_HIERARCHICAL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_grids_match_brute_force_and_so_does_dinic),
        cmocka_unit_test(small_grids_match_dinic_in_every_type_and_layout),
        cmocka_unit_test(large_grids_match_dinic_on_many_threads),
        cmocka_unit_test(every_thread_count_up_to_64_gives_the_same_labels),
        cmocka_unit_test(lanes_are_the_narrowest_that_cannot_overflow),
        cmocka_unit_test(a_corridor_longer_than_65535_steps_is_followed),
        cmocka_unit_test(a_partitioned_cut_solves_blocks_alone_and_tells_its_true_cost),
        cmocka_unit_test(masks_periodic_axes_and_other_stencils_match_dinic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
