/*
 * Segmentation under a shape prior. The object's looks are learnt first, from the shapes that fit
 * a coarse board best. They then stay fixed, and the search finds that energy's global minimum.
 */
#include <inttypes.h>

#include "runtime/status.h"
#include "vision/shapes_search.h"

enum { USUAL_ROUNDS = 2, MOST_SQUARES = 1 << 17, MOST_FIGURES = 1 << 22, MOST_UNIT = 1 << 24 };
enum { MOST_RIVALS = 128, MOST_DOUBLINGS = 10, MANY_TIES = 256 };

static const double SCALE_STEP = 1.08, ANGLE_STEP = 6, USUAL_ROTATION = 12;
static const double USUAL_SCALES_BELOW_1 = 6;

/*
 * Lengths are in units of the object's size. The ramps end above the greatest looks, 2, so that far
 * from the outline the shape decides, and near it the picture does.
 */
static const double SMOOTHNESS = 1.0 / 15;
static const double EXCESS_SLOPE = 12, MOST_EXCESS = 3, LACK_SLOPE = 20, MOST_LACK = 4;

static const double COARSE_SIZE = 50; /* of the object in squares, while its looks are learnt */
static const double STRAY_IN_MIDDLE = 0.5, STRAY_IN_SHAPE = 0.2;

static hpgc_status choose_attitudes(shape_search *self)
{
    const hpgc_shape_range *range = &self->shapes->range;
    const double fills = sqrt((double)view_of(self->task)->pixels) / self->shapes->median_size;
    double least = range->least_scale, greatest = range->greatest_scale;
    if (least == 0)
        least = fmin(pow(SCALE_STEP, -USUAL_SCALES_BELOW_1), greatest > 0 ? greatest : INFINITY);
    const double steps = fmax(log((greatest > 0 ? greatest : fills) / least) / log(SCALE_STEP), 0);
    self->scales = 1 + (int)ceil(steps);
    self->least_scale = least;
    self->scale_step = greatest > least ? pow(greatest / least, 1 / ceil(steps)) : SCALE_STEP;
    const double rotation = range->rotation == 0 ? USUAL_ROTATION : fmax(range->rotation, 0);
    const int turns = (int)ceil(rotation / ANGLE_STEP);
    self->angles = 2 * turns + (rotation < 180);
    self->angle_step = turns ? rotation / turns * M_PI / 180 : 0;
    self->hands = range->no_mirroring ? 1 : 2;
    self->figures = (int64_t)self->hands * self->scales * self->angles * self->shapes->count;
    self->size =
        least * pow(self->scale_step, (self->scales - 1) / 2.0) * self->shapes->median_size;
    if (self->figures > MOST_FIGURES)
        return FAIL(HPGC_TOO_LARGE,
                    "the examples, scales and angles make %" PRId64 " shapes, and the most is %d",
                    self->figures, MOST_FIGURES);
    return HPGC_OK;
}

static hpgc_status plant(shape_search *self)
{
    const segmentation *task = self->task;
    TRY(hpgc_survey_board(self));
    hpgc_segmenter asked = task->asked;
    if (asked.smoothness == 0)
        asked.smoothness = SMOOTHNESS * self->size;
    const cut_terms terms = hpgc_terms_of(&task->edges, task->seeds, NULL, &asked);
    if (terms.unit > MOST_UNIT)
        return FAIL(HPGC_INVALID, "a smoothness of %g is too small for the shape method",
                    asked.smoothness);
    const double unit = terms.unit;
    for (int distance = 0; distance <= FAR; distance++) {
        const double sizes = distance / (self->shapes->canvas_size * TICKS);
        self->excess[distance] = (int32_t)(unit * fmin(EXCESS_SLOPE * sizes, MOST_EXCESS));
        self->lack[distance] = (int32_t)(unit * fmin(LACK_SLOPE * sizes, MOST_LACK));
    }
    /* In the misfit, the looks under the shape weigh what they do in the cut. */
    const double whole_range = 2.0 * MOST_LOOKS / LOOKS_UNIT * self->size * self->size;
    self->misfit_weight = unit * whole_range / (LOOKS_WEIGHT * FULL_MARK * SAMPLES);
    self->constant = 0;
    for (int64_t v = 0; v < view_of(task)->pixels; v++) {
        self->costs[v] = !task->seeds[v] ? (int32_t)(unit / LOOKS_UNIT * self->looks[v])
                         : task->seeds[v] == HPGC_OBJECT ? -SEED_COST
                                                         : SEED_COST;
        self->constant += greater(-self->costs[v], 0);
    }
    const box whole = whole_of(view_of(task));
    hpgc_release(self->planted.arcs);
    self->planted = (prior_tree){hpgc_tree_of_shapes(self), hpgc_best_fit(self)};
    self->favourite = hpgc_figure_of_leaf(&self->planted.guess);
    self->planted.tree.guess = &self->planted.guess;
    return hpgc_plant_tree(&self->planted, task, &terms, &whole);
}

static bool bound_without_shape(void *context, const hpgc_branch *branch, hpgc_bound *terms)
{
    (void)branch;
    write_looks(context, terms);
    return true;
}

