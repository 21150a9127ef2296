/* Every allocation may fail and every progress call may cancel, with no leak and no harm. */
#include <string.h>
#include <time.h>

#include "tests/support/arrays.h"
#include "tests/support/ledger.h"
#include "tests/support/owned.h"
#include "tests/support/samples.h"

enum { KINDS = 8, UNWRITTEN = 7 };

/* Each kind takes a path of its own through the library. */
typedef struct scenario {
    model twin;
    answer right;
    hpgc_grid grid;
    hpgc_network network;
    hpgc_options options;
    uint8_t *labels;
} scenario;

static scenario scenario_of(int kind, int64_t side)
{
    const recipe how = {DENSE, kind % 4 == 3 ? HPGC_FLOAT32 : HPGC_INT64, kind % 2 ? 9000 : 30, 60};
    scenario made = {random_grid((hpgc_lattice){2, {side, side}, 4}, how)};
    made.grid = grid_of(&made.twin, PLAIN);
    made.grid.periodic[0] = kind == 2;
    if (kind == 3)
        made.grid.mask = (hpgc_array){"\1", HPGC_UINT8, scratch(2, sizeof(ptrdiff_t))};
    if (kind >= 6)
        made.twin = shuffled(&made.twin);
    if (kind >= 4)
        made.twin.lattice.neighbours = 0;
    made.right = solve_by_dinic(&made.twin);
    made.network = network_of(&made.twin, PLAIN);
    made.options = (hpgc_options){2, .scheduler = kind % 2 ? HPGC_SCHEDULER_HIERARCHICAL : 0,
                                  .block = 50, .verify = kind % 3 == 1};
    made.labels = scratch(made.twin.nodes, 1);
    return made;
}

/* Returns whether it was right; the only other outcome allowed is `failure`. */
static bool cut_once(const scenario *given, hpgc_status failure)
{
    hpgc_cut cut;
    memset(given->labels, UNWRITTEN, (size_t)given->twin.nodes);
    const hpgc_status status =
        given->twin.lattice.neighbours
            ? hpgc_cut_grid(&given->grid, &given->options, given->labels, &cut)
            : hpgc_cut_network(&given->network, &given->options, given->labels, &cut);
    for (int64_t v = 0; status == failure && v < given->twin.nodes; v++)
        assert_int_equal(given->labels[v], UNWRITTEN);
    if (status != failure)
        expect_minimum(&given->twin, &given->right, status, given->labels, &cut);
    return status != failure;
}

TEST(each_allocation_of_a_cut_may_fail)
{
    for (int kind = 0; kind < KINDS; kind++) {
        begin_round(kind, KINDS);
        scenario given = scenario_of(kind, 33);
        ledger books = {0};
        given.options.allocator = allocator_of(&books);
        do {
            books = (ledger){.failing = books.failing + 1};
            const bool ended = cut_once(&given, HPGC_NO_MEMORY);
            assert_int_equal(ended, books.calls < books.failing);
            assert_int_equal(books.held, 0);
        } while (books.calls >= books.failing);
        assert_true(books.failing > 1);
    }
}

/* The ledger fails once only, so a call that runs out of memory must work when it is repeated. */
static hpgc_status first_try;
#define PERSIST(call) SUCCEEDS((first_try = (call)) == HPGC_NO_MEMORY ? (call) : first_try)

static void live_a_life(const scenario *given)
{
    const hpgc_options *options = &given->options;
    const model *twin = &given->twin;
    const bool is_grid = twin->lattice.neighbours;
    hpgc_grid plain = {given->grid.lattice, given->grid.source, given->grid.sink, given->grid.arcs};
    hpgc_graph *graph, *copy;
    PERSIST(hpgc_graph_create(0, HPGC_INT8, options, &copy));
    PERSIST(is_grid ? hpgc_graph_create_grid(&twin->lattice, twin->type, options, &graph)
                    : hpgc_graph_create(twin->nodes, twin->type, options, &graph));
    PERSIST(is_grid ? hpgc_graph_add_grid(graph, &plain)
                    : hpgc_graph_add_network(graph, &given->network));
    PERSIST(hpgc_graph_solve(graph, options, NULL));
    PERSIST(hpgc_graph_add_to_edge(graph, 0, INT64_C(1) << 20, 0));
    PERSIST(hpgc_graph_solve(graph, options, NULL));
    PERSIST(hpgc_graph_add_to_edge(graph, 0, -(INT64_C(1) << 20), 0));
    hpgc_cut cut;
    PERSIST(hpgc_graph_solve(graph, options, &cut));
    PERSIST(hpgc_graph_other_labels(graph, options, given->labels));
    PERSIST(hpgc_graph_flows(graph, options, &(hpgc_flows){0}));
    expect_minimum(twin, &given->right, hpgc_graph_labels(graph, given->labels), given->labels,
                   &cut);
    PERSIST(hpgc_graph_copy(copy, graph));
    PERSIST(hpgc_graph_solve(copy, options, &cut));
    expect_minimum(twin, &given->right, hpgc_graph_labels(copy, given->labels), given->labels,
                   &cut);
    hpgc_graph_free(graph);
    hpgc_graph_free(copy);
}

