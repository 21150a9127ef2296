/*
 * The tree of hypotheses, which is never built. A branch is a run of figures and a window of
 * positions. It is halved by attitude, then down to one block of positions, then down the tree of
 * clusters, and last within the block.
 *
 * A signed distance changes no faster than its shape moves. So a cluster's least and greatest
 * distances, read at the window's middle and widened by its radius, bound those of all its members
 * at all its positions, and the ramps' least values follow.
 */
#include "vision/shapes_search.h"

/* Two readings of a canvas may differ by this much more, since both round to its cells. */
enum { ROUNDING = 3 * TICKS };

typedef struct shape_set {
    int64_t first, end; /* figures; both ends have positions in the window */
    window positions;
} shape_set;

_Static_assert(sizeof(shape_set) == sizeof((hpgc_branch){0}.own), "a branch holds its set");

static shape_set set_of(const hpgc_branch *branch)
{
    shape_set set;
    memcpy(&set, branch->own, sizeof set);
    return set;
}

/* Shrinks the set to its hypotheses, so that both halves of it will have some. */
static hpgc_branch branch_of(const shape_search *self, shape_set loose)
{
    const int32_t *size = self->squares.size;
    hpgc_branch branch = {0};
    shape_set set = {.positions = {{INT32_MAX, INT32_MAX}}};
    for (int64_t index = loose.first; index < loose.end; index++) {
        const window part = overlap_of(loose.positions, self->squares.figures[index].positions);
        if (!positions_in(part))
            continue;
        if (!branch.count) {
            set.first = index;
            branch.first = (index * size[Y] + part.low[Y]) * size[X] + part.low[X];
        }
        set.end = index + 1;
        branch.count += positions_in(part);
        for (int axis = X; axis <= Y; axis++) {
            set.positions.low[axis] = (int32_t)lesser(set.positions.low[axis], part.low[axis]);
            set.positions.high[axis] = (int32_t)greater(set.positions.high[axis], part.high[axis]);
        }
    }
    memcpy(branch.own, &set, sizeof set);
    return branch;
}

static bool has_one_attitude(const shape_search *self, shape_set set)
{
    return set.first / self->shapes->count == (set.end - 1) / self->shapes->count;
}

/* The smallest that holds a set of one attitude. */
static cluster cluster_of(const shape_search *self, shape_set set)
{
    const int count = self->shapes->count;
    cluster members = {0, count};
    while (members.end - members.first > 1) {
        const int middle = middle_of(members);
        if ((set.end - 1) % count < middle)
            members.end = middle;
        else if (set.first % count >= middle)
            members.first = middle;
        else
            break;
    }
    return members;
}

static int split(void *context, const hpgc_branch *parent, hpgc_branch *children)
{
    const shape_search *self = context;
    const int64_t count = self->shapes->count;
    const shape_set set = set_of(parent);
    const window blocks = blocks_of(set.positions);
    const bool one_block = positions_in(blocks) == 1;
    shape_set low = set, high = set;
    if (!has_one_attitude(self, set)) {
        low.end = high.first = (set.first / count + (set.end - 1) / count + 1) / 2 * count;
    } else if (one_block && set.end - set.first > 1) {
        low.end = high.first = set.first / count * count + middle_of(cluster_of(self, set));
    } else {
        const window whole = one_block ? set.positions : blocks;
        const int axis = whole.high[Y] - whole.low[Y] > whole.high[X] - whole.low[X] ? Y : X;
        low.positions.high[axis] = high.positions.low[axis] =
            (whole.low[axis] + whole.high[axis]) / 2 * (one_block ? 1 : BLOCK);
    }
    children[0] = branch_of(self, low);
    children[1] = branch_of(self, high);
    return 2;
}

static int64_t least_misfit_in(const shape_search *self, const hpgc_branch *branch)
{
    const shape_set set = set_of(branch);
    const bool exactly = set.end - set.first == 1 && positions_in(blocks_of(set.positions)) == 1;
    int64_t least = INT32_MAX;
    for (int64_t index = set.first; index < set.end; index++)
        least = lesser(least, hpgc_least_misfit(self, index, set.positions, exactly));
    return least;
}

