#include "schedulers/regions.h"

#include <string.h>

#include "runtime/status.h"

enum {
    LONGEST_ROW = 512, /* tiles: keeps a region within the second cache */
    LEAST_TILES = 128, /* or starting a region costs as much as working it */
    /* What selecting a region's marked tiles costs, in visits. */
    SCAN_WORK = 2,
    TILES_SCANNED_IN_A_VISIT = 256,
    QUIET_WORK = 128, /* a round this small takes less time than telling the other workers */
};

static const char *const STEP_NAMES[SWEEP_STEPS] = {"discharge", "reset",   "disturb", "prune",
                                                    "relax",     "reverse", "sever"};

/*
 * A step reaches one tile past its region, and with diagonals two, where it wraps round the end of
 * a row or slab. With an even number of regions along each axis, each twice that thick, regions of
 * one colour stay apart, wraps included. A volume's are as thin as pays, to give many workers
 * tasks.
 */
static int64_t least_thickness(const sweep_kernel *kernel, int axis)
{
    return kernel->neighbours == 6 && kernel->extent(axis) >= 4 ? 2 : 4;
}

static int64_t parts_along(int64_t tiles, int64_t thickness)
{
    return greater(1, tiles / thickness / 2 * 2);
}

static void choose_parts(regions *self)
{
    const int64_t *size = self->grid.size;
    int64_t tiles = 1;
    FOR_EACH_AXIS (axis) {
        const int64_t later = axis == Y ? lesser(size[Z], least_thickness(self->kernel, Z)) : 1;
        const int64_t thickness =
            axis == X ? (size[Z] > 1 ? LONGEST_ROW / 4 : LONGEST_ROW)
                      : greater(least_thickness(self->kernel, axis), LEAST_TILES / tiles / later);
        self->parts[axis] = parts_along(size[axis], thickness);
        tiles *= divide_up(size[axis], self->parts[axis]);
    }
    self->capacity = (int32_t)tiles + SWEEP_LIST_SLACK;
    self->count = (int32_t)(self->parts[X] * self->parts[Y] * self->parts[Z]);
}

void hpgc_regions_lay_out(regions *self, const sweep_kernel *kernel, const solver_shape *shape,
                          int workers, arena *block)
{
    tile_grid *grid = &self->grid;
    self->kernel = kernel;
    self->border = shape->border;
    int64_t count = 1, margin = 0;
    size_t vector_bytes = (size_t)kernel->lane_bits / 8;
    FOR_EACH_AXIS (axis) {
        grid->size[axis] = divide_up(shape->size[axis], kernel->extent(axis));
        const bool open = shape->border && axis == dimensions_of(shape->neighbours) - 1;
        grid->stride[axis] = axis == X || open || grid->size[axis] > 1 ? count : 0;
        self->tile_bits[axis] = __builtin_ctz((unsigned)kernel->extent(axis));
        count *= grid->size[axis];
        margin += grid->stride[axis];
        vector_bytes *= (size_t)kernel->extent(axis);
    }
    choose_parts(self);

    const size_t node_bytes = 2 * vector_bytes;
    const size_t residual_bytes = (size_t)kernel->neighbours * vector_bytes;
    CARVE(block, self->count, self->all);
    CARVE(block, self->count, self->awake);
    CARVE(block, self->count, self->running);
    CARVE(block, self->count, self->works);
    CARVE(block, (int64_t)workers * self->capacity, self->lists);
    uint8_t *marks = carve(block, count + 2 * margin, 1);
    char *node_vectors = carve(block, count + 2 * margin, node_bytes);
    char *residuals = carve(block, count + 2 * margin, residual_bytes);
    if (!block->base)
        return;
    grid->marks = marks + margin;
    grid->nodes = node_vectors + (size_t)margin * node_bytes;
    grid->residuals = residuals + (size_t)margin * residual_bytes;
    for (int32_t i = 0; i < self->count; i++) {
        self->all[i].tiles = part_of(grid->size, self->parts, i);
        FOR_EACH_AXIS (axis)
            self->all[i].place[axis] = span_of_node(self->parts, i).at[axis];
    }
}

