/*
 * What surrounds the methods: known answers, kept flows, frames, callbacks, bad models and
 * failures.
 */
#include <math.h>
#include <string.h>
#include <time.h>

#include "tests/support/fields.h"
#include "tests/support/ledger.h"

static const ptrdiff_t STILL[3];

static hpgc_model chain(int nodes, int labels, hpgc_array unary, const int32_t *weight)
{
    hpgc_array *weights = scratch(2, sizeof *weights);
    weights[0] = weights[1] = (hpgc_array){weight, HPGC_INT32, STILL};
    return (hpgc_model){labels, {2, {1, nodes}, 4}, .unary = unary, .weights = weights};
}

/* Three rows of such a chain, which `auto` cannot solve as a tree. */
static hpgc_model stacked(hpgc_model row)
{
    ptrdiff_t *strides = scratch(3, sizeof *strides);
    strides[2] = sizeof(int32_t);
    strides[1] = row.labels * strides[2];
    row.lattice.shape[0] = 3;
    row.unary.strides = strides;
    return row;
}

TEST(the_worked_example_costs_390)
{
    const int32_t unary[] = {99, 100, 92, 79, 100, 114, 101, 98}, best[] = {1, 1, 0, 0};
    const hpgc_model model = chain(4, 2, (hpgc_array){unary, HPGC_INT32}, &(int32_t){10});
    for (hpgc_method method = 0; hpgc_method_name(method); method++) {
        int32_t labels[4];
        hpgc_labelling result;
        SUCCEEDS(hpgc_label(&model, &(hpgc_search){method}, NULL, labels, &result));
        if (method == HPGC_METHOD_ICM)
            continue;
        assert_int_equal(result.energy.whole, 390);
        assert_memory_equal(labels, best, sizeof best);
    }
}

TEST(the_scale_of_costs_does_not_matter)
{
    const int8_t wholes[] = {3, 1, 2, 0, 4, 4, 5, 5, 1};
    float reals[2][9];
    for (int i = 0; i < 9; i++)
        reals[1][i] = 1e-7F * (reals[0][i] = wholes[i]);
    const hpgc_array unaries[] = {
        {wholes, HPGC_INT8}, {reals[0], HPGC_FLOAT32}, {reals[1], HPGC_FLOAT32}};
    for (int i = 0; i < 6; i++) {
        const hpgc_model model = chain(3, 3, unaries[i / 2], &(int32_t){0});
        int32_t labels[3];
        SUCCEEDS(hpgc_label(&model, &(hpgc_search){(hpgc_method)(i % 2)}, NULL, labels, NULL));
        assert_memory_equal(labels, ((int32_t[]){1, 0, 2}), sizeof labels);
    }
}

TEST(expansion_copes_with_a_quadratic)
{
    hpgc_model model =
        chain(2, 3, (hpgc_array){(int32_t[]){0, 9, 9, 9, 9, 0}, HPGC_INT32}, &(int32_t){1});
    hpgc_labelling result;
    model.smoothness = HPGC_QUADRATIC;
    SUCCEEDS(hpgc_label(&model, &(hpgc_search){HPGC_METHOD_EXPANSION}, NULL, NULL, &result));
    assert_int_equal(result.energy.whole, 4);
}

TEST(the_default_method_suits_v)
{
    static const struct {
        hpgc_smoothness smoothness;
        hpgc_method method;
        double truncation;
    } CHOICES[] = {{HPGC_POTTS, HPGC_METHOD_EXPANSION},
                   {HPGC_LINEAR, HPGC_METHOD_EXPANSION, 2},
                   {HPGC_QUADRATIC, HPGC_METHOD_SWAP, 4},
                   {HPGC_LINEAR, HPGC_METHOD_ISHIKAWA},
                   {HPGC_QUADRATIC, HPGC_METHOD_ISHIKAWA}};
    hpgc_model model =
        chain(2, 4, (hpgc_array){(int32_t[]){0, 9, 1, 9, 9, 9, 9, 0}, HPGC_INT32}, &(int32_t){1});
    hpgc_labelling result;
    SUCCEEDS(hpgc_label(&model, NULL, NULL, NULL, &result));
    assert_int_equal(result.method, HPGC_METHOD_DP);
    model = stacked(model);
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++) {
        model.smoothness = CHOICES[i].smoothness;
        model.truncation = CHOICES[i].truncation;
        SUCCEEDS(hpgc_label(&model, NULL, NULL, NULL, &result));
        assert_int_equal(result.method, CHOICES[i].method);
    }
    model.unary.data = (int32_t[]){0, 1, 4, 9, 9, 4, 1, 0};
    SUCCEEDS(hpgc_label(&model, NULL, NULL, NULL, &result));
    assert_int_equal(result.method, HPGC_METHOD_DESCENT);
}

