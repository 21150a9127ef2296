/*
 * Distance transforms against brute force. All numbers are small binary fractions, so sums are
 * exact.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "runtime/number.h"
#include "tests/support/harness.h"
#include "vision/transform.h"

enum { RANK = 4, GAUGES = 3 };

typedef struct problem {
    int64_t shape[RANK], elements;
    double spacing[RANK];
    double *values;
    bool circular[RANK];
    hpgc_samples samples;
    hpgc_gauge gauges[GAUGES];
    int count;
} problem;

static hpgc_options any_options(void)
{
    hpgc_options options = {.threads = (int)between(1, 2)};
    do
        options.simd = (hpgc_simd)between(HPGC_SIMD_BASELINE, HPGC_SIMD_AVX512);
    while (!hpgc_simd_available(options.simd));
    return options;
}

static void fill(problem *made, int rank, bool costs)
{
    static const int ODDS[] = {1, 3, 20, 200};
    const int odds = ONE_OF(ODDS), range = chance(50) ? 20 : 100000;
    made->elements = 1;
    for (int axis = 0; axis < rank; axis++) {
        made->elements *= made->shape[axis];
        made->spacing[axis] = chance(50) ? 1 : (double)between(1, 4) / 2;
    }
    made->values = scratch(made->elements, sizeof(double));
    for (int64_t i = 0; i < made->elements; i++) {
        const bool site = between(0, odds) <= (costs && odds == 1);
        made->values[i] = costs ? (site ? (double)between(-range, range) : INFINITY) : !site;
    }
    made->samples = (hpgc_samples){rank,          made->shape, {made->values, HPGC_FLOAT64},
                                   made->spacing, costs,       !costs && chance(20)};
    made->count = chance(70) ? 1 : (int)between(2, GAUGES);
    for (int i = 0; i < made->count; i++) {
        hpgc_gauge *gauge = &made->gauges[i];
        *gauge = (hpgc_gauge){(hpgc_metric)between(HPGC_METRIC_EUCLIDEAN + costs, HPGC_METRIC_BOX),
                              (double)between(1, 2), chance(70) ? 0 : (double)between(1, 30),
                              chance(70) ? 0 : (double)between(-4, 4)};
        gauge->radius = gauge->metric == HPGC_METRIC_BOX ? (double)between(0, 12) / 2 : 0;
    }
}

static double gauged(const problem *given, hpgc_gauge gauge, int64_t p, int64_t q)
{
    double sum = 0;
    for (int axis = given->samples.dimensions - 1; axis >= 0; axis--) {
        const int64_t length = given->shape[axis], apart = imaxabs(p % length - q % length);
        const double x = given->spacing[axis] *
                         (double)(given->circular[axis] ? lesser(apart, length - apart) : apart);
        if (gauge.metric == HPGC_METRIC_BOX)
            sum += x <= gauge.radius ? 0 : INFINITY;
        else
            sum += gauge.metric == HPGC_METRIC_L1 ? x : x * x;
        p /= length;
        q /= length;
    }
    sum = gauge.weight * (gauge.metric == HPGC_METRIC_EUCLIDEAN ? sqrt(sum) : sum);
    return gauge.offset + (gauge.truncation > 0 ? fmin(sum, gauge.truncation) : sum);
}

static double cost_through(const problem *given, int64_t p, int64_t q)
{
    double f = given->values[q], least = INFINITY;
    if (!given->samples.costs)
        f = (f != 0) == given->samples.invert ? 0 : INFINITY;
    for (int i = 0; i < given->count && f < INFINITY; i++)
        least = fmin(least, f + gauged(given, given->gauges[i], p, q));
    return least;
}

/* Looks at every element of a small array, and at some of a large one. */
static void compare(const problem *given, hpgc_distances found)
{
    double slack = 0; /* for roots in float32 */
    for (int i = 0; i < given->count; i++)
        if (given->gauges[i].metric == HPGC_METRIC_EUCLIDEAN && found.type == HPGC_FLOAT32)
            slack = 2e-7;
    for (int64_t p = 0; p < given->elements; p += between(1, 1 + given->elements / 100)) {
        double least = INFINITY;
        for (int64_t q = 0; q < given->elements; q++)
            least = fmin(least, cost_through(given, p, q));
        const double value =
            real_at((const char *)found.values + p * hpgc_type_size(found.type), found.type);
        const double tolerance = slack * (fabs(least) + 8);
        EXPECT(value == least || fabs(value - least) <= tolerance, "%g, not %g", value, least);
        if (found.nearest && isinf(least))
            EXPECT(found.nearest[p] == -1, "an unreached element has a nearest one");
        else if (found.nearest)
            EXPECT(found.nearest[p] >= 0 &&
                       cost_through(given, p, found.nearest[p]) <= least + tolerance,
                   "a wrong nearest element");
    }
}

