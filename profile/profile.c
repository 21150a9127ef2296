/* The public calls: checks an experiment, runs it, and owns the result. */
#include <math.h>
#include <string.h>

#include "profile/study.h"
#include "runtime/options.h"
#include "runtime/status.h"

static const int USUAL_PES[] = {1, 2, 4, 8, 16, 32, 64};

const char *hpgc_weight_name(hpgc_weight weight)
{
    static const char *const names[] = {"time", "operations"};
    return (size_t)weight < COUNT_OF(names) ? names[weight] : NULL;
}

static hpgc_status check(const hpgc_experiment *asked, hpgc_scheduler scheduler)
{
    if (asked->pe_count < 0 || (asked->pe_count && !asked->pes))
        return FAIL(HPGC_INVALID, "there is no list of %d PE counts", asked->pe_count);
    for (int i = 0; i < asked->pe_count; i++)
        if (asked->pes[i] < 1 || asked->pes[i] > HPGC_MAX_THREADS)
            return FAIL(HPGC_INVALID, "PEs must be from 1 to %d, not %d", HPGC_MAX_THREADS,
                        asked->pes[i]);
    if (asked->repeat < 0 || asked->labels < 0)
        return FAIL(HPGC_INVALID, "the repeats and the labels cannot be negative");
    if (!(asked->clock >= 0 && asked->frame_rate >= 0 &&
          isfinite(asked->clock + asked->frame_rate)))
        return FAIL(HPGC_INVALID, "the clock and the frame rate must be positive and finite");
    if (!hpgc_weight_name(asked->weight))
        return FAIL(HPGC_INVALID, "%d is not a weight", (int)asked->weight);
    if (asked->weight == HPGC_WEIGHT_OPERATIONS && scheduler == HPGC_SCHEDULER_SWEEP)
        return FAIL(HPGC_INVALID, "the sweep kernel is not counted, so its tasks weigh only time");
    return HPGC_OK;
}

static hpgc_experiment with_defaults(hpgc_experiment asked)
{
    if (!asked.pe_count) {
        asked.pes = USUAL_PES;
        asked.pe_count = COUNT_OF(USUAL_PES);
    }
    asked.clock = asked.clock > 0 ? asked.clock : 1e8;
    asked.frame_rate = asked.frame_rate > 0 ? asked.frame_rate : 30;
    asked.labels = asked.labels ? asked.labels : 30;
    return asked;
}

static hpgc_status plan_rows(study *self)
{
    hpgc_profile *profile = self->profile;
    hpgc_experiment *asked = &profile->experiment;
    const int most = self->options.scheduler == HPGC_SCHEDULER_SERIAL ? 1 : self->options.threads;
    const int64_t present = lesser(hpgc_threads_allowed(0), most ? most : HPGC_MAX_THREADS);
    TRY(ALLOCATE(self->account, asked->pe_count, self->rows));
    profile->scaling = self->rows;
    profile->scaling_count = asked->pe_count;
    self->threads = 1;
    self->steps = FIXED_STEPS;
    for (int i = 0; i < asked->pe_count; i++) {
        self->rows[i] = (hpgc_scaling){asked->pes[i], asked->pes[i] > present};
        if (!self->rows[i].modelled) {
            self->threads = (int)greater(self->threads, asked->pes[i]);
            self->steps++;
        }
    }
    asked->pes = NULL;
    asked->pe_count = 0;
    return HPGC_OK;
}

static hpgc_status measure_gap(study *self)
{
    const subject *given = self->given;
    const hpgc_options options = hpgc_study_options(self, self->options.scheduler, self->threads);
    hpgc_cut compared;
    TRY(given->grid ? hpgc_cut_grid(given->grid, &options, NULL, &compared)
                    : hpgc_cut_network(given->network, &options, NULL, &compared));
    self->profile->cut.gap = compared.gap;
    self->profile->cut.differing_nodes = compared.differing_nodes;
    return HPGC_OK;
}

static hpgc_status conduct(study *self)
{
    TRY(plan_rows(self));
    /* The first cut checks the graph, and so comes before anything is sized by it. */
    TRY(hpgc_count_operations(self));
    TRY(ALLOCATE(self->account, self->given->nodes, self->labels));
    TRY(hpgc_time_cuts(self));
    if (self->options.measure_gap && !self->profile->cut.exact && !self->model)
        TRY(measure_gap(self));
    hpgc_cache_sizes(self->profile->caches);
    return hpgc_model_scaling(self);
}

