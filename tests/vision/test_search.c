/* The Chan-Vese and colour priors, against trying every mask or every hypothesis. */
#include "tests/support/harness.h"
#include "tests/support/ledger.h"
#include "vision/segment_search.h"

typedef struct scene {
    hpgc_image picture;
    hpgc_segmenter asked;
    uint8_t *values, *seeds;
    int64_t height, width, pixels;
} scene;

/* A bright middle in noise, with black and white in it so that values are levels. */
static scene any_scene(int64_t height, int64_t width, int channels)
{
    const int64_t pixels = height * width, noise = between(20, 255);
    scene made = {
        .values = scratch(pixels, (size_t)channels), scratch(pixels, 1), height, width, pixels};
    for (int64_t i = 0; i < pixels * channels; i++) {
        const int64_t x = i / channels % width, y = i / channels / width;
        const bool middle = 3 * x / width == 1 && 3 * y / height == 1;
        made.values[i] = (uint8_t)(middle ? 255 - between(0, noise) : between(0, noise));
    }
    made.values[0] = 0;
    made.values[pixels * channels - 1] = 255;
    made.picture = (hpgc_image){.dimensions = 2,
                                .shape = {height, width},
                                .channels = channels,
                                .values = {made.values, HPGC_UINT8}};
    made.asked.seeds = (hpgc_array){made.seeds, HPGC_UINT8};
    return made;
}

static void open_task(segmentation *task, run *call, const scene *given)
{
    SUCCEEDS(hpgc_segmentation_check(task, &given->picture, &given->asked));
    SUCCEEDS(hpgc_run_begin(call, NULL, 1 << 20));
    task->call = call;
    SUCCEEDS(hpgc_segmentation_open(task));
}

static int64_t boundary_of(const scene *given, const hpgc_tree *tree, unsigned mask)
{
    const int neighbours = tree->lattice.neighbours, half = neighbours / 2;
    int64_t cost = 0;
    for (int64_t v = 0; v < given->pixels; v++)
        for (int d = 0; d < half; d++) {
            const int64_t x = v % given->width + step_of(neighbours, half + d, X);
            const int64_t y = v / given->width + step_of(neighbours, half + d, Y);
            if (x >= 0 && x < given->width && y < given->height &&
                (mask >> v ^ mask >> (y * given->width + x)) & 1)
                cost += tree->arcs[d * given->pixels + v];
        }
    return cost;
}

/* The least squares of one side of a mask, and the lowest level that has them. */
static int64_t squares_of(const scene *given, unsigned side, int64_t *level)
{
    int64_t moments[3] = {0}, least = INT64_MAX;
    for (int64_t v = 0; v < given->pixels; v++)
        for (int64_t i = 0, power = side >> v & 1; i < 3; power *= given->values[v], i++)
            moments[i] += power;
    for (int64_t c = 0; c < LEVELS; c++) {
        const int64_t squares = moments[2] - 2 * c * moments[1] + c * c * moments[0];
        *level = squares < least ? c : *level;
        least = lesser(least, squares);
    }
    return least;
}

static hpgc_searched try_all_masks(const scene *given, const chan_vese *prior)
{
    hpgc_searched best = {.energy = INT64_MAX};
    for (unsigned mask = 0; mask < 1U << given->pixels; mask++) {
        bool allowed = true;
        for (int64_t v = 0; v < given->pixels; v++)
            allowed &= !given->seeds[v] || given->seeds[v] - 1U == (mask >> v & 1);
        int64_t b = 0, f = 0;
        const int64_t energy =
            prior->gain * (squares_of(given, ~mask, &b) + squares_of(given, mask, &f)) +
            boundary_of(given, &prior->planted.tree, mask);
        if (allowed &&
            (energy < best.energy || (energy == best.energy && LEVELS * b + f < best.best.first)))
            best = (hpgc_searched){{LEVELS * b + f}, energy};
    }
    return best;
}

