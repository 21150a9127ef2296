/* Pictorial structures through the C API: the same bytes however it runs, and clean failures. */
#include <string.h>

#include "tests/support/harness.h"

enum { PARTS = 12 };

/* A few overlapping blocks. */
static hpgc_image blocks(int64_t height, int64_t width)
{
    uint8_t *pixels = scratch(height * width, 1);
    for (int block = 0; block < 4; block++) {
        const int64_t left = between(1, width - 1), top = between(0, height - 1);
        const int64_t length = between(1, width - left), bottom = between(top, height - 1);
        for (int64_t y = top; y <= bottom; y++)
            memset(pixels + y * width + left, 255, (size_t)length);
    }
    return (hpgc_image){2, {height, width}, 1, {pixels, HPGC_UINT8}};
}

TEST(gives_the_same_bytes_at_every_thread_count_and_simd_level)
{
    for (int round = 0; begin_round(round, 20); round++) {
        const hpgc_image mask = blocks(between(1, 39), between(2, 60));
        const hpgc_figure *figure = hpgc_figure_named(chance(50) ? "human" : "horse");
        const hpgc_posing posing = {{chance(50) ? 0 : 1, (int)between(1, 9), (int)between(1, 3)},
                                    .refine = (int)between(0, 1)};
        const size_t bytes = PARTS * sizeof(hpgc_placement);
        void *first = scratch(1, bytes), *other = scratch(1, bytes);
        const hpgc_options plain = {.threads = 1, .simd = HPGC_SIMD_BASELINE};
        SUCCEEDS(hpgc_pose(&mask, figure, &posing, &plain, first, NULL));
        SUCCEEDS(hpgc_pose(&mask, figure, &posing, &(hpgc_options){.threads = 3}, other, NULL));
        assert_memory_equal(first, other, bytes);
        SUCCEEDS(hpgc_draw_pose(&mask, first, figure->count, NULL,
                                scratch(mask.shape[0] * mask.shape[1], 3)));
    }
}

TEST(bad_input_is_named)
{
    begin_round(0, 1);
    const hpgc_image mask = blocks(20, 20);
    const hpgc_figure *human = hpgc_figure_named("human");
    hpgc_placement out[PARTS];
    FAILS(hpgc_pose(&mask, hpgc_figure_named("cat"), NULL, NULL, out, NULL), HPGC_INVALID, "parts");
    FAILS(hpgc_pose(&mask, human, NULL, NULL, NULL, NULL), HPGC_INVALID, "NULL");
    FAILS(hpgc_pose(&mask, human, &(hpgc_posing){{-1}}, NULL, out, NULL), HPGC_INVALID, "step");
    FAILS(hpgc_pose(&mask, human, &(hpgc_posing){{1e-5}}, NULL, out, NULL), HPGC_TOO_LARGE, "fine");
    FAILS(hpgc_pose_from_costs(&mask.values, 2, 2, human, &(hpgc_pose_grid){.scales = 2}, NULL, out,
                               NULL),
          HPGC_INVALID, "2 scales");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_same_bytes_at_every_thread_count_and_simd_level),
        cmocka_unit_test(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
