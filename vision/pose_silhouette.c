/*
 * The costs of parts in a silhouette, and the fit of a figure by them.
 *
 * A part gains for each pixel of the figure inside it, and loses for each of the ground. It also
 * loses for the figure in a border around it, or every limb would be content inside the torso.
 * Costs are in hundredths of the silhouette's area, so springs mean the same at every resolution.
 *
 * The silhouette is sampled a few times to each step of the lattice, and turned to each angle. In
 * the summed-area table of that, a cost is eight reads whatever the part's size. A rectangle is the
 * same after half a turn, so one table serves two angles.
 *
 * In a tree two limbs cannot see each other, and both may claim one leg. Refinement places each
 * limb again, with the pixels that the other parts cover made worthless.
 */
#include <string.h>

#include "runtime/status.h"
#include "vision/pose.h"

enum { FINE = 3 }; /* samples to a step */

/* Against a gain of 1 for each pixel of the figure inside a part. */
static const float GROUND_LOSS = 1.3F; /* for each pixel of the ground there */
static const float BURIAL_LOSS = 1.3F; /* for each of its pixels, if its border is all figure */
static const double BORDER = 0.4;      /* in widths of the part */

typedef struct fitter {
    poser *search;
    const sighting *found;
    int64_t rows, columns; /* of samples; sample 1 of each FINE is at a position of the lattice */
    int64_t side;          /* of a table, which holds the samples at any angle */
    summed_area pixels;    /* under the samples */
    float *shares, *unclaimed;
    float *tables; /* for each worker */
    hpgc_placement *placements;
    int64_t *kept; /* a pose that was chosen earlier */
    const float *source;
    int rank; /* of the subtree whose costs are wanted */
} fitter;

static void lay_out(fitter *self, arena *from)
{
    const poser *search = self->search;
    const window over = self->pixels.over;
    CARVE(from, (over.right - over.left + 1) * (over.bottom - over.top + 1), self->pixels.sums);
    CARVE(from, self->rows * self->columns, self->shares);
    CARVE(from, self->rows * self->columns, self->unclaimed);
    CARVE(from, search->call->workers * self->side * self->side, self->tables);
    CARVE(from, search->tree->count, self->placements);
    CARVE(from, search->tree->count, self->kept);
}

static double sample_at(const fitter *self, double origin, int64_t index)
{
    return origin + (double)(index - 1) * self->search->space.grid.step / FINE;
}

static window window_of_samples(const fitter *self)
{
    const lattice *space = &self->search->space;
    const int64_t *size = self->found->view->size;
    const double reach = space->grid.step / FINE + 2;
    return (window){index_within(sample_at(self, space->left, 0) - reach, size[X]),
                    index_within(sample_at(self, space->left, self->columns) + reach, size[X]),
                    index_within(sample_at(self, space->top, 0) - reach, size[Y]),
                    index_within(sample_at(self, space->top, self->rows) + reach, size[Y])};
}

static void take_samples(void *context, int64_t row, int64_t end, int worker)
{
    const fitter *self = context;
    const lattice *space = &self->search->space;
    (void)worker;
    for (; row < end; row++)
        for (int64_t i = 0; i < self->columns; i++)
            self->shares[row * self->columns + i] =
                hpgc_silhouette_share(self->found, &self->pixels, sample_at(self, space->left, i),
                                      sample_at(self, space->top, row), space->grid.step / FINE);
}

/* Entry (v, u) sums the turned samples before u and v. The middles of the two coincide. */
static void fill_table(const fitter *self, float cosine, float sine, float *table, int worker)
{
    const float half = (float)self->side / 2 - 1;
    const float columns = (float)self->columns, rows = (float)self->rows;
    for (int64_t v = 0; v + 1 < self->side; v++) {
        if (v % 256 == 255 && hpgc_run_cancelled(self->search->call, worker))
            return;
        const float *above = table + v * self->side + 1;
        float *sums = table + (v + 1) * self->side + 1, sum = 0;
        const float left = columns / 2 - half * cosine - ((float)v - half) * sine;
        const float top = rows / 2 - half * sine + ((float)v - half) * cosine;
        for (int u = 0; u + 1 < self->side; u++) {
            const float x = left + (float)u * cosine, y = top + (float)u * sine;
            if (x >= 0 && x < columns && y >= 0 && y < rows)
                sum += self->source[(int64_t)y * self->columns + (int64_t)x];
            sums[u] = above[u] + sum;
        }
    }
}

