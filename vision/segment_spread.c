/* The methods that spread seeds, on a segmentation's seeds and boundary term. */
#include <float.h>
#include <math.h>

#include "runtime/status.h"
#include "vision/seeded.h"
#include "vision/segment.h"

typedef struct spreading {
    segmentation *task;
    boundary edges;
    float shares[MAX_FORWARD]; /* of the affinity that an edge in each direction weighs */
    seeded_lattice lattice;
    float *weights;
    uint8_t *seeds;                         /* renumbered, so that no class is empty */
    uint8_t label_of[HPGC_MAX_CLASSES + 1]; /* each of those numbers */
    float *chances;                         /* if wanted, a plane for each of them */
} spreading;

/* Whether only the order of the weights matters. If so, they are made never to round to 0. */
static bool is_ordinal(hpgc_segment_method method)
{
    return method == HPGC_SEGMENT_WATERSHED || method == HPGC_SEGMENT_POWER_WATERSHED;
}

/* The exponential is not the cuts' approximation: a walk depends on the faintest weights too. */
static void weigh_row(void *context, span row, piece_sums *sums)
{
    (void)sums;
    const spreading *self = context;
    const bool ordinal = is_ordinal(self->task->asked.method);
    const float beta = self->edges.beta, faintest = 50; /* e^-50 is lost in LEAST_WEIGHT */
    edge_rows contrasts;
    hpgc_edge_contrasts(&self->edges, row, &contrasts);
    for (int d = 0; d < self->lattice.neighbours / 2; d++) {
        float *weights =
            self->weights + d * self->lattice.pixels + index_of(self->lattice.size, row.at);
        for (int64_t i = 0; i < row.length; i++) {
            const float contrast =
                beta > 0 && contrasts.along[d][i] > 0 ? contrasts.along[d][i] : 0;
            const float power = beta * contrast < faintest ? beta * contrast : faintest;
            weights[i] = ordinal ? 1 / (contrast + FLT_MIN) : self->shares[d] * expf(-power);
        }
    }
}

static void choose_weights(spreading *self)
{
    const hpgc_segment_method method = self->task->asked.method;
    boundary *edges = &self->edges;
    float greatest = 0;
    for (int d = 0; d < edges->neighbours / 2; d++) {
        self->shares[d] =
            method == HPGC_SEGMENT_SHORTEST_PATH ? 1 / edges->distances[d] : edges->lengths[d];
        greatest = fmaxf(greatest, self->shares[d]);
    }
    for (int d = 0; d < edges->neighbours / 2; d++)
        self->shares[d] /= greatest;
    if (is_ordinal(method)) { /* a power of two scales exactly, so that equal steps stay equal */
        const float reach = fmaxf(-edges->picture.least, edges->picture.greatest);
        edges->picture.least = 0;
        edges->picture.greatest = reach > 0 ? ldexpf(1, ilogbf(reach)) : 1;
    }
}

static hpgc_status make_lattice(spreading *self)
{
    const segmentation *task = self->task;
    const image *view = view_of(task);
    if (view->pixels > MOST_SEEDED_PIXELS)
        return FAIL(HPGC_TOO_LARGE, "the %s method takes at most %d pixels",
                    hpgc_segment_method_name(task->asked.method), MOST_SEEDED_PIXELS);
    seeded_lattice *lattice = &self->lattice;
    *lattice = (seeded_lattice){
        {view->size[X], view->size[Y], view->size[Z]}, view->pixels, task->asked.neighbours};

    uint8_t number_of[HPGC_MAX_CLASSES + 1] = {0};
    for (int seed = 1; seed <= task->classes; seed++)
        if (task->seeded[seed]) {
            number_of[seed] = (uint8_t)++lattice->classes;
            self->label_of[lattice->classes] = (uint8_t)(seed - 1);
        }
    TRY(ALLOCATE(task->call->account, view->pixels, self->seeds));
    for (int64_t v = 0; v < view->pixels; v++)
        self->seeds[v] = number_of[task->seeds[v]];
    lattice->seeds = self->seeds;

    TRY(ALLOCATE(task->call->account, view->pixels * (lattice->neighbours / 2), self->weights));
    for (int d = 0; d < lattice->neighbours / 2; d++)
        lattice->weights[d] = self->weights + d * view->pixels;
    choose_weights(self);
    const box whole = whole_of(view);
    return hpgc_for_rows(task->call, "weigh edges", &whole, weigh_row, self, NULL);
}

