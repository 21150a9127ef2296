/* Message passing against brute force and exact cuts, and its two layouts against each other. */
#include <math.h>
#include <string.h>

#include "tests/support/fields.h"

enum { FEW = 8, MOST_SIDE = 70 };

typedef struct outcome {
    int32_t *labels;
    hpgc_labelling result;
} outcome;

static hpgc_options random_options(void)
{
    return (hpgc_options){.threads = (int)between(1, 3),
                          .simd = chance(50) ? HPGC_SIMD_BASELINE : HPGC_SIMD_AUTO};
}

static outcome solve(const hpgc_model *model, int64_t nodes, hpgc_method method, int cycles)
{
    const hpgc_options options = random_options();
    outcome found = {scratch(nodes, sizeof(int32_t))};
    SUCCEEDS(
        hpgc_label(model, &(hpgc_search){method, cycles}, &options, found.labels, &found.result));
    return found;
}

static test_field any_field(void)
{
    return random_field((field_wish){FEW, (int)between(1, 4), (v_kind)between(0, V_KINDS - 1),
                                     .infinities = chance(30)});
}

TEST(the_minimum_lies_between_the_bound_and_the_energy)
{
    int closed = 0, round = 0;
    for (; begin_round(round, 1500); round++) {
        const test_field field = any_field();
        const hpgc_method method = chance(75) ? HPGC_METHOD_TRWS : HPGC_METHOD_BP;
        const outcome found = solve(&field.model, field.nodes, method, chance(50) ? 0 : 2);
        const double energy = energy_of(&field, found.labels), least = least_energy(&field);
        const double bound = found.result.bound / field.scale;
        assert_true(isinf(energy) ? isinf(found.result.energy.real)
                                  : fabs(found.result.energy.real / field.scale - energy) < 1e-6);
        EXPECT(bound <= least + 1e-13, "the bound is %.17g, and the minimum %g", bound, least);
        assert_true(!found.result.exact || energy == least);
        assert_true(isfinite(bound) == (method == HPGC_METHOD_TRWS) || isinf(least));
        closed += found.result.gap / field.scale < 1e-3;
    }
    EXPECT(round < 100 || closed > round / 2, "the gap closed only %d times in %d", closed, round);
}

static bool is_forest(const test_field *field)
{
    int64_t tree[FEW];
    for (int v = 0; v < field->nodes; v++)
        tree[v] = v;
    for (int edge = 0; edge < field->edges; edge++) {
        const int64_t a = tree[field->tails[edge]], b = tree[field->heads[edge]];
        if (field->weights[edge] > 0 && a == b)
            return false;
        for (int v = 0; field->weights[edge] > 0 && v < field->nodes; v++)
            tree[v] = tree[v] == a ? b : tree[v];
    }
    return true;
}

TEST(forests_and_only_they_are_solved_exactly)
{
    static const hpgc_method METHODS[] = {HPGC_METHOD_AUTO, HPGC_METHOD_EXACT, HPGC_METHOD_DP};
    for (int round = 0; begin_round(round, 2000); round++) {
        const test_field field = any_field();
        if (!is_forest(&field)) {
            FAILS(hpgc_label(&field.model, &(hpgc_search){HPGC_METHOD_DP}, NULL, NULL, NULL),
                  HPGC_INVALID, "lies on a cycle");
            continue;
        }
        const outcome found = solve(&field.model, field.nodes, ONE_OF(METHODS), 0);
        assert_true(found.result.exact && found.result.gap == 0);
        assert_true(energy_of(&field, found.labels) == least_energy(&field));
    }
}

/* A grid of several bands and tiles, and the same model with its edges listed. */
typedef struct twins {
    int64_t nodes, row_edges, unit;
    hpgc_model grid, listed;
} twins;

static twins random_twins(hpgc_smoothness smoothness, int truncation, int labels)
{
    static const int64_t SIZES[] = {1, 1, 1 << 20};
    const int64_t width = between(2, MOST_SIDE), height = between(2, MOST_SIDE / 2);
    const int64_t nodes = width * height, size = ONE_OF(SIZES);
    int64_t *unary = scratch(nodes * labels, 8), *planes = scratch(2 * nodes, 8), edges = 0;
    int64_t *tails = scratch(2 * nodes, 8), *heads = scratch(2 * nodes, 8),
            *each = scratch(2 * nodes, 8);
    for (int64_t i = 0; i < nodes * labels; i++)
        unary[i] = between(-50, chance(2) ? 5000 : 50) * size;
    for (int64_t i = 0; i < 2 * nodes; i++) {
        const int64_t tail = i % nodes, head = tail + (i < nodes ? 1 : width);
        planes[i] = between(0, 12) * size;
        if (head < nodes && (i >= nodes || head % width)) {
            tails[edges] = tail;
            heads[edges] = head;
            each[edges++] = planes[i];
        }
    }
    hpgc_array *weights = scratch(3, sizeof *weights);
    for (int i = 0; i < 3; i++)
        weights[i] = (hpgc_array){i < 2 ? planes + i * nodes : each, HPGC_INT64};
    const hpgc_model shared = {labels, .unary = {unary, HPGC_INT64}, .smoothness = smoothness,
                               .truncation = truncation, .weights = weights};
    twins made = {nodes, nodes - height, size, shared, shared};
    made.grid.lattice = (hpgc_lattice){2, {height, width}, 4};
    made.listed.nodes = nodes;
    made.listed.edges = edges;
    made.listed.tails = (hpgc_array){tails, HPGC_INT64};
    made.listed.heads = (hpgc_array){heads, HPGC_INT64};
    made.listed.weights = weights + 2;
    return made;
}

