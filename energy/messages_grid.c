/*
 * Messages on a 4-neighbour grid whose V is a formula, in the layout of kernels/messages.h. Where
 * order matters, tiles run in waves: each waits for the one before it and those above.
 *
 * No message exceeds the greatest cap. A label that costs over four such caps more than its node's
 * cheapest is in no minimum, so costs are cut off at five. That bounds every sum by ten caps,
 * whatever the unaries, and the rest of a float's digits go to the fraction.
 */
#include <float.h>

#include "energy/messages.h"
#include "runtime/status.h"

enum {
    MOST_LEVELS = 6,
    COARSE_CYCLES = 5, /* on each level; Felzenszwalb and Huttenlocher use as many */
    FINE_SLOPE = 1024, /* at least, in the units of TRW-S, for its rounding not to slow it */
};

typedef struct grid_messages {
    run *call;
    hpgc_method method;
    const message_kernel *kernel;
    grid_costs costs;
    int power, levels;
    skewed_grid grids[MOST_LEVELS];
    message_space *spaces; /* for each worker */
    scalar *offsets;       /* for each tile: what was taken from its unaries */
    total *gains;          /* for each band */
    scalar base;           /* the bound before any gain */
    int64_t tile_steps;
} grid_messages;

typedef enum tile_work { LOAD, COARSEN, REFINE, SEND, DECODE } tile_work;

typedef struct tile_job {
    const grid_messages *self;
    const skewed_grid *grid;
    tile_work work;
    sending how;
    int32_t *labels;
    bool in_waves;
    int64_t wave, first_band;
} tile_job;

static int64_t tiles_in_band(const grid_messages *self, const skewed_grid *grid)
{
    return divide_up(grid->steps, self->tile_steps);
}

static void run_tile(void *context, int64_t task, int64_t end, int worker)
{
    const tile_job *given = context;
    const grid_messages *self = given->self;
    const skewed_grid *grid = given->grid;
    const message_kernel *kernel = self->kernel;
    const int64_t steps = self->tile_steps, across = tiles_in_band(self, grid);
    const int64_t band = given->in_waves ? given->first_band + task : task / across;
    const int64_t first = given->in_waves ? given->wave * steps - band * (steps + kernel->lanes)
                                          : task % across * steps;
    const band_tile tile = {band, greater(first, 0), lesser(first + steps, grid->steps)};
    (void)end;
    if (given->work == LOAD)
        self->offsets[task] = kernel->load(grid, tile, &self->costs);
    else if (given->work == COARSEN)
        kernel->coarsen(grid, tile, grid - 1, self->power);
    else if (given->work == REFINE)
        kernel->refine(grid, tile, grid + 1);
    else if (given->work == DECODE)
        kernel->decode(grid, tile, given->how, self->power, given->labels);
    else if (given->how == SEND_BACK)
        self->gains[band] += kernel->send(grid, tile, given->how, &self->spaces[worker]);
    else
        kernel->send(grid, tile, given->how, &self->spaces[worker]);
}

static hpgc_status for_tiles(tile_job given)
{
    const grid_messages *self = given.self;
    const skewed_grid *grid = given.grid;
    given.in_waves = given.work >= SEND && given.how < SEND_EVEN;
    if (!given.in_waves)
        return hpgc_run_ranges(self->call, "messages", grid->bands * tiles_in_band(self, grid), 1,
                               run_tile, &given);
    const int64_t steps = self->tile_steps, lag = steps + self->kernel->lanes;
    const int64_t waves = divide_up(grid->steps + (grid->bands - 1) * lag, steps);
    for (int64_t done = 0; done < waves; done++) {
        given.wave = given.how == SEND_FORTH ? done : waves - 1 - done;
        given.first_band = greater(given.wave * steps - grid->steps + lag, 0) / lag;
        const int64_t end = lesser(divide_up((given.wave + 1) * steps, lag), grid->bands);
        if (end > given.first_band)
            TRY(hpgc_run_ranges(self->call, "messages", end - given.first_band, 1, run_tile,
                                &given));
    }
    return HPGC_OK;
}

static hpgc_status send_both(const grid_messages *self, const skewed_grid *grid, sending first)
{
    TRY(for_tiles((tile_job){self, grid, SEND, first}));
    return for_tiles((tile_job){self, grid, SEND, first + 1});
}

static hpgc_status cycle(void *state, scalar *bound)
{
    const grid_messages *self = state;
    if (self->method == HPGC_METHOD_SCANLINE)
        return for_tiles((tile_job){self, self->grids, SEND, SEND_LEFT});
    TRY(send_both(self, self->grids, self->method == HPGC_METHOD_BP ? SEND_EVEN : SEND_FORTH));
    total gain = 0;
    for (int64_t band = 0; band < self->grids->bands; band++) {
        gain += self->gains[band];
        self->gains[band] = 0;
    }
    *bound = self->base + (scalar)gain / self->costs.scale;
    return HPGC_OK;
}

static hpgc_status decode(void *state, int32_t *labels)
{
    const grid_messages *self = state;
    if (self->method != HPGC_METHOD_BP)
        return for_tiles((tile_job){self, self->grids, DECODE, SEND_FORTH, labels});
    TRY(for_tiles((tile_job){self, self->grids, DECODE, SEND_EVEN, labels}));
    return for_tiles((tile_job){self, self->grids, DECODE, SEND_ODD, labels});
}