static hpgc_status spread(spreading *self, bool with_chances)
{
    segmentation *task = self->task;
    const seeded_lattice *lattice = &self->lattice;
    TRY(make_lattice(self));
    if (with_chances)
        TRY(ALLOCATE(task->call->account, lattice->pixels * lattice->classes, self->chances));
    switch (task->asked.method) {
    case HPGC_SEGMENT_RANDOM_WALKER:
        TRY(hpgc_random_walker(task->call, lattice, task->labels, self->chances));
        break;
    case HPGC_SEGMENT_POWER_WATERSHED:
        TRY(hpgc_power_watershed(task->call, lattice, task->labels, self->chances));
        break;
    case HPGC_SEGMENT_SHORTEST_PATH:
        TRY(hpgc_shortest_path_forest(task->call, lattice, task->labels));
        break;
    default:
        TRY(hpgc_spanning_forest(task->call, lattice, task->labels));
    }
    for (int64_t v = 0; v < lattice->pixels; v++)
        task->labels[v] = self->label_of[task->labels[v]];
    task->result.exact = true;
    return HPGC_OK;
}

static hpgc_status spread_into(segmentation *task, int classes, float *chances)
{
    spreading self = {task, task->edges};
    const hpgc_status status = spread(&self, chances);
    if (status == HPGC_OK && chances) {
        const size_t pixels = (size_t)self.lattice.pixels;
        memset(chances, 0, (size_t)classes * pixels * sizeof *chances);
        for (int c = 0; c < self.lattice.classes; c++)
            memcpy(chances + self.label_of[c + 1] * pixels, self.chances + c * pixels,
                   pixels * sizeof *chances);
    }
    hpgc_release(self.seeds);
    hpgc_release(self.weights);
    hpgc_release(self.chances);
    return status;
}

hpgc_status hpgc_spread_seeds(segmentation *task)
{
    return spread_into(task, 0, NULL);
}

static hpgc_status find_chances(segmentation *task, int classes, float *chances)
{
    TRY(hpgc_segmentation_open(task));
    if (task->classes > classes)
        return FAIL(HPGC_INVALID, "there is a seed of %d, but room for only %d classes",
                    task->classes, classes);
    return spread_into(task, classes, chances);
}

hpgc_status hpgc_segment_chances(const hpgc_image *picture, const hpgc_segmenter *segmenter,
                                 const hpgc_options *options, int classes, float *chances)
{
    hpgc_segmenter asked = segmenter ? *segmenter : (hpgc_segmenter){0};
    if (asked.method == HPGC_SEGMENT_AUTO)
        asked.method = HPGC_SEGMENT_RANDOM_WALKER;
    if (asked.method != HPGC_SEGMENT_RANDOM_WALKER && asked.method != HPGC_SEGMENT_POWER_WATERSHED)
        return FAIL(HPGC_INVALID,
                    "only the random-walker and power-watershed methods give chances");
    if (!chances)
        return FAIL(HPGC_INVALID, "the place for the chances is NULL");
    run call;
    segmentation task;
    TRY(hpgc_segmentation_check(&task, picture, &asked));
    TRY(hpgc_run_begin(&call, options, view_of(&task)->pixels));
    task.call = &call;
    task.least_bytes = hpgc_least_for_chances;
    const hpgc_status status = find_chances(&task, classes, chances);
    hpgc_segmentation_close(&task);
    hpgc_run_end(&call);
    return status;
}
