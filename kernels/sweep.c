/*
 * The sweep kernel: passes of the visits of sweep_visits.h over a region's tiles, and the copying
 * of rows to and from them.
 *
 * It is fast because a visit has no unpredictable branch, and a pass lists its tiles before it
 * visits them, so no address waits for the previous tile's result.
 */
#include "kernels/sweep.h"

#include "kernels/selection.h"
#include "kernels/sweep_visits.h"

enum {
    /* Passes over a region while it is in cache, before its neighbours get their turn. */
    PASSES = 4,
    /* A front that ran further ahead would enter the next region sideways, and be overtaken. */
    RELAX_PASSES = 2,
    /* A short visit waits for the one before, so in 2D a pass alternates between two halves. */
    STREAMS = 1 + (NEIGHBOURS == 4 || NEIGHBOURS == 8),
};

INLINE void prefetch_bytes(const void *start, size_t bytes)
{
    UNROLLED
    for (size_t byte = 0; byte < bytes; byte += CACHE_LINE)
        __builtin_prefetch((const char *)start + byte);
}

/* The tile, and what a visit uses of the two neighbours that are furthest off in memory. */
INLINE void prefetch(tile t)
{
    const ptrdiff_t far = dimensions_of(NEIGHBOURS) == 3 ? t.apart.z : t.apart.y;
    prefetch_bytes(t.own, sizeof *t.own);
    prefetch_bytes(t.own + far, sizeof *t.own);
    prefetch_bytes(t.own - far, sizeof *t.own);
    prefetch_bytes(t.residual, NEIGHBOURS * sizeof(vector));
    __builtin_prefetch(t.residual + far * NEIGHBOURS);
    __builtin_prefetch(t.residual - far * NEIGHBOURS + opposite(0));
}

INLINE sweep_work sweep(const tile_grid *shared, const box *region, int32_t *list, int which,
                        int passes, void (*visit)(tile, sweep_work *))
{
    enum { AHEAD = 6 };
    const tile_grid grid = *shared; /* a copy, which stores to marks cannot alias */
    sweep_work work = {0};
    for (int32_t count = 1; count && work.scans < passes; work.visits += count) {
        count = select_tiles(shared, region, which, list);
        const int32_t cold = work.scans++ == 0 && visit != reset ? count - AHEAD : 0;
        const int32_t apart = (count + STREAMS - 1) / STREAMS;
        for (int32_t turn = 0; turn < count; turn++) {
            const int32_t i = turn / STREAMS + turn % STREAMS * apart;
            if (i < cold)
                prefetch(tile_at(&grid, list[i + AHEAD]));
            visit(tile_at(&grid, list[i]), &work);
        }
    }
    return work;
}

static sweep_work discharge_region(const tile_grid *grid, const box *region, int32_t *list)
{
    return sweep(grid, region, list, ACTIVE, PASSES, discharge);
}

static sweep_work reset_region(const tile_grid *grid, const box *region, int32_t *list)
{
    return sweep(grid, region, list, REACHED | ACTIVE, 1, reset);
}

static sweep_work disturb_region(const tile_grid *grid, const box *region, int32_t *list)
{
    return sweep(grid, region, list, TOUCHED | ACTIVE, 1, disturb);
}

static sweep_work prune_region(const tile_grid *grid, const box *region, int32_t *list)
{
    return sweep(grid, region, list, SHAKY, 2 * PASSES, prune);
}

static sweep_work relax_region(const tile_grid *grid, const box *region, int32_t *list)
{
    return sweep(grid, region, list, DIRTY, RELAX_PASSES, relax);
}

static sweep_work reverse_region(const tile_grid *grid, const box *region, int32_t *list)
{
    return sweep(grid, region, list, EVERY, 1, reverse);
}

static sweep_work sever_region(const tile_grid *grid, const box *region, int32_t *list)
{
    return sweep(grid, region, list, EVERY, 1, sever);
}

static soft_nodes start_region(const tile_grid *shared, const box *region)
{
    const tile_grid grid = *shared;
    soft_nodes soft = {0, 0};
    FOR_EACH_ROW (row, region) {
        vector excesses = ZERO, deficits = ZERO;
        for (int64_t i = 0; i < row.length; i++) {
            const tile t = tile_at(&grid, index_of(grid.size, row.at) + i);
            const vector excess = t.own->excess, arcs = total_residual(t);
            excesses -= (excess > 0) & (excess < arcs);
            deficits -= (excess < 0) & (excess > -arcs);
            wake(t);
        }
        for (int i = 0; i < LANES; i++) {
            soft.excesses += excesses[i];
            soft.deficits += deficits[i];
        }
    }
    return soft;
}

/* Rounds down, so that -1 lies in the margin. */
INLINE int64_t within_tile(const int64_t at[AXES], int axis)
{
    return at[axis] & (extent(axis) - 1);
}

