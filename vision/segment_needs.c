/* The least memory that each method takes, known from the request and the survey of its seeds. */
#include "energy/optimiser.h"
#include "runtime/status.h"
#include "vision/laplacian.h"
#include "vision/segment_search.h"

static double block(const segmentation *task, double bytes)
{
    return (double)hpgc_footprint(task->call->account, (size_t)bytes);
}

/* A block of `bytes` for each pixel. */
static double layer(const segmentation *task, double bytes)
{
    return block(task, bytes * (double)view_of(task)->pixels);
}

static hpgc_lattice lattice_of(const segmentation *task, const box *part)
{
    return hpgc_lattice_within(&(cut_terms){{task->edges.picture, task->asked.neighbours}}, part);
}

static double least_for_cutter(const segmentation *task, const box *part)
{
    const hpgc_lattice lattice = lattice_of(task, part);
    const double nodes = (double)volume_of(part);
    const int planes = 1 + lattice.neighbours / 2;
    grid_problem graph;
    size_t bytes = 0; /* if the grid is too large for one, the cut will say so */
    if (hpgc_grid_problem_init(&graph, &lattice, &task->call->options) == HPGC_OK) {
        graph.base.shape.lane_bits = 16;
        hpgc_solver_bytes(&graph.base.shape, task->call, &bytes);
    }
    return block(task, nodes * planes * sizeof(int16_t)) + block(task, nodes) +
           block(task, (double)bytes);
}

static double least_for_terms(const segmentation *task, const box *part)
{
    if (task->classes == 2)
        return least_for_cutter(task, part);
    const int half = task->asked.neighbours / 2;
    const int64_t nodes = volume_of(part);
    const int labels = hpgc_list_known_classes(task, (uint8_t[HPGC_MAX_CLASSES]){0});
    const field shape = {&(hpgc_model){0}, .labels = labels, .nodes = nodes, .edges = half * nodes,
                         .neighbours = task->asked.neighbours};
    return block(task, (double)nodes * (labels + half) * sizeof(int16_t)) +
           hpgc_least_for_search(&shape, HPGC_METHOD_EXPANSION);
}

/* With what the regional term keeps meanwhile, or else takes to be learnt. */
static double with_regional(const segmentation *task, double graph)
{
    if (task->asked.regional == HPGC_REGIONAL_MIXTURES)
        return fmax(graph, sizeof(colour_sample));
    if (task->asked.regional != HPGC_REGIONAL_TEXTONS)
        return graph;
    const int planes = hpgc_texton_planes(view_of(task)->dimensions);
    return layer(task, 1) +
           fmax(graph, sizeof(colour_sample) + layer(task, (double)planes * sizeof(float)));
}

/* No larger than the area is on a view that is thinned by `factor`. */
static box thinned_area(const segmentation *task, int factor)
{
    box part = task->area;
    for (int axis = 0; factor > 1 && axis < view_of(task)->dimensions; axis++)
        part.high[axis] = part.low[axis] + (part.high[axis] - part.low[axis]) / factor - 2;
    return part;
}

/* A band, or leaving out forced pixels, may shrink the graph to next to nothing. */
double hpgc_least_for_cut(const segmentation *task)
{
    const box part = thinned_area(task, hpgc_band_factor(task));
    return with_regional(task, hpgc_seeks_forced(task) ? 0 : least_for_terms(task, &part));
}

hpgc_status hpgc_check_room_for_task(const segmentation *task, double beside)
{
    const memory *account = task->call->account;
    const hpgc_status status = hpgc_check_room(account, beside + task->least_bytes(task));
    const bool shrinks = task->least_bytes == hpgc_least_for_cut &&
                         (hpgc_band_factor(task) > 1 || hpgc_seeks_forced(task));
    if (status == HPGC_OK || !shrinks)
        return status;
    const double whole =
        (double)account->used + beside + with_regional(task, least_for_terms(task, &task->area));
    return FAIL(status, "%s; if its cut spans the picture, it needs %.0f bytes (%.1f MB)",
                hpgc_error_message(), whole, 1e-6 * whole);
}

/* GrabCut's sample, and its coarse seeds and labels. */
static double least_for_learner(const segmentation *task)
{
    const image coarse = hpgc_thinned(view_of(task), hpgc_learning_factor(task));
    return sizeof(colour_sample) + 2 * block(task, (double)coarse.pixels);
}