static int64_t misfit_of(const shape_search *self, const hpgc_branch *branch)
{
    return (int64_t)(self->misfit_weight * (double)least_misfit_in(self, branch));
}

static int64_t estimate(void *context, const hpgc_branch *branch)
{
    const shape_search *self = context;
    return misfit_of(self, branch) + self->without_shape;
}

static bool bound(void *context, const hpgc_branch *branch, hpgc_bound *terms)
{
    const shape_search *self = context;
    const image *view = view_of(self->task);
    const shape_set set = set_of(branch);
    write_looks(self, terms);
    terms->constant += misfit_of(self, branch);
    if (!has_one_attitude(self, set))
        return true;
    const window at = set.positions;
    const double across = (at.high[X] - 1 - at.low[X]) / 2.0,
                 down = (at.high[Y] - 1 - at.low[Y]) / 2.0;
    const similarity to = hpgc_similarity_of(self, set.first, at.low[X] + across, at.low[Y] + down);
    const double radius = hypot(across, down) * (double)self->squares.step / to.zoom * TICKS;
    const int slack = radius > 0 ? (int)fmin(radius + ROUNDING, FAR) : 0;
    int32_t excess[2 * FAR + 1], lack[2 * FAR + 1];
    for (int distance = -FAR; distance <= FAR; distance++) {
        excess[FAR + distance] = self->excess[greater(distance - slack, 0)];
        lack[FAR + distance] = self->lack[greater(-distance - slack, 0)];
    }
    const cluster members = cluster_of(self, set);
    const bool alone = members.end - members.first == 1;
    FOR_EACH_STRIP (row, view->size) {
        int8_t least[STRIP_LENGTH], spare[STRIP_LENGTH];
        const int8_t *greatest = alone ? least : spare;
        hpgc_read_canvas(extreme_distances(self->shapes, members, false), &to, row, least);
        if (!alone)
            hpgc_read_canvas(extreme_distances(self->shapes, members, true), &to, row, spare);
        int64_t missing = 0;
        for (int64_t i = 0, v = index_of(view->size, row.at); i < row.length; i++, v++) {
            terms->costs[v] += excess[FAR + least[i]] - lack[FAR + greatest[i]];
            missing += lack[FAR + greatest[i]];
        }
        terms->constant += missing;
    }
    return true;
}

hpgc_tree hpgc_tree_of_shapes(shape_search *self)
{
    const int32_t *size = self->squares.size;
    return (hpgc_tree){
        .root = branch_of(self, (shape_set){0, self->figures, {{0, 0}, {size[X], size[Y]}}}),
        .context = self,
        .split = split,
        .bound = bound,
        .estimate = estimate,
        .queue = SHORT_QUEUE,
    };
}

hpgc_branch hpgc_best_fit(shape_search *self)
{
    hpgc_branch best = hpgc_tree_of_shapes(self).root, halves[2];
    while (best.count > 1) {
        split(self, &best, halves);
        best = halves[least_misfit_in(self, &halves[1]) < least_misfit_in(self, &halves[0])];
    }
    return best;
}

int64_t hpgc_figure_of_leaf(const hpgc_branch *leaf)
{
    return set_of(leaf).first;
}

similarity hpgc_similarity_of_leaf(const shape_search *self, const hpgc_branch *leaf)
{
    const shape_set set = set_of(leaf);
    return hpgc_similarity_of(self, set.first, set.positions.low[X], set.positions.low[Y]);
}

hpgc_placed_shape hpgc_shape_of_leaf(const shape_search *self, const hpgc_branch *leaf)
{
    const example *shape = &self->shapes->examples[set_of(leaf).first % self->shapes->count];
    const similarity to = hpgc_similarity_of_leaf(self, leaf);
    return (hpgc_placed_shape){
        shape->given,          to.mirrored, to.zoom * self->shapes->canvas_size / shape->size,
        to.angle * 180 / M_PI, to.x,        to.y};
}
