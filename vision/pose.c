/* The calls of hpgc/pose.h: their grids, and the caller's costs. */
#include "vision/pose.h"

#include <inttypes.h>

#include "runtime/status.h"

enum { ANGLES = 32, SCALES = 5, MAX_STEPS = 4096, COST_AXES = 5 };

/* A silhouette's grid, by the square root of its area. */
static const double STEPS_ACROSS = 30, MARGIN = 0.08;
static const double SCALE_SPREAD = 1.25; /* each way from the scale that matches the areas */
static const double UNHIDDEN = 0.9;      /* of the parts' areas, since they overlap at joints */

static const float MAX_COST = 1e30F; /* so that sums over every part fit a float */

static hpgc_status check_grid(const hpgc_pose_grid *grid)
{
    if (grid->angles < 0 || grid->angles > MAX_STEPS || grid->scales < 0 ||
        grid->scales > MAX_STEPS)
        return FAIL(HPGC_INVALID, "%d angles and %d scales: each must be from 1 to %d",
                    grid->angles, grid->scales, MAX_STEPS);
    const double sizes[] = {grid->step, grid->smallest, grid->largest};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] != 0 && !(sizes[i] >= 1e-6 && sizes[i] <= 1e6))
            return FAIL(HPGC_INVALID, "a %s of %g is not from 1e-6 to 1e6", i ? "scale" : "step",
                        sizes[i]);
    if (grid->largest != 0 && (grid->smallest == 0 || grid->smallest > grid->largest))
        return FAIL(HPGC_INVALID, "scales cannot run from %g to %g", grid->smallest, grid->largest);
    return HPGC_OK;
}

static hpgc_pose_grid filled_in(hpgc_pose_grid grid, hpgc_pose_grid usual)
{
    if (grid.smallest > 0) {
        usual.smallest = grid.smallest;
        usual.largest = fmax(grid.smallest, grid.largest);
    }
    usual.step = grid.step > 0 ? grid.step : usual.step;
    usual.angles = grid.angles ? grid.angles : usual.angles;
    usual.scales = grid.scales ? grid.scales : usual.smallest < usual.largest ? usual.scales : 1;
    return usual;
}

static lattice lattice_over(const sighting *found, const skeleton *tree, hpgc_pose_grid wanted)
{
    double area = 0;
    for (int i = 0; i < tree->count; i++)
        area += UNHIDDEN * tree->parts[i].length * tree->parts[i].width;
    const double size = sqrt(found->area), scale = size / sqrt(area);
    const double width = (double)(found->high[X] - found->low[X]) + 2 * MARGIN * size;
    const double height = (double)(found->high[Y] - found->low[Y]) + 2 * MARGIN * size;
    /* Specks far from the figure must not make the grid vast. */
    const double step = fmax(size, fmax(width, height) / 5) / STEPS_ACROSS;
    const hpgc_pose_grid grid = filled_in(
        wanted, (hpgc_pose_grid){step, ANGLES, SCALES, scale / SCALE_SPREAD, scale * SCALE_SPREAD});
    return (lattice){grid,
                     (double)found->low[X] - MARGIN * size,
                     (double)found->low[Y] - MARGIN * size,
                     (int64_t)ceil(height / grid.step) + 1,
                     (int64_t)ceil(width / grid.step) + 1,
                     true};
}

/* Ends the run, and writes the outputs if all went well. */
static hpgc_status finish(poser *search, hpgc_status status, hpgc_posed found,
                          hpgc_placement *placements, hpgc_posed *result)
{
    if (status == HPGC_OK) {
        found.grid = search->space.grid;
        found.placements = sheets_in(&search->space) * positions_in(&search->space);
        found.threads = search->call->workers;
        hpgc_list_placements(search, placements);
        if (result)
            *result = found;
    }
    hpgc_release(search->block);
    hpgc_run_end(search->call);
    return status;
}

hpgc_status hpgc_pose(const hpgc_image *silhouette, const hpgc_figure *figure,
                      const hpgc_posing *posing, const hpgc_options *options,
                      hpgc_placement *placements, hpgc_posed *result)
{
    const hpgc_posing wanted = posing ? *posing : (hpgc_posing){0};
    skeleton tree;
    image view;
    run call;
    TRY(hpgc_skeleton_of(figure, &tree));
    TRY(hpgc_image_of(silhouette, "the silhouette", &view));
    TRY(check_grid(&wanted.grid));
    if (view.dimensions != 2)
        return FAIL(HPGC_INVALID, "the silhouette is a volume, not a picture");
    if (wanted.refine < 0)
        return FAIL(HPGC_INVALID, "refine is negative");
    if (!placements)
        return FAIL(HPGC_INVALID, "placements is NULL");
    TRY(hpgc_run_begin(&call, options, (int64_t)(STEPS_ACROSS * STEPS_ACROSS) * ANGLES * SCALES));

    poser search = {&call, &tree};
    hpgc_posed found = {.exact = true};
    sighting shape;
    hpgc_status status = hpgc_survey_silhouette(&call, &view, wanted.dark, &shape);
    if (status == HPGC_OK) {
        search.space = lattice_over(&shape, &tree, wanted.grid);
        status = hpgc_fit_silhouette(&search, &shape, figure->either_way, wanted.refine, &found);
    }
    return finish(&search, status, found, placements, result);
}

