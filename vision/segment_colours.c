/*
 * The colour-model prior. Gaussians are fitted to the unmarked pixels, and a hypothesis gives each
 * to the object or to the background; a side also has the mixture of its seeds. As in GrabCut,
 *
 *     a pixel's cost on a side = least -log(weight * density) there + log(the side's weight)
 *
 * A branch has settled the heaviest Gaussians. Each of the others is offered to both sides, as if
 * it were the only one of them to join.
 */
#include "runtime/status.h"
#include "vision/segment_search.h"

enum { SIDES = 2 };
enum { FAN = 4 }; /* as few cuts as with 2, and more of them start from a sibling's flow */

static const float MOST_COST = 1 << 28; /* so that no difference overflows */

static int split(void *context, const hpgc_branch *parent, hpgc_branch *children)
{
    (void)context;
    const int count = (int)lesser(parent->count, FAN);
    const int64_t each = parent->count / count;
    for (int i = 0; i < count; i++)
        children[i] = (hpgc_branch){parent->first + i * each, each};
    return count;
}

/* The planes that a side may use, and what each must add. */
typedef struct offer {
    int count;
    int planes[1 + HPGC_MAX_COMPONENTS];
    float extras[1 + HPGC_MAX_COMPONENTS];
} offer;

static offer offer_to(const colour_prior *self, const hpgc_branch *set, int side)
{
    const int open = __builtin_ctzll((uint64_t)set->count);
    offer made = {self->weights[side] > 0, {side}};
    int *usable = made.planes;
    double sure = self->weights[side];
    for (int bit = 0; bit < self->gaussians; bit++)
        if (bit < open || (set->first >> bit & 1) == side) {
            usable[made.count++] = SIDES + bit;
            sure += bit < open ? 0 : self->weights[SIDES + bit];
        }
    for (int i = 0; i < made.count; i++) {
        const bool unsure = usable[i] >= SIDES && usable[i] < SIDES + open;
        made.extras[i] = (float)log(sure + (unsure ? self->weights[usable[i]] : 0));
    }
    return made;
}

static void take_cheapest(const colour_prior *self, const offer *offered, int64_t first,
                          int64_t length, float *costs)
{
    for (int64_t i = 0; i < length; i++)
        costs[i] = INFINITY;
    for (int k = 0; k < offered->count; k++) {
        const float *own = self->planes + offered->planes[k] * self->pixels + first;
        const float extra = offered->extras[k];
        for (int64_t i = 0; i < length; i++)
            costs[i] = own[i] + extra < costs[i] ? own[i] + extra : costs[i];
    }
}

INLINE int32_t whole_cost(float cost)
{
    cost = cost < MOST_COST ? cost : MOST_COST;
    return (int32_t)(cost > -MOST_COST ? cost : -MOST_COST);
}

static bool bound(void *context, const hpgc_branch *set, hpgc_bound *terms)
{
    const colour_prior *self = context;
    const offer offers[SIDES] = {offer_to(self, set, 0), offer_to(self, set, 1)};
    const float unit = self->planted.unit;
    for (int64_t first = 0; first < self->pixels; first += STRIP_LENGTH) {
        const int64_t length = lesser(STRIP_LENGTH, self->pixels - first);
        const uint8_t *restrict seeds = self->seeds + first;
        const float *leaning = self->leaning + first;
        int32_t *restrict out = terms->costs + first;
        float costs[SIDES][STRIP_LENGTH];
        int64_t constant = 0;
        for (int side = 0; side < SIDES; side++)
            take_cheapest(self, &offers[side], first, length, costs[side]);
        for (int64_t i = 0; i < length; i++) {
            const int32_t background = whole_cost(unit * costs[0][i]);
            const int32_t object = whole_cost(unit * (costs[1][i] + leaning[i]));
            const int32_t paid = seeds[i] == HPGC_OBJECT ? object + SEED_COST : background;
            constant += paid;
            out[i] = seeds[i] == HPGC_BACKGROUND ? SEED_COST : object - paid;
        }
        terms->constant += constant;
    }
    return true;
}

typedef struct fitting {
    colour_prior *prior;
    const cut_terms *terms;
    mixture models[SIDES + HPGC_MAX_COMPONENTS];
    colour_sample sample;
} fitting;