static bool fill_plane(void *context, int label, void *costs)
{
    const test_field *field = context;
    for (int v = 0; v < field->nodes; v++)
        ((int16_t *)costs)[v] = (int16_t)field->unary[v * field->labels + label];
    return true;
}

TEST(threads_schedulers_kept_flows_and_callbacks_change_no_label)
{
    for (int round = 0; begin_round(round, 6); round++) {
        test_field field =
            random_field((field_wish){20000, 5, METRIC_V, .integers = true, .grid = round % 3 < 2});
        const size_t bytes = (size_t)field.nodes * sizeof(int32_t);
        int32_t *plain = scratch(field.nodes, sizeof *plain),
                *labels = scratch(field.nodes, sizeof *labels);
        hpgc_search plan = {HPGC_METHOD_EXPANSION, 3, 7, .flow_budget = 1};
        hpgc_labelling result;
        SUCCEEDS(hpgc_label(&field.model, &plan,
                            &(hpgc_options){.scheduler = HPGC_SCHEDULER_SERIAL}, plain, NULL));
        plan.flow_budget = 0;
        SUCCEEDS(
            hpgc_label(&field.model, &plan, &(hpgc_options){3, .verify = true}, labels, &result));
        assert_memory_equal(labels, plain, bytes);
        assert_true(result.energy.real == energy_of(&field, labels));
        plan.flow_budget = (size_t)(round * field.nodes) * 8; /* some labels share their duals */
        SUCCEEDS(hpgc_label(&field.model, &plan, &(hpgc_options){2}, labels, NULL));
        assert_memory_equal(labels, plain, bytes);

        field.model.unary = (hpgc_array){NULL, HPGC_INT16};
        field.model.fill_unary = fill_plane;
        field.model.fill_context = &field;
        SUCCEEDS(hpgc_label(&field.model, &plan,
                            &(hpgc_options){2, .scheduler = HPGC_SCHEDULER_HIERARCHICAL}, labels,
                            NULL));
        assert_memory_equal(labels, plain, bytes);
    }
}

TEST(label_costs_on_a_grid_give_the_labels_of_its_listed_edges)
{
    int given_up = 0; /* even a short run goes on until a label has been */
    for (int round = 0; begin_round(round, 40) || (!given_up && round < 40); round++) {
        test_field field = random_field(
            (field_wish){1500, 6, METRIC_V, .label_costs = true, .integers = true, .grid = true});
        int64_t *weights = scratch(field.edges, sizeof *weights);
        for (int edge = 0; edge < field.edges; edge++)
            weights[edge] = (int64_t)field.weights[edge];
        for (int label = 0; label < field.labels; label++)
            ((int64_t *)field.model.label_costs.data)[label] *= round * 4L;
        hpgc_model listed = field.model;
        listed.lattice = (hpgc_lattice){0};
        listed.nodes = field.nodes;
        listed.edges = field.edges;
        listed.tails = (hpgc_array){field.tails, HPGC_INT64};
        listed.heads = (hpgc_array){field.heads, HPGC_INT64};
        listed.weights = &(hpgc_array){weights, HPGC_INT64};
        int32_t *labels = scratch(field.nodes, sizeof *labels),
                *expected = scratch(field.nodes, sizeof *expected);
        hpgc_labelling on_grid, on_list;
        SUCCEEDS(hpgc_label(&field.model, NULL, NULL, labels, &on_grid));
        SUCCEEDS(hpgc_label(&listed, NULL, NULL, expected, &on_list));
        assert_memory_equal(labels, expected, (size_t)field.nodes * sizeof *labels);
        given_up += on_grid.cuts > on_list.cuts;
    }
    assert_true(given_up > 0);
}

TEST(a_frame_starts_from_the_last_one_and_allocates_nothing)
{
    ledger books = {0};
    hpgc_labeller *labeller;
    SUCCEEDS(hpgc_labeller_create(&(hpgc_options){.allocator = allocator_of(&books)}, &labeller));
    for (int round = 0; begin_round(round, 10); round++) {
        const test_field field =
            random_field((field_wish){900, 6 + round, POTTS_V, .integers = true, .grid = true});
        int32_t *labels = scratch(field.nodes, sizeof *labels),
                *expected = scratch(field.nodes, sizeof *expected);
        const hpgc_search plan = {HPGC_METHOD_EXPANSION, 1};
        for (int frame = 0; frame < 5; frame++) {
            for (int change = 0; change < 40; change++)
                ((int64_t *)field.model.unary.data)[between(0, field.nodes * field.labels - 1)] =
                    between(0, 30);
            const int64_t calls = books.calls;
            SUCCEEDS(hpgc_label(&field.model,
                                &(hpgc_search){plan.method, 1, .start = {labels, HPGC_INT32}}, NULL,
                                expected, NULL));
            SUCCEEDS(hpgc_labeller_next(labeller, &field.model, &plan, NULL, labels, NULL));
            assert_memory_equal(labels, expected, (size_t)field.nodes * sizeof *labels);
            assert_true(frame < 2 || books.calls == calls);
        }
    }
    hpgc_labeller_free(labeller);
    assert_int_equal(books.held, 0);
}

