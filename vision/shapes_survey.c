/*
 * The misfit of a placed shape: how little of its outline lies along edges that run its way, and
 * how little of its inside looks like the object. Without it the smallest shape would always win,
 * having the shortest boundary to pay for.
 *
 * Both parts are sums of marks under a fixed number of samples. Neighbouring positions read
 * neighbouring bytes, so one vector sums 64 of them, and four marks add up within a byte. Only
 * each block's least is kept.
 */
#include "runtime/status.h"
#include "vision/shapes_search.h"

/* A shape may stick out of the picture by this part of it. */
enum { MARGIN_PARTS = 25, FIGURES_AT_ONCE = 16 };

enum { EDGES, LOOKS }; /* a stamp's groups of samples */

static const double MOST_HYPOTHESES = 2e10;

similarity hpgc_similarity_of(const shape_search *self, int64_t index, double x, double y)
{
    const hpgc_shapes *shapes = self->shapes;
    const int attitude = (int)(index / shapes->count), turn = attitude % self->angles;
    const int hand = attitude / self->angles / self->scales, upright = self->angles / 2;
    const double scale =
        self->least_scale * pow(self->scale_step, attitude / self->angles % self->scales);
    const double step = (double)self->squares.step;
    return (similarity){scale * shapes->median_size / shapes->canvas_size,
                        (turn - upright) * self->angle_step, hand,
                        (x - self->squares.margin[X] + 0.5) * step - 0.5,
                        (y - self->squares.margin[Y] + 0.5) * step - 0.5};
}

/* For values well within 2^20 of 0. */
INLINE int32_t nearest_whole(double value)
{
    return (int32_t)(value + (0x100000 + 0.5)) - 0x100000;
}

static stamp stamp_of(const shape_search *self, int64_t index, window *extent)
{
    const board *squares = &self->squares;
    const example *shape = &self->shapes->examples[index % self->shapes->count];
    const similarity to = hpgc_similarity_of(self, index, 0, 0);
    const double zoom = fmin(to.zoom / (double)squares->step, 1000), flip = to.mirrored ? -1 : 1;
    const double c = cos(to.angle) * zoom, s = sin(to.angle) * zoom;
    const int64_t area = (int64_t)squares->size[X] * squares->size[Y];
    stamp made;
    *extent = (window){{0, 0}, {1, 1}};
    for (int i = 0; i < 2 * SAMPLES; i++) {
        const shape_sample *from = &shape->samples[i];
        const int32_t at[] = {nearest_whole(c * flip * from->x - s * from->y),
                              nearest_whole(s * flip * from->x + c * from->y)};
        const int64_t offset = (int64_t)at[Y] * squares->size[X] + at[X];
        const int32_t direction =
            nearest_whole((flip * from->normal + to.angle) * DIRECTIONS / M_PI);
        made.offsets[i] =
            (int32_t)(offset + (i < SAMPLES ? direction & (DIRECTIONS - 1) : DIRECTIONS) * area);
        for (int axis = X; axis <= Y; axis++) {
            extent->low[axis] = (int32_t)lesser(extent->low[axis], at[axis]);
            extent->high[axis] = (int32_t)greater(extent->high[axis], at[axis] + 1);
        }
    }
    const double size = to.zoom * self->shapes->canvas_size / self->size;
    made.weights[EDGES] = (int16_t)fmin(EDGE_WEIGHT * size, INT16_MAX);
    made.weights[LOOKS] = (int16_t)fmin(LOOKS_WEIGHT * size * size, INT16_MAX);
    return made;
}

/* The least in each of the STAMP_LANES columns from the window's first on. */
static void find_misfits(const board *squares, const stamp *shape, window part, int32_t *misfits)
{
    const int32_t by_chance = shape->weights[EDGES] * squares->usual_edge +
                              shape->weights[LOOKS] * (SAMPLES * FULL_MARK / 2);
    const int64_t stride = squares->size[X];
    squares->kernel->score(shape, squares->marks + part.low[Y] * stride + part.low[X], stride,
                           part.high[Y] - part.low[Y], misfits);
    for (int i = 0; i < STAMP_LANES; i++)
        misfits[i] = by_chance - misfits[i];
}