static void check(problem *given, int rank)
{
    fill(given, rank, chance(50));
    const hpgc_options options = any_options();
    hpgc_distances found = {scratch(given->elements, sizeof(double)),
                            chance(50) ? HPGC_FLOAT32 : HPGC_FLOAT64,
                            chance(50) ? scratch(given->elements, sizeof(int64_t)) : NULL};
    SUCCEEDS(hpgc_distance(&given->samples, given->gauges, given->count, &options, &found));
    compare(given, found);
}

TEST(every_small_shape_equals_brute_force)
{
    static const int SIDES[RANK] = {40, 19, 6, 3};
    for (int round = 0; begin_round(round, 4); round++)
        for (int rank = 1; rank <= RANK; rank++) {
            const int side = SIDES[rank - 1];
            for (int code = 0; code < (int)pow(side, rank); code++) {
                problem given = {0};
                for (int axis = 0, rest = code; axis < rank; axis++, rest /= side)
                    given.shape[axis] = 1 + rest % side;
                check(&given, rank);
            }
        }
}

TEST(long_lines_equal_brute_force)
{
    for (int round = 0; begin_round(round, 150); round++) {
        const int rank = (int)between(2, 3);
        problem given = {{between(1, 40), between(1, 40 / (rank * rank - 3)), between(1, 4)}};
        given.shape[between(0, rank - 1)] = between(100, rank == 2 ? 600 : 200);
        check(&given, rank);
    }
}

TEST(circular_axes_wrap_around)
{
    static const envelope_shape SHAPES[] = {[HPGC_METRIC_SQUARED] = ENVELOPE_PARABOLA,
                                            [HPGC_METRIC_L1] = ENVELOPE_CONE,
                                            [HPGC_METRIC_BOX] = ENVELOPE_BOX};
    for (int round = 0; begin_round(round, 200); round++) {
        problem given = {{between(1, 20), between(1, 4), between(1, 20)}};
        fill(&given, 3, true);
        hpgc_gauge *gauge = given.gauges;
        *gauge = (hpgc_gauge){gauge->metric, (double)between(0, 3), .radius = gauge->radius};
        gauge->weight += gauge->metric == HPGC_METRIC_BOX;
        given.count = 1;
        transform_axis axes[3];
        for (int axis = 0; axis < 3; axis++) {
            given.spacing[axis] = 1;
            given.circular[axis] = chance(50);
            axes[axis] =
                (transform_axis){given.shape[axis], SHAPES[gauge->metric],
                                 gauge->metric == HPGC_METRIC_BOX ? gauge->radius : gauge->weight,
                                 given.circular[axis]};
        }
        const hpgc_distances found = {scratch(given.elements, sizeof(double)), HPGC_FLOAT64,
                                      scratch(given.elements, sizeof(int64_t))};
        memcpy(found.values, given.values, given.elements * sizeof(double));
        const hpgc_options options = any_options();
        run call;
        SUCCEEDS(hpgc_run_begin(&call, &options, given.elements));
        SUCCEEDS(
            hpgc_transform(&call, &(transform){3, axes, found.type, found.values, found.nearest}));
        hpgc_run_end(&call);
        compare(&given, found);
    }
}

TEST(squares_past_single_precision_are_exact)
{
    static uint8_t mask[2][6000];
    static double squares[2][6000];
    memset(mask, 1, sizeof mask);
    mask[0][0] = 0;
    const hpgc_gauge squared = {HPGC_METRIC_SQUARED};
    for (int rows = 1; rows <= 2; rows++) {
        const hpgc_samples samples = {2, (int64_t[]){rows, 6000}, {mask, HPGC_UINT8}};
        hpgc_distances found = {squares, hpgc_distance_type(&samples, &squared, 1)};
        SUCCEEDS(hpgc_distance(&samples, &squared, 1, NULL, &found));
        EXPECT(squares[0][4097] == 16785409, "%f", squares[0][4097]);
        for (int x = 0; x < 6000; x++)
            EXPECT(squares[rows - 1][x] == x * x + rows - 1, "wrong at %d", x);
    }
}