static void write_planes(void *context, span row, piece_sums *sums)
{
    const fitting *self = context;
    const colour_prior *prior = self->prior;
    const cut_terms *terms = self->terms;
    const int64_t first = index_within(&prior->planted.part, row.at);
    colour_sample colours;
    (void)sums;
    hpgc_sample_row(&terms->edges.picture, row, &colours);
    for (int k = 0; k < SIDES + prior->gaussians; k++)
        hpgc_mixture_costs(&self->models[k], &colours, prior->planes + k * prior->pixels + first,
                           NULL);
    terms->lean(terms->context, row, prior->leaning + first);
    memcpy(prior->seeds + first, terms->seeds + index_of(terms->edges.picture.view.size, row.at),
           (size_t)row.length);
}

static hpgc_status fit_seeds(fitting *self, const segmentation *task, uint8_t seed, int components,
                             mixture *model, double *weight)
{
    const selection pixels = {self->prior->planted.part, task->seeds, seed};
    self->sample.count = 0;
    TRY(hpgc_sample_colours(task->call, &task->edges.picture, &pixels, SAMPLE_ROOM, &self->sample));
    hpgc_mixture_fit(model, &self->sample, components);
    FOR_EACH_ROW (row, &pixels.part)
        for (int64_t i = 0; i < row.length; i++)
            *weight += task->seeds[index_of(view_of(task)->size, row.at) + i] == seed;
    for (int k = 0; k < model->count; k++)
        model->components[k].constant -= (float)log(*weight);
    return HPGC_OK;
}

/* Whole numbers, whose sums are exact: a branch's costs are then never above its leaves'. */
static double weight_of(const gaussian *own, int channels)
{
    double weight = exp(-(double)own->constant);
    for (int c = 0; c < channels; c++)
        weight *= sqrt(M_PI) / own->whitening[c][c];
    return fmax(round(weight), 1);
}

static hpgc_status fit(fitting *self, const segmentation *task, int gaussians)
{
    colour_prior *prior = self->prior;
    mixture all = {0};
    for (int side = 0; side < SIDES; side++)
        TRY(fit_seeds(self, task, (uint8_t)(side + 1), components_of(task), &self->models[side],
                      &prior->weights[side]));
    TRY(fit_seeds(self, task, HPGC_UNMARKED, gaussians, &all, &(double){0}));
    prior->gaussians = all.count;
    for (int k = 0; k < all.count; k++) {
        const double weight = weight_of(&all.components[k], all.channels);
        int at = SIDES + k;
        for (; at > SIDES && prior->weights[at - 1] > weight; at--) {
            prior->weights[at] = prior->weights[at - 1];
            self->models[at] = self->models[at - 1];
        }
        prior->weights[at] = weight;
        self->models[at] = (mixture){all.channels, 1, {all.components[k]}};
    }
    prior->planted.tree.root.count = INT64_C(1) << all.count;
    return hpgc_for_rows(task->call, "colours", &prior->planted.part, write_planes, self, NULL);
}

hpgc_status hpgc_colour_prior_open(colour_prior *self, grabcut *plain, int gaussians)
{
    const segmentation *task = &plain->coarse;
    plain->balloon = 0;
    const cut_terms terms = hpgc_grabcut_terms(plain, task, 1);
    memory *account = task->call->account;
    const box part = hpgc_area_with_rim(task);
    *self =
        (colour_prior){{{.context = self, split, bound, .queue = SHORT_QUEUE}}, volume_of(&part)};
    TRY(hpgc_plant_tree(&self->planted, task, &terms, &part));
    TRY(ALLOCATE(account, (SIDES + gaussians) * self->pixels, self->planes));
    TRY(ALLOCATE(account, self->pixels, self->leaning));
    TRY(ALLOCATE(account, self->pixels, self->seeds));
    fitting *work;
    TRY(ALLOCATE(account, 1, work));
    work->prior = self;
    work->terms = &terms;
    const hpgc_status status = fit(work, task, gaussians);
    hpgc_release(work);
    return status;
}

void hpgc_colour_prior_close(colour_prior *self)
{
    hpgc_release(self->planted.arcs);
    hpgc_release(self->planes);
    hpgc_release(self->leaning);
    hpgc_release(self->seeds);
}
