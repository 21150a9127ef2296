/* Every optimiser against brute force, on small random models. */
#include <math.h>

#include "tests/support/fields.h"

enum { FEW = 7 };

static double latest_energy;

static void expect_no_rise(void *context, int cycle, hpgc_energy energy)
{
    (void)context;
    EXPECT(cycle == 1 || energy.real <= latest_energy, "cycle %d raised the energy", cycle);
    latest_energy = energy.real;
}

static hpgc_options random_options(void)
{
    hpgc_options options = {.scheduler = chance(50) ? 0 : (hpgc_scheduler)between(2, 3),
                            .verify = chance(20)};
    options.simd = chance(50) ? HPGC_SIMD_BASELINE : HPGC_SIMD_AUTO;
    return options;
}

/* Returns the true energy of the labels, having checked that it is the one reported. */
static double solve(const test_field *field, hpgc_search plan, int32_t *labels,
                    hpgc_labelling *result)
{
    const hpgc_options options = random_options();
    plan.after_cycle = expect_no_rise;
    SUCCEEDS(hpgc_label(&field->model, &plan, &options, labels, result));
    const double energy = energy_of(field, labels), reported = result->energy.real / field->scale;
    EXPECT(isinf(energy) ? isinf(reported) : fabs(reported - energy) < 1e-6, "%g reported for %g",
           reported, energy);
    return energy;
}

static hpgc_array random_labelling(const test_field *field, int32_t *labels)
{
    for (int v = 0; v < field->nodes; v++)
        labels[v] = (int32_t)between(0, field->labels - 1);
    return (hpgc_array){labels, HPGC_INT32};
}

TEST(no_expansion_improves_a_converged_expansion)
{
    for (int round = 0; begin_round(round, 1500); round++) {
        const test_field field = random_field(
            (field_wish){FEW + 2, (int)between(1, 5), (v_kind)between(POTTS_V, METRIC_V),
                         .label_costs = chance(30), .infinities = chance(20)});
        int32_t labels[FEW + 2], alpha[FEW + 2];
        hpgc_labelling result;
        const double energy =
            solve(&field, (hpgc_search){HPGC_METHOD_EXPANSION, .seed = (uint64_t)between(0, 2)},
                  labels, &result);
        assert_true(result.converged);
        for (int label = 0; label < field.labels; label++) {
            for (int v = 0; v < field.nodes; v++)
                alpha[v] = label;
            EXPECT(best_choice(&field, labels, alpha) == energy, "label %d can still expand",
                   label);
        }
    }
}

TEST(no_swap_improves_a_converged_swap)
{
    for (int round = 0; begin_round(round, 700); round++) {
        const test_field field = random_field(
            (field_wish){FEW, (int)between(2, 5), (v_kind)between(POTTS_V, SEMIMETRIC_V)});
        int32_t labels[FEW], swapped[FEW];
        hpgc_labelling result;
        const double energy =
            solve(&field, (hpgc_search){HPGC_METHOD_SWAP, .seed = (uint64_t)between(0, 2)}, labels,
                  &result);
        for (int pair = 0; pair < field.labels * field.labels; pair++) {
            const int a = pair / field.labels, b = pair % field.labels;
            for (int v = 0; v < field.nodes; v++)
                swapped[v] = labels[v] == a ? b : labels[v] == b ? a : labels[v];
            EXPECT(best_choice(&field, labels, swapped) == energy, "%d and %d can still swap", a,
                   b);
        }
    }
}

/* With label costs, even of 0, every swap cuts the whole graph. */
TEST(swaps_of_patches_leave_nothing_for_swaps_of_the_whole)
{
    static const int32_t FREE[24];
    for (int round = 0; begin_round(round, 60); round++) {
        test_field field = random_field((field_wish){
            1500, (int)between(3, COUNT_OF(FREE)), (v_kind)between(POTTS_V, SEMIMETRIC_V),
            .infinities = chance(20), .integers = true, .grid = chance(70)});
        int32_t labels[1500], after[1500];
        hpgc_labelling result;
        const double energy =
            solve(&field, (hpgc_search){HPGC_METHOD_SWAP, .seed = (uint64_t)between(0, 2)}, labels,
                  &result);
        field.model.label_costs = (hpgc_array){FREE, HPGC_INT32};
        const hpgc_search again = {HPGC_METHOD_SWAP, .start = {labels, HPGC_INT32}};
        assert_true(solve(&field, again, after, &result) == energy);
    }
}

TEST(no_move_raises_the_energy_whatever_the_costs)
{
    static const hpgc_method METHODS[] = {HPGC_METHOD_AUTO, HPGC_METHOD_EXPANSION, HPGC_METHOD_SWAP,
                                          HPGC_METHOD_ICM};
    for (int round = 0; begin_round(round, 1500); round++) {
        const test_field field = random_field((field_wish){
            FEW, (int)between(2, 4), ANY_V, .label_costs = chance(20), .infinities = chance(30)});
        int32_t start[FEW], labels[FEW];
        hpgc_labelling result;
        const hpgc_search plan = {ONE_OF(METHODS), (int)between(0, 2),
                                  .start = random_labelling(&field, start)};
        const double energy = solve(&field, plan, labels, &result);
        assert_true(energy <= energy_of(&field, start));
        assert_true(!result.exact || energy == least_energy(&field));
    }
}

