/* Segmentation's terms, and its awkward inputs. */
#include <math.h>
#include <string.h>

#include "tests/support/harness.h"
#include "vision/segment_cut.h"

typedef struct scene {
    hpgc_image picture;
    int64_t pixels;
    int16_t *values;
    uint8_t *seeds;
} scene;

/* A bright block in noise, with seeds of `classes` strewn over it. */
static scene random_scene(int dimensions, int64_t side, int classes)
{
    scene made = {{dimensions, .channels = (int)between(1, 4)}, 1};
    for (int axis = 0; axis < dimensions; axis++) {
        made.pixels *= made.picture.shape[axis] = between(side / 2, side);
        made.picture.spacing[axis] = (double)between(1, 3);
    }
    made.values = scratch(made.pixels * made.picture.channels, sizeof *made.values);
    made.seeds = scratch(made.pixels, 1);
    for (int64_t i = 0; i < made.pixels * made.picture.channels; i++)
        made.values[i] = (int16_t)(between(-90, 90) + 150 * (i / 40 % 2));
    for (int64_t v = 0; v < made.pixels; v++)
        made.seeds[v] = (uint8_t)(v < classes ? v + 1 : chance(5) ? between(1, classes) : 0);
    made.picture.values = (hpgc_array){made.values, HPGC_INT16};
    return made;
}

/* Some slices of a volume, seen with one more at each end and nothing else. */
typedef struct slab {
    shading picture;
    const uint8_t *seeds;
    box own;
    int64_t first; /* voxel */
} slab;

static slab slab_of(const scene *whole, int index, int count)
{
    hpgc_image part = whole->picture;
    const int64_t depth = part.shape[0], slice = whole->pixels / depth;
    const int64_t low = share(depth, index, count), high = share(depth, index + 1, count);
    const int64_t start = greater(low - 1, 0);
    part.shape[0] = lesser(high + 1, depth) - start;
    part.values.data = whole->values + start * slice * part.channels;
    slab made = {.seeds = whole->seeds + start * slice, .first = low * slice};
    SUCCEEDS(hpgc_image_of(&part, "the slab", &made.picture.view));
    made.own = (box){{0, 0, low - start}, {part.shape[2], part.shape[1], high - start}};
    return made;
}

/* The excesses, and then each direction's edges. */
static int16_t *capacities_by_slabs(run *call, const scene *whole, int neighbours, int count)
{
    int16_t *planes = scratch((1 + neighbours / 2) * whole->pixels, sizeof *planes);
    int64_t *counts = scratch(hpgc_histogram_bins(whole->picture.channels), 2 * sizeof *counts);
    slab *slabs = scratch(count, sizeof *slabs);
    contrast_sums contrasts = {0};
    float least = INFINITY, greatest = -INFINITY;
    for (int i = 0; i < count; i++) {
        shading *seen = &slabs[i].picture;
        slabs[i] = slab_of(whole, i, count);
        SUCCEEDS(hpgc_image_range(call, &seen->view, &seen->least, &seen->greatest));
        least = fminf(least, seen->least);
        greatest = fmaxf(greatest, seen->greatest);
    }
    for (int i = count - 1; i >= 0; i--) {
        slab *part = &slabs[i];
        part->picture = (shading){part->picture.view, least, greatest};
        SUCCEEDS(hpgc_sum_contrasts(call, &part->picture, &part->own, &contrasts));
        SUCCEEDS(hpgc_count_seeds(call, &part->picture, part->seeds, &part->own, counts));
    }
    for (const slab *part = slabs; part < slabs + count; part++) {
        boundary edges = hpgc_boundary_of(&part->picture, neighbours);
        edges.beta = hpgc_beta_of(&contrasts);
        regional model = {HPGC_REGIONAL_HISTOGRAMS, 2, part->picture};
        SUCCEEDS(hpgc_weigh_histograms(call, &model, counts));
        const cut_terms terms = hpgc_terms_of(&edges, part->seeds, &model, &(hpgc_segmenter){0});
        capacities out = {part->own, planes + part->first};
        for (int d = 0; d < neighbours / 2; d++)
            out.arcs[d] = out.excess + (1 + d) * whole->pixels;
        SUCCEEDS(hpgc_write_capacities(call, &terms, &out));
        hpgc_regional_release(&model);
    }
    return planes;
}

TEST(slabs_give_the_capacities_and_the_labels_of_the_whole)
{
    for (int round = 0; begin_round(round, 30); round++) {
        const scene whole = random_scene(3, 14, 2);
        const int neighbours = chance(50) ? 6 : 26, half = neighbours / 2;
        const int64_t *shape = whole.picture.shape, size[AXES] = {shape[2], shape[1], shape[0]};
        run call;
        SUCCEEDS(hpgc_run_begin(&call, NULL, whole.pixels));
        const int16_t *once = capacities_by_slabs(&call, &whole, neighbours, 1);
        const int16_t *parts = capacities_by_slabs(&call, &whole, neighbours, (int)between(2, 7));
        hpgc_run_end(&call);
        assert_memory_equal(once, parts, (size_t)((1 + half) * whole.pixels) * sizeof *once);

        hpgc_array arcs[MAX_NEIGHBOURS];
        for (int d = 0; d < half; d++) {
            const int16_t *forth = parts + (1 + d) * whole.pixels;
            arcs[half + d] = (hpgc_array){forth, HPGC_INT16};
            arcs[half - 1 - d] =
                (hpgc_array){forth - stride_of(size, neighbours, half + d), HPGC_INT16};
        }
        const hpgc_grid grid = {{3, {shape[0], shape[1], shape[2]}, neighbours},
                                {parts, HPGC_INT16},
                                .arcs = arcs,
                                .clip = true};
        const hpgc_segmenter asked = {.seeds = {whole.seeds, HPGC_UINT8}, .neighbours = neighbours};
        uint8_t *cut = scratch(whole.pixels, 1), *segmented = scratch(whole.pixels, 1);
        SUCCEEDS(hpgc_cut_grid(&grid, NULL, cut, NULL));
        SUCCEEDS(hpgc_segment(&whole.picture, &asked, NULL, segmented, NULL));
        assert_memory_equal(cut, segmented, (size_t)whole.pixels);
    }
}