/* The offsets of a rectangle's sides from its centre's entry in a table. */
typedef struct extent {
    int left, right, top, bottom;
} extent;

static extent extent_of(const fitter *self, double length, double width)
{
    const int along = (int)fmax(1, fmin(round(length), 2 * (double)self->side));
    const int across = (int)fmax(1, fmin(round(width), 2 * (double)self->side));
    return (extent){-along / 2, along - along / 2, -across / 2, across - across / 2};
}

static float area_of(extent sides)
{
    return (float)(sides.right - sides.left) * (float)(sides.bottom - sides.top);
}

INLINE float sum_in(const float *table, int64_t side, int u, int v, extent sides)
{
    const float *upper = table + greater(v + sides.top, 0) * side;
    const float *lower = table + lesser(v + sides.bottom, side - 1) * side;
    const int64_t left = greater(u + sides.left, 0), right = lesser(u + sides.right, side - 1);
    return (lower[right] - lower[left]) - (upper[right] - upper[left]);
}

static void cost_sheet(const fitter *self, const float *table, int part, int64_t sheet)
{
    const lattice *space = &self->search->space;
    const hpgc_part *own = &self->search->tree->parts[part];
    const double pitch = space->grid.step / FINE, samples = scale_of(&space->grid, sheet) / pitch;
    const double length = own->length * samples, width = own->width * samples;
    const double border = 2 * BORDER * fmin(length, width);
    const extent inner = extent_of(self, length, width);
    const extent outer = extent_of(self, length + border, width + border);
    const float area = area_of(inner);
    const float weight = BURIAL_LOSS * area / fmaxf(1, area_of(outer) - area);
    const float unit = (float)(100 * pitch * pitch / self->found->area);
    const float cosine = (float)cos(radians_of(&space->grid, sheet));
    const float sine = (float)sin(radians_of(&space->grid, sheet));
    const float middle = (float)self->side / 2 - 0.25F;
    float *costs = beliefs_of(self->search, part, sheet);
    for (int64_t row = 0; row < space->rows; row++) {
        const float y = FINE * ((float)row - (float)(space->rows - 1) / 2);
        for (int i = 0; i < space->columns; i++) {
            const float x = FINE * ((float)i - (float)(space->columns - 1) / 2);
            const int u = (int)(middle + x * cosine + y * sine);
            const int v = (int)(middle + y * cosine - x * sine);
            const float inside = sum_in(table, self->side, u, v, inner);
            const float around = sum_in(table, self->side, u, v, outer) - inside;
            *costs++ = unit * (GROUND_LOSS * (area - inside) - inside + weight * around);
        }
    }
}

static int distinct_angles(const hpgc_pose_grid *grid)
{
    return grid->angles % 2 ? grid->angles : grid->angles / 2;
}

static void cost_angles(void *context, int64_t angle, int64_t end, int worker)
{
    const fitter *self = context;
    const poser *search = self->search;
    const hpgc_pose_grid *grid = &search->space.grid;
    const int16_t *order = search->tree->order + self->rank;
    float *table = self->tables + worker * self->side * self->side;
    for (; angle < end; angle++) {
        const double radians = radians_of(grid, angle);
        fill_table(self, (float)cos(radians), (float)sin(radians), table, worker);
        for (int i = 0; i < search->tree->extent[order[0]]; i++)
            for (int64_t sheet = angle; sheet < sheets_in(&search->space); sheet += grid->angles) {
                if (hpgc_run_cancelled(search->call, worker))
                    return;
                cost_sheet(self, table, order[i], sheet);
                if (distinct_angles(grid) < grid->angles)
                    memcpy(beliefs_of(search, order[i], sheet + grid->angles / 2),
                           beliefs_of(search, order[i], sheet),
                           (size_t)positions_in(&search->space) * sizeof(float));
            }
    }
}

static hpgc_status place(fitter *self, const float *source, int rank, double *energy)
{
    poser *search = self->search;
    self->source = source;
    self->rank = rank;
    TRY(hpgc_run_ranges(search->call, "costs", distinct_angles(&search->space.grid), 1, cost_angles,
                        self));
    return hpgc_place_subtree(search, rank, energy);
}

