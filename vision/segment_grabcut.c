/*
 * GrabCut (Rother, Kolmogorov and Blake 2004): cut, learn each side's mixture, and cut again.
 *
 * Mixtures need only a sample, so the rounds run on a thinned view of some 16,000
 * pixels, each going on from the last one's flow. Then one cut labels every pixel in the box.
 *
 * A pixel that lies shallow behind edges pays to be object, which keeps the middle of an unevenly
 * lit wall with the wall.
 */
#include "vision/segment_grabcut.h"

#include "runtime/status.h"

enum { COARSE_PIXELS = 16000, DEFAULT_ROUNDS = 6, SAMPLED = 2048, RIM_SHARE = 10 };

static const float SHALLOW_COST = 2;

static const double LEAST_SPAN = 0.6;                    /* of each side of the box */
static const float CLEAR_EVIDENCE = 3, INFLATION = 0.4F; /* for each pixel */
enum { MOST_INFLATIONS = 5 };

int hpgc_learning_factor(const segmentation *task)
{
    const double surplus = (double)volume_of(&task->area) / COARSE_PIXELS;
    return hpgc_fitting_factor(task, (int)lround(pow(surplus, 1.0 / view_of(task)->dimensions)));
}

box hpgc_area_with_rim(const segmentation *task)
{
    box wider = task->area;
    FOR_EACH_AXIS (axis) {
        const int64_t rim = 1 + (wider.high[axis] - wider.low[axis]) / RIM_SHARE;
        wider.low[axis] = greater(wider.low[axis] - rim, 0);
        wider.high[axis] = lesser(wider.high[axis] + rim, view_of(task)->size[axis]);
    }
    return wider;
}

/* Learns one side from the pixels near the area that have a mark: afresh, or by one step. */
static hpgc_status learn_side(grabcut *self, const segmentation *level, const uint8_t *marks,
                              int side, bool afresh)
{
    const selection pixels = {hpgc_area_with_rim(level), marks, side + (marks == level->seeds)};
    mixture *model = &self->model.mixtures[side];
    self->sample->count = 0;
    TRY(hpgc_sample_colours(level->call, &level->edges.picture, &pixels, SAMPLED, self->sample));
    if (afresh)
        hpgc_mixture_fit(model, self->sample, components_of(level));
    else
        hpgc_mixture_refit(model, self->sample);
    return HPGC_OK;
}

hpgc_status hpgc_learn_sides(grabcut *self, const segmentation *level, const uint8_t *marks,
                             bool afresh)
{
    TRY(learn_side(self, level, marks, 0, afresh));
    return learn_side(self, level, marks, 1, afresh);
}

static void lean(const void *context, span row, float *costs)
{
    const grabcut *self = context;
    const box *area = &self->coarse.area;
    const int scale = self->scale;
    int64_t cell[AXES] = {row.at[X] / scale, row.at[Y] / scale, row.at[Z] / scale};
    bool within = true;
    for (int axis = Y; axis < AXES; axis++)
        within &= cell[axis] >= area->low[axis] && cell[axis] < area->high[axis];
    int64_t v = index_within(area, cell);
    for (int64_t i = 0, end = scale - row.at[X] % scale; i < row.length;
         end += scale, cell[X]++, v++) {
        const bool deep = within && cell[X] >= area->low[X] && cell[X] < area->high[X];
        const float cost = SHALLOW_COST * (1 - (deep ? self->depths[v] : 0)) - self->balloon;
        for (; i < lesser(end, row.length); i++)
            costs[i] += cost;
    }
}

cut_terms hpgc_grabcut_terms(grabcut *self, const segmentation *level, int scale)
{
    self->model.source = level->edges.picture;
    self->scale = scale;
    cut_terms terms = hpgc_terms_of(&level->edges, level->seeds, &self->model, &level->asked);
    terms.lean = lean;
    terms.context = self;
    return terms;
}

/* Whether the object spans enough of its box or lasso along each axis; without one, exists. */
static bool reaches_out(const segmentation *level)
{
    const int64_t *size = view_of(level)->size;
    const box *area = &level->area;
    box spanned = {{size[X], size[Y], size[Z]}, {0}};
    FOR_EACH_ROW (row, area) {
        const uint8_t *labels = level->labels + index_of(size, row.at);
        const uint8_t *first = memchr(labels, 1, (size_t)row.length);
        if (!first)
            continue;
        span object = row;
        while (!labels[object.length - 1])
            object.length--;
        object.at[X] += first - labels;
        object.length -= first - labels;
        include_with_rim(&spanned, object, size);
    }
    bool reaches = spanned.high[X] > 0;
    for (int axis = 0; is_framed(level) && axis < AXES; axis++)
        reaches &= (double)(spanned.high[axis] - spanned.low[axis]) >=
                   LEAST_SPAN * (double)(area->high[axis] - area->low[axis]);
    return reaches;
}

