/* Checks a request to segment, and hands it to its method. */
#include "vision/segment.h"

#include <float.h>

#include "graph/grid_problem.h"
#include "runtime/status.h"

/* What a method does with a request. The fields that it has no use for are refused. */
enum {
    SEEDED = 1,   /* needs seeds of two classes */
    BINARY = 2,   /* takes no more than two */
    REGIONAL = 4, /* uses `regional` and `probabilities` */
    BANDED = 8,
    DIAGONAL = 16, /* has 8 neighbours in 2D by default, not 4 */
    FLUX = 32,
    SEARCH = 64, /* by branch-and-mincut */
};

typedef struct method_row {
    const char *name;
    segment_function *solve;
    need_function *least_bytes;
    unsigned traits;
} method_row;

static const method_row METHODS[] = {
    [HPGC_SEGMENT_AUTO] = {"auto"},
    [HPGC_SEGMENT_CUT] = {"cut", hpgc_seeded_cut, hpgc_least_for_cut,
                          REGIONAL | FLUX | BANDED | DIAGONAL},
    [HPGC_SEGMENT_GRABCUT] = {"grabcut", hpgc_grabcut, hpgc_least_for_grabcut,
                              BINARY | FLUX | DIAGONAL},

    [HPGC_SEGMENT_RANDOM_WALKER] = {"random-walker", hpgc_spread_seeds, hpgc_least_for_spreading,
                                    SEEDED},
    [HPGC_SEGMENT_SHORTEST_PATH] = {"shortest-path", hpgc_spread_seeds, hpgc_least_for_spreading,
                                    SEEDED},
    [HPGC_SEGMENT_WATERSHED] = {"watershed", hpgc_spread_seeds, hpgc_least_for_spreading, SEEDED},
    [HPGC_SEGMENT_POWER_WATERSHED] = {"power-watershed", hpgc_spread_seeds,
                                      hpgc_least_for_spreading, SEEDED},

    [HPGC_SEGMENT_CHAN_VESE] = {"chan-vese", hpgc_chan_vese, hpgc_least_for_chan_vese,
                                SEARCH | BINARY | DIAGONAL},
    [HPGC_SEGMENT_SHAPE] = {"shape", hpgc_search_shapes, hpgc_least_for_shapes,
                            SEARCH | BINARY | DIAGONAL},
    [HPGC_SEGMENT_COLOUR_SEARCH] = {"colour-search", hpgc_colour_search,
                                    hpgc_least_for_colour_search, SEARCH | BINARY | DIAGONAL},
};

const char *hpgc_segment_method_name(hpgc_segment_method method)
{
    return (unsigned)method < COUNT_OF(METHODS) ? METHODS[method].name : NULL;
}

const char *hpgc_regional_name(hpgc_regional regional)
{
    static const char *const NAMES[] = {"auto",     "none",    "histograms",
                                        "mixtures", "textons", "probabilities"};
    return (unsigned)regional < COUNT_OF(NAMES) ? NAMES[regional] : NULL;
}

const char *hpgc_boundary_name(hpgc_boundary kind)
{
    static const char *const NAMES[] = {"contrast", "constant"};
    return (unsigned)kind < COUNT_OF(NAMES) ? NAMES[kind] : NULL;
}

static hpgc_status check_ranges(const hpgc_segmenter *asked)
{
    enum { LAST_METHOD = COUNT_OF(METHODS) - 1 };
    static const double MOST = 1e6;
    const struct {
        const char *name;
        double value, least, most;
    } fields[] = {
        {"method", asked->method, 0, LAST_METHOD},
        {"regional", asked->regional, 0, HPGC_REGIONAL_PROBABILITIES},
        {"boundary", asked->boundary, 0, HPGC_BOUNDARY_CONSTANT},
        {"classes", asked->classes, asked->classes ? 2 : 0, HPGC_MAX_CLASSES},
        {"components", asked->components, 0, HPGC_MAX_COMPONENTS},
        {"smoothness", asked->smoothness, asked->smoothness != 0 ? 1 / MOST : 0, MOST},
        {"sigma", asked->sigma, 0, FLT_MAX},
        {"flux", asked->flux, -MOST, MOST},
        {"rounds", asked->rounds, 0, MOST},
        {"band", asked->band, 0, MOST},
        {"time_limit", asked->time_limit, 0, INFINITY},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!(fields[i].value >= fields[i].least && fields[i].value <= fields[i].most))
            return FAIL(HPGC_INVALID, "%s is %g, but must be from %g to %g", fields[i].name,
                        fields[i].value, fields[i].least, fields[i].most);
    return HPGC_OK;
}

static hpgc_status check_use(const hpgc_segmenter *asked, const method_row *method)
{
    const bool given = asked->probabilities.data;
    const hpgc_regional own =
        asked->method == HPGC_SEGMENT_GRABCUT || asked->method == HPGC_SEGMENT_COLOUR_SEARCH
            ? HPGC_REGIONAL_MIXTURES
            : HPGC_REGIONAL_NONE;
    if (!(method->traits & REGIONAL) && (given || (asked->regional && asked->regional != own)))
        return FAIL(HPGC_INVALID, "the %s method takes no regional term of %s", method->name,
                    hpgc_regional_name(given ? HPGC_REGIONAL_PROBABILITIES : asked->regional));
    if (!(method->traits & FLUX) && asked->flux != 0)
        return FAIL(HPGC_INVALID, "the %s method takes no flux term", method->name);
    if (!(method->traits & BANDED) && asked->band)
        return FAIL(HPGC_INVALID, "the %s method takes no band", method->name);
    if (!(method->traits & SEARCH) && asked->time_limit > 0)
        return FAIL(HPGC_INVALID, "the %s method takes no time limit", method->name);
    if (asked->method != HPGC_SEGMENT_SHAPE && asked->shapes)
        return FAIL(HPGC_INVALID, "the %s method takes no shapes", method->name);
    if (!given && (asked->regional == HPGC_REGIONAL_PROBABILITIES || asked->classes))
        return FAIL(HPGC_INVALID, "the probabilities are missing");
    if (given && asked->regional && asked->regional != HPGC_REGIONAL_PROBABILITIES)
        return FAIL(HPGC_INVALID, "probabilities are given, but the regional term is %s",
                    hpgc_regional_name(asked->regional));
    return HPGC_OK;
}

