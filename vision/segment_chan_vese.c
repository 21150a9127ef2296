/*
 * The two-level model of Chan and Vese (2001), minimised globally:
 *
 *     E = smoothness * length + sum over the object of (I - f)^2 + sum elsewhere of (I - b)^2
 *
 * A branch is a rectangle of levels (b, f). The usual bound charges a pixel its distance to each
 * interval, and loses in proportion to their widths. But at the minimum f is the object's mean,
 * rounded, and for such an f from `low` to `high`, summed over the object,
 *
 *     (I - f)^2  >=  (I - low) (I - high) - (high - low) / 2
 *
 * which loses only with the square of the width. It holds for the sets that have the winner, and no
 * others matter.
 */
#include "runtime/status.h"
#include "vision/segment_search.h"

enum { TOP = LEVELS - 1, MOST_GAIN = 4096 };

static const double USUAL_SMOOTHNESS = 0.05, MOST_SMOOTHNESS = 100;

/* A branch is a square, with this many levels along each side. */
enum { SIDE };

static hpgc_branch square_at(int64_t first, int64_t side)
{
    return (hpgc_branch){first, side * side, {[SIDE] = side}};
}

/*
 * A square with the guess is seldom ruled out. In one on the diagonal both labels cost the same, so
 * its cut proves nothing, and has to undo the whole of the last flow.
 */
static bool is_worth_a_cut(const chan_vese *self, const hpgc_branch *square)
{
    const int64_t side = square->own[SIDE], within = (side - 1) * (LEVELS + 1);
    const bool diagonal = square->first / LEVELS == square->first % LEVELS;
    return side == 1 || (!diagonal && (self->planted.guess.first & ~within) != square->first);
}

/* Into quarters; and again, as far as there is room, those that are not worth a cut. */
static int split(void *context, const hpgc_branch *parent, hpgc_branch *children)
{
    int count = 1;
    children[0] = *parent;
    for (int i = 0; i < count && count + 3 <= HPGC_MAX_CHILDREN;) {
        if (count > 1 && is_worth_a_cut(context, &children[i])) {
            i++;
            continue;
        }
        const int64_t first = children[i].first, half = children[i].own[SIDE] / 2;
        memmove(children + i, children + i + 1, (size_t)(--count - i) * sizeof *children);
        for (int k = 0; k < 4; k++)
            children[count++] = square_at(first + half * (k / 2 * LEVELS + k % 2), half);
    }
    return count;
}

typedef struct level_costs {
    int32_t of[2][LEVELS]; /* in the background, and in the object */
} level_costs;

static level_costs costs_in(const chan_vese *self, const hpgc_branch *square)
{
    const int32_t width = (int32_t)square->own[SIDE] - 1;
    level_costs costs;
    for (int label = 0; label < 2; label++) {
        const int32_t low = (int32_t)(label ? square->first % LEVELS : square->first / LEVELS);
        for (int32_t level = 0; level < LEVELS; level++)
            costs.of[label][level] =
                self->gain * ((level - low) * (level - low - width) - (width + 1) / 2);
    }
    return costs;
}

/* With free boundaries. Without seeds each hypothesis ties with its mirror, and the lower wins. */
static int64_t estimate(void *context, const hpgc_branch *square)
{
    const chan_vese *self = context;
    if (!self->seeded && square->first / LEVELS > square->first % LEVELS)
        return INT64_MAX;
    const level_costs costs = costs_in(self, square);
    int64_t sum = 0;
    for (int level = 0; level < LEVELS; level++)
        sum += self->counts[HPGC_UNMARKED][level] * lesser(costs.of[0][level], costs.of[1][level]) +
               self->counts[HPGC_BACKGROUND][level] * costs.of[0][level] +
               self->counts[HPGC_OBJECT][level] * costs.of[1][level];
    return sum;
}

static bool bound(void *context, const hpgc_branch *square, hpgc_bound *terms)
{
    const chan_vese *self = context;
    const level_costs costs = costs_in(self, square);
    int32_t by_key[(HPGC_OBJECT + 1) * LEVELS];
    for (int level = 0; level < LEVELS; level++) {
        by_key[level] = costs.of[1][level] - costs.of[0][level];
        by_key[HPGC_BACKGROUND * LEVELS + level] = SEED_COST;
        by_key[HPGC_OBJECT * LEVELS + level] = -SEED_COST;
        terms->constant +=
            (self->counts[HPGC_UNMARKED][level] + self->counts[HPGC_BACKGROUND][level]) *
                costs.of[0][level] +
            self->counts[HPGC_OBJECT][level] * (costs.of[1][level] + SEED_COST);
    }
    for (int64_t v = 0; v < self->pixels; v++)
        terms->costs[v] = by_key[self->keys[v]];
    return true;
}

typedef struct reading {
    const segmentation *task;
    uint16_t *keys;
} reading;