INLINE tile tile_of_node(const tile_grid *grid, const int64_t at[AXES])
{
    int64_t place[AXES];
    FOR_EACH_AXIS (axis)
        place[axis] = (at[axis] - within_tile(at, axis)) / extent(axis);
    return tile_at(grid, index_of(grid->size, place));
}

/* The first lane of the tile's row that holds the node at `at`. */
INLINE lane *row_in(tile t, int plane, const int64_t at[AXES])
{
    vector *whole = plane == PLANE_EXCESS ? &t.own->excess
                    : plane == PLANE_SIDE ? &t.own->closeness
                                          : &t.residual[plane];
    return (lane *)whole + within_tile(at, Y) * pitch(Y) + within_tile(at, Z) * pitch(Z);
}

/* Copies between a row of nodes and its place in the tiles, in the direction that `store` says. */
INLINE void copy_row(const tile_grid *grid, int plane, span row, lane *values, bool store)
{
    const ptrdiff_t record = LANES * (plane < 0 ? sizeof(nodes) / sizeof(vector) : NEIGHBOURS);
    lane *stored = row_in(tile_of_node(grid, row.at), plane, row.at);
    int64_t x = row.at[X] % extent(X), left = row.length;
    while (left > 0) {
        for (; x == 0 && left >= extent(X); left -= extent(X)) {
            memcpy(store ? stored : values, store ? values : stored,
                   sizeof(lane) * (size_t)extent(X));
            stored += record;
            values += extent(X);
        }
        for (; x < extent(X) && left > 0; x++, left--, values++)
            memcpy(store ? &stored[x] : values, store ? values : &stored[x], sizeof(lane));
        stored += record;
        x = 0;
    }
}

static void put_row(const tile_grid *grid, int plane, span row, const void *lanes)
{
    copy_row(grid, plane, row, (lane *)lanes, true);
}

static void get_row(const tile_grid *grid, int plane, span row, void *lanes)
{
    copy_row(grid, plane, row, lanes, false);
}

static int64_t shift_value(const tile_grid *grid, int plane, const int64_t at[AXES], int64_t amount)
{
    const tile t = tile_of_node(grid, at);
    *t.mark |= TOUCHED | DEFICIT;
    return row_in(t, plane, at)[at[X] % extent(X)] += (lane)amount;
}

static void rouse(const tile_grid *grid, const box *tiles, sweep_step during, bool flow)
{
    static const uint8_t MARKS[SWEEP_STEPS] = {[SWEEP_DISCHARGE] = TOUCHED,
                                               [SWEEP_RESET] = DIRTY,
                                               [SWEEP_DISTURB] = REACHED | SHAKY,
                                               [SWEEP_PRUNE] = SHAKY,
                                               [SWEEP_RELAX] = DIRTY};
    FOR_EACH_ROW (row, tiles)
        for (int64_t i = 0; i < row.length; i++)
            grid->marks[index_of(grid->size, row.at) + i] |= MARKS[during] | mark_if(flow, ACTIVE);
}

static int32_t take_moved(const tile_grid *grid, const box *region, int32_t *list)
{
    const int32_t count = select_tiles(grid, region, MOVED, list);
    for (int32_t i = 0; i < count; i++)
        grid->marks[list[i]] &= ~MOVED;
    return count;
}

/* The halves of a lane are summed apart, for as many tiles as cannot overflow it. */
static int64_t sum_deficits(const tile_grid *grid)
{
    enum { HALF = LANE_BITS / 2, BATCH = 127 };
    const nodes *all = grid->nodes;
    const int64_t tiles = grid->size[X] * grid->size[Y] * grid->size[Z];
    int64_t sum = 0;
    for (int64_t first = 0; first < tiles; first += BATCH) {
        vector low = ZERO, high = ZERO;
        for (int64_t i = first; i < lesser(first + BATCH, tiles); i++) {
            const vector deficit = -minimum(all[i].excess, ZERO);
            low += deficit & (lane)(((lane)1 << HALF) - 1);
            high += deficit >> HALF;
        }
        for (int i = 0; i < LANES; i++)
            sum += ((int64_t)high[i] << HALF) + low[i];
    }
    return sum;
}

static int tile_extent(int axis)
{
    return extent(axis);
}

const sweep_kernel VARIANT = {
    .neighbours = NEIGHBOURS,
    .lane_bits = LANE_BITS,
    .simd = SIMD,
    .extent = tile_extent,
    .put = put_row,
    .get = get_row,
    .start = start_region,
    .shift = shift_value,
    .rouse = rouse,
    .take_moved = take_moved,
    .deficit = sum_deficits,
    .steps = {[SWEEP_DISCHARGE] = discharge_region,
              [SWEEP_RESET] = reset_region,
              [SWEEP_DISTURB] = disturb_region,
              [SWEEP_PRUNE] = prune_region,
              [SWEEP_RELAX] = relax_region,
              [SWEEP_REVERSE] = reverse_region,
              [SWEEP_SEVER] = sever_region},
};