TEST(partitioned_blocks_are_labelled_alone)
{
    const int32_t unary[] = {0, 5, 0, 5, 3, 0, 3, 0};
    const hpgc_model model = chain(4, 2, (hpgc_array){unary, HPGC_INT32}, &(int32_t){100});
    int32_t labels[4];
    hpgc_labelling result;
    SUCCEEDS(hpgc_label(&model, NULL,
                        &(hpgc_options){.scheduler = HPGC_SCHEDULER_PARTITIONED, .block = 2},
                        labels, &result));
    assert_memory_equal(labels, ((int32_t[]){0, 0, 1, 1}), sizeof labels);
    assert_true(result.energy.whole == 100 && !result.exact);
}

TEST(bad_models_are_named)
{
    int32_t labels[2] = {7, 7};
    const hpgc_model good =
        chain(2, 2, (hpgc_array){(double[]){1, 2, 3, 4}, HPGC_FLOAT64}, &(int32_t){1});
    hpgc_model bad =
        chain(2, 2, (hpgc_array){(double[]){1, 2, 3, NAN}, HPGC_FLOAT64}, &(int32_t){1});
    FAILS(hpgc_label(&bad, NULL, NULL, labels, NULL), HPGC_INVALID,
          "label 1 at node (0, 1) is nan");
    bad = chain(2, 2, good.unary, &(int32_t){-1});
    FAILS(hpgc_label(&bad, NULL, NULL, labels, NULL), HPGC_INVALID, "weight is negative");
    bad = chain(2, 1, (hpgc_array){(int64_t[]){INT64_MAX - 1, INT64_MAX - 1}, HPGC_INT64},
                &(int32_t){1});
    FAILS(hpgc_label(&bad, NULL, NULL, labels, NULL), HPGC_OVERFLOW, "add up");
    bad = (hpgc_model){2, .nodes = 2, .edges = 1, .tails = {&(int){0}, HPGC_INT32},
                       .heads = {&(int){2}, HPGC_INT32}};
    FAILS(hpgc_label(&bad, NULL, NULL, labels, NULL), HPGC_INVALID, "edge 0 joins nodes 0 and 2");
    FAILS(hpgc_label(&good, &(hpgc_search){.start = {(int32_t[]){0, 2}, HPGC_INT32}}, NULL, labels,
                     NULL),
          HPGC_INVALID, "node (0, 1) has label 2");
    bad = stacked(chain(40, 3, (hpgc_array){0}, &(int32_t){1}));
    FAILS(hpgc_label(&bad, &(hpgc_search){HPGC_METHOD_EXACT}, NULL, NULL, NULL), HPGC_INVALID,
          "convex");
    FAILS(hpgc_label(&bad, &(hpgc_search){HPGC_METHOD_EXHAUSTIVE}, NULL, NULL, NULL),
          HPGC_TOO_LARGE, "too many");
    FAILS(hpgc_label(NULL, NULL, NULL, labels, NULL), HPGC_INVALID, "NULL");
    assert_true(labels[0] == 7 && labels[1] == 7);
}

static bool cancel_once_labelling(void *context, const hpgc_progress *progress)
{
    (void)context;
    return strcmp(progress->stage, "labelling") == 0;
}

static void dawdle(void *context, int cycle, hpgc_energy energy)
{
    (void)energy;
    *(int *)context = cycle;
    nanosleep(&(struct timespec){0, 20000000}, NULL); /* so that a progress call is due */
}

TEST(a_run_is_cancelled_between_its_cuts)
{
    begin_round(0, 1);
    const test_field field =
        random_field((field_wish){2000, 8, POTTS_V, .integers = true, .grid = true});
    int cycles = 0;
    const hpgc_search plan = {HPGC_METHOD_EXPANSION, .after_cycle = dawdle, .context = &cycles};
    FAILS(hpgc_label(&field.model, &plan, &(hpgc_options){.progress = cancel_once_labelling}, NULL,
                     NULL),
          HPGC_CANCELLED, "");
    assert_true(cycles <= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_worked_example_costs_390),
        cmocka_unit_test(the_scale_of_costs_does_not_matter),
        cmocka_unit_test(expansion_copes_with_a_quadratic),
        cmocka_unit_test(the_default_method_suits_v),
        cmocka_unit_test(threads_schedulers_kept_flows_and_callbacks_change_no_label),
        cmocka_unit_test(label_costs_on_a_grid_give_the_labels_of_its_listed_edges),
        cmocka_unit_test(a_frame_starts_from_the_last_one_and_allocates_nothing),
        cmocka_unit_test(partitioned_blocks_are_labelled_alone),
        cmocka_unit_test(bad_models_are_named),
        cmocka_unit_test(a_run_is_cancelled_between_its_cuts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