static int32_t *misfit_of_block(const board *squares, const figure *placed, int32_t x, int32_t y)
{
    const window all = blocks_of(placed->positions);
    return &squares
                ->misfits[placed->first_block +
                          (int64_t)(y - all.low[Y]) * (all.high[X] - all.low[X]) + x - all.low[X]];
}

int32_t hpgc_least_misfit(const shape_search *self, int64_t index, window within, bool exactly)
{
    const figure *placed = &self->squares.figures[index];
    const window part = overlap_of(within, placed->positions), blocks = blocks_of(part);
    if (!positions_in(part))
        return INT32_MAX;
    if (positions_in(part) == positions_in(placed->positions))
        return placed->least;
    int64_t least = INT32_MAX;
    if (exactly) {
        int32_t misfits[STAMP_LANES];
        const stamp shape = stamp_of(self, index, &(window){0});
        find_misfits(&self->squares, &shape, part, misfits);
        for (int i = 0; i < part.high[X] - part.low[X]; i++)
            least = lesser(least, misfits[i]);
        return (int32_t)least;
    }
    for (int32_t y = blocks.low[Y]; y < blocks.high[Y]; y++)
        for (int32_t x = blocks.low[X]; x < blocks.high[X]; x++)
            least = lesser(least, *misfit_of_block(&self->squares, placed, x, y));
    return (int32_t)least;
}

static void survey_figure(const board *squares, const stamp *shape, figure *placed)
{
    const window all = placed->positions, blocks = blocks_of(all);
    for (int64_t i = 0; i < positions_in(blocks); i++)
        squares->misfits[placed->first_block + i] = INT32_MAX;
    int64_t least_of_all = INT32_MAX;
    for (int32_t y = blocks.low[Y]; y < blocks.high[Y]; y++)
        for (int32_t x = all.low[X]; x < all.high[X]; x += STAMP_LANES) {
            const window part =
                overlap_of(all, (window){{x, y * BLOCK}, {x + STAMP_LANES, (y + 1) * BLOCK}});
            int32_t misfits[STAMP_LANES];
            find_misfits(squares, shape, part, misfits);
            int32_t *row = misfit_of_block(squares, placed, blocks.low[X], y);
            for (int32_t column = x; column < part.high[X]; column++) {
                int32_t *least = &row[column / BLOCK - blocks.low[X]];
                *least = (int32_t)lesser(*least, misfits[column - x]);
                least_of_all = lesser(least_of_all, *least);
            }
        }
    placed->least = (int32_t)least_of_all;
}

/* From the favourite on, by a prime stride, so that a survey cut short has seen some of each kind.
 */
static int64_t figure_in_turn(const shape_search *self, int64_t turn)
{
    return (self->favourite + turn * INT64_C(2654435761)) % self->figures;
}

static void survey(void *context, int64_t first, int64_t end, int worker)
{
    shape_search *self = context;
    board *squares = &self->squares;
    for (int64_t turn = first; turn < end; turn++) {
        const int64_t index = figure_in_turn(self, turn);
        figure *placed = &squares->figures[index];
        if (!positions_in(placed->positions) || hpgc_run_cancelled(self->task->call, worker))
            continue;
        if (turn && squares->begun && is_late(self)) {
            placed->positions = (window){0};
            squares->cut_short = true;
            continue;
        }
        const stamp shape = stamp_of(self, index, &(window){0});
        survey_figure(squares, &shape, placed);
        squares->begun = true;
    }
}

hpgc_status hpgc_survey_board(shape_search *self)
{
    hpgc_run_report(self->task->call, "fitting shapes", 0);
    TRY(hpgc_mark_board(self));
    return hpgc_run_ranges(self->task->call, "survey", self->figures, FIGURES_AT_ONCE, survey,
                           self);
}

