/*
 * Each view takes its cheapest disparities, and the two are checked against each other before any
 * cut is made. So there is one energy to minimise, not one for each view, and it already knows
 * which costs not to believe. That needs edge-aware means: sums over a window are too noisy to be
 * checked until each view is smoothed. A one-shot call is a stream that lives for one frame.
 */
#include "vision/stereo.h"

#include "runtime/options.h"

struct hpgc_stereo_stream {
    memory account;
    hpgc_labeller *labeller; /* NULL in a one-shot call */
    arena block;             /* the latest frame's, which the next one uses as it is */
    int64_t latest[4];       /* the size and range of the frame whose labels it has */
};

static void lay_out(matcher *self, arena *block)
{
    const int64_t padded = self->height * (self->width + 2 * MARGIN);
    CARVE(block, self->pixels * self->depth, self->costs);
    for (side s = LEFT; s <= RIGHT; s++) {
        for (int f = 0; f < FEATURES; f++)
            CARVE(block, padded, self->views[s].features[f]);
        for (int c = 0; c < COLOURS; c++)
            CARVE(block, padded, self->views[s].guide[c]);
        CARVE(block, self->pixels, self->labels[s]);
    }
    CARVE(block, self->pixels, self->edges[X]);
    CARVE(block, self->pixels, self->edges[Y]);
    CARVE(block, self->pixels, self->support);
    CARVE(block, self->pixels, self->spare_labels);
    CARVE(block, self->pixels, self->verdicts);
    CARVE(block, self->pixels, self->disparity);
    hpgc_lay_out_smoothing(self, block);
    /* Enough for a row of all features, or a line of one unit of costs. */
    const int64_t line = greater(self->width + self->depth, self->height) * DEPTH_UNIT;
    self->scratch_bytes =
        (size_t)divide_up(line * (int64_t)sizeof(int16_t), CACHE_LINE) * CACHE_LINE;
    self->scratch = carve(block, self->call->workers, self->scratch_bytes);
}

/* Clearing a block of costs would take longer than a request to cancel may wait. */
static hpgc_status find_room(hpgc_stereo_stream *stream, matcher *self)
{
    arena wanted = {0}, *block = &stream->block;
    lay_out(self, &wanted);
    if (wanted.bytes != block->bytes) {
        hpgc_release(block->base);
        *block = (arena){0};
        TRY(hpgc_check_room(self->call->account,
                            (double)wanted.bytes + hpgc_least_for_smoothing(self)));
        TRY(ALLOCATE(self->call->account, wanted.bytes, block->base));
        block->bytes = wanted.bytes;
    }
    lay_out(self, &(arena){block->base});
    memset(self->verdicts, CONSISTENT, (size_t)self->pixels);
    return HPGC_OK;
}

static hpgc_status smooth(hpgc_stereo_stream *stream, matcher *self)
{
    const int64_t frame[] = {self->width, self->height, self->plan.min_disparity,
                             self->plan.disparities};
    const bool warm = memcmp(stream->latest, frame, sizeof frame) == 0;
    memset(stream->latest, 0, sizeof frame);
    TRY(hpgc_smooth_labels(self, self->plan.search, stream->labeller, warm));
    memcpy(stream->latest, frame, sizeof frame);
    return HPGC_OK;
}

static int64_t cost_of_labels(const matcher *self)
{
    int64_t sum = 0;
    for (int64_t pixel = 0; pixel < self->pixels; pixel++)
        sum += self->costs[pixel * self->depth + self->labels[LEFT][pixel]];
    return sum;
}

/* Gives the next stage that share of the progress that is left. */
static void begin_stage(run *call, const char *name, double share)
{
    call->part[0] = call->part[1];
    call->part[1] += share * (1 - call->part[1]);
    hpgc_run_report(call, name, 0);
}

static hpgc_status run_stages(hpgc_stereo_stream *stream, matcher *self, const image pictures[2])
{
    const hpgc_matching *plan = &self->plan;
    const bool checks = plan->occlusions != HPGC_OCCLUSIONS_IGNORE;
    const bool smooths = plan->smoothness != HPGC_SMOOTHNESS_NONE;
    const bool smooths_views = checks && smooths && plan->window;
    const hpgc_search of_view = {plan->search.method, plan->search.cycles, plan->search.seed,
                                 .flow_budget = plan->search.flow_budget};
    self->call->part[1] = 0;
    TRY(hpgc_load_views(self, pictures));
    for (int reference = checks ? RIGHT : LEFT; reference >= LEFT; reference--) {
        begin_stage(self->call, "matching", smooths && !smooths_views ? 0.1 : 0.4);
        TRY(hpgc_match_side(self, reference));
        if (smooths_views)
            TRY(hpgc_smooth_labels(self, of_view, NULL, false));
    }
    if (!smooths)
        self->result.energy = cost_of_labels(self);
    if (checks)
        TRY(hpgc_check_and_fill(self));
    begin_stage(self->call, "labelling", smooths ? 0.95 : 0);
    if (smooths)
        TRY(smooth(stream, self));
    begin_stage(self->call, "refining", 1);
    if (plan->median == HPGC_TOGGLE_YES)
        TRY(hpgc_weighted_median(self));
    return hpgc_finish_disparities(self);
}

