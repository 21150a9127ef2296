/* Branch-and-mincut on random trees, against a cut of every hypothesis by the trees' kernel. */
#include <string.h>

#include "kernels/geometry.h"
#include "tests/support/harness.h"

typedef struct family {
    hpgc_tree tree;
    int64_t pixels, edges, fan;
    int64_t *constants;
    int32_t *costs, *arcs; /* for each hypothesis; the background costs nothing */
} family;

static int split(void *context, const hpgc_branch *parent, hpgc_branch *children)
{
    const family *self = context;
    const int64_t parts = lesser(self->fan, parent->count);
    for (int64_t i = 0; i < parts; i++) {
        const int64_t start = share(parent->count, i, parts);
        children[i] =
            (hpgc_branch){parent->first + start, share(parent->count, i + 1, parts) - start};
    }
    return (int)parts;
}

static int32_t least_of(const int32_t *values, int64_t stride, const hpgc_branch *set)
{
    int64_t least = INT32_MAX;
    for (int64_t w = set->first; w < set->first + set->count; w++)
        least = lesser(least, values[w * stride]);
    return (int32_t)least;
}

static bool bound(void *context, const hpgc_branch *set, hpgc_bound *terms)
{
    const family *self = context;
    terms->constant = INT64_MAX;
    for (int64_t w = set->first; w < set->first + set->count; w++)
        terms->constant = lesser(terms->constant, self->constants[w]);
    terms->first = self->pixels;
    terms->end = 0;
    for (int64_t p = 0; p < self->pixels; p++) {
        const int32_t cost = least_of(self->costs + p, self->pixels, set);
        if (cost != terms->costs[p]) {
            terms->first = lesser(terms->first, p);
            terms->end = p + 1;
        }
        terms->costs[p] = cost;
    }
    for (int64_t e = 0; terms->arcs && e < self->edges; e++)
        terms->arcs[e] = least_of(self->arcs + e, self->edges, set);
    return true;
}

/* Each hypothesis is the last with some terms drawn afresh. */
static void draw(int32_t *values, int64_t length, int64_t count, int percent,
                 const int64_t range[2])
{
    for (int64_t i = 0; i < length * count; i++)
        values[i] = i < length || chance(percent) ? (int32_t)between(range[0], range[1])
                                                  : values[i - length];
}

static family *any_family(int64_t side, int64_t count)
{
    static const int NEIGHBOURS[] = {4, 8, 6, 26}, CHANGES[] = {0, 1, 5, 100};
    static const int64_t PEAKS[] = {1, 30, 3999, HPGC_MAX_PAIRWISE}, RATIOS[] = {1, 2, 127};
    const int neighbours = ONE_OF(NEIGHBOURS), flat = dimensions_of(neighbours) == 2;
    const hpgc_lattice lattice = {
        flat ? 2 : 3, {between(1, flat ? side : 3), between(1, side), flat ? 1 : 5}, neighbours};
    const int64_t pixels = lattice.shape[0] * lattice.shape[1] * lattice.shape[2];
    const int64_t peak = ONE_OF(PEAKS), cost = peak * ONE_OF(RATIOS);
    family *self = scratch(1, sizeof *self);
    *self = (family){{lattice,
                      {0, count},
                      self,
                      split,
                      bound,
                      .arcs_vary = chance(30),
                      .concurrent = chance(70),
                      .queue = chance(30) ? between(1, 4) : 0},
                     pixels,
                     pixels * neighbours / 2,
                     between(2, 5),
                     scratch(count, sizeof(int64_t))};
    self->costs = scratch(count * pixels, sizeof(int32_t));
    self->tree.arcs = self->arcs = scratch(count * self->edges, sizeof(int32_t));
    draw(self->costs, pixels, count, ONE_OF(CHANGES), (int64_t[]){-cost, cost});
    draw(self->arcs, self->edges, count, self->tree.arcs_vary ? 10 : 0, (int64_t[]){0, peak});
    for (int64_t w = 0; w < count; w++)
        self->constants[w] = between(-peak, peak);
    return self;
}

static int64_t cut_one(const family *self, int64_t w, uint8_t *labels)
{
    const hpgc_lattice *lattice = &self->tree.lattice;
    const int half = lattice->neighbours / 2, last = lattice->dimensions - 1;
    const int64_t size[AXES] = {lattice->shape[last], lattice->shape[last - 1], 1};
    hpgc_array arcs[MAX_NEIGHBOURS];
    for (int d = 0; d < half; d++) {
        const int32_t *forth = self->arcs + w * self->edges + d * self->pixels;
        const int64_t stride = clamp(stride_of(size, 2 * half, half + d), 0, self->pixels);
        int32_t *back = scratch(self->pixels, sizeof *back);
        memcpy(back + stride, forth, (size_t)(self->pixels - stride) * sizeof *back);
        arcs[half + d] = (hpgc_array){forth, HPGC_INT32};
        arcs[half - 1 - d] = (hpgc_array){back, HPGC_INT32};
    }
    const hpgc_grid grid = {
        *lattice, {self->costs + w * self->pixels, HPGC_INT32}, .arcs = arcs, .clip = true};
    hpgc_cut cut;
    SUCCEEDS(
        hpgc_cut_grid(&grid, &(hpgc_options){.scheduler = HPGC_SCHEDULER_SERIAL}, labels, &cut));
    return self->constants[w] + cut.flow;
}