/*
 * The power of two that takes the greatest sum nearest to what lanes of so many bits hold exactly.
 */
static double scale_for(int bits, double greatest_cap)
{
    return ldexp(1, ilogb((bits == 32 ? 0x1p23 : 0x1p50) / (10 * greatest_cap)));
}

/* Takes the narrowest lanes that hold the costs, if any do. BP proves nothing, so it may round. */
static hpgc_status choose_lanes(grid_messages *self, const field *costs)
{
    const double slope = slope_of(costs), cap = cap_of(costs);
    double heaviest, weights = 0, unary = 0;
    TRY(hpgc_greatest_cost(costs, costs->weights, costs->edges, &heaviest));
    for (int64_t edge = 0; edge < costs->edges; edge++)
        weights += double_at(costs, costs->weights, edge);
    const double most = heaviest * cap, mean_slope = slope * weights / (double)costs->edges;
    const bool rounds = self->method == HPGC_METHOD_BP && most < costs->finite_most;
    const bool fractions = costs->real || self->method == HPGC_METHOD_TRWS;
    if (costs->kernel->type == HPGC_INT64 && !rounds)
        TRY(hpgc_greatest_cost(costs, costs->unaries, costs->nodes * costs->labels, &unary));
    if (most < 1e-200 || unary >= 0x1p52)
        return HPGC_OK;
    for (int bits = costs->real && !rounds ? 64 : 32; bits <= 64 && !self->kernel; bits *= 2) {
        const double scale = scale_for(rounds ? 64 : bits, most);
        if (rounds ||
            ((costs->real || scale >= 1) && (!fractions || scale * mean_slope >= FINE_SLOPE)))
            self->kernel = message_kernel_for(costs, bits);
        self->costs = (grid_costs){costs->kernel->type,
                                   costs->unaries,
                                   costs->weights,
                                   self->method == HPGC_METHOD_SCANLINE,
                                   scale,
                                   slope,
                                   cap,
                                   5 * most};
    }
    return HPGC_OK;
}

static void lay_out(grid_messages *self, const field *costs, arena *block)
{
    const int lane_count = self->kernel->lanes;
    const size_t bytes = (size_t)self->kernel->lane_bits / 8;
    for (int level = 0; level < self->levels; level++) {
        skewed_grid *grid = &self->grids[level];
        const int64_t width = divide_up(costs->size[X], 1 << level),
                      height = divide_up(costs->size[Y], 1 << level);
        *grid = (skewed_grid){width, height, divide_up(height, lane_count), width + lane_count - 1,
                              costs->labels};
        const int64_t cells = grid->bands * (grid->steps + 2 * (int64_t)BLANK_STEPS);
        grid->cells = carve(block, cells * cell_vectors(grid) * lane_count, bytes);
        grid->seams = carve(
            block, (grid->bands + 1) * (width + 2 * (int64_t)SEAM_MARGIN) * costs->labels, bytes);
    }
    CARVE(block, self->grids->bands * tiles_in_band(self, self->grids), self->offsets);
    CARVE(block, self->grids->bands, self->gains);
    self->spaces = hpgc_carve_spaces(costs, self->kernel, block);
}

static hpgc_status load(grid_messages *self, const field *costs)
{
    scalar magnitude = 0;
    TRY(for_tiles((tile_job){self, self->grids, LOAD}));
    for (int64_t i = 0; i < self->grids->bands * tiles_in_band(self, self->grids); i++) {
        self->base += self->offsets[i];
        magnitude += fabsl(self->offsets[i]);
    }
    if (costs->real) /* its costs were rounded to doubles before they were rounded down */
        self->base -= (scalar)costs->nodes * (1 / self->costs.scale + magnitude * LDBL_EPSILON);
    for (int level = 1; level < self->levels; level++)
        TRY(for_tiles((tile_job){self, &self->grids[level], COARSEN}));
    for (int level = self->levels - 1; level > 0; level--) {
        for (int i = 0; i < COARSE_CYCLES; i++)
            TRY(send_both(self, &self->grids[level], SEND_EVEN));
        TRY(for_tiles((tile_job){self, &self->grids[level - 1], REFINE}));
    }
    return HPGC_OK;
}

hpgc_status hpgc_pass_on_grid(optimiser *self, bool *suited)
{
    const field *costs = &self->costs;
    const int64_t narrower = lesser(costs->size[X], costs->size[Y]);
    grid_messages messages = {self->call, self->result.method, .power = power_of(costs),
                              .levels = 1, .tile_steps = clamp(1024 / costs->labels, 8, MAX_TILE)};
    if (costs->neighbours == 4 && narrower > 1 && !costs->rule.table)
        TRY(choose_lanes(&messages, costs));
    *suited = messages.kernel != NULL;
    if (!*suited)
        return HPGC_OK;
    while (messages.method == HPGC_METHOD_BP && messages.levels < MOST_LEVELS &&
           narrower >> messages.levels > 1)
        messages.levels++;
    arena block = {0};
    lay_out(&messages, costs, &block);
    TRY(ALLOCATE(self->call->account, block.bytes, block.base));
    lay_out(&messages, costs, &(arena){block.base});
    hpgc_status status = load(&messages, costs);
    if (status == HPGC_OK)
        status = hpgc_run_messenger(self, &(messenger){&messages, cycle, decode});
    hpgc_release(block.base);
    return status;
}