static uint8_t colour_of(const int64_t place[AXES])
{
    return (uint8_t)((place[X] & 1) | (place[Y] & 1) << 1 | (place[Z] & 1) << 2);
}

/* Tasks wake their neighbours themselves, and two may wake the same one at once. */
static void wake(const regions *self, const box *places)
{
    FOR_EACH_ROW (row, places) {
        uint8_t *flags = self->awake + index_of(self->parts, row.at);
        const uint8_t colour = colour_of(row.at);
        for (int64_t i = 0; i < row.length; i++)
            if (!__atomic_load_n(&flags[i], __ATOMIC_RELAXED))
                __atomic_store_n(&flags[i], 1 + (colour ^ (i & 1)), __ATOMIC_RELAXED);
    }
}

/* The places around one, itself included. */
static box around(const regions *self, const int64_t place[AXES])
{
    box places;
    FOR_EACH_AXIS (axis) {
        places.low[axis] = greater(place[axis] - 1, 0);
        places.high[axis] = lesser(place[axis] + 2, self->parts[axis]);
    }
    return places;
}

static void stir_around(regions *self, const int64_t place[AXES])
{
    const box places = around(self, place);
    box *stirred = &self->stirred;
    if (volume_of(stirred) == 0)
        *stirred = places;
    FOR_EACH_AXIS (axis) {
        stirred->low[axis] = lesser(stirred->low[axis], places.low[axis]);
        stirred->high[axis] = greater(stirred->high[axis], places.high[axis]);
    }
}

void hpgc_regions_stir_all(regions *self)
{
    self->stirred = (box){{0, 0, 0}, {self->parts[X], self->parts[Y], self->parts[Z]}};
}

/* The inverse of share(). */
static int64_t place_of(const regions *self, int axis, int64_t tile)
{
    return self->parts[axis] == 1 ? 0
                                  : ((tile + 1) * self->parts[axis] - 1) / self->grid.size[axis];
}

void hpgc_regions_stir(regions *self, const int64_t tile[AXES])
{
    stir_around(self, (int64_t[]){place_of(self, X, tile[X]), place_of(self, Y, tile[Y]),
                                  place_of(self, Z, tile[Z])});
}

box hpgc_tiles_of(const regions *self, const box *nodes)
{
    box tiles;
    FOR_EACH_AXIS (axis) {
        tiles.low[axis] = nodes->low[axis] >> self->tile_bits[axis];
        tiles.high[axis] = ((nodes->high[axis] - 1) >> self->tile_bits[axis]) + 1;
    }
    return tiles;
}

void hpgc_regions_rouse(regions *self, const box *nodes, sweep_step step, bool flow)
{
    const box tiles = hpgc_tiles_of(self, nodes);
    box places;
    FOR_EACH_AXIS (axis) {
        places.low[axis] = place_of(self, axis, tiles.low[axis]);
        places.high[axis] = place_of(self, axis, tiles.high[axis] - 1) + 1;
    }
    self->kernel->rouse(&self->grid, &tiles, step, flow);
    wake(self, &places);
}

static void settle_region(regions *self, const region *part, void (*visit)(void *, span),
                          void *context)
{
    const int32_t *moved = self->lists;
    const int32_t count = self->kernel->take_moved(&self->grid, &part->tiles, self->lists);
    for (int32_t i = 0; visit && i < count;) {
        span row = span_of_node(self->grid.size, moved[i]);
        while (++i < count && moved[i] == moved[i - 1] + 1 &&
               row.at[X] + row.length < self->grid.size[X])
            row.length++;
        visit(context, row);
    }
}