static hpgc_status cut_guess(shape_search *self, bool with_shape, int64_t *energy)
{
    const hpgc_tree *all = &self->planted.tree;
    const hpgc_tree one = {
        all->lattice, *all->guess, self, all->split, with_shape ? all->bound : bound_without_shape,
        all->arcs};
    hpgc_searched found;
    const hpgc_status status = hpgc_search_tree(self->task->call, &one, self->task->labels, &found);
    self->task->result.cuts += found.cuts;
    *energy = found.energy;
    return status;
}

/*
 * No shape can lower the cut's energy without one, so only misfits near the guess's are its rivals.
 * Where the picture says so little that there are very many, the misfit is given more weight. But
 * no weight or bound parts those that tie, so if they are many the search ends at the guess.
 */
static hpgc_status find_floor(shape_search *self)
{
    int64_t guessed;
    TRY(cut_guess(self, false, &self->without_shape));
    if (is_late(self))
        return HPGC_OK;
    TRY(cut_guess(self, true, &guessed));
    const double doubt =
        (double)(guessed - self->planted.tree.estimate(self, &self->planted.guess));
    bool tied = hpgc_count_ties(self, MANY_TIES) >= MANY_TIES;
    for (int i = 0;
         !tied && hpgc_count_rivals(&self->squares, doubt / self->misfit_weight) > MOST_RIVALS;
         i++) {
        tied = i == MOST_DOUBLINGS;
        self->misfit_weight *= 2;
        TRY(hpgc_run_poll(self->task->call));
    }
    self->deadline = tied ? 0 : self->deadline;
    return HPGC_OK;
}

static hpgc_status learn(shape_search *self, int64_t step)
{
    const int rounds = self->task->asked.rounds ? self->task->asked.rounds : USUAL_ROUNDS;
    const int64_t *size = view_of(self->task)->size;
    hpgc_mark_middle(self->task);
    TRY(hpgc_learn_looks(self, STRAY_IN_MIDDLE));
    TRY(hpgc_lay_board(self, greater(step, llround(self->size / COARSE_SIZE))));
    if (!hpgc_tree_of_shapes(self).root.count)
        TRY(hpgc_lay_board(self, step));
    for (int round = 0; round < rounds && !(round && is_late(self)); round++) {
        TRY(hpgc_survey_board(self));
        const hpgc_branch leaf = hpgc_best_fit(self);
        self->favourite = hpgc_figure_of_leaf(&leaf);
        const hpgc_placed_shape object = hpgc_shape_of_leaf(self, &leaf);
        TRY(hpgc_shapes_draw(self->shapes, &object, size[Y], size[X], self->task->labels));
        self->size = hpgc_similarity_of_leaf(self, &leaf).zoom * self->shapes->canvas_size;
        TRY(hpgc_learn_looks(self, STRAY_IN_SHAPE));
    }
    return HPGC_OK;
}

hpgc_status hpgc_shape_search_open(shape_search *self, segmentation *task)
{
    const image *view = view_of(task);
    const double limit = task->asked.time_limit > 0 ? task->asked.time_limit : INFINITY;
    *self = (shape_search){task, task->asked.shapes, .deadline = seconds_now() + limit};
    if (!self->shapes)
        return FAIL(HPGC_INVALID, "the shape method needs example shapes");
    if (view->dimensions != 2)
        return FAIL(HPGC_INVALID, "the shape method takes pictures, not volumes");
    const int64_t step = (int64_t)ceil(sqrt((double)view->pixels / MOST_SQUARES));
    TRY(choose_attitudes(self));
    TRY(hpgc_lay_board(self, step));
    if (!hpgc_tree_of_shapes(self).root.count)
        return FAIL(HPGC_INVALID,
                    "every shape is larger than the picture of %" PRId64 "x%" PRId64
                    ", even at the least scale, %.3g",
                    view->size[X], view->size[Y], self->least_scale);
    if (task->edges.picture.least == task->edges.picture.greatest)
        return FAIL(HPGC_INVALID, "the picture is blank, so no shape fits it better than another");
    TRY(hpgc_check_room(task->call->account, hpgc_least_for_shapes(task)));
    TRY(ALLOCATE(task->call->account, view->pixels, self->kinds));
    TRY(ALLOCATE(task->call->account, view->pixels, self->looks));
    TRY(ALLOCATE(task->call->account, view->pixels, self->costs));
    TRY(hpgc_sort_pixels(self));
    TRY(learn(self, step));
    TRY(hpgc_lay_board(self, step));
    TRY(plant(self));
    if (is_late(self))
        self->squares.cut_short = true;
    return self->squares.cut_short ? HPGC_OK : find_floor(self);
}

void hpgc_shape_search_close(shape_search *self)
{
    hpgc_clear_board(&self->squares);
    hpgc_release(self->planted.arcs);
    hpgc_release(self->kinds);
    hpgc_release(self->looks);
    hpgc_release(self->costs);
}

hpgc_status hpgc_search_shapes(segmentation *task)
{
    shape_search self;
    hpgc_searched found = {0};
    hpgc_status status = hpgc_shape_search_open(&self, task);
    self.planted.tree.time_limit = fmax(self.deadline - seconds_now(), DBL_MIN);
    if (status == HPGC_OK)
        status = hpgc_search_planted(&self.planted, task, &found);
    if (found.best.count)
        task->result.shape = hpgc_shape_of_leaf(&self, &found.best);
    if (self.squares.cut_short) { /* nothing is known of the figures that were dropped */
        task->result.exact = false;
        task->result.gap = INFINITY;
    }
    hpgc_shape_search_close(&self);
    return status;
}
