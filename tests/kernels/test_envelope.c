/* The inline convolutions, with a weight for each lane, against brute force. */
#define LANE_BITS  32
#define NEIGHBOURS 0

#include "kernels/envelope_lanes.h"
#include "tests/support/harness.h"

enum { LONGEST = 400 };

TEST(truncated_convolutions_equal_brute_force)
{
    static reals given[LONGEST], line[LONGEST], parabolic[LONGEST];
    for (int round = 0; begin_round(round, 300); round++) {
        const int length = (int)between(1, chance(80) ? 40 : LONGEST);
        const real cap = (real)(chance(50) ? between(0, 60) : 1 << 20);
        reals weight = {0};
        for (int i = 0; i < LANES; i++) {
            weight[i] = (real)between(0, 4);
            const int valley = (int)between(0, length - 1);
            for (int p = 0; p < length; p++)
                line[p][i] = given[p][i] = (real)(p == valley ? 0 : between(0, 1 << 20));
        }
        envelope_space space;
        arena sizing = {0};
        carve_envelope_space(&sizing, length, &space);
        carve_envelope_space(&(arena){scratch((int64_t)sizing.bytes, 1)}, length, &space);
        prepare_parabolas(&space, length, 1);
        convolve_potts(line, length, weight * cap);
        convolve_parabolas(line, parabolic, NULL, length, &weight, &space);
        convolve_cones(line, NULL, length, weight);
        for (int p = 0; p < length; p++) {
            reals linear = splat_real(INFINITY), quadratic = linear;
            for (int q = 0; q < length; q++) {
                const real x = fabsf((real)(p - q));
                linear = least(linear, given[q] + weight * fminf(x, cap));
                quadratic = least(quadratic, given[q] + weight * fminf(x * x, cap));
            }
            EXPECT(!any(line[p] != linear), "cones differ at %d", p);
            EXPECT(!any(parabolic[p] != quadratic), "parabolas differ at %d", p);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(truncated_convolutions_equal_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