void hpgc_regions_settle(regions *self, void (*visit)(void *context, span tiles), void *context)
{
    FOR_EACH_ROW (row, &self->stirred)
        for (int64_t i = 0; i < row.length; i++)
            settle_region(self, &self->all[index_of(self->parts, row.at) + i], visit, context);
    self->stirred = (box){{0}};
}

static int32_t take_awake(regions *self, int colour)
{
    int32_t count = 0;
    uint8_t *const end = self->awake + self->count;
    for (uint8_t *at = self->awake; (at = memchr(at, 1 + colour, (size_t)(end - at)));) {
        self->running[count++] = (int32_t)(at - self->awake);
        *at++ = 0;
    }
    return count;
}

typedef struct step_job {
    const regions *self;
    sweep_function *step;
} step_job;

static void run_region(void *context, int32_t task, int worker)
{
    const step_job *current = context;
    const regions *self = current->self;
    const region *own = &self->all[self->running[task]];
    const sweep_work done = self->works[task] =
        current->step(&self->grid, &own->tiles, self->lists + (ptrdiff_t)worker * self->capacity);
    if (done.visits) {
        const box neighbours = around(self, own->place);
        wake(self, &neighbours);
    }
}

static hpgc_status run_round(regions *self, run *call, sweep_step step, sweep_totals *totals)
{
    const int64_t scan_work = SCAN_WORK + self->capacity / TILES_SCANNED_IN_A_VISIT;
    const int colours =
        colour_of((int64_t[]){self->parts[X] > 1, self->parts[Y] > 1, self->parts[Z] > 1});
    step_job current = {self, self->kernel->steps[step]};
    job work = {STEP_NAMES[step], run_region, &current, .light = self->quiet};
    const int64_t before = totals->work;
    totals->unfinished = false;
    const bool all_stirred = volume_of(&self->stirred) == self->count;
    for (int colour = 0; colour <= colours; colour++) {
        work.leaves = colour & ~colours ? 0 : take_awake(self, colour);
        if (work.leaves)
            TRY(hpgc_run_job(call, &work));
        for (int32_t task = 0; task < work.leaves; task++) {
            const sweep_work done = self->works[task];
            totals->work += done.visits + done.scans * scan_work;
            totals->visits += done.visits;
            totals->fresh += done.fresh;
            totals->too_deep |= done.too_deep;
            totals->unfinished |= done.visits != 0;
            if (done.visits && !all_stirred)
                stir_around(self, self->all[self->running[task]].place);
        }
    }
    self->quiet = totals->work - before < QUIET_WORK;
    return HPGC_OK;
}

/* At least one round, and then an exchange if the grid is a slab. */
static hpgc_status run_stint(regions *self, run *call, sweep_step step, int64_t budget,
                             sweep_totals *totals)
{
    border *others = self->border;
    sweep_totals stint = {0};
    if (others)
        budget = lesser(budget / others->slabs, others->stint);
    do
        TRY(run_round(self, call, step, &stint));
    while (stint.unfinished && stint.work < budget);
    if (others)
        TRY(others->exchange(others, step, &stint));
    *totals = (sweep_totals){totals->work + stint.work, totals->visits + stint.visits,
                             totals->fresh + stint.fresh, totals->too_deep || stint.too_deep,
                             stint.unfinished};
    return HPGC_OK;
}

hpgc_status hpgc_regions_repeat(regions *self, run *call, sweep_step step, int64_t budget,
                                sweep_totals *totals)
{
    wake(self, &self->stirred);
    self->quiet = false;
    *totals = (sweep_totals){0};
    do
        TRY(run_stint(self, call, step, budget - totals->work, totals));
    while (totals->unfinished && totals->work < budget);
    return HPGC_OK;
}

hpgc_status hpgc_regions_once(regions *self, run *call, sweep_step step, sweep_totals *totals)
{
    return hpgc_regions_repeat(self, call, step, 0, totals);
}
