/* Stereo through the C API: the same bytes however it runs, and clean failures. */
#include <math.h>
#include <string.h>

#include "tests/support/harness.h"

typedef struct pair {
    hpgc_image left, right;
    int64_t pixels;
} pair;

/* Random dots, which the right picture shows `shift` pixels further left. */
static pair dots(int64_t height, int64_t width, int channels, int shift)
{
    const int64_t row = width * channels;
    uint8_t *left = scratch(height * row, 1), *right = scratch(height * row, 1);
    for (int64_t i = 0; i < height * row; i++)
        left[i] = (uint8_t)between(0, 255);
    for (int64_t i = 0; i < height * row; i++)
        right[i] = left[i / row * row + clamp(i % row / channels + shift, 0, width - 1) * channels +
                        i % channels];
    return (pair){{2, {height, width}, channels, {left, HPGC_UINT8}},
                  {2, {height, width}, channels, {right, HPGC_UINT8}},
                  height * width};
}

static hpgc_status match(const pair *both, hpgc_matching matching, hpgc_options options,
                         float *disparity)
{
    return hpgc_stereo(&both->left, &both->right, &matching, &options, disparity, NULL, NULL);
}

TEST(gives_the_same_bytes_at_every_thread_count_and_simd_level)
{
    for (int round = 0; begin_round(round, 60); round++) {
        const int64_t least = round % 10 ? 1 : 100, most = chance(30) ? 3 : 30;
        const pair both =
            dots(least + between(0, most), least + between(0, most), chance(50) ? 1 : 3, 2);
        const hpgc_matching matching = {(int)between(1, least > 1 ? 6 : 40),
                                        (int)between(-40, 40) * chance(50),
                                        between(0, HPGC_STEREO_SAD),
                                        between(0, HPGC_COST_AD_CENSUS),
                                        .window = chance(50) ? 0 : (int)between(0, 20) * 2 + 1,
                                        .search.cycles = 1,
                                        .occlusions = between(0, HPGC_OCCLUSIONS_MARK),
                                        .median = between(0, HPGC_TOGGLE_YES),
                                        .subpixel = between(0, HPGC_TOGGLE_YES)};
        float *first = scratch(both.pixels, sizeof(float)),
              *other = scratch(both.pixels, sizeof(float));
        SUCCEEDS(match(&both, matching, (hpgc_options){1}, first));
        for (int64_t i = 0; i < both.pixels; i++) {
            const float label = first[i] - (float)matching.min_disparity;
            EXPECT(isnan(label) ? matching.occlusions == HPGC_OCCLUSIONS_MARK
                                : label >= 0 && label <= (float)matching.disparities - 1,
                   "a disparity of %g", first[i]);
        }
        for (hpgc_simd simd = HPGC_SIMD_BASELINE; hpgc_simd_name(simd); simd++) {
            if (!hpgc_simd_available(simd))
                continue;
            SUCCEEDS(
                match(&both, matching, (hpgc_options){(int)between(2, 8), .simd = simd}, other));
            assert_memory_equal(first, other, (size_t)both.pixels * sizeof(float));
        }
    }
}

TEST(every_cost_finds_a_shift_of_either_sign)
{
    for (int round = 0; begin_round(round, 24); round++) {
        const int shift = (int)between(-9, 9);
        const pair both = dots(20, 70, 3, shift);
        float *disparity = scratch(both.pixels, sizeof(float));
        const hpgc_matching matching = {21, -10, round % 2 ? HPGC_STEREO_SAD : HPGC_STEREO_ACCURATE,
                                        1 + round / 2 % HPGC_COST_AD_CENSUS};
        SUCCEEDS(match(&both, matching, (hpgc_options){0}, disparity));
        for (int x = 15; x < 55; x++)
            EXPECT(fabsf(disparity[10 * 70 + x] - (float)shift) <= 0.5f, "%g for %d",
                   disparity[10 * 70 + x], shift);
    }
}

static bool cancel(void *context, const hpgc_progress *progress)
{
    (void)context;
    (void)progress;
    return true;
}

TEST(bad_input_is_named)
{
    begin_round(0, 1);
    const pair both = dots(4, 5, 1, 0);
    const hpgc_options usual = {0};
    float out[20], values[20] = {[7] = NAN};
    FAILS(match(&both, (hpgc_matching){0}, usual, out), HPGC_INVALID, "disparities");
    FAILS(match(&both, (hpgc_matching){4097}, usual, out), HPGC_INVALID, "4096");
    FAILS(match(&both, (hpgc_matching){4, .window = 4}, usual, out), HPGC_INVALID, "odd");
    FAILS(match(&both, (hpgc_matching){4, .weight = -1}, usual, out), HPGC_INVALID, "weight");
    FAILS(match(&both, (hpgc_matching){4}, usual, NULL), HPGC_INVALID, "NULL");
    FAILS(match(&both, (hpgc_matching){4}, (hpgc_options){.memory_limit = 99}, out), HPGC_NO_MEMORY,
          "limit");
    FAILS(match(&both, (hpgc_matching){4}, (hpgc_options){.progress = cancel}, out), HPGC_CANCELLED,
          "");
    pair odd = both;
    odd.right.values = (hpgc_array){values, HPGC_FLOAT32};
    FAILS(match(&odd, (hpgc_matching){4}, usual, out), HPGC_INVALID, "right picture has a NaN");
    odd.right.shape[1] = 4;
    FAILS(match(&odd, (hpgc_matching){4}, usual, out), HPGC_INVALID, "is 5x4, but");
    odd.left.channels = 4;
    FAILS(match(&odd, (hpgc_matching){4}, usual, out), HPGC_INVALID, "alpha");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_same_bytes_at_every_thread_count_and_simd_level),
        cmocka_unit_test(every_cost_finds_a_shift_of_either_sign),
        cmocka_unit_test(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