static twins any_twins(void)
{
    return random_twins((hpgc_smoothness)between(HPGC_POTTS, HPGC_QUADRATIC),
                        chance(30) ? 0 : (int)between(1, 100), (int)between(2, 24));
}

TEST(bounds_come_close_to_the_minimum_that_a_cut_finds)
{
    for (int round = 0; begin_round(round, 24); round++) {
        const twins models =
            random_twins(chance(50) ? HPGC_LINEAR : HPGC_QUADRATIC, 0, (int)between(2, 5));
        const hpgc_model *model = chance(70) ? &models.grid : &models.listed;
        const double least = solve(model, models.nodes, HPGC_METHOD_ISHIKAWA, 0).result.energy.real;
        const double first = solve(model, models.nodes, HPGC_METHOD_ICM, 1).result.energy.real;
        const double bound = solve(model, models.nodes, HPGC_METHOD_TRWS, 50).result.bound;
        EXPECT(bound <= least && least - bound <= (first - least) / 50, "%.17g for %.17g", bound,
               least);
    }
}

TEST(both_layouts_find_the_same_bound)
{
    for (int round = 0; begin_round(round, 30); round++) {
        const twins models = any_twins();
        const hpgc_labelling grid = solve(&models.grid, models.nodes, HPGC_METHOD_TRWS, 8).result;
        const hpgc_labelling listed =
            solve(&models.listed, models.nodes, HPGC_METHOD_TRWS, 8).result;
        EXPECT(fabs(grid.bound - listed.bound) <= 5 * (double)models.unit + listed.gap / 10,
               "%.17g and %.17g", grid.bound, listed.bound);
    }
}

TEST(scanlines_are_the_minimum_of_the_rows_alone)
{
    for (int round = 0; begin_round(round, 40); round++) {
        twins models = any_twins();
        const hpgc_array *planes = models.grid.weights;
        const hpgc_array eight[] = {planes[0], planes[1], planes[1], planes[1]};
        if (chance(30)) {
            models.grid.lattice.neighbours = 8;
            models.grid.weights = eight;
        }
        models.listed.edges = models.row_edges;
        const outcome rows = solve(&models.grid, models.nodes, HPGC_METHOD_SCANLINE, 0);
        hpgc_energy energy;
        SUCCEEDS(hpgc_model_energy(&models.listed, &(hpgc_array){rows.labels, HPGC_INT32}, NULL,
                                   &energy));
        assert_true(energy.whole ==
                    solve(&models.listed, models.nodes, HPGC_METHOD_DP, 0).result.energy.whole);
        assert_false(rows.result.exact);
    }
}

TEST(threads_and_simd_levels_change_nothing)
{
    for (int round = 0; begin_round(round, 40); round++) {
        const twins models = any_twins();
        const hpgc_model *model = chance(70) ? &models.grid : &models.listed;
        const hpgc_method method = chance(50) ? HPGC_METHOD_TRWS : HPGC_METHOD_BP;
        const outcome one = solve(model, models.nodes, method, 3),
                      other = solve(model, models.nodes, method, 3);
        assert_memory_equal(one.labels, other.labels, (size_t)models.nodes * sizeof *one.labels);
        assert_true(one.result.bound == other.result.bound);
    }
}

/* One colour's messages move one node, so three cycles could not cross this grid without levels. */
TEST(coarse_levels_carry_beliefs_across_a_hole)
{
    enum { WIDTH = 91, HEIGHT = 53, NODES = WIDTH * HEIGHT, LABELS = 3 };
    for (int round = 0; begin_round(round, 8); round++) {
        int32_t *unary = scratch(NODES, LABELS * sizeof *unary);
        int32_t *known = unary + between(0, NODES - 1) * LABELS;
        known[0] = known[1] = 9;
        const hpgc_model model = {LABELS,
                                  {2, {HEIGHT, WIDTH}, 4},
                                  .unary = {unary, HPGC_INT32},
                                  .smoothness =
                                      (hpgc_smoothness)between(HPGC_POTTS, HPGC_QUADRATIC)};
        assert_int_equal(solve(&model, NODES, HPGC_METHOD_BP, 3).result.energy.whole, 0);
    }
}

TEST(models_that_do_not_suit_are_refused)
{
    const int64_t unary[] = {1, (int64_t)1 << 55}, costs[] = {1, 1};
    hpgc_model model = {2, .nodes = 1, .unary = {unary, HPGC_INT64}};
    FAILS(hpgc_label(&model, &(hpgc_search){HPGC_METHOD_SCANLINE}, NULL, NULL, NULL), HPGC_INVALID,
          "no rows");
    FAILS(hpgc_label(&model, &(hpgc_search){HPGC_METHOD_DP}, NULL, NULL, NULL), HPGC_OVERFLOW,
          "2^50");
    assert_int_equal(solve(&model, 1, HPGC_METHOD_AUTO, 0).result.method, HPGC_METHOD_ISHIKAWA);
    model.label_costs = (hpgc_array){costs, HPGC_INT64};
    FAILS(hpgc_label(&model, &(hpgc_search){HPGC_METHOD_TRWS}, NULL, NULL, NULL), HPGC_INVALID,
          "label costs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_minimum_lies_between_the_bound_and_the_energy),
        cmocka_unit_test(forests_and_only_they_are_solved_exactly),
        cmocka_unit_test(bounds_come_close_to_the_minimum_that_a_cut_finds),
        cmocka_unit_test(both_layouts_find_the_same_bound),
        cmocka_unit_test(scanlines_are_the_minimum_of_the_rows_alone),
        cmocka_unit_test(threads_and_simd_levels_change_nothing),
        cmocka_unit_test(coarse_levels_carry_beliefs_across_a_hole),
        cmocka_unit_test(models_that_do_not_suit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