static hpgc_status view_pair(const hpgc_image *left, const hpgc_image *right, image pictures[2])
{
    TRY(hpgc_image_of(left, "the left picture", &pictures[LEFT]));
    TRY(hpgc_image_of(right, "the right picture", &pictures[RIGHT]));
    for (const image *one = pictures; one < pictures + 2; one++) {
        if (one->dimensions != 2)
            return FAIL(HPGC_INVALID, "%s is a volume", one->name);
        if (one->channels != 1 && one->channels != COLOURS)
            return FAIL(HPGC_INVALID, "%s has %d channels, but must be grey or RGB, without alpha",
                        one->name, one->channels);
    }
    return hpgc_check_same_size(&pictures[LEFT], &pictures[RIGHT]);
}

static void hand_over(matcher *self, float *disparity, uint8_t *occluded,
                      hpgc_stereo_result *result)
{
    memcpy(disparity, self->disparity, (size_t)self->pixels * sizeof *disparity);
    for (int64_t pixel = 0; occluded && pixel < self->pixels; pixel++)
        occluded[pixel] = self->verdicts[pixel] == OCCLUDED;
    if (!result)
        return;
    self->result.energy <<= self->shift;
    self->result.gap = ldexp(self->result.gap, self->shift);
    self->result.bound = (double)self->result.energy - self->result.gap;
    *result = self->result;
    for (int64_t pixel = 0; pixel < self->pixels; pixel++)
        result->occluded += self->verdicts[pixel] == OCCLUDED;
    result->threads = self->call->workers;
    if (result->peak_bytes < self->call->account->peak)
        result->peak_bytes = self->call->account->peak;
}

hpgc_status hpgc_stereo_stream_next(hpgc_stereo_stream *stream, const hpgc_image *left,
                                    const hpgc_image *right, const hpgc_matching *matching,
                                    const hpgc_options *options, float *disparity,
                                    uint8_t *occluded, hpgc_stereo_result *result)
{
    if (!stream || !disparity)
        return FAIL(HPGC_INVALID, "the %s is NULL",
                    stream ? "place for the disparities" : "stream");
    image pictures[2];
    run call;
    matcher self = {&call};
    TRY(view_pair(left, right, pictures));
    TRY(hpgc_plan_matching(matching, &self.plan));
    self.shift = hpgc_coarsen_plan(&self.plan);
    self.width = pictures[LEFT].size[X];
    self.height = pictures[LEFT].size[Y];
    self.pixels = pictures[LEFT].pixels;
    self.depth = (int)divide_up(self.plan.disparities, DEPTH_UNIT) * DEPTH_UNIT;

    TRY(hpgc_run_begin(&call, options, self.pixels));
    if (stream->labeller)
        call.account = &stream->account;
    const disparity_kernel *const *kernel = hpgc_disparity_kernels;
    while ((*kernel)->simd != call.options.simd)
        kernel++;
    self.kernel = *kernel;
    hpgc_status status = find_room(stream, &self);
    if (status == HPGC_OK)
        status = run_stages(stream, &self, pictures);
    if (status == HPGC_OK)
        hand_over(&self, disparity, occluded, result);
    if (!stream->labeller)
        hpgc_release(stream->block.base);
    hpgc_run_end(&call);
    return status;
}

hpgc_status hpgc_stereo(const hpgc_image *left, const hpgc_image *right,
                        const hpgc_matching *matching, const hpgc_options *options,
                        float *disparity, uint8_t *occluded, hpgc_stereo_result *result)
{
    return hpgc_stereo_stream_next(&(hpgc_stereo_stream){0}, left, right, matching, options,
                                   disparity, occluded, result);
}

hpgc_status hpgc_stereo_stream_create(const hpgc_options *given, hpgc_stereo_stream **stream)
{
    hpgc_options options;
    TRY(hpgc_options_resolve(given, &options));
    if (!stream)
        return FAIL(HPGC_INVALID, "the place for the stream is NULL");
    memory account = {options.allocator, options.memory_limit};
    hpgc_stereo_stream *self;
    TRY(ALLOCATE(&account, 1, self));
    self->account = account;
    hpgc_rehome(self, &self->account);
    const hpgc_status status = hpgc_labeller_create(given, &self->labeller);
    if (status == HPGC_OK)
        *stream = self;
    else
        hpgc_stereo_stream_free(self);
    return status;
}

void hpgc_stereo_stream_free(hpgc_stereo_stream *stream)
{
    if (!stream)
        return;
    hpgc_labeller_free(stream->labeller);
    hpgc_release(stream->block.base);
    hpgc_release(stream);
}