static bool count_down(void *calls_left, const hpgc_progress *progress)
{
    (void)progress;
    return --*(int *)calls_left == 0;
}

TEST(a_long_line_is_cancelled_along_its_length)
{
    const int64_t length = 2 * ENVELOPE_STRETCH + 99, apart = 1000;
    begin_round(0, 1);
    double *costs = scratch(length, sizeof *costs), *values = scratch(length, sizeof *values);
    for (int64_t p = 0; p < length; p++)
        costs[p] = p % apart ? INFINITY : 0;
    const hpgc_samples samples = {1, &length, {costs, HPGC_FLOAT64}, .costs = true};
    hpgc_distances found = {values, HPGC_FLOAT64, scratch(length, sizeof(int64_t))};
    hpgc_run_set_pace(0);
    for (int nth = 1, left = 0; left == 0; nth++) {
        left = nth;
        const hpgc_options options = {1, .progress = count_down, .progress_context = &left};
        const hpgc_status status = hpgc_distance(&samples, NULL, 0, &options, &found);
        assert_int_equal(status, left ? HPGC_OK : HPGC_CANCELLED);
        assert_int_equal(values[1] != 0, left != 0);
    }
    for (int64_t p = 0; p < length; p++) {
        const int64_t gap = lesser(p % apart, apart - p % apart);
        assert_true(values[p] == (double)(gap * gap) && llabs(found.nearest[p] - p) == gap);
    }
}

TEST(with_no_background_nothing_is_near)
{
    const uint8_t mask[6] = {1, 1, 1, 1, 1, 1};
    float values[6];
    int64_t nearest[6];
    const hpgc_samples samples = {2, (int64_t[]){2, 3}, {mask, HPGC_UINT8}};
    SUCCEEDS(
        hpgc_distance(&samples, NULL, 0, NULL, &(hpgc_distances){values, HPGC_FLOAT32, nearest}));
    for (int i = 0; i < 6; i++)
        assert_true(values[i] == INFINITY && nearest[i] == -1);
}

TEST(bad_input_writes_nothing)
{
    float values[] = {0, 1, 2, NAN}, out[] = {7, 7, 7, 7};
    hpgc_samples samples = {2, (int64_t[]){2, 2}, {values, HPGC_FLOAT32}};
    hpgc_distances found = {out, HPGC_FLOAT32};
    FAILS(hpgc_distance(&samples, NULL, 0, NULL, &found), HPGC_INVALID, "a NaN at (1, 1)");
    samples.costs = true;
    values[2] = -INFINITY;
    FAILS(hpgc_distance(&samples, NULL, 0, NULL, &found), HPGC_INVALID, "-infinity at (1, 0)");
    FAILS(hpgc_distance(&samples, &(hpgc_gauge){HPGC_METRIC_EUCLIDEAN}, 1, NULL, &found),
          HPGC_INVALID, "for masks");
    FAILS(hpgc_distance(&samples, &(hpgc_gauge){.weight = -1}, 1, NULL, &found), HPGC_INVALID,
          "weight");
    FAILS(hpgc_distance(&samples, &(hpgc_gauge){.weight = 1e40}, 1, NULL, &found), HPGC_OVERFLOW,
          "float32");
    samples.shape = (int64_t[]){1, 1 << 25};
    FAILS(hpgc_distance(&samples, NULL, 0, NULL, &found), HPGC_TOO_LARGE, "2^24");
    EXPECT(out[0] == 7 && out[3] == 7, "the output was written");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_shape_equals_brute_force),
        cmocka_unit_test(long_lines_equal_brute_force),
        cmocka_unit_test(circular_axes_wrap_around),
        cmocka_unit_test(squares_past_single_precision_are_exact),
        cmocka_unit_test(a_long_line_is_cancelled_along_its_length),
        cmocka_unit_test(with_no_background_nothing_is_near),
        cmocka_unit_test(bad_input_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