int64_t hpgc_count_rivals(const board *squares, double reach)
{
    int64_t least = INT32_MAX, rivals = 0;
    for (int64_t i = 0; i < squares->blocks; i++)
        least = lesser(least, squares->misfits[i]);
    for (int64_t i = 0; i < squares->blocks; i++)
        rivals += (double)(squares->misfits[i] - least) < reach;
    return rivals;
}

int64_t hpgc_count_ties(const shape_search *self, int64_t enough)
{
    const int32_t misfit = self->squares.figures[self->favourite].least;
    int64_t ties = 0;
    for (int64_t index = 0; index < self->figures && ties < enough; index++) {
        const figure *placed = &self->squares.figures[index];
        const window all = placed->positions;
        if (!positions_in(all) || placed->least != misfit)
            continue;
        const stamp shape = stamp_of(self, index, &(window){0});
        for (int32_t y = all.low[Y]; y < all.high[Y]; y++)
            for (int32_t x = all.low[X]; x < all.high[X]; x += STAMP_LANES) {
                int32_t misfits[STAMP_LANES];
                find_misfits(&self->squares, &shape, (window){{x, y}, {x + 1, y + 1}}, misfits);
                for (int i = 0; i < lesser(STAMP_LANES, all.high[X] - x); i++)
                    ties += misfits[i] == misfit;
            }
        if (hpgc_run_cancelled(self->task->call, 0))
            break;
    }
    return ties;
}

static void place(void *context, int64_t first, int64_t end, int worker)
{
    const shape_search *self = context;
    const int32_t *size = self->squares.size;
    (void)worker;
    for (int64_t index = first; index < end; index++) {
        window extent;
        stamp_of(self, index, &extent);
        self->squares.figures[index].positions =
            (window){{-extent.low[X], -extent.low[Y]},
                     {size[X] - extent.high[X] + 1, size[Y] - extent.high[Y] + 1}};
    }
}

void hpgc_clear_board(board *squares)
{
    hpgc_release(squares->marks);
    hpgc_release(squares->figures);
    hpgc_release(squares->misfits);
    *squares = (board){0};
}

hpgc_status hpgc_lay_board(shape_search *self, int64_t step)
{
    run *call = self->task->call;
    board *squares = &self->squares;
    hpgc_clear_board(squares);
    const stamp_kernel *const *kernel = hpgc_stamp_kernels;
    while ((*kernel)->simd != call->options.simd)
        kernel++;
    squares->kernel = *kernel;
    squares->step = step;
    for (int axis = X; axis <= Y; axis++) {
        const int32_t inner = (int32_t)divide_up(view_of(self->task)->size[axis], step);
        squares->margin[axis] = inner / MARGIN_PARTS;
        squares->size[axis] = inner + 2 * squares->margin[axis];
    }
    TRY(ALLOCATE(call->account, self->figures, squares->figures));
    TRY(hpgc_run_ranges(call, "place", self->figures, FIGURES_AT_ONCE, place, self));
    int64_t blocks = 0, hypotheses = 0;
    for (figure *each = squares->figures; each < squares->figures + self->figures; each++) {
        each->first_block = blocks;
        hypotheses += positions_in(each->positions);
        blocks += positions_in(each->positions) ? positions_in(blocks_of(each->positions)) : 0;
    }
    if ((double)hypotheses > MOST_HYPOTHESES)
        return FAIL(
            HPGC_TOO_LARGE,
            "there are %.3g hypotheses, and the most is %g: narrow the scales or the rotation",
            (double)hypotheses, MOST_HYPOTHESES);
    squares->blocks = blocks;
    TRY(ALLOCATE(call->account, blocks + 1, squares->misfits));
    return ALLOCATE(call->account,
                    (int64_t)(DIRECTIONS + 1) * squares->size[X] * squares->size[Y] + STAMP_LANES,
                    squares->marks);
}