hpgc_status hpgc_segmentation_check(segmentation *task, const hpgc_image *picture,
                                    const hpgc_segmenter *asked)
{
    *task = (segmentation){.asked = asked ? *asked : (hpgc_segmenter){0}};
    hpgc_segmenter *own = &task->asked;
    TRY(hpgc_image_of(picture, "the picture", &task->edges.picture.view));
    TRY(check_ranges(own));
    if (own->method == HPGC_SEGMENT_AUTO && own->shapes)
        own->method = HPGC_SEGMENT_SHAPE;
    if (own->method == HPGC_SEGMENT_AUTO)
        own->method =
            is_framed(task) && !own->probabilities.data ? HPGC_SEGMENT_GRABCUT : HPGC_SEGMENT_CUT;
    const method_row *method = &METHODS[own->method];
    TRY(check_use(own, method));
    task->least_bytes = method->least_bytes;
    if (!own->neighbours)
        own->neighbours = picture->dimensions == 3 ? 6 : method->traits & DIAGONAL ? 8 : 4;
    task->lattice = (hpgc_lattice){picture->dimensions, .neighbours = own->neighbours};
    memcpy(task->lattice.shape, picture->shape, sizeof picture->shape);
    return hpgc_check_stencil(&task->lattice);
}

hpgc_status hpgc_choose_beta(segmentation *task)
{
    const shading picture = task->edges.picture;
    if (task->asked.boundary == HPGC_BOUNDARY_CONSTANT)
        return HPGC_OK;
    if (task->asked.sigma > 0) {
        const double sigmas = ((double)picture.greatest - picture.least) / task->asked.sigma;
        task->edges.beta = (float)fmin(sigmas * sigmas / 2, 1e30);
        return HPGC_OK;
    }
    const box whole = whole_of(&picture.view);
    contrast_sums sums = {0};
    TRY(hpgc_sum_contrasts(task->call, &picture, &whole, &sums));
    task->edges.beta = hpgc_beta_of(&sums);
    return HPGC_OK;
}

hpgc_status hpgc_segmentation_open(segmentation *task)
{
    const method_row *method = &METHODS[task->asked.method];
    const memory *account = task->call->account;
    const double bytes = (double)hpgc_footprint(account, (size_t)view_of(task)->pixels);
    /* Even if the seeds do not fit, they tell how much the whole job needs. */
    const bool fits = hpgc_check_room(account, bytes) == HPGC_OK;
    if (!fits) /* but a picture that is past the machine's memory would take too long to read */
        TRY(hpgc_check_room(&(memory){0}, bytes));
    TRY((fits ? hpgc_read_seeds : hpgc_preview_seeds)(task));
    if (method->traits & SEEDED)
        TRY(hpgc_require_seeds(task));
    if (method->traits & BINARY && task->classes > 2)
        return FAIL(HPGC_INVALID,
                    "the %s method takes two classes, but there is a seed of %d; cut takes more",
                    method->name, task->classes);
    TRY(hpgc_check_room_for_task(task, fits ? bytes : 2 * bytes));
    task->result = (hpgc_segmented){task->asked.method, task->classes};
    shading picture = task->edges.picture;
    TRY(hpgc_image_range(task->call, &picture.view, &picture.least, &picture.greatest));
    task->edges = hpgc_boundary_of(&picture, task->asked.neighbours);
    TRY(hpgc_choose_beta(task));
    return ALLOCATE(task->call->account, view_of(task)->pixels, task->labels);
}

void hpgc_segmentation_close(segmentation *task)
{
    hpgc_release(task->seeds);
    hpgc_release(task->labels);
}

hpgc_status hpgc_segmentation_end(segmentation *task, hpgc_status status, uint8_t *labels,
                                  hpgc_segmented *result)
{
    task->result.threads = task->call->workers;
    task->result.peak_bytes = task->call->account->peak;
    const bool answered =
        status == HPGC_OK || (status == HPGC_CANCELLED && task->result.hypotheses);
    if (answered)
        memcpy(labels, task->labels, (size_t)view_of(task)->pixels);
    if (answered && result)
        *result = task->result;
    hpgc_run_end(task->call);
    task->call = NULL;
    return status;
}

hpgc_status hpgc_segment(const hpgc_image *picture, const hpgc_segmenter *segmenter,
                         const hpgc_options *options, uint8_t *labels, hpgc_segmented *result)
{
    run call;
    segmentation task;
    TRY(hpgc_segmentation_check(&task, picture, segmenter));
    if (!labels)
        return FAIL(HPGC_INVALID, "the place for the labels is NULL");
    TRY(hpgc_run_begin(&call, options, view_of(&task)->pixels));
    task.call = &call;
    hpgc_status status = hpgc_segmentation_open(&task);
    if (status == HPGC_OK)
        status = METHODS[task.asked.method].solve(&task);
    status = hpgc_segmentation_end(&task, status, labels, result);
    hpgc_segmentation_close(&task);
    return status;
}