double hpgc_least_for_grabcut(const segmentation *task)
{
    return least_for_learner(task) + least_for_cutter(task, &task->area);
}

hpgc_status hpgc_check_room_for_terms(const segmentation *task)
{
    return hpgc_check_room(task->call->account, least_for_terms(task, &task->area));
}

double hpgc_least_for_scribbler(const segmentation *task)
{
    const box whole = whole_of(view_of(task));
    return with_regional(task, least_for_cutter(task, &whole) + layer(task, sizeof(int16_t)));
}

/* A prior's arcs and mask, and their search. */
static double least_for_prior(const segmentation *task, const box *part, int64_t hypotheses)
{
    const hpgc_tree tree = {lattice_of(task, part), {0, hypotheses}};
    const double nodes = (double)volume_of(part);
    const int half = task->asked.neighbours / 2;
    return block(task, nodes * half * sizeof(int32_t)) + block(task, nodes) +
           hpgc_least_for_tree(task->call, &tree);
}

double hpgc_least_for_chan_vese(const segmentation *task)
{
    const box whole = whole_of(view_of(task));
    return layer(task, sizeof(uint16_t)) + least_for_prior(task, &whole, (int64_t)LEVELS * LEVELS);
}

double hpgc_least_for_colour_search(const segmentation *task)
{
    const box part = thinned_area(task, hpgc_learning_factor(task));
    const double planes = (double)volume_of(&part) * HPGC_MAX_COMPONENTS * sizeof(float);
    const double search = block(task, planes) + least_for_prior(task, &part, 1);
    return layer(task, 1) + least_for_learner(task) +
           fmax(least_for_cutter(task, &task->area), search);
}

/* The kinds, the looks and their costs. The board depends on the shapes. */
double hpgc_least_for_shapes(const segmentation *task)
{
    const box whole = whole_of(view_of(task));
    return layer(task, sizeof(uint16_t)) + layer(task, 1) + layer(task, sizeof(int32_t)) +
           least_for_prior(task, &whole, 1);
}

static double unmarked_in(const segmentation *task)
{
    return (double)task->seeded[HPGC_UNMARKED];
}

/* At least this many edges have a seed at neither end. */
static double least_unmarked_edges(const segmentation *task)
{
    const int neighbours = task->asked.neighbours;
    const image *view = view_of(task);
    double edges = 0;
    for (int k = neighbours / 2; k < neighbours; k++) {
        double tails = 1;
        FOR_EACH_AXIS (axis)
            tails *= (double)(view->size[axis] - (step_of(neighbours, k, axis) != 0));
        edges += tails;
    }
    return fmax(edges - neighbours * ((double)view->pixels - unmarked_in(task)), 0);
}

/* The first coarsening, which has room for as many edges again. Further levels vary. */
static double least_for_walker(const segmentation *task)
{
    enum { GRADE = 36, COARSENING = 28 };
    const double nodes = unmarked_in(task);
    return layer(task, sizeof(int32_t)) + 2 * block(task, nodes * sizeof(double)) +
           2 * block(task, 2 * least_unmarked_edges(task) * sizeof(conductor)) +
           block(task, nodes * GRADE) + block(task, nodes * COARSENING);
}

/* Plateaus take more, as the picture has it. */
static double least_for_power_watershed(const segmentation *task)
{
    enum { TIE = 12, BASIN = 16 };
    const int half = task->asked.neighbours / 2;
    return layer(task, BASIN) + layer(task, half * TIE) +
           block(task, least_unmarked_edges(task) * TIE);
}

double hpgc_least_for_spreading(const segmentation *task)
{
    enum { OFFER = 16 };
    const hpgc_segment_method method = task->asked.method;
    const int half = task->asked.neighbours / 2;
    return layer(task, 1) + layer(task, (double)half * sizeof(float)) +
           (method == HPGC_SEGMENT_RANDOM_WALKER     ? least_for_walker(task)
            : method == HPGC_SEGMENT_POWER_WATERSHED ? least_for_power_watershed(task)
                                                     : layer(task, OFFER));
}

double hpgc_least_for_chances(const segmentation *task)
{
    return hpgc_least_for_spreading(task) +
           layer(task, (double)hpgc_seeded_classes(task) * sizeof(float));
}
