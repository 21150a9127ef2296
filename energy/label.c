/* The public calls on models. A one-shot call is a labeller that lives for one frame. */
#include "energy/optimiser.h"
#include "runtime/options.h"
#include "runtime/status.h"

struct hpgc_labeller {
    memory account;
    int64_t nodes, edges; /* of the latest frame */
    int labels;
    int32_t *latest; /* its labelling, or NULL */
    kept_flows flows;
};

static void forget_frame(hpgc_labeller *self)
{
    hpgc_release(self->latest);
    hpgc_release(self->flows.held);
    *self = (hpgc_labeller){self->account};
}

/* A single cycle needs only one plane, which each label hands on to the next. */
static hpgc_status keep_flows(hpgc_labeller *self, const optimiser *work, bool lasting)
{
    const field *costs = &work->costs;
    const hpgc_method method = work->search.method;
    if (self->flows.held || !costs->neighbours || costs->real || costs->edge_most > INT16_MAX / 2 ||
        (method != HPGC_METHOD_AUTO && method != HPGC_METHOD_EXPANSION))
        return HPGC_OK;
    size_t budget = work->search.flow_budget ? work->search.flow_budget : (size_t)512 << 20;
    if (self->account.limit) /* they only save time, so they must not be what breaks the limit */
        budget = (size_t)lesser((int64_t)budget,
                                (int64_t)(self->account.limit - self->account.used) / 8);
    const int64_t wanted = lasting || work->search.cycles != 1 ? costs->labels : 1;
    const int64_t count = lesser(wanted, (int64_t)(budget / sizeof(int16_t)) / costs->edges - 1);
    if (count < 1)
        return HPGC_OK;
    TRY(ALLOCATE(&self->account, (1 + count) * costs->edges + count, self->flows.held));
    self->flows.count = (int)count;
    self->flows.known = (bool *)(self->flows.held + (1 + count) * costs->edges);
    return HPGC_OK;
}

/* What one call is to do with an open optimiser. */
typedef struct request {
    hpgc_status (*act)(hpgc_labeller *, optimiser *, const struct request *);
    const hpgc_search *search;
    const hpgc_array *second; /* labelling, to fuse */
    const move_watcher *watcher;
    bool lasting; /* there may be another frame */
    int32_t *labels;
    hpgc_labelling *result;
    size_t outer; /* bytes that the caller's own job holds */
} request;

static hpgc_status search_frame(hpgc_labeller *self, optimiser *work, const request *asked)
{
    const field *costs = &work->costs;
    const size_t bytes = (size_t)costs->nodes * sizeof *self->latest;
    if (self->nodes != costs->nodes || self->edges != costs->edges || self->labels != costs->labels)
        forget_frame(self);
    self->nodes = costs->nodes;
    self->edges = costs->edges;
    self->labels = costs->labels;
    if (self->latest && !work->started)
        memcpy(work->now.labels, self->latest, bytes);
    work->started |= self->latest != NULL;
    TRY(keep_flows(self, work, asked->lasting));
    work->flows = &self->flows;
    work->watcher = asked->watcher;
    TRY(hpgc_optimise(work));
    if (asked->lasting && !self->latest)
        TRY(ALLOCATE(&self->account, costs->nodes, self->latest));
    if (asked->lasting)
        memcpy(self->latest, work->now.labels, bytes);
    return HPGC_OK;
}

static hpgc_status fuse_or_evaluate(hpgc_labeller *self, optimiser *work, const request *asked)
{
    (void)self;
    TRY(hpgc_refresh(work));
    if (!asked->second)
        return HPGC_OK;
    TRY(hpgc_read_labelling(&work->costs, asked->second, work->spare[1].labels));
    return hpgc_fuse_into(work, &work->spare[1]);
}

static hpgc_status serve(hpgc_labeller *self, const hpgc_model *model, run *call,
                         const request *asked)
{
    self->account.outer = asked->outer;
    if (asked->act == search_frame) {
        field shape;
        TRY(hpgc_field_shape(&shape, model));
        const hpgc_method method = asked->search ? asked->search->method : HPGC_METHOD_AUTO;
        TRY(hpgc_check_room(&self->account, hpgc_least_for_search(&shape, method)));
    }
    optimiser work;
    memory *const account = call->account;
    call->account = &self->account;
    self->account.recycles = true;
    hpgc_status status = hpgc_optimiser_open(&work, model, asked->search, call);
    if (status == HPGC_OK)
        status = asked->act(self, &work, asked);
    if (status == HPGC_OK && asked->labels)
        memcpy(asked->labels, work.now.labels, (size_t)work.costs.nodes * sizeof *asked->labels);
    if (status == HPGC_OK && asked->result) {
        work.result.energy = hpgc_public_energy(&work.costs, work.energy);
        work.result.threads = call->workers;
        work.result.peak_bytes = self->account.peak;
        *asked->result = work.result;
    }
    hpgc_optimiser_close(&work);
    call->account = account;
    return status;
}