TEST(exact_methods_find_the_minimum)
{
    static const hpgc_method METHODS[] = {HPGC_METHOD_AUTO, HPGC_METHOD_EXACT, HPGC_METHOD_ISHIKAWA,
                                          HPGC_METHOD_DESCENT, HPGC_METHOD_EXHAUSTIVE};
    for (int round = 0; begin_round(round, 1200); round++) {
        const hpgc_method method = ONE_OF(METHODS);
        const bool any = method == HPGC_METHOD_EXHAUSTIVE;
        const test_field field = random_field((field_wish){
            FEW - 1, (int)between(1, 5), any ? ANY_V : CONVEX_V,
            method == HPGC_METHOD_DESCENT || chance(30), any && chance(50), chance(30)});
        int32_t labels[FEW];
        hpgc_labelling result;
        const double energy = solve(&field, (hpgc_search){method}, labels, &result);
        EXPECT(result.exact && energy == least_energy(&field), "%s gave %g",
               hpgc_method_name(result.method), energy);
    }
}

TEST(descent_and_layers_agree_on_larger_models)
{
    for (int round = 0; begin_round(round, 20); round++) {
        const test_field field =
            random_field((field_wish){1200, (int)between(3, 9), CONVEX_V, true, .grid = true});
        int32_t *labels = scratch(field.nodes, sizeof *labels);
        hpgc_labelling result;
        assert_true(solve(&field, (hpgc_search){HPGC_METHOD_DESCENT}, labels, &result) ==
                    solve(&field, (hpgc_search){HPGC_METHOD_ISHIKAWA}, labels, &result));
    }
}

TEST(no_single_change_improves_icm)
{
    for (int round = 0; begin_round(round, 300); round++) {
        const test_field field =
            random_field((field_wish){30, 4, ANY_V, .label_costs = chance(30)});
        int32_t labels[30];
        hpgc_labelling result;
        const double energy = solve(&field, (hpgc_search){HPGC_METHOD_ICM}, labels, &result);
        for (int i = 0; i < field.nodes * field.labels;
             i++) { /* each node comes back to its label */
            labels[i / field.labels] = (labels[i / field.labels] + 1) % field.labels;
            assert_true(energy_of(&field, labels) >= energy);
        }
    }
}

TEST(fusion_is_no_worse_than_either_and_best_if_all_is_decided)
{
    int decided = 0;
    for (int round = 0; begin_round(round, 800); round++) {
        const test_field field =
            random_field((field_wish){FEW + 2, 5, (v_kind)between(POTTS_V, ANY_V)});
        int32_t first[FEW + 2], second[FEW + 2], labels[FEW + 2];
        const hpgc_array both[] = {random_labelling(&field, first),
                                   random_labelling(&field, second)};
        hpgc_labelling result;
        SUCCEEDS(hpgc_fuse(&field.model, &both[0], &both[1], NULL, labels, &result));
        const double energy = energy_of(&field, labels);
        assert_true(energy <= fmin(energy_of(&field, first), energy_of(&field, second)));
        assert_true(!result.converged || energy == best_choice(&field, first, second));
        for (int v = 0; v < field.nodes; v++)
            assert_true(labels[v] == first[v] || labels[v] == second[v]);
        decided += result.converged;
    }
    assert_true(decided > 0);
}

TEST(the_pyramid_is_exact_on_one_block_and_near_on_more)
{
    for (int round = 0; begin_round(round, 60); round++) {
        const test_field field =
            random_field((field_wish){chance(50) ? 16 : 500, 2, POTTS_V, .grid = true});
        const int64_t *shape = field.model.lattice.shape;
        int32_t *labels = scratch(field.nodes, sizeof *labels);
        hpgc_labelling result;
        if (field.model.lattice.neighbours != 4)
            continue;
        const double rough = solve(&field, (hpgc_search){HPGC_METHOD_PYRAMID}, labels, &result);
        const double least = solve(&field, (hpgc_search){HPGC_METHOD_EXACT}, labels, &result);
        assert_true(shape[0] <= 4 && shape[1] <= 4
                        ? rough == least
                        : rough >= least && rough < least + 3 * field.nodes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_expansion_improves_a_converged_expansion),
        cmocka_unit_test(no_swap_improves_a_converged_swap),
        cmocka_unit_test(swaps_of_patches_leave_nothing_for_swaps_of_the_whole),
        cmocka_unit_test(no_move_raises_the_energy_whatever_the_costs),
        cmocka_unit_test(exact_methods_find_the_minimum),
        cmocka_unit_test(descent_and_layers_agree_on_larger_models),
        cmocka_unit_test(no_single_change_improves_icm),
        cmocka_unit_test(fusion_is_no_worse_than_either_and_best_if_all_is_decided),
        cmocka_unit_test(the_pyramid_is_exact_on_one_block_and_near_on_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
