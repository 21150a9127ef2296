/*
 * hpgc-mpi segment: the steps that vision/segment_terms.h lists, on a slab and a slice either side.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "mpi/cli/job.h"
#include "runtime/status.h"
#include "vision/segment_terms.h"

typedef struct segment_settings {
    settings common;
    hpgc_segmenter model;
    const char *seeds;
} segment_settings;

typedef struct segmenting {
    slab_job job;
    shared_file scan, marks;
    hpgc_image picture;
    hpgc_segmenter asked;
    int64_t rim; /* 1 if the picture begins with the slice before the slab */

    memory account;
    hpgc_options options;
    segmentation task;
    int64_t *counts;
    regional model;
    cut_terms terms;
    capacities planes;
    hpgc_array arcs[MAX_NEIGHBOURS];
} segmenting;

static box slices_box(const segmenting *self, int64_t first, int64_t end)
{
    box part = whole_of(view_of(&self->task));
    const int axis = self->picture.dimensions - 1;
    part.low[axis] = greater(self->rim + first, 0);
    part.high[axis] = lesser(self->rim + end, part.high[axis]);
    return part;
}

static hpgc_status make_slices(void *context, int64_t first, int64_t count, hpgc_grid *slices)
{
    segmenting *self = context;
    const box before = slices_box(self, first - 1, first); /* whose edges are the arcs back */
    run call;
    hpgc_release(self->planes.excess);
    self->planes = (capacities){slices_box(self, first - 1, first + count)};
    TRY(hpgc_allocate_capacities(&self->account, &self->terms, &self->planes));
    *slices = hpgc_grid_of_capacities(&self->terms, &self->planes, volume_of(&before), self->arcs);
    TRY(hpgc_run_begin(&call, &self->options, volume_of(&self->planes.part)));
    const hpgc_status status = hpgc_write_capacities(&call, &self->terms, &self->planes);
    hpgc_run_end(&call);
    return status;
}

static hpgc_status survey_own(segmenting *self, shading *own)
{
    segmentation *task = &self->task;
    TRY(hpgc_read_seeds(task));
    if (task->classes > 2)
        return FAIL(HPGC_INVALID, "hpgc-mpi takes two classes, but there is a seed of %d",
                    task->classes);
    return hpgc_image_range(task->call, &own->view, &own->least, &own->greatest);
}

static hpgc_status find_range(segmenting *self, shading *whole)
{
    *whole = (shading){*view_of(&self->task), INFINITY, -INFINITY};
    const hpgc_status status = slices_of(&self->job) ? survey_own(self, whole) : HPGC_OK;
    if (status != HPGC_OK)
        return FAIL(status, "counting from slice %" PRId64 ", %s", self->job.first - self->rim,
                    hpgc_error_message());
    TRY(hpgc_combine(&world, &whole->least, 1, MPI_FLOAT, MPI_MIN));
    TRY(hpgc_combine(&world, &whole->greatest, 1, MPI_FLOAT, MPI_MAX));
    TRY(hpgc_combine(&world, self->task.seeded, HPGC_OBJECT + 1, MPI_INT64_T, MPI_SUM));
    self->task.classes = 2;
    return hpgc_require_seeds(&self->task);
}

static hpgc_status learn_terms(segmenting *self)
{
    segmentation *task = &self->task;
    const box own = slices_box(self, 0, slices_of(&self->job));
    const int bins = 2 * hpgc_histogram_bins(self->picture.channels);
    shading whole;
    contrast_sums contrasts = {0};
    TRY(find_range(self, &whole));
    TRY(ALLOCATE(&self->account, bins, self->counts));
    if (slices_of(&self->job)) {
        TRY(hpgc_sum_contrasts(task->call, &whole, &own, &contrasts));
        TRY(hpgc_count_seeds(task->call, &whole, task->seeds, &own, self->counts));
    }
    TRY(hpgc_combine(&world, &contrasts, sizeof contrasts / sizeof(int64_t), MPI_INT64_T, MPI_SUM));
    TRY(hpgc_combine(&world, self->counts, bins, MPI_INT64_T, MPI_SUM));

    task->edges = hpgc_boundary_of(&whole, task->asked.neighbours);
    task->edges.beta = hpgc_beta_of(&contrasts);
    if (task->asked.sigma > 0 || task->asked.boundary == HPGC_BOUNDARY_CONSTANT) {
        task->edges.beta = 0;
        TRY(hpgc_choose_beta(task));
    }
    const bool learnt = task->asked.regional != HPGC_REGIONAL_NONE;
    self->model = (regional){learnt ? HPGC_REGIONAL_HISTOGRAMS : HPGC_REGIONAL_NONE, 2, whole};
    if (learnt)
        TRY(hpgc_weigh_histograms(task->call, &self->model, self->counts));
    self->terms = hpgc_terms_of(&task->edges, task->seeds, &self->model, &task->asked);
    return HPGC_OK;
}

static void forget_terms(segmenting *self)
{
    hpgc_segmentation_close(&self->task);
    hpgc_regional_release(&self->model);
    hpgc_release(self->counts);
    self->task.seeds = NULL;
    self->model = (regional){0};
    self->counts = NULL;
}

