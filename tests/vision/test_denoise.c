/* Denoising against brute force, and against the exact method of hpgc_label. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/geometry.h"
#include "tests/support/harness.h"

/* A picture of the values 0 to levels - 1, with both of those in it. */
typedef struct sample {
    int64_t size[AXES], pixels;
    int levels;
    uint16_t *values;
    uint8_t *holes;
    hpgc_image image;
    hpgc_denoiser asked;
} sample;

static sample random_sample(int dimensions, int64_t side, int levels)
{
    sample made = {{between(1, side), between(1, side), dimensions == 3 ? between(1, 3) : 1}};
    made.size[X] += made.size[X] * made.size[Y] * made.size[Z] == 1;
    made.pixels = made.size[X] * made.size[Y] * made.size[Z];
    made.levels = levels;
    made.values = scratch(made.pixels, sizeof *made.values);
    made.holes = scratch(made.pixels, 1);
    const bool holed = chance(30);
    for (int64_t v = 0; v < made.pixels; v++) {
        made.values[v] = v && chance(50) ? made.values[v - 1] : (uint16_t)between(0, levels - 1);
        made.holes[v] = v && holed && chance(30);
    }
    made.values[0] = 0;
    made.values[made.pixels - 1] = (uint16_t)(levels - 1);
    made.image = (hpgc_image){dimensions, {0}, 1, {made.values, HPGC_UINT16}};
    for (int axis = 0; axis < dimensions; axis++)
        made.image.shape[axis] = made.size[dimensions - 1 - axis];
    made.asked.noise = chance(60) ? HPGC_NOISE_GAUSSIAN : HPGC_NOISE_IMPULSE;
    made.asked.smoothness =
        (double)between(1, made.asked.noise == HPGC_NOISE_IMPULSE ? 12 : 8 * levels) / 8;
    made.asked.holes = (hpgc_array){holed ? made.holes : NULL, HPGC_UINT8};
    return made;
}

static double data_cost(const sample *given, int64_t v, int level)
{
    const double d = given->holes[v] ? 0 : abs(level - given->values[v]);
    if (given->asked.noise == HPGC_NOISE_FLIPS)
        return d * log((1 - given->asked.flip) / given->asked.flip);
    return given->asked.noise == HPGC_NOISE_GAUSSIAN ? d * d : d;
}

static double energy_of(const sample *given, const uint16_t *u)
{
    const hpgc_denoiser *model = &given->asked;
    const bool squared =
        model->prior == HPGC_PRIOR_QUADRATIC || model->prior == HPGC_PRIOR_TRUNCATED_QUADRATIC;
    double energy = 0;
    for (int64_t v = 0; v < given->pixels; v++) {
        energy += data_cost(given, v, u[v]);
        for (int64_t axis = 0, stride = 1; axis < AXES; stride *= given->size[axis++]) {
            const double d = (v / stride + 1) % given->size[axis] ? abs(u[v] - u[v + stride]) : 0;
            energy +=
                model->smoothness *
                fmin(squared ? d * d : d, model->truncation > 0 ? model->truncation : INFINITY);
        }
    }
    return energy;
}

static double least_energy(const sample *given)
{
    uint16_t *u = scratch(given->pixels + 1, sizeof *u);
    double least = INFINITY;
    while (!u[given->pixels]) {
        least = fmin(least, energy_of(given, u));
        for (int v = 0; ++u[v] == given->levels; v++)
            u[v] = 0;
    }
    return least;
}

static hpgc_options random_options(void)
{
    const hpgc_simd simd = (hpgc_simd)between(HPGC_SIMD_AUTO, HPGC_SIMD_AVX512);
    return (hpgc_options){.threads = (int)between(1, 3),
                          .simd = hpgc_simd_available(simd) ? simd : HPGC_SIMD_AUTO};
}

/* Returns the result's true energy, having checked that it is the one reported. */
static double solve(const sample *given, hpgc_denoised *result)
{
    const hpgc_options options = random_options();
    uint16_t *clean = scratch(given->pixels, sizeof *clean);
    SUCCEEDS(hpgc_denoise(&given->image, &given->asked, &options, clean, result));
    sample rounded = *given;
    rounded.asked.smoothness = result->smoothness;
    const double energy = energy_of(&rounded, clean);
    EXPECT(fabs(energy - result->energy) <= 1e-9 * energy, "%g reported for %g", result->energy,
           energy);
    return energy;
}

