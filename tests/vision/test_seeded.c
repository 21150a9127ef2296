/* The ways of spreading seeds, against elimination, Bellman-Ford and each other. */
#include <math.h>

#include "tests/support/harness.h"
#include "vision/seeded.h"

enum { MOST_PIXELS = 125, MOST_CLASSES = 4, WIDTH = MOST_PIXELS + MOST_CLASSES };

/* A small lattice, and its weights as a matrix with -1 where there is no edge. */
typedef struct sample {
    seeded_lattice lattice;
    float matrix[MOST_PIXELS][MOST_PIXELS];
    uint8_t labels[MOST_PIXELS];
    float chances[MOST_CLASSES * MOST_PIXELS];
} sample;

static float any_magnitude(void)
{
    return chance(10) ? 0 : ldexpf((float)between(1, 1000) / 1000, -(int)between(0, 3) * 10);
}

static float few_levels(void)
{
    return (float)between(1, 4) / 4;
}

static sample *random_sample(float (*weight)(void))
{
    static const int NEIGHBOURS[] = {4, 8, 6, 26};
    sample *made = scratch(1, sizeof *made);
    seeded_lattice *lattice = &made->lattice;
    const int neighbours = lattice->neighbours = ONE_OF(NEIGHBOURS), half = neighbours / 2;
    const bool flat = dimensions_of(neighbours) == 2;
    FOR_EACH_AXIS (axis)
        lattice->size[axis] = flat && axis == Z ? 1 : between(1, flat ? 11 : 5);
    const int64_t pixels = lattice->pixels = lattice->size[X] * lattice->size[Y] * lattice->size[Z];

    uint8_t *seeds = scratch(pixels, 1);
    lattice->seeds = seeds;
    lattice->classes = (int)between(2, MOST_CLASSES);
    for (int64_t left = between(1, chance(80) ? 6 : 200); left; left--)
        seeds[between(0, pixels - 1)] = (uint8_t)between(1, lattice->classes);

    for (int u = 0; u < MOST_PIXELS * MOST_PIXELS; u++)
        made->matrix[u / MOST_PIXELS][u % MOST_PIXELS] = -1;
    for (int d = 0; d < half; d++) {
        float *plane = scratch(pixels, sizeof *plane);
        lattice->weights[d] = plane;
        for (int64_t v = 0; v < pixels; v++) {
            span head = span_of_node(lattice->size, v);
            bool inside = true;
            FOR_EACH_AXIS (axis) {
                head.at[axis] += step_of(neighbours, half + d, axis);
                inside &= head.at[axis] >= 0 && head.at[axis] < lattice->size[axis];
            }
            const int64_t u = index_of(lattice->size, head.at);
            plane[v] = inside ? (made->matrix[v][u] = made->matrix[u][v] = weight()) : NAN;
        }
    }
    return made;
}

static double as_conductance(float weight)
{
    return weight + LEAST_WEIGHT;
}

static double raised_high(float weight)
{
    return pow(1e-20, 4 - 4 * weight);
}

/*
 * Takes the unseeded pixels out of the walk one by one. Nothing is subtracted, so every digit is
 * right whatever the weights (Grassmann, Taksar and Heyman 1985). The last columns are the classes.
 */
static void check_chances(const sample *given, double (*conductance)(float))
{
    const seeded_lattice *lattice = &given->lattice;
    const uint8_t *seeds = lattice->seeds;
    double(*step)[WIDTH] = scratch(MOST_PIXELS, sizeof *step);
    for (int v = 0; v < lattice->pixels; v++) {
        if (seeds[v])
            step[v][MOST_PIXELS + seeds[v] - 1] = 1;
        for (int u = 0; u < lattice->pixels && !seeds[v]; u++)
            if (given->matrix[v][u] >= 0)
                step[v][u] = conductance(given->matrix[v][u]);
    }
    for (int v = 0; v < lattice->pixels; v++) {
        double sum = step[v][v] = 0;
        for (int u = 0; u < WIDTH; u++)
            sum += step[v][u];
        for (int u = 0; u < WIDTH; u++)
            step[v][u] /= sum;
        for (int w = 0; w < lattice->pixels; w++) {
            const double through = step[w][v];
            step[w][v] = 0;
            for (int u = 0; through > 0 && u < WIDTH; u++)
                step[w][u] += through * step[v][u];
        }
    }
    for (int v = 0; v < lattice->pixels; v++)
        for (int c = 0; c < lattice->classes; c++) {
            const double *truth = step[v] + MOST_PIXELS;
            const double found = given->chances[c * lattice->pixels + v];
            EXPECT(fabs(found - truth[c]) < 1e-4, "%g is not %g", found, truth[c]);
            EXPECT(truth[given->labels[v] - 1] > truth[c] - 2e-4, "pixel %d is mislabelled", v);
        }
}