static void read_keys(void *context, span row, piece_sums *sums)
{
    const reading *self = context;
    const image *view = view_of(self->task);
    const int64_t first = index_of(view->size, row.at);
    float shades[STRIP_LENGTH], sum[STRIP_LENGTH] = {0};
    (void)sums;
    for (int channel = 0; channel < view->channels; channel++) {
        hpgc_read_shades(&self->task->edges.picture, channel, row, shades);
        for (int64_t i = 0; i < row.length; i++)
            sum[i] += shades[i];
    }
    const float scale = TOP / (float)view->channels;
    for (int64_t i = 0; i < row.length; i++)
        self->keys[first + i] =
            (uint16_t)(self->task->seeds[first + i] * LEVELS + (int)(sum[i] * scale + 0.5F));
}

/* The means on each side of Otsu's threshold, which are the answer if boundaries are free. */
static hpgc_branch threshold(const int64_t counts[LEVELS])
{
    double all = 0, all_levels = 0, below = 0, levels_below = 0, best = 0;
    int64_t first = 0;
    for (int level = 0; level < LEVELS; level++) {
        all += (double)counts[level];
        all_levels += (double)counts[level] * level;
    }
    for (int level = 0; level < LEVELS; level++) {
        below += (double)counts[level];
        levels_below += (double)counts[level] * level;
        const double low = levels_below / fmax(below, 1);
        const double high = (all_levels - levels_below) / fmax(all - below, 1);
        const double spread = below * (all - below) * (high - low) * (high - low);
        if (spread > best) {
            best = spread;
            first = lround(low) * LEVELS + lround(high);
        }
    }
    return square_at(first, 1);
}

hpgc_status hpgc_chan_vese_open(chan_vese *self, const segmentation *task)
{
    const box whole = whole_of(view_of(task));
    const double smoothness =
        task->asked.smoothness > 0 ? task->asked.smoothness : USUAL_SMOOTHNESS;
    *self = (chan_vese){{{.root = square_at(0, LEVELS), self, split, bound, .estimate = estimate}},
                        .pixels = view_of(task)->pixels};
    self->seeded = task->seeded[HPGC_UNMARKED] < self->pixels;
    cut_terms terms = {task->edges};
    terms.edges.beta = task->asked.sigma > 0 ? task->edges.beta : 0;
    double around = 0;
    for (int d = 0; d < terms.edges.neighbours / 2; d++)
        around += 2 * terms.edges.lengths[d];
    if (smoothness > MOST_SMOOTHNESS || smoothness * around * TOP * TOP > 2.0 * HPGC_MAX_PAIRWISE)
        return FAIL(HPGC_INVALID,
                    "a smoothness of %g is too great for the chan-vese method, where "
                    "the picture's whole range costs 1",
                    smoothness);
    self->gain = (int32_t)fmin(fmax(ALL_ARCS / (around * smoothness * TOP * TOP), 1), MOST_GAIN);
    terms.unit = (float)self->gain * TOP * TOP;
    for (int d = 0; d < terms.edges.neighbours / 2; d++)
        terms.arcs[d] = (float)(smoothness * terms.unit * terms.edges.lengths[d]);

    TRY(ALLOCATE(task->call->account, self->pixels, self->keys));
    TRY(hpgc_for_rows(task->call, "levels", &whole, read_keys, &(reading){task, self->keys}, NULL));
    for (int64_t v = 0; v < self->pixels; v++)
        self->counts[self->keys[v] / LEVELS][self->keys[v] % LEVELS]++;
    self->planted.guess = threshold(self->counts[HPGC_UNMARKED]);
    self->planted.tree.guess = &self->planted.guess;
    return hpgc_plant_tree(&self->planted, task, &terms, &whole);
}

void hpgc_chan_vese_close(chan_vese *self)
{
    hpgc_release(self->keys);
    hpgc_release(self->planted.arcs);
}

hpgc_status hpgc_chan_vese(segmentation *task)
{
    chan_vese self;
    hpgc_searched found = {0};
    hpgc_status status = hpgc_chan_vese_open(&self, task);
    if (status == HPGC_OK)
        status = hpgc_search_planted(&self.planted, task, &found);
    hpgc_chan_vese_close(&self);
    int64_t levels[2] = {found.best.first / LEVELS, found.best.first % LEVELS};
    /* One region is all background, though the lowest index calls it all object. */
    if (found.best.count && !self.seeded && !memchr(task->labels, 0, (size_t)self.pixels)) {
        memset(task->labels, 0, (size_t)self.pixels);
        levels[0] = levels[1];
    }
    const shading *picture = &task->edges.picture;
    for (int label = 0; label < 2; label++)
        task->result.means[label] = picture->least + ((double)picture->greatest - picture->least) *
                                                         (double)levels[label] / TOP;
    return status;
}