TEST(each_allocation_in_the_life_of_a_graph_may_fail)
{
    for (int kind = 0; kind < KINDS; kind++) {
        begin_round(kind, KINDS);
        scenario given = scenario_of(kind, kind == 4 ? 33 : 9);
        ledger books = {0};
        given.options.allocator = allocator_of(&books);
        do {
            books = (ledger){.failing = books.failing + 1};
            live_a_life(&given);
            assert_int_equal(books.held, 0);
        } while (books.calls >= books.failing);
    }
}

typedef struct watcher {
    int calls, cancelling;
    double fraction;
    bool in_order;
} watcher;

static bool watch(void *context, const hpgc_progress *progress)
{
    watcher *self = context;
    self->in_order &=
        progress->stage && progress->fraction >= self->fraction && progress->fraction <= 1;
    self->fraction = progress->fraction;
    return ++self->calls == self->cancelling;
}

/* Progress calls come by the clock, so this one slows the library down to meet more of them. */
static void *allocate_slowly(void *books, size_t bytes)
{
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    return allocator_of(books).allocate(books, bytes);
}

static hpgc_options watched(hpgc_options options, watcher *by, ledger *books)
{
    options.progress = watch;
    options.progress_context = by;
    options.allocator = allocator_of(books);
    options.allocator.allocate = allocate_slowly;
    return options;
}

/* Every one of the first few calls, and then ever fewer. */
static watcher next_watcher(watcher before)
{
    return (watcher){.cancelling = before.cancelling + 1 + before.cancelling / 3, .in_order = true};
}

TEST(each_progress_call_may_cancel_a_cut)
{
    for (int kind = 0; kind < KINDS; kind++) {
        begin_round(kind, KINDS);
        scenario given = scenario_of(kind, kind < 2 ? 300 : 100);
        watcher by = {0};
        ledger books = {0};
        given.options = watched(given.options, &by, &books);
        for (bool ended = false; !ended;) {
            by = next_watcher(by);
            ended = cut_once(&given, HPGC_CANCELLED);
            assert_true(ended ? by.calls < by.cancelling : by.calls == by.cancelling);
            assert_true(by.in_order && by.calls > 0 && books.held == 0);
        }
    }
}

TEST(a_cancelled_graph_is_solved_again)
{
    for (int kind = 0; kind < KINDS; kind++) {
        begin_round(kind, KINDS);
        scenario given = scenario_of(kind, 100);
        hpgc_graph *graph = blank_graph(&given.twin, NULL);
        watcher by = {0};
        ledger books = {0};
        const hpgc_options options = watched(given.options, &by, &books);
        for (hpgc_status status = HPGC_CANCELLED; status == HPGC_CANCELLED;) {
            by = next_watcher(by);
            SUCCEEDS(hpgc_graph_reset(graph));
            if (given.twin.lattice.neighbours) /* so that the next solve goes on from this one */
                SUCCEEDS(hpgc_graph_solve(graph, &given.options, NULL));
            fill_graph(graph, &given.twin);
            status = hpgc_graph_solve(graph, &options, NULL);
            assert_int_equal(hpgc_graph_labels(graph, given.labels),
                             status ? HPGC_NOT_SOLVED : HPGC_OK);
            hpgc_cut cut;
            SUCCEEDS(hpgc_graph_solve(graph, &given.options, &cut));
            expect_minimum(&given.twin, &given.right, hpgc_graph_labels(graph, given.labels),
                           given.labels, &cut);
        }
        hpgc_graph_free(graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_of_a_cut_may_fail),
        cmocka_unit_test(each_allocation_in_the_life_of_a_graph_may_fail),
        cmocka_unit_test(each_progress_call_may_cancel_a_cut),
        cmocka_unit_test(a_cancelled_graph_is_solved_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
