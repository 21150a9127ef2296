/* The shape prior, against Dinic's algorithm on every hypothesis and on every set of them. */
#include "tests/support/model.h"
#include "vision/shapes_search.h"

enum { EXAMPLES = 3, SIDE = 14, WIDTH = 23, HEIGHT = 15, PIXELS = WIDTH * HEIGHT };

static hpgc_image grey(const uint8_t *values, int64_t height, int64_t width)
{
    return (hpgc_image){
        .dimensions = 2, .shape = {height, width}, .channels = 1, .values = {values, HPGC_UINT8}};
}

/* Each is two bars that cross. */
static hpgc_shapes *random_shapes(hpgc_shape_range range)
{
    hpgc_image examples[EXAMPLES];
    for (int i = 0; i < EXAMPLES; i++) {
        uint8_t *mask = scratch((int64_t)SIDE * SIDE, 1);
        const int64_t left = between(1, 8), top = between(1, 7), length = between(9, 13);
        for (int y = 1; y < 12; y++)
            for (int x = 1; x < length; x++)
                mask[y * SIDE + x] = (x >= left && x < left + 4) || (y >= top && y < top + 4);
        examples[i] = grey(mask, SIDE, SIDE);
    }
    hpgc_shapes *shapes;
    SUCCEEDS(hpgc_shapes_create(examples, EXAMPLES, &range, NULL, &shapes));
    return shapes;
}

typedef struct exhaustion {
    const hpgc_tree *tree;
    model graph;
    int64_t leaves, energy, index;
    const uint8_t *labels;
} exhaustion;

static model graph_of(const hpgc_tree *tree)
{
    static const int STEPS[2][4][2] = {{{1, 0}, {0, 1}}, {{1, 0}, {-1, 1}, {0, 1}, {1, 1}}};
    const int half = tree->lattice.neighbours / 2;
    model graph = empty_model(PIXELS, HPGC_INT64);
    for (int d = 0; d < half; d++)
        for (int v = 0; v < PIXELS; v++) {
            const int *step = STEPS[half == 4][d], x = v % WIDTH + step[0], y = v / WIDTH + step[1];
            const int32_t arc = tree->arcs[d * PIXELS + v];
            if (x >= 0 && x < WIDTH && y < HEIGHT)
                join(&graph, v, y * WIDTH + x, arc, arc);
        }
    return graph;
}

static int64_t cut_bound(exhaustion *self, const hpgc_branch *set, const uint8_t **labels)
{
    int32_t costs[PIXELS];
    hpgc_bound terms = {.costs = costs};
    EXPECT(self->tree->bound(self->tree->context, set, &terms), "no bound");
    for (int v = 0; v < PIXELS; v++) {
        self->graph.source[v] = (cost)greater(costs[v], 0);
        self->graph.sink[v] = (cost)greater(-costs[v], 0);
        terms.constant += lesser(costs[v], 0);
    }
    const answer right = solve_by_dinic(&self->graph);
    *labels = right.smallest;
    return terms.constant + (int64_t)right.minimum;
}

/* Returns the set's least energy. */
// NOLINTNEXTLINE(misc-no-recursion)
static int64_t exhaust(exhaustion *self, const hpgc_branch *set)
{
    const hpgc_tree *tree = self->tree;
    const uint8_t *labels;
    const int64_t bound = cut_bound(self, set, &labels);
    int64_t least = bound;
    if (set->count > 1) {
        hpgc_branch parts[HPGC_MAX_CHILDREN];
        EXPECT(tree->split(tree->context, set, parts) == 2, "not halved");
        EXPECT(lesser(parts[0].first, parts[1].first) == set->first, "the first index is lost");
        least = lesser(exhaust(self, &parts[0]), exhaust(self, &parts[1]));
    } else if (self->leaves++ == 0 || bound < self->energy ||
               (bound == self->energy && set->first < self->index)) {
        *self = (exhaustion){tree, self->graph, self->leaves, bound, set->first, labels};
    }
    EXPECT(bound <= least, "a bound is above its set's least energy");
    EXPECT(tree->estimate(tree->context, set) <= least, "an estimate is too high");
    return least;
}

static void check_search(const hpgc_image *picture, const hpgc_segmenter *asked)
{
    run call;
    segmentation task;
    shape_search prior;
    SUCCEEDS(hpgc_segmentation_check(&task, picture, asked));
    SUCCEEDS(hpgc_run_begin(&call, NULL, PIXELS));
    task.call = &call;
    SUCCEEDS(hpgc_segmentation_open(&task));
    SUCCEEDS(hpgc_shape_search_open(&prior, &task));
    const hpgc_tree *tree = &prior.planted.tree;
    exhaustion all = {tree, graph_of(tree)};
    exhaust(&all, &tree->root);
    const double energy = (double)all.energy / prior.planted.unit;
    hpgc_shape_search_close(&prior);
    hpgc_segmentation_close(&task);
    hpgc_run_end(&call);
    for (int threads = 1; threads <= 4; threads++) {
        uint8_t labels[PIXELS];
        hpgc_segmented found;
        const hpgc_options options = {threads, .simd = threads == 2 ? HPGC_SIMD_BASELINE : 0};
        SUCCEEDS(hpgc_segment(picture, asked, &options, labels, &found));
        EXPECT(found.exact && found.hypotheses == all.leaves, "not all hypotheses are covered");
        EXPECT(found.energy == energy && found.hypothesis == all.index, "%g, not %g", found.energy,
               energy);
        expect_labels(labels, all.labels, PIXELS);
    }
}

