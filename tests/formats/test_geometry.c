/* Two inputs must agree in size and in place. */
#include <string.h>

#include "formats/picture.h"
#include "tests/support/harness.h"

static picture volume(int64_t width, double spacing, double origin)
{
    return (picture){.image.dimensions = 3,
                     .samples.shape = {5, 6, width, 1},
                     .placed = true,
                     .affine = {{spacing, 0, 0, origin}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

static bool agree(picture first, picture second)
{
    return hpgc_check_same_geometry(&first, &second) == HPGC_OK;
}

static void test_sizes(void **state)
{
    (void)state;
    assert_false(agree(volume(7, 1, 0), volume(8, 1, 0)));
    assert_non_null(strstr(hpgc_error_message(), "7x6x5 and 8x6x5"));
}

static void test_places(void **state)
{
    (void)state;
    assert_true(agree(volume(500, 0.7, 100.1), volume(500, 0.7F, 100.1F)));
    assert_false(agree(volume(500, 1, 0), volume(500, 1, 0.5)));
    assert_false(agree(volume(500, 1, 0), volume(500, 1.001, 0)));
    assert_false(agree(volume(500, 1, 0), volume(500, -1, 0)));
    picture nowhere = volume(500, 0, 0);
    nowhere.placed = false;
    assert_true(agree(volume(500, 2, 9), nowhere));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_sizes), cmocka_unit_test(test_places)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