static hpgc_status serve_once(const hpgc_model *model, run *call, const request *asked)
{
    hpgc_labeller self = {{call->options.allocator, call->options.memory_limit}};
    const hpgc_status status = serve(&self, model, call, asked);
    hpgc_stop_recycling(&self.account);
    forget_frame(&self);
    return status;
}

static hpgc_status run_request(hpgc_labeller *self, const hpgc_model *model,
                               const hpgc_options *options, const request *asked)
{
    field shape;
    run call;
    TRY(hpgc_field_shape(&shape, model));
    TRY(hpgc_run_begin(&call, options, shape.nodes));
    const hpgc_status status =
        self ? serve(self, model, &call, asked) : serve_once(model, &call, asked);
    hpgc_run_end(&call);
    return status;
}

hpgc_status hpgc_label_watched(const hpgc_model *model, const hpgc_search *search, run *call,
                               const move_watcher *watcher, hpgc_labelling *result)
{
    return serve_once(model, call,
                      &(request){search_frame, search, .watcher = watcher, .result = result});
}

hpgc_status hpgc_label_within(run *call, hpgc_labeller *labeller, const hpgc_model *model,
                              const hpgc_search *search, int32_t *labels, hpgc_labelling *result)
{
    request asked = {search_frame, search, .lasting = labeller != NULL, .result = result};
    asked.labels = labels;
    asked.outer = call->account->outer + call->account->used;
    const size_t limit = call->options.memory_limit;
    call->options.memory_limit = limit_left(call->account);
    if (labeller)
        labeller->account.limit = call->options.memory_limit;
    const hpgc_status status =
        labeller ? serve(labeller, model, call, &asked) : serve_once(model, call, &asked);
    call->options.memory_limit = limit;
    return status;
}

hpgc_status hpgc_label(const hpgc_model *model, const hpgc_search *search,
                       const hpgc_options *options, int32_t *labels, hpgc_labelling *result)
{
    return run_request(NULL, model, options,
                       &(request){search_frame, search, .labels = labels, .result = result});
}

hpgc_status hpgc_fuse(const hpgc_model *model, const hpgc_array *first, const hpgc_array *second,
                      const hpgc_options *options, int32_t *labels, hpgc_labelling *result)
{
    if (!first || !second)
        return FAIL(HPGC_INVALID, "a labelling to fuse is NULL");
    const hpgc_search search = {HPGC_METHOD_EXPANSION, .start = *first};
    return run_request(
        NULL, model, options,
        &(request){fuse_or_evaluate, &search, second, .labels = labels, .result = result});
}

hpgc_status hpgc_model_energy(const hpgc_model *model, const hpgc_array *labels,
                              const hpgc_options *options, hpgc_energy *energy)
{
    if (!labels || !energy)
        return FAIL(HPGC_INVALID, "the labelling, or the place for its energy, is NULL");
    const hpgc_search search = {HPGC_METHOD_EXPANSION, .start = *labels};
    hpgc_labelling result;
    TRY(run_request(NULL, model, options,
                    &(request){fuse_or_evaluate, &search, .result = &result}));
    *energy = result.energy;
    return HPGC_OK;
}

hpgc_status hpgc_labeller_create(const hpgc_options *given, hpgc_labeller **labeller)
{
    hpgc_options options;
    TRY(hpgc_options_resolve(given, &options));
    if (!labeller)
        return FAIL(HPGC_INVALID, "the place for the labeller is NULL");
    memory account = {options.allocator, options.memory_limit};
    TRY(ALLOCATE(&account, 1, *labeller));
    (*labeller)->account = account;
    hpgc_rehome(*labeller, &(*labeller)->account);
    return HPGC_OK;
}

void hpgc_labeller_free(hpgc_labeller *labeller)
{
    if (!labeller)
        return;
    hpgc_stop_recycling(&labeller->account);
    forget_frame(labeller);
    hpgc_release(labeller);
}

hpgc_status hpgc_labeller_next(hpgc_labeller *labeller, const hpgc_model *model,
                               const hpgc_search *search, const hpgc_options *options,
                               int32_t *labels, hpgc_labelling *result)
{
    if (!labeller)
        return FAIL(HPGC_INVALID, "the labeller is NULL");
    return run_request(
        labeller, model, options,
        &(request){search_frame, search, .lasting = true, .labels = labels, .result = result});
}
