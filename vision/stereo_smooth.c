/* The costs and a smoothness, as a model for the optimisers. */
#include "energy/optimiser.h"
#include "vision/stereo.h"

/* Across the strongest edge this much of the weight is left. It falls by e in so many levels. */
static const double EDGE_SHARE = 0.2, EDGE_SCALE = 10;

/* A pass over the volume takes as long for one label as for several, so it makes several planes. */
typedef struct slicing {
    matcher *self;
    int first, count; /* of the labels whose planes there are; `first` is -1 at the start */
} slicing;

static void slice_pixels(void *context, int64_t first, int64_t end, int worker)
{
    enum { CACHED = 32 };
    const slicing *work = context;
    const int64_t pixels = work->self->pixels, depth = work->self->depth;
    const int16_t *costs = work->self->costs + work->first;
    int16_t *planes = work->self->slices;
    (void)worker;
    for (int64_t start = first; start < end; start += CACHED)
        for (int label = 0; label < work->count; label++)
            for (int64_t pixel = start; pixel < lesser(start + CACHED, end); pixel++)
                planes[label * pixels + pixel] = costs[pixel * depth + label];
}

static bool slice(void *context, int label, void *costs)
{
    slicing *work = context;
    const int64_t pixels = work->self->pixels;
    if (work->first != label - label % work->count) {
        work->first = label - label % work->count;
        if (hpgc_run_ranges(work->self->call, "slice", pixels, 4096, slice_pixels, work) != HPGC_OK)
            return false;
    }
    memcpy(costs, work->self->slices + (label - work->first) * pixels,
           (size_t)pixels * sizeof *work->self->slices);
    return true;
}

/* A copy of all the costs is faster than one label's at a time, where there is memory to spare. */
static bool is_copy_cheap(const matcher *self)
{
    const size_t limit = self->call->account->limit, most = (size_t)256 << 20;
    const size_t bytes = (size_t)(self->pixels * self->plan.disparities) * sizeof(int32_t);
    return bytes <= most && (!limit || bytes <= limit / 8);
}

typedef struct weighing {
    matcher *self;
    int32_t by_contrast[LEVELS];
} weighing;

static void weigh_rows(void *context, int64_t first, int64_t end, int worker)
{
    const weighing *work = context;
    const matcher *self = work->self;
    (void)worker;
    for (int axis = X; axis <= Y; axis++)
        for (int64_t pixel = first * self->width; pixel < end * self->width; pixel++)
            self->weights[axis * self->pixels + pixel] =
                work->by_contrast[self->edges[axis][pixel]];
}

/* The costs of an occluded pixel mean nothing. In their place comes a slight pull to its fill. */
static void discount_rows(void *context, int64_t first, int64_t end, int worker)
{
    enum { REACH = 4, WEAKER = 10 };
    const matcher *self = context;
    const int pull = (int)clamp(self->plan.weight / WEAKER, 1, MAX_PIXEL_COST / REACH);
    (void)worker;
    for (int64_t pixel = first * self->width; pixel < end * self->width; pixel++) {
        if (self->verdicts[pixel] == CONSISTENT)
            continue;
        int16_t *costs = self->costs + pixel * self->depth;
        const int filled = self->labels[LEFT][pixel];
        for (int label = 0; label < self->depth; label++)
            costs[label] = (int16_t)(pull * lesser(abs(label - filled), REACH));
    }
}

static bool is_sliced(const matcher *self)
{
    return self->plan.search.method == HPGC_METHOD_EXPANSION && !is_copy_cheap(self);
}

static int planes_in_slice(const matcher *self)
{
    return self->plan.search.seed ? 1 : DEPTH_UNIT;
}

void hpgc_lay_out_smoothing(matcher *self, arena *block)
{
    if (self->plan.smoothness == HPGC_SMOOTHNESS_NONE)
        return;
    CARVE(block, 2 * self->pixels, self->weights);
    CARVE(block, is_sliced(self) ? planes_in_slice(self) * self->pixels : 0, self->slices);
}

double hpgc_least_for_smoothing(const matcher *self)
{
    if (self->plan.smoothness == HPGC_SMOOTHNESS_NONE)
        return 0;
    const field shape = {&(hpgc_model){.fill_unary = is_sliced(self) ? slice : NULL},
                         .labels = self->plan.disparities, .nodes = self->pixels,
                         .edges = 2 * self->pixels, .neighbours = 4};
    return hpgc_least_for_search(&shape, self->plan.search.method);
}

hpgc_status hpgc_smooth_labels(matcher *self, hpgc_search search, hpgc_labeller *labeller,
                               bool warm)
{
    weighing work = {self};
    const hpgc_matching *plan = &self->plan;
    for (int contrast = 0; contrast < LEVELS; contrast++) {
        const double share = EDGE_SHARE + (1 - EDGE_SHARE) * exp(-contrast / EDGE_SCALE);
        work.by_contrast[contrast] =
            (int32_t)ceil(plan->weight * (plan->contrast == HPGC_TOGGLE_YES ? share : 1));
    }
    TRY(for_rows(self, "weights", weigh_rows, &work));
    TRY(for_rows(self, "discount", discount_rows, self));

    const ptrdiff_t cost = sizeof *self->costs;
    const ptrdiff_t strides[] = {self->width * self->depth * cost, self->depth * cost, cost};
    const hpgc_array weights[] = {{self->weights, HPGC_INT32},
                                  {self->weights + self->pixels, HPGC_INT32}};
    const bool sliced = is_sliced(self);
    const hpgc_model model = {
        .labels = plan->disparities,
        .lattice = {2, {self->height, self->width}, 4},
        .unary = {sliced ? NULL : self->costs, HPGC_INT16, sliced ? NULL : strides},
        .fill_unary = sliced ? slice : NULL,
        .fill_context = &(slicing){self, -1, planes_in_slice(self)},
        .smoothness = plan->smoothness == HPGC_SMOOTHNESS_POTTS ? HPGC_POTTS : HPGC_LINEAR,
        .truncation = plan->truncation,
        .weights = weights,
    };
    int32_t *labels = self->labels[self->reference];
    if (!warm && !search.start.data)
        search.start = (hpgc_array){labels, HPGC_INT32};
    /* From frame to frame noise spoils the flows, so one cycle keeps only the latest label's. */
    if (search.cycles == 1 && !search.flow_budget)
        search.flow_budget = (size_t)self->pixels * 4 * sizeof(int16_t);
    hpgc_labelling found;
    TRY(hpgc_label_within(self->call, labeller, &model, &search, labels, &found));
    self->result.energy = found.energy.whole;
    self->result.gap = found.gap;
    self->result.cuts += found.cuts;
    self->result.peak_bytes = (size_t)greater(
        (int64_t)self->result.peak_bytes, (int64_t)(self->call->account->used + found.peak_bytes));
    return HPGC_OK;
}