/*
 * Each pixel is as near to its own class as to any, by a path's whole length or its longest edge.
 */
static void check_nearest(const sample *given, bool whole_paths)
{
    const seeded_lattice *lattice = &given->lattice;
    const int64_t pixels = lattice->pixels;
    double(*far)[MOST_PIXELS] = scratch(MOST_CLASSES, sizeof *far);
    for (int c = 0; c < lattice->classes; c++) {
        for (int v = 0; v < pixels; v++)
            far[c][v] = lattice->seeds[v] == c + 1 ? 0 : INFINITY;
        for (bool changed = true; changed;) {
            changed = false;
            for (int64_t pair = 0; pair < pixels * pixels; pair++) {
                const int64_t u = pair / pixels, v = pair % pixels;
                if (given->matrix[u][v] < 0 || given->labels[v] != c + 1)
                    continue;
                const double length = 1 / as_conductance(given->matrix[u][v]);
                const double via = whole_paths ? far[c][u] + length : fmax(far[c][u], length);
                changed |= via < far[c][v];
                far[c][v] = fmin(far[c][v], via);
            }
        }
    }
    for (int64_t pair = 0; pair < pixels * pixels; pair++) {
        const int64_t u = pair / pixels, v = pair % pixels;
        const double here = far[given->labels[v] - 1][v], there = far[given->labels[u] - 1][u];
        const double length = 1 / as_conductance(given->matrix[u][v]);
        EXPECT(isfinite(here), "a pixel is cut off from its class");
        EXPECT(given->matrix[u][v] < 0 ||
                   here <= (whole_paths ? there + length : fmax(there, length)),
               "a neighbour offers a better path");
    }
}

/* Kruskal's total, with all seeds as one node; and if asked, of edges inside classes alone. */
static double heaviest_forest(const sample *given, bool inside_classes)
{
    const int64_t pixels = given->lattice.pixels;
    int tree[MOST_PIXELS] = {0};
    for (int v = 0; v < pixels; v++)
        tree[v] = given->lattice.seeds[v] ? -1 : v;
    double sum = 0;
    for (int level = 4; level; level--)
        for (int64_t pair = 0; pair < pixels * pixels; pair++) {
            const int64_t u = pair / pixels, v = pair % pixels;
            const int joined = tree[u];
            if (given->matrix[u][v] * 4 != (float)level || joined == tree[v] ||
                (inside_classes && given->labels[u] != given->labels[v]))
                continue;
            sum += level;
            for (int w = 0; w < pixels; w++)
                tree[w] = tree[w] == joined ? tree[v] : tree[w];
        }
    return sum;
}

static run call;

static int begin_call(void **state __attribute__((unused)))
{
    return hpgc_run_begin(&call, NULL, 1);
}

static int end_call(void **state __attribute__((unused)))
{
    hpgc_run_end(&call);
    return call.account->used != 0;
}

TEST(the_walker_matches_elimination)
{
    for (int round = 0; begin_round(round, 1000); round++) {
        sample *given = random_sample(chance(80) ? any_magnitude : few_levels);
        SUCCEEDS(hpgc_random_walker(&call, &given->lattice, given->labels, given->chances));
        check_chances(given, as_conductance);
    }
}

TEST(the_power_watershed_is_the_limit_of_walkers)
{
    for (int round = 0; begin_round(round, 1000); round++) {
        sample *given = random_sample(few_levels);
        SUCCEEDS(hpgc_power_watershed(&call, &given->lattice, given->labels, given->chances));
        check_chances(given, raised_high);
    }
}