static hpgc_status least_for_grid(const study *self, double *least)
{
    const hpgc_scheduler timed = self->options.scheduler;
    const hpgc_scheduler each[] = {timed, counted_scheduler(timed), HPGC_SCHEDULER_SERIAL};
    hpgc_options options = self->options;
    for (size_t i = 0; i < COUNT_OF(each); i++) {
        hpgc_memory_need need;
        options.scheduler = each[i];
        TRY(hpgc_grid_memory(&self->given->grid->lattice, &options, &need));
        *least = fmax(*least, (double)need.least);
    }
    return HPGC_OK;
}

/* What other graphs need depends on their data, so it is the first cut that says it. */
static hpgc_status check_room(const study *self)
{
    const hpgc_grid *grid = self->given->grid;
    double least = 0;
    if (self->model) {
        field shape;
        TRY(hpgc_field_shape(&shape, self->model));
        least = hpgc_least_for_search(&shape, self->search.method);
    } else if (grid && !grid->mask.data && !grid->offsets) {
        TRY(least_for_grid(self, &least));
    }
    return hpgc_check_room(&(memory){.limit = self->options.memory_limit}, least);
}

static hpgc_status create(const hpgc_options *options, held_profile **created)
{
    memory account = {options->allocator, options->memory_limit};
    held_profile *held;
    TRY(ALLOCATE(&account, 1, held));
    held->account = account;
    hpgc_rehome(held, &held->account);
    *created = held;
    return HPGC_OK;
}

static hpgc_status profile_subject(study self, const hpgc_options *options,
                                   const hpgc_experiment *experiment, hpgc_profile **profile)
{
    const hpgc_experiment asked = experiment ? *experiment : (hpgc_experiment){0};
    if (!profile)
        return FAIL(HPGC_INVALID, "the place for the profile is NULL");
    TRY(hpgc_options_resolve(options, &self.options));
    TRY(check(&asked, self.options.scheduler));
    if (self.options.scheduler == HPGC_SCHEDULER_AUTO)
        self.options.scheduler = HPGC_SCHEDULER_HIERARCHICAL;
    if (strcmp(self.options.pin, "auto") == 0)
        self.options.pin = "compact";

    TRY(check_room(&self));
    TRY(create(&self.options, &self.held));
    self.account = self.timed.account = self.counted.account = &self.held->account;
    self.profile = &self.held->shown;
    *self.profile = (hpgc_profile){with_defaults(asked), self.options.policy, self.given->nodes,
                                   .phases = self.held->phases};
    const hpgc_status status = conduct(&self);
    hpgc_release(self.labels);
    hpgc_recording_clear(&self.timed);
    hpgc_recording_clear(&self.counted);
    if (status == HPGC_OK)
        *profile = self.profile;
    else
        hpgc_profile_free(self.profile);
    return status;
}

hpgc_status hpgc_profile_grid(const hpgc_grid *grid, const hpgc_options *options,
                              const hpgc_experiment *experiment, hpgc_profile **profile)
{
    subject given;
    TRY(hpgc_grid_subject(grid, &given));
    return profile_subject((study){&given}, options, experiment, profile);
}

hpgc_status hpgc_profile_network(const hpgc_network *network, const hpgc_options *options,
                                 const hpgc_experiment *experiment, hpgc_profile **profile)
{
    subject given;
    TRY(hpgc_network_subject(network, &given));
    return profile_subject((study){&given}, options, experiment, profile);
}

hpgc_status hpgc_profile_model(const hpgc_model *model, const hpgc_search *asked,
                               const hpgc_options *options, const hpgc_experiment *experiment,
                               hpgc_profile **profile)
{
    field shape;
    TRY(hpgc_field_shape(&shape, model));
    study self = {&(subject){.nodes = shape.nodes}, model, asked ? *asked : (hpgc_search){0}};
    self.search.after_cycle = NULL; /* it runs many times */
    return profile_subject(self, options, experiment, profile);
}

void hpgc_profile_free(hpgc_profile *profile)
{
    if (!profile)
        return;
    for (int i = 0; i < profile->scaling_count; i++)
        hpgc_release((void *)profile->scaling[i].cpus);
    const void *parts[] = {
        profile->scaling,        profile->counts.tasks,       profile->counts.levels,
        profile->counts.workers, profile->timelines[0].spans, profile->timelines[1].spans,
        profile->moves};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hpgc_release((void *)parts[i]);
    memory account = ((held_profile *)profile)->account;
    hpgc_rehome(profile, &account);
    hpgc_release(profile);
}