static hpgc_searched try_all(const family *self, uint8_t *labels)
{
    hpgc_searched best = {.energy = INT64_MAX};
    for (int64_t w = 0; w < self->tree.root.count; w++) {
        const int64_t energy = cut_one(self, w, labels);
        if (energy < best.energy)
            best = (hpgc_searched){{w, 1}, energy};
    }
    cut_one(self, best.best.first, labels);
    return best;
}

TEST(the_search_equals_trying_all)
{
    for (int round = 0; begin_round(round, 400); round++) {
        family *self = any_family(chance(10) ? 70 : 20, between(1, 40));
        const hpgc_branch guess = {between(0, self->tree.root.count - 1), 1};
        self->tree.guess = chance(40) ? &guess : NULL;
        uint8_t *labels = scratch(self->pixels, 1), *wanted = scratch(self->pixels, 1);
        const hpgc_searched best = try_all(self, wanted);
        hpgc_searched found;
        SUCCEEDS(hpgc_branch_and_mincut(&self->tree, &(hpgc_options){(int)between(1, 4)}, labels,
                                        &found));
        EXPECT(found.energy == best.energy && found.best.first == best.best.first, "not the best");
        EXPECT(found.exact && !found.gap && found.hypotheses == self->tree.root.count, "not done");
        EXPECT(!memcmp(labels, wanted, (size_t)self->pixels), "another mask");
    }
}

TEST(a_time_limit_leaves_a_true_mask_and_gap)
{
    int stopped = 0;
    for (int round = 0; begin_round(round, 60); round++) {
        family *self = any_family(20, 30);
        self->tree.time_limit = 1e-9;
        uint8_t *labels = scratch(self->pixels, 1), *wanted = scratch(self->pixels, 1);
        hpgc_searched found;
        SUCCEEDS(hpgc_branch_and_mincut(&self->tree, NULL, labels, &found));
        EXPECT(found.energy - found.gap <= try_all(self, wanted).energy, "the gap is too small");
        EXPECT(found.energy == cut_one(self, found.best.first, wanted), "another energy");
        EXPECT(!memcmp(labels, wanted, (size_t)self->pixels), "another mask");
        stopped += !found.exact;
    }
    EXPECT(stopped, "the limit stopped nothing");
}

TEST(short_memory_means_fewer_searchers)
{
    begin_round(0, 1);
    family *self = any_family(70, 20);
    uint8_t *labels = scratch(self->pixels, 1);
    hpgc_searched alone, shared;
    self->tree.concurrent = true;
    SUCCEEDS(hpgc_branch_and_mincut(&self->tree, &(hpgc_options){1}, labels, &alone));
    const hpgc_options tight = {4, .memory_limit = alone.peak_bytes * 5 / 4};
    SUCCEEDS(hpgc_branch_and_mincut(&self->tree, &tight, labels, &shared));
    EXPECT(shared.exact && shared.energy == alone.energy, "another energy");
}

static bool pull_from_both_ends(void *context, const hpgc_branch *set, hpgc_bound *terms)
{
    (void)context, (void)set;
    terms->costs[0] = 3;
    terms->costs[terms->end - 1] = -4;
    return true;
}

TEST(a_path_too_long_for_narrow_lanes_is_cut_in_wide_ones)
{
    enum { LENGTH = 34000 };
    int32_t *arcs = scratch(LENGTH, 2 * sizeof *arcs);
    for (int i = 0; i < LENGTH; i++)
        arcs[i] = 5;
    const hpgc_tree tree = {{2, {1, LENGTH}, 4}, {0, 1}, NULL, split, pull_from_both_ends, arcs};
    hpgc_searched found;
    SUCCEEDS(hpgc_branch_and_mincut(&tree, NULL, scratch(LENGTH, 1), &found));
    EXPECT(found.exact && found.energy == -1, "the energy is wrong");
}

static int lose_a_child(void *context, const hpgc_branch *parent, hpgc_branch *children)
{
    return split(context, parent, children) - 1;
}

TEST(faults_of_the_tree_are_named)
{
    begin_round(0, 1);
    family *self = any_family(9, 20);
    uint8_t *labels = scratch(self->pixels, 1);
    self->fan = 4;
    self->tree.split = lose_a_child;
    FAILS(hpgc_branch_and_mincut(&self->tree, NULL, labels, NULL), HPGC_INVALID, "share out");
    memset(self->arcs, -1, (size_t)self->edges * sizeof *self->arcs);
    self->tree.lattice = (hpgc_lattice){2, {1, 2}, 4};
    FAILS(hpgc_branch_and_mincut(&self->tree, NULL, labels, NULL), HPGC_INVALID, "pairwise");
    self->tree.bound = NULL;
    FAILS(hpgc_branch_and_mincut(&self->tree, NULL, labels, NULL), HPGC_INVALID, "bound");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_equals_trying_all),
        cmocka_unit_test(a_time_limit_leaves_a_true_mask_and_gap),
        cmocka_unit_test(short_memory_means_fewer_searchers),
        cmocka_unit_test(a_path_too_long_for_narrow_lanes_is_cut_in_wide_ones),
        cmocka_unit_test(faults_of_the_tree_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