TEST(strokes_keep_a_certified_flow_under_every_scheduler)
{
    for (int round = 0; begin_round(round, 24); round++) {
        const int dimensions = (int)between(2, 3);
        const scene given = random_scene(dimensions, dimensions == 2 ? 40 : 10, 2);
        const hpgc_options options = {.scheduler = (hpgc_scheduler)(round % 4), .verify = true};
        const hpgc_segmenter asked = {.seeds = {given.seeds, HPGC_UINT8}, .smoothness = 2};
        uint8_t *labels = scratch(given.pixels, 1);
        hpgc_scribbler *scribbler;
        SUCCEEDS(hpgc_scribbler_create(&given.picture, &asked, &options, &scribbler));
        FAILS(hpgc_scribbler_paint(scribbler, &given.pixels, 1, 1), HPGC_INVALID, "pixel");
        for (int stroke = 0; stroke < 10; stroke++) {
            const int64_t pixel = between(0, given.pixels - 1);
            const int seed = (int)between(0, 2);
            SUCCEEDS(hpgc_scribbler_paint(scribbler, &pixel, 1, seed));
            SUCCEEDS(hpgc_scribbler_solve(scribbler, &options, labels, NULL));
            EXPECT(!seed || labels[pixel] == seed - 1, "the stroke was ignored");
        }
        hpgc_scribbler_free(scribbler);
    }
}

TEST(flat_colour_with_few_seeds_has_finite_costs)
{
    const uint8_t seeds[81] = {HPGC_BACKGROUND, HPGC_OBJECT, HPGC_OBJECT};
    uint8_t colours[81 * 3], labels[81];
    const hpgc_image picture = {2, {9, 9}, 3, {colours, HPGC_UINT8}};
    for (int variant = 0; variant < 4; variant++) {
        for (int i = 0; i < 81 * 3; i++)
            colours[i] = (uint8_t)(variant / 2 * (i / 3) * 37);
        const hpgc_segmenter asked = {variant % 2 ? HPGC_SEGMENT_CUT : HPGC_SEGMENT_GRABCUT,
                                      {seeds, HPGC_UINT8}};
        hpgc_segmented result;
        SUCCEEDS(hpgc_segment(&picture, &asked, NULL, labels, &result));
        assert_true(isfinite(result.energy) && !labels[0] && labels[1] && labels[2]);
    }
}

TEST(thinning_loses_no_stroke)
{
    enum { SIDE = 40, FACTOR = 4 };
    uint8_t seeds[SIDE][SIDE] = {[9][9] = HPGC_BACKGROUND, [30][21] = HPGC_OBJECT};
    const hpgc_image picture = {2, {SIDE, SIDE}, 1, {seeds, HPGC_UINT8}};
    segmentation task, coarse;
    run call;
    SUCCEEDS(hpgc_segmentation_check(&task, &picture, &(hpgc_segmenter){.seeds = picture.values}));
    SUCCEEDS(hpgc_run_begin(&call, NULL, 1));
    task.call = &call;
    SUCCEEDS(hpgc_segmentation_open(&task));
    SUCCEEDS(hpgc_coarsen(&task, 1, FACTOR, &coarse));
    assert_true(coarse.seeded[HPGC_BACKGROUND] == 1 && coarse.seeded[HPGC_OBJECT] == 1);
    hpgc_segmentation_close(&coarse);
    hpgc_segmentation_close(&task);
    hpgc_run_end(&call);
}

TEST(an_empty_class_is_named)
{
    uint8_t values[81] = {0}, labels[81];
    const hpgc_image picture = {2, {9, 9}, 1, {values, HPGC_UINT8}};
    const hpgc_segmenter whole = {.box = (int64_t[]){0, 0, 9, 9}};
    const hpgc_segmenter none = {.box = (int64_t[]){2, 2, 0, 3}};
    FAILS(hpgc_segment(&picture, &whole, NULL, labels, NULL), HPGC_INVALID, "background class");
    FAILS(hpgc_segment(&picture, &none, NULL, labels, NULL), HPGC_INVALID, "object class");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_colour_with_few_seeds_has_finite_costs),
        cmocka_unit_test(thinning_loses_no_stroke),
        cmocka_unit_test(an_empty_class_is_named),
        cmocka_unit_test(slabs_give_the_capacities_and_the_labels_of_the_whole),
        cmocka_unit_test(strokes_keep_a_certified_flow_under_every_scheduler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
