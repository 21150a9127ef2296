/* The library, on any count of ranks. All draw the same graphs, and each takes its own part. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <hpgc/mpi.h>

#include "tests/support/arrays.h"
#include "tests/support/ledger.h"
#include "tests/support/samples.h"

static int rank, ranks;

typedef struct part {
    hpgc_grid whole;
    int64_t first, slice_nodes;
    hpgc_array arcs[26];
} part;

static hpgc_array from_slice(const part *self, hpgc_array array, int64_t slice)
{
    const ptrdiff_t stride = array.strides
                                 ? array.strides[0]
                                 : self->slice_nodes * (ptrdiff_t)hpgc_type_size(array.type);
    if (array.data)
        array.data = (const char *)array.data + (self->first + slice) * stride;
    return array;
}

static hpgc_status read_part(void *context, int64_t first, int64_t count, hpgc_grid *slices)
{
    (void)count;
    part *self = context;
    slices->source = from_slice(self, self->whole.source, first);
    slices->sink = from_slice(self, self->whole.sink, first);
    for (int k = 0; k < self->whole.lattice.neighbours; k++)
        self->arcs[k] = from_slice(self, self->whole.arcs[k], first);
    slices->arcs = self->arcs;
    return HPGC_OK;
}

/* Parts of any thickness, often of none. */
static hpgc_slab slab_of(const model *graph, part *self)
{
    const int64_t slices = graph->lattice.shape[0];
    *self = (part){grid_of(graph, VARIED), 0, graph->nodes / slices};
    hpgc_slab slab = {{graph->lattice}};
    for (int64_t other = 0, first = 0; other < ranks; other++) {
        const int64_t left = slices - first;
        const int64_t count =
            other == ranks - 1 ? left : between(0, lesser(left, 2 * slices / ranks + 1));
        const bool by_reader = chance(50);
        if (other == rank) {
            self->first = first;
            slab = (hpgc_slab){{graph->lattice}, by_reader ? read_part : NULL, self};
            slab.grid.lattice.shape[0] = count;
        }
        first += count;
    }
    if (!slab.read && slab.grid.lattice.shape[0])
        read_part(self, 0, 0, &slab.grid);
    return slab;
}

static void expect_as_in_one_process(const model *graph)
{
    part own;
    const hpgc_slab slab = slab_of(graph, &own);
    hpgc_options options = any_options(HPGC_SCHEDULER_SWEEP);
    options.threads = (int)between(1, 2);
    options.verify = chance(50);
    uint8_t *right = scratch(graph->nodes, 1), *labels = scratch(graph->nodes, 1);
    hpgc_cut one, cut;
    const hpgc_status status = hpgc_cut_grid(&own.whole, &options, right, &one);
    FAILS(hpgc_mpi_cut(MPI_COMM_WORLD, &slab, &options, labels, &cut, NULL), status, "");
    if (status != HPGC_OK)
        return;
    expect_labels(labels, right + own.first * own.slice_nodes,
                  slab.grid.lattice.shape[0] * own.slice_nodes);
    EXPECT(cut.flow == one.flow && cut.sink_nodes == one.sink_nodes, "another cut");
    EXPECT(fabs(cut.real_flow - one.real_flow) <= 1e-9 * fabs(one.real_flow), "another cost");
}

TEST(small_grids_of_integers)
{
    for (int round = 0; begin_round(round, 150); round++) {
        const hpgc_lattice lattice = any_lattice(2000);
        const model graph = random_grid(lattice, any_recipe(lattice.neighbours));
        expect_as_in_one_process(&graph);
    }
}

TEST(grids_of_reals)
{
    for (int round = 0; begin_round(round, 50); round++) {
        const model graph = random_grid(any_lattice(2000), any_real_recipe());
        expect_as_in_one_process(&graph);
    }
}

TEST(grids_of_many_regions)
{
    static const hpgc_lattice LATTICES[] = {
        {2, {201, 150}, 4}, {2, {90, 1100}, 8}, {3, {37, 40, 33}, 6}, {3, {19, 30, 35}, 26}};
    for (int round = 0; begin_round(round, 8); round++) {
        const model graph =
            random_grid(LATTICES[round % 4], plain_recipe(round / 4 % 2 ? EXCESS : SEEDS));
        expect_as_in_one_process(&graph);
    }
}

static hpgc_status fail_on_last_rank(void *context, int64_t first, int64_t count, hpgc_grid *slices)
{
    return rank == ranks - 1 ? HPGC_IO : read_part(context, first, count, slices);
}

static bool cancel_on_last_rank(void *context, const hpgc_progress *progress)
{
    (void)context, (void)progress;
    return rank == ranks - 1;
}

TEST(one_ranks_failure_is_everyones)
{
    begin_round(0, 1);
    model graph =
        random_grid((hpgc_lattice){3, {3 * (int64_t)ranks, 5, 6}, 6}, plain_recipe(DENSE));
    part own = {grid_of(&graph, PLAIN), 3 * (int64_t)rank, 30};
    hpgc_slab slab = {{{3, {3, 5, 6}, 6}}, fail_on_last_rank, &own};
    FAILS(hpgc_mpi_cut(MPI_COMM_WORLD, &slab, NULL, NULL, NULL, NULL), HPGC_IO, "reader failed");
    slab.read = read_part;
    FAILS(hpgc_mpi_cut(MPI_COMM_WORLD, &slab, &(hpgc_options){.progress = cancel_on_last_rank},
                       NULL, NULL, NULL),
          HPGC_CANCELLED, "cancelled");

    hpgc_status status = HPGC_NO_MEMORY;
    for (int failing = 1; status == HPGC_NO_MEMORY; failing++) {
        ledger books = {.failing = rank == ranks / 2 ? failing : 0};
        const hpgc_options options = {.verify = true, .allocator = allocator_of(&books)};
        status = hpgc_mpi_cut(MPI_COMM_WORLD, &slab, &options, NULL, NULL, NULL);
        assert_int_equal(books.held, 0);
    }
    SUCCEEDS(status);

    char words[40];
    snprintf(words, sizeof words, "node (%d, 4, 0)", 3 * ranks - 1);
    graph.edge[graph.nodes - 6].forth = -1;
    own.whole = grid_of(&graph, PLAIN);
    FAILS(hpgc_mpi_cut(MPI_COMM_WORLD, &slab, NULL, NULL, NULL, NULL), HPGC_INVALID, words);
    slab.grid.lattice.shape[1] -= rank > 0;
    FAILS(hpgc_mpi_cut(MPI_COMM_WORLD, &slab, NULL, NULL, NULL, NULL), HPGC_INVALID,
          ranks > 1 ? "different sizes along axis 1: 4 and 5" : words);
    slab.grid.lattice = (hpgc_lattice){3, {0, 5, 6}, 6};
    FAILS(hpgc_mpi_cut(MPI_COMM_WORLD, &slab, NULL, NULL, NULL, NULL), HPGC_INVALID,
          "no rank has any");
}

int main(int count, char **arguments)
{
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    setenv("CMOCKA_TEST_ABORT", "1", true); /* or the other ranks would wait for one that failed */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_grids_of_integers),
        cmocka_unit_test(grids_of_reals),
        cmocka_unit_test(grids_of_many_regions),
        cmocka_unit_test(one_ranks_failure_is_everyones),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