TEST(paths_are_shortest)
{
    for (int round = 0; begin_round(round, 500); round++) {
        sample *given = random_sample(chance(50) ? any_magnitude : few_levels);
        SUCCEEDS(hpgc_shortest_path_forest(&call, &given->lattice, given->labels));
        check_nearest(given, true);
    }
}

TEST(the_watershed_keeps_a_maximum_spanning_forest)
{
    for (int round = 0; begin_round(round, 500); round++) {
        sample *given = random_sample(few_levels);
        SUCCEEDS(hpgc_spanning_forest(&call, &given->lattice, given->labels));
        check_nearest(given, false);
        EXPECT(heaviest_forest(given, true) == heaviest_forest(given, false), "a lighter forest");
    }
}

static const hpgc_segment_method METHODS[] = {HPGC_SEGMENT_RANDOM_WALKER,
                                              HPGC_SEGMENT_POWER_WATERSHED,
                                              HPGC_SEGMENT_SHORTEST_PATH, HPGC_SEGMENT_WATERSHED};

typedef struct request {
    hpgc_image picture;
    hpgc_segmenter asked;
    int64_t pixels;
} request;

/* Runs of three greys, with seeds of 1, 2 and 4. */
static request random_request(int64_t side)
{
    const int dimensions = (int)between(2, 3);
    const int64_t pixels = side * side * side;
    uint8_t *greys = scratch(pixels, 1), *seeds = scratch(pixels, 1);
    for (int64_t v = 1; v < pixels; v++)
        greys[v] = chance(90) ? greys[v - 1] : (uint8_t)between(0, 2);
    for (int i = 0; i < 6; i++)
        seeds[between(i * pixels / 6, (i + 1) * pixels / 6 - 1)] = (uint8_t)(1 << i % 3);
    request made = {{dimensions, {side, dimensions == 2 ? side * side : side, side}, 1}};
    made.picture.values = (hpgc_array){greys, HPGC_UINT8};
    made.asked.seeds = (hpgc_array){seeds, HPGC_UINT8};
    made.asked.neighbours = chance(50) ? 0 : dimensions == 2 ? 8 : 26;
    made.pixels = pixels;
    return made;
}

TEST(chances_are_the_same_bytes_on_any_threads)
{
    for (int round = 0; begin_round(round, 6); round++) {
        request given = random_request(32);
        given.asked.method = METHODS[round % 2];
        float *alone = scratch(8 * given.pixels, sizeof *alone), *shared = alone + 4 * given.pixels;
        const hpgc_options one = {.threads = 1}, many = {.threads = (int)between(2, 8)};
        SUCCEEDS(hpgc_segment_chances(&given.picture, &given.asked, &one, 4, alone));
        SUCCEEDS(hpgc_segment_chances(&given.picture, &given.asked, &many, 4, shared));
        assert_memory_equal(alone, shared, 4 * (size_t)given.pixels * sizeof *alone);
        for (int64_t v = 0; v < given.pixels; v++)
            EXPECT(alone[2 * given.pixels + v] == 0, "a class with no seed has a chance");
    }
}

TEST(chances_need_a_walk_and_room)
{
    begin_round(0, 1);
    request given = random_request(3);
    float chances[4 * 27];
    FAILS(hpgc_segment_chances(&given.picture, &given.asked, NULL, 3, chances), HPGC_INVALID,
          "room for only 3");
    FAILS(hpgc_segment_chances(&given.picture, &given.asked, NULL, 4, NULL), HPGC_INVALID, "NULL");
    given.asked.method = HPGC_SEGMENT_WATERSHED;
    FAILS(hpgc_segment_chances(&given.picture, &given.asked, NULL, 4, chances), HPGC_INVALID,
          "only the random-walker");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_walker_matches_elimination, begin_call, end_call),
        cmocka_unit_test_setup_teardown(the_power_watershed_is_the_limit_of_walkers, begin_call,
                                        end_call),
        cmocka_unit_test_setup_teardown(paths_are_shortest, begin_call, end_call),
        cmocka_unit_test_setup_teardown(the_watershed_keeps_a_maximum_spanning_forest, begin_call,
                                        end_call),
        cmocka_unit_test(chances_are_the_same_bytes_on_any_threads),
        cmocka_unit_test(chances_need_a_walk_and_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