static hpgc_status prepare(slab_job *base, const hpgc_options *options)
{
    segmenting *self = (segmenting *)base;
    run call;
    forget_terms(self);
    self->options = *options;
    self->options.progress = NULL;
    hpgc_share_cpus(&world, &self->options);
    TRY(hpgc_run_begin(&call, &self->options, view_of(&self->task)->pixels));
    call.account = &self->account;
    self->task.call = &call;
    const hpgc_status status = learn_terms(self);
    self->task.call = NULL;
    hpgc_run_end(&call);
    return status;
}

/* The seeds' shape is the grid's. The scan may have one more axis, of channels. */
static hpgc_status view_shapes(segmenting *self)
{
    const tensor *scan = &self->scan.whole, *marks = &self->marks.whole;
    const int dimensions = marks->rank;
    if (dimensions < 2 || dimensions > 3 || scan->rank < dimensions ||
        scan->rank > dimensions + 1 ||
        memcmp(scan->shape, marks->shape, (size_t)dimensions * sizeof *scan->shape) != 0)
        return FAIL(HPGC_INVALID,
                    "%s and %s must both have shape ([Z,] Y, X), but for the first's channels",
                    self->scan.path, self->marks.path);
    const int channels =
        scan->rank > dimensions ? (int)lesser(scan->shape[dimensions], INT32_MAX) : 1;
    self->picture =
        (hpgc_image){dimensions, .channels = dimensions == 2 && channels == 4 ? 3 : channels,
                     .values = {self, scan->type}};
    memcpy(self->picture.shape, marks->shape, sizeof self->picture.shape);
    return hpgc_segmentation_check(&self->task, &self->picture, &self->asked);
}

static hpgc_status read_slab(segmenting *self, tensor *scan, tensor *marks)
{
    slab_job *own = &self->job;
    self->rim = own->first > 0;
    const int64_t first = own->first - self->rim;
    const int64_t count = lesser(own->first + slices_of(own) + 1, own->whole.shape[0]) - first;
    TRY(read_shared(&self->scan, 0, first, count, scan));
    TRY(read_shared(&self->marks, 0, first, count, marks));
    self->picture.shape[0] = count;
    self->picture.values = (hpgc_array){scan->data, scan->type, scan->strides};
    self->asked.seeds = (hpgc_array){marks->data, marks->type, marks->strides};
    own->slab = (hpgc_slab){own->slab.grid, make_slices, self};
    return hpgc_segmentation_check(&self->task, &self->picture, &self->asked);
}

static hpgc_status segment_files(const segment_settings *given, segmenting *self, json_t *report)
{
    const settings *chosen = &given->common;
    const hpgc_cut *cut = &self->job.cut;
    tensor scan, marks;
    double seconds;
    TRY(check_shared_output(chosen->output));
    TRY(open_shared(chosen->operands[0], &self->scan));
    TRY(open_shared(given->seeds, &self->marks));
    TRY(view_shapes(self));
    TRY(take_share(&self->job, &self->task.lattice));
    TRY(read_slab(self, &scan, &marks));
    TRY(cut_slabs(chosen, &self->job, prepare, &seconds));
    json_object_update_new(
        report, json_pack("{sI sf sb si sf}", "object_pixels", (json_int_t)cut->sink_nodes,
                          "energy", cut->routed_flow / self->terms.unit, "exact", cut->exact,
                          "threads", cut->threads, "seconds", seconds));
    return finish_job(chosen, &self->job, UINT8_MAX, report);
}

static hpgc_status run_segment(const settings *chosen, json_t *report)
{
    const segment_settings *given = (const segment_settings *)chosen;
    segmenting self = {.asked = given->model, .account.limit = chosen->run.memory_limit};
    const hpgc_status status = hpgc_agree(&world, segment_files(given, &self, report));
    forget_terms(&self);
    hpgc_release(self.planes.excess);
    free(self.job.labels);
    close_shared(&self.scan);
    close_shared(&self.marks);
    return status;
}

static hpgc_status check_usage(const settings *chosen)
{
    const segment_settings *given = (const segment_settings *)chosen;
    if (given->model.regional > HPGC_REGIONAL_HISTOGRAMS)
        return FAIL(HPGC_INVALID, "hpgc-mpi's regional term is histograms or none");
    return given->seeds ? HPGC_OK : FAIL(HPGC_INVALID, "no --seeds were given");
}

static const setting SEED_OPTIONS[] = {
    {"seeds", 0, "FILE", parse_input, offsetof(segment_settings, seeds),
     "0 unmarked, 1 background, 2 object"},
    {NULL},
};

const command SLAB_SEGMENT_COMMAND = {
    "segment",
    {"image"},
    "Cut an object out of a volume from seeds, a slab of it on each rank",
    "IMAGE and the seeds are .npy files. -o writes the mask that 'hpgc segment' would,\n"
    "0 and 255, as .npy. The regional term is histograms or none.\n\n"
    "Example: mpirun -n 4 hpgc-mpi segment scan.npy --seeds seeds.npy -o mask.npy",
    {{SEED_OPTIONS}, {TERM_OPTIONS, offsetof(segment_settings, model)}, {RUNTIME_OPTIONS}},
    sizeof(segment_settings),
    run_segment,
    print_members,
    .check = check_usage,
};