TEST(chan_vese_equals_trying_every_mask_and_pair_of_levels)
{
    static const double SMOOTHNESSES[] = {0, 1e-5, 0.003, 0.02, 0.2, 30};
    for (int round = 0; begin_round(round, 150); round++) {
        scene given = any_scene(between(1, 3), between(2, 4), 1);
        given.asked.method = HPGC_SEGMENT_CHAN_VESE;
        given.asked.smoothness = ONE_OF(SMOOTHNESSES);
        given.asked.neighbours = chance(50) ? 4 : 8;
        given.asked.sigma = chance(30) ? 80 : 0;
        for (int i = chance(40) ? 3 : 0; i; i--)
            given.seeds[between(0, given.pixels - 1)] = (uint8_t)between(0, 2);
        run call;
        segmentation task;
        chan_vese prior;
        hpgc_searched found;
        open_task(&task, &call, &given);
        SUCCEEDS(hpgc_chan_vese_open(&prior, &task));
        SUCCEEDS(hpgc_search_planted(&prior.planted, &task, &found));
        const hpgc_searched best = try_all_masks(&given, &prior);
        hpgc_chan_vese_close(&prior);
        hpgc_segmentation_close(&task);
        hpgc_run_end(&call);
        EXPECT(found.energy == best.energy && found.best.first == best.best.first, "not the best");
        EXPECT(found.exact && found.hypotheses == 65536, "some hypotheses are missing");
    }
}

static hpgc_searched try_all_leaves(prior_tree planted, segmentation *task)
{
    hpgc_searched best = {.energy = INT64_MAX}, one;
    for (int64_t w = 0, count = planted.tree.root.count; w < count; w++) {
        planted.tree.root = (hpgc_branch){w, 1};
        SUCCEEDS(hpgc_search_planted(&planted, task, &one));
        best = one.energy < best.energy ? one : best;
    }
    return best;
}

static scene boxed_scene(void)
{
    static const int64_t BOX[] = {2, 2, 11, 14};
    scene given = any_scene(15, 18, chance(70) ? 3 : 1);
    given.asked.method = HPGC_SEGMENT_COLOUR_SEARCH;
    given.asked.box = BOX;
    given.asked.smoothness = (double)between(1, 10);
    given.seeds[7 * 18 + 9] = chance(30) ? HPGC_OBJECT : HPGC_UNMARKED;
    return given;
}

TEST(the_colour_prior_equals_trying_every_hypothesis)
{
    for (int round = 0; begin_round(round, 20); round++) {
        const scene given = boxed_scene();
        run call;
        segmentation task;
        grabcut plain;
        mixture mixtures[2] = {0};
        colour_prior prior;
        hpgc_searched found;
        open_task(&task, &call, &given);
        SUCCEEDS(hpgc_grabcut_learn(&plain, &task, mixtures, &(cut_terms){0}));
        SUCCEEDS(hpgc_colour_prior_open(&prior, &plain, (int)between(1, 9)));
        SUCCEEDS(hpgc_search_planted(&prior.planted, &plain.coarse, &found));
        const hpgc_searched best = try_all_leaves(prior.planted, &plain.coarse);
        hpgc_colour_prior_close(&prior);
        hpgc_grabcut_close(&plain);
        hpgc_segmentation_close(&task);
        hpgc_run_end(&call);
        EXPECT(found.energy == best.energy && found.best.first == best.best.first, "not the best");
    }
}

TEST(each_allocation_may_fail)
{
    for (int round = 0; begin_round(round, 2); round++) {
        scene given = boxed_scene();
        given.asked.method = round % 2 ? HPGC_SEGMENT_CHAN_VESE : HPGC_SEGMENT_COLOUR_SEARCH;
        hpgc_status status = HPGC_NO_MEMORY;
        for (int64_t failing = 1; status == HPGC_NO_MEMORY; failing++) {
            ledger books = {.failing = failing};
            const hpgc_options options = {.allocator = allocator_of(&books)};
            status = hpgc_segment(&given.picture, &given.asked, &options, scratch(given.pixels, 1),
                                  NULL);
            EXPECT(!books.held, "memory is lost");
        }
        SUCCEEDS(status);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chan_vese_equals_trying_every_mask_and_pair_of_levels),
        cmocka_unit_test(the_colour_prior_equals_trying_every_hypothesis),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