typedef struct cost_reader {
    const poser *search;
    image first; /* sheet */
    ptrdiff_t strides[COST_AXES];
    atomic_bool bad;
} cost_reader;

INLINE bool is_bad_cost(float cost)
{
    return !(fabsf(cost) <= MAX_COST) & (cost != INFINITY);
}

static void read_costs(void *context, int64_t index, int64_t end, int worker)
{
    cost_reader *self = context;
    const lattice *space = &self->search->space;
    const int64_t count = positions_in(space);
    (void)worker;
    for (; index < end; index++) {
        const int64_t part = index / sheets_in(space), sheet = index % sheets_in(space);
        float *costs = beliefs_of(self->search, (int)part, sheet);
        image view = self->first;
        view.first.data += part * self->strides[0] + sheet / space->grid.angles * self->strides[1] +
                           sheet % space->grid.angles * self->strides[2];
        hpgc_image_read(&view, 0, 0, count, costs);
        int bad = 0;
        for (int64_t i = 0; i < count; i++)
            bad |= is_bad_cost(costs[i]);
        if (bad)
            atomic_store(&self->bad, true);
    }
}

static hpgc_status name_bad_cost(const poser *search)
{
    const lattice *space = &search->space;
    int64_t at = 0;
    while (!is_bad_cost(search->beliefs[at]))
        at++;
    const int64_t sheet = at / positions_in(space);
    return FAIL(HPGC_INVALID,
                "the cost of part '%s' at (%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64
                ") is %s",
                search->tree->parts[sheet / sheets_in(space)].name,
                sheet / space->grid.angles % space->grid.scales, sheet % space->grid.angles,
                at / space->columns % space->rows, at % space->columns,
                isnan(search->beliefs[at]) ? "NaN" : "beyond 1e30, and is not plus infinity");
}

static hpgc_status search_costs(poser *search, const hpgc_array *costs, double *energy)
{
    const lattice *space = &search->space;
    const int64_t shape[COST_AXES] = {search->tree->count, space->grid.scales, space->grid.angles,
                                      space->rows, space->columns};
    cost_reader reader = {search};
    TRY(hpgc_poser_plan(search));
    TRY(hpgc_poser_open(search, 0));
    ptrdiff_t stride = (ptrdiff_t)hpgc_type_size(costs->type);
    for (int axis = COST_AXES - 1; axis >= 0; stride *= shape[axis--])
        reader.strides[axis] = costs->strides ? costs->strides[axis] : stride;
    const ptrdiff_t within[] = {reader.strides[3], reader.strides[4], 0};
    const hpgc_image sheet = {2, {shape[3], shape[4]}, 1, {costs->data, costs->type, within}};
    TRY(hpgc_image_of(&sheet, "costs", &reader.first));
    TRY(hpgc_run_ranges(search->call, "costs", shape[0] * sheets_in(space), 1, read_costs,
                        &reader));
    if (atomic_load(&reader.bad))
        return name_bad_cost(search);
    return hpgc_place_subtree(search, 0, energy);
}

hpgc_status hpgc_pose_from_costs(const hpgc_array *costs, int64_t rows, int64_t columns,
                                 const hpgc_figure *figure, const hpgc_pose_grid *grid,
                                 const hpgc_options *options, hpgc_placement *placements,
                                 hpgc_posed *result)
{
    const hpgc_pose_grid wanted = grid ? *grid : (hpgc_pose_grid){0};
    skeleton tree;
    run call;
    TRY(hpgc_skeleton_of(figure, &tree));
    TRY(check_grid(&wanted));
    if (rows < 1 || columns < 1)
        return FAIL(HPGC_INVALID, "the costs have %" PRId64 " rows and %" PRId64 " columns", rows,
                    columns);
    if (!costs || !placements)
        return FAIL(HPGC_INVALID, "%s is NULL", costs ? "placements" : "costs");
    const lattice space = {filled_in(wanted, (hpgc_pose_grid){1, 1, 1, 1, 1}), 0, 0, rows, columns};
    if (space.grid.scales > 1 && space.grid.smallest == space.grid.largest)
        return FAIL(HPGC_INVALID, "the costs have %d scales, so give the smallest and the largest",
                    space.grid.scales);
    TRY(hpgc_run_begin(&call, options,
                       lesser(rows, MAX_STEPS) * lesser(columns, MAX_STEPS) * sheets_in(&space)));
    poser search = {&call, &tree, space};
    hpgc_posed found = {.exact = true};
    const hpgc_status status = search_costs(&search, costs, &found.energy);
    return finish(&search, status, found, placements, result);
}