TEST(the_search_equals_trying_every_hypothesis)
{
    for (int round = 0; begin_round(round, 4); round++) {
        const hpgc_shape_range ranges[] = {{1, 1, -1}, {1, 1.05, -1, true}, {1.1, 1.1, 6, true}};
        hpgc_shapes *shapes = random_shapes(ranges[round % 3]);
        uint8_t values[PIXELS], seeds[PIXELS] = {0};
        const hpgc_placed_shape hidden = {0, chance(50), 1, 0, (double)between(6, 16), 7};
        SUCCEEDS(hpgc_shapes_draw(shapes, &hidden, HEIGHT, WIDTH, values));
        for (int v = 0; v < PIXELS; v++) { /* in every fourth round, many hypotheses tie */
            values[v] =
                (uint8_t)(round % 4 == 3 ? v == 0 : values[v] * between(0, 80) + between(0, 170));
            seeds[v] = (uint8_t)(round % 4 == 1 && chance(3) ? between(1, 2) : 0);
        }
        const hpgc_image picture = grey(values, HEIGHT, WIDTH);
        check_search(&picture, &(hpgc_segmenter){.seeds = {seeds, HPGC_UINT8},
                                                 .neighbours = chance(50) ? 4 : 8,
                                                 .shapes = shapes});
        hpgc_shapes_free(shapes);
    }
}

TEST(every_kernel_sums_as_a_plain_loop_does)
{
    enum { STRIDE = 100, ROWS = 3, REACH = 500, MARKS = REACH + ROWS * STRIDE };
    run call;
    SUCCEEDS(hpgc_run_plan(&call, NULL, 1));
    for (int round = 0; begin_round(round, 10); round++) {
        stamp pattern = {.weights = {(int16_t)between(0, INT16_MAX), INT16_MAX}};
        uint8_t marks[MARKS];
        int32_t right[STAMP_LANES] = {0}, best[STAMP_LANES];
        for (int i = 0; i < MARKS; i++)
            marks[i] = (uint8_t)(round ? between(0, FULL_MARK) : FULL_MARK);
        for (int i = 0; i < 2 * SAMPLES; i++)
            pattern.offsets[i] = (int32_t)between(0, REACH);
        for (int at = 0; at < ROWS * STAMP_LANES; at++) {
            const int x = at % STAMP_LANES, y = at / STAMP_LANES;
            int32_t sum = 0;
            for (int i = 0; i < 2 * SAMPLES; i++)
                sum += pattern.weights[i / SAMPLES] * marks[y * STRIDE + x + pattern.offsets[i]];
            right[x] = (int32_t)greater(right[x], sum);
        }
        for (const stamp_kernel *const *kernel = hpgc_stamp_kernels; *kernel; kernel++)
            if ((*kernel)->simd <= call.options.simd) {
                (*kernel)->score(&pattern, marks, STRIDE, ROWS, best);
                assert_memory_equal(best, right, sizeof right);
            }
    }
}

TEST(wrong_requests_are_refused)
{
    uint8_t values[PIXELS] = {0}, labels[PIXELS];
    const hpgc_image black = grey(values, HEIGHT, WIDTH), small = grey(values, 4, 4);
    hpgc_shapes *shapes = random_shapes((hpgc_shape_range){0});
    FAILS(hpgc_shapes_create(&black, 0, NULL, NULL, &shapes), HPGC_INVALID, "no example");
    FAILS(hpgc_shapes_create(&black, 1, NULL, NULL, &shapes), HPGC_INVALID, "example 0 is empty");
    FAILS(hpgc_shapes_create(&black, HPGC_MAX_EXAMPLES + 1, NULL, NULL, &shapes), HPGC_TOO_LARGE,
          "4096");
    FAILS(hpgc_shapes_create(&black, 1, &(hpgc_shape_range){2, 1}, NULL, &shapes), HPGC_INVALID,
          "least scale");
    FAILS(hpgc_segment(&small, &(hpgc_segmenter){.shapes = shapes}, NULL, labels, NULL),
          HPGC_INVALID, "larger than the picture");
    FAILS(hpgc_segment(&black, &(hpgc_segmenter){HPGC_SEGMENT_SHAPE}, NULL, labels, NULL),
          HPGC_INVALID, "needs example shapes");
    FAILS(hpgc_segment(&black, &(hpgc_segmenter){HPGC_SEGMENT_CHAN_VESE, .shapes = shapes}, NULL,
                       labels, NULL),
          HPGC_INVALID, "takes no shapes");
    FAILS(hpgc_shapes_draw(shapes, &(hpgc_placed_shape){EXAMPLES, .scale = 1}, 4, 4, labels),
          HPGC_INVALID, "no example 3");
    FAILS(hpgc_shapes_draw(shapes, &(hpgc_placed_shape){0}, 4, 4, labels), HPGC_INVALID, "scale 0");
    hpgc_shapes_free(shapes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_equals_trying_every_hypothesis),
        cmocka_unit_test(every_kernel_sums_as_a_plain_loop_does),
        cmocka_unit_test(wrong_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