TEST(tiny_pictures_match_brute_force)
{
    for (int round = 0; begin_round(round, 600); round++) {
        sample given = random_sample((int)between(2, 3), 3, (int)between(2, 5));
        if (pow(given.levels, (double)given.pixels) > 20000)
            continue;
        given.asked.prior = (hpgc_prior)between(HPGC_PRIOR_TV, HPGC_PRIOR_TRUNCATED_QUADRATIC);
        if (given.asked.prior >= HPGC_PRIOR_TRUNCATED_LINEAR) {
            given.asked.truncation = (double)between(1, 4);
            given.asked.method = chance(50) ? HPGC_METHOD_EXHAUSTIVE : HPGC_METHOD_AUTO;
        }
        hpgc_denoised result;
        const double energy = solve(&given, &result), least = least_energy(&given);
        EXPECT(result.exact || (given.asked.truncation > 0 && !given.asked.method), "not exact");
        EXPECT(result.exact ? energy == least
                            : energy <= energy_of(&given, given.values) || given.asked.holes.data,
               "%g, but the least is %g", energy, least);
    }
}

TEST(binary_pictures_get_the_most_probable_one)
{
    for (int round = 0; begin_round(round, 300); round++) {
        sample given = random_sample(2, 3, 2);
        given.holes[given.pixels - 1] = false; /* so that both values are known */
        given.asked.noise = HPGC_NOISE_FLIPS;
        given.asked.flip = (double)between(1, 49) / 100;
        given.asked.smoothness = (double)between(1, 300) / 100;
        hpgc_denoised result;
        const double energy = solve(&given, &result), least = least_energy(&given);
        EXPECT(result.cuts == 1 && fabs(energy - least) < 1e-5, "%g, but the least is %g", energy,
               least);
    }
}

TEST(bisection_matches_the_exact_labelling)
{
    for (int round = 0; begin_round(round, 60); round++) {
        const sample given = random_sample((int)between(2, 3), round % 20 ? 40 : 220,
                                           (int)between(2, round % 20 ? 70 : 9));
        hpgc_denoised result;
        const double energy = solve(&given, &result);
        double *unary = scratch(given.pixels * given.levels, sizeof *unary);
        for (int64_t i = 0; i < given.pixels * given.levels; i++)
            unary[i] = data_cost(&given, i / given.levels, (int)(i % given.levels));
        const hpgc_array weight = {&result.smoothness, HPGC_FLOAT64, (ptrdiff_t[]){0, 0, 0}};
        hpgc_model model = {given.levels,
                            {given.image.dimensions, {0}, 2 * given.image.dimensions},
                            .unary = {unary, HPGC_FLOAT64},
                            .smoothness = HPGC_LINEAR,
                            .weights = (hpgc_array[]){weight, weight, weight}};
        memcpy(model.lattice.shape, given.image.shape, sizeof given.image.shape);
        hpgc_labelling best;
        SUCCEEDS(hpgc_label(&model, &(hpgc_search){HPGC_METHOD_EXACT}, NULL, NULL, &best));
        EXPECT(energy == best.energy.real, "%g, but the least is %g", energy, best.energy.real);
        EXPECT(result.cuts == (int)ceil(log2(given.levels)), "%d cuts", (int)result.cuts);
    }
}

TEST(every_stencil_depth_and_spacing_matches_descent)
{
    for (int round = 0; begin_round(round, 60); round++) {
        sample given = random_sample((int)between(2, 3), 9, (int)between(2, 1500));
        given.holes[given.pixels - 1] = false; /* so that the greatest level is known */
        given.asked.neighbours = chance(30) ? 0 : given.image.dimensions == 2 ? 8 : 26;
        given.image.spacing[0] = (double)between(1, 3);
        uint16_t *clean = scratch(given.pixels, sizeof *clean);
        const hpgc_options options = random_options();
        hpgc_denoised bisected, descended;
        SUCCEEDS(hpgc_denoise(&given.image, &given.asked, &options, clean, &bisected));
        given.asked.method = HPGC_METHOD_DESCENT;
        given.asked.levels = given.levels;
        SUCCEEDS(hpgc_denoise(&given.image, &given.asked, NULL, clean, &descended));
        EXPECT(bisected.energy == descended.energy, "%g and %g", bisected.energy, descended.energy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_pictures_match_brute_force),
        cmocka_unit_test(binary_pictures_get_the_most_probable_one),
        cmocka_unit_test(bisection_matches_the_exact_labelling),
        cmocka_unit_test(every_stencil_depth_and_spacing_matches_descent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