/* Whether the object's colours alone speak clearly for it. */
static bool stands_out(const grabcut *self, const cut_terms *terms, const cutter *work)
{
    int64_t pixels = 0, evidence = 0;
    for (int64_t v = 0; v < work->graph.base.nodes; v++) {
        pixels += work->sides[v];
        evidence -= work->sides[v] ? work->planes.excess[v] : 0;
    }
    return (double)evidence > (CLEAR_EVIDENCE + self->balloon) * terms->unit * (double)pixels;
}

/*
 * A faint object that falls short has probably collapsed, so it is made cheaper and cut again
 * before anything is learnt from it. One that still falls short is just small.
 */
static hpgc_status iterate(grabcut *self, const cut_terms *terms, cutter *work, int rounds)
{
    segmentation *coarse = &self->coarse;
    double energy = -1;
    for (int round = 0, inflations = 0; round < rounds;) {
        if (coarse->result.cuts)
            TRY(hpgc_cutter_renew(work, coarse->call, terms));
        TRY(hpgc_cutter_solve(work, terms, coarse));
        TRY(hpgc_remove_specks(coarse));
        if (inflations <= MOST_INFLATIONS && !reaches_out(coarse) &&
            !stands_out(self, terms, work)) {
            self->balloon = ++inflations <= MOST_INFLATIONS ? INFLATION * (float)inflations : 0;
            continue;
        }
        if (coarse->result.energy == energy || ++round == rounds)
            break;
        TRY(hpgc_learn_sides(self, coarse, coarse->labels, energy < 0));
        energy = coarse->result.energy;
    }
    return HPGC_OK;
}

static hpgc_status learn(grabcut *self, const segmentation *task, int factor)
{
    segmentation *coarse = &self->coarse;
    run *call = task->call;
    TRY(hpgc_coarsen(task, hpgc_grabcut_terms(self, task, factor).smoothness, factor, coarse));
    TRY(ALLOCATE(call->account, 1, self->sample));
    TRY(hpgc_grabcut_fathom(self));
    const cut_terms terms = hpgc_grabcut_terms(self, coarse, 1);
    if (!self->model.mixtures[0].count)
        TRY(hpgc_grabcut_start(self, task));
    cutter work;
    hpgc_status status = hpgc_cutter_open(&work, call, &terms, &coarse->area);
    if (status == HPGC_OK)
        status = iterate(self, &terms, &work,
                         (task->asked.rounds ? task->asked.rounds : DEFAULT_ROUNDS));
    hpgc_cutter_close(&work);
    return status;
}

hpgc_status hpgc_grabcut_learn(grabcut *self, segmentation *task, mixture mixtures[2],
                               cut_terms *terms)
{
    *self = (grabcut){{HPGC_REGIONAL_MIXTURES, 2, .mixtures = mixtures}};
    if (!task->seeded[HPGC_BACKGROUND] && !mixtures[0].count)
        return FAIL(HPGC_INVALID, "the background class is empty: no pixel has the seed 1, or is "
                                  "outside a box or a lasso");
    if (task->seeded[HPGC_BACKGROUND] == view_of(task)->pixels)
        return FAIL(HPGC_INVALID, "the object class is empty: every pixel is marked as background");
    const int factor = hpgc_learning_factor(task);
    /* With this, the same scene gives the same coarse problem at another size. */
    if (task->asked.smoothness == 0 && view_of(task)->dimensions == 2)
        task->asked.smoothness =
            hpgc_grabcut_terms(self, task, 1).smoothness * (double)lesser(factor, 6) / 3;
    hpgc_run_begin_step(task->call);
    const hpgc_status status = learn(self, task, factor);
    hpgc_run_end_step(task->call);
    task->result.cuts += self->coarse.result.cuts;
    *terms = hpgc_grabcut_terms(self, task, factor);
    return status;
}

void hpgc_grabcut_close(grabcut *self)
{
    hpgc_segmentation_close(&self->coarse);
    hpgc_release(self->sample);
    hpgc_release(self->depths);
}

hpgc_status hpgc_grabcut(segmentation *task)
{
    mixture mixtures[2] = {0};
    grabcut self;
    cut_terms terms;
    hpgc_status status = hpgc_grabcut_learn(&self, task, mixtures, &terms);
    if (status == HPGC_OK)
        status = hpgc_cut_terms(&terms, task);
    if (status == HPGC_OK)
        status = hpgc_remove_specks(task);
    task->result.exact = false;
    hpgc_grabcut_close(&self);
    return status;
}