/* Sets `unclaimed` to `mark` under the parts, but for those from rank `first` to `end`. */
static void claim(fitter *self, int first, int end, float mark)
{
    const poser *search = self->search;
    const lattice *space = &search->space;
    const double pitch = space->grid.step / FINE;
    memcpy(self->unclaimed, self->shares, (size_t)(self->rows * self->columns) * sizeof(float));
    hpgc_list_placements(search, self->placements);
    for (int rank = 0; rank < search->tree->count; rank++) {
        const rectangle shape = rectangle_of(&self->placements[search->tree->order[rank]]);
        const window near =
            window_of(&shape, sample_at(self, space->left, 0), sample_at(self, space->top, 0),
                      pitch, self->columns, self->rows);
        for (int64_t row = near.top; (rank < first || rank >= end) && row < near.bottom; row++)
            for (int64_t i = near.left; i < near.right; i++) {
                float *share = &self->unclaimed[row * self->columns + i];
                if (depth_in(&shape, sample_at(self, space->left, i),
                             sample_at(self, space->top, row)) >= 0)
                    *share = *share < mark ? *share : mark;
            }
    }
}

static double overlap_of(fitter *self)
{
    double both = 0, covered = 0;
    claim(self, 0, 0, -INFINITY);
    for (int64_t i = 0; i < self->rows * self->columns; i++)
        if (isinf(self->unclaimed[i])) {
            both += self->shares[i];
            covered++;
        }
    const double area = self->found->area * pow(FINE / self->search->space.grid.step, 2);
    return fmax(0, fmin(1, both / (area + covered - both)));
}

static size_t pose_bytes(const fitter *self)
{
    return (size_t)self->search->tree->count * sizeof *self->kept;
}

/* Keeps each move that raises the overlap. */
static hpgc_status refine_limbs(fitter *self, int passes, hpgc_posed *result)
{
    poser *search = self->search;
    const skeleton *tree = search->tree;
    for (bool moved = true; moved && passes > 0; passes--) {
        moved = false;
        for (int rank = 1, end; rank < tree->count; rank = end) {
            end = rank + tree->extent[tree->order[rank]];
            memcpy(self->kept, search->chosen, pose_bytes(self));
            claim(self, rank, end, GROUND_LOSS / (1 + GROUND_LOSS)); /* neither gain nor loss */
            TRY(place(self, self->unclaimed, rank, &(double){0}));
            const double overlap = overlap_of(self);
            if (overlap > result->overlap) {
                result->overlap = overlap;
                result->exact = false;
                moved = true;
            } else {
                memcpy(search->chosen, self->kept, pose_bytes(self));
            }
        }
    }
    return HPGC_OK;
}

static hpgc_status fit(fitter *self, bool either_way, int refine, hpgc_posed *result)
{
    poser *search = self->search;
    run *call = search->call;
    const double searches = 1 + either_way + (refine > 0);
    for (int64_t y = self->pixels.over.top; y < self->pixels.over.bottom; y++) {
        hpgc_sum_row(self->found, &self->pixels, y);
        TRY(hpgc_run_poll(call));
    }
    TRY(hpgc_run_ranges(call, "samples", self->rows, FINE, take_samples, self));
    result->energy = INFINITY;
    for (int way = 0; way <= either_way; way++) {
        double energy;
        call->part[0] = way / searches;
        call->part[1] = (way + 1) / searches;
        search->mirrored = way;
        TRY(place(self, self->shares, 0, &energy));
        if (energy < result->energy) {
            result->energy = energy;
            result->mirrored = way;
            memcpy(self->kept, search->chosen, pose_bytes(self));
        }
    }
    search->mirrored = result->mirrored;
    memcpy(search->chosen, self->kept, pose_bytes(self));
    result->overlap = overlap_of(self);
    call->part[0] = call->part[1];
    return refine_limbs(self, refine, result);
}

hpgc_status hpgc_fit_silhouette(poser *search, const sighting *found, bool either_way, int refine,
                                hpgc_posed *result)
{
    TRY(hpgc_poser_plan(search));
    fitter self = {search, found, FINE * search->space.rows, FINE * search->space.columns};
    self.side = (int64_t)hypot((double)self.rows, (double)self.columns) + 3;
    self.pixels.over = window_of_samples(&self);
    arena block = {0};
    lay_out(&self, &block);
    TRY(hpgc_poser_open(search, hpgc_footprint(search->call->account, block.bytes)));
    TRY(hpgc_allocate(search->call->account, block.bytes, 1, &block.base));
    lay_out(&self, &(arena){block.base});
    const hpgc_status status = fit(&self, either_way, refine, result);
    hpgc_release(block.base);
    return status;
}
