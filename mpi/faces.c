/*
 * Region discharge (Shekhovtsov and Hlavac 2013) on the sweep kernel: each slab works alone for a
 * stint, and then neighbours trade what has changed on their faces.
 *
 * Beyond each open face lie ghosts of the neighbour's nodes, which no step visits. They show the
 * closeness that the neighbour last reported, and what is pushed to them builds up as the residuals
 * of their arcs back. An exchange moves those residuals, and as much excess, to the real nodes. A
 * slab pushes only on its own residuals, so the flow is feasible however stale the ghosts are.
 *
 * Relabels trade closeness until no slab has news, and so end with the invariant of sweep.c true of
 * the whole grid. The test for the end is then the same as in one process: a relabel that meets no
 * excess on any slab, with no flow under way.
 *
 * Ghosts lie in the margin. Where a slab ends inside a tile, the rest of the tile is a pipe: idle
 * nodes that pass the ghost's closeness in and any excess out. Flow is then read from its first.
 */
#include "mpi/faces.h"

#include <string.h>

#include "graph/grid_problem.h"
#include "runtime/status.h"

enum { BEFORE, AFTER };
enum { PARCEL_NODES = 32, LATENCY_IN_VISITS = 256 };

/* Part of a row of a face, sent only if it has news. Its lanes follow it. */
typedef struct parcel {
    int64_t node; /* the first, counted within the slice */
    int32_t plane, length;
} parcel;

static int64_t thickness_of(const faces *self)
{
    return self->shape->size[self->axis];
}

static int64_t own_slice(const faces *self, int side)
{
    return side == BEFORE ? 0 : thickness_of(self) - 1;
}

/* Where arcs across a face end. */
static int64_t next_slice(const faces *self, int side)
{
    return side == BEFORE ? -1 : thickness_of(self);
}

static int64_t ghost_slice(const faces *self, int side)
{
    return side == BEFORE ? -1
                          : self->work->grid.size[self->axis] << self->work->tile_bits[self->axis];
}

static bool crosses(const faces *self, int side, int k)
{
    return step_of(self->shape->neighbours, k, self->axis) == (side == BEFORE ? -1 : 1);
}

static span moved_to(const faces *self, span row, int64_t slice)
{
    row.at[self->axis] = slice;
    return row;
}

static void get(const faces *self, int which, span row, int64_t slice, void *values)
{
    self->work->kernel->get(&self->work->grid, which, moved_to(self, row, slice), values);
}

static void put(const faces *self, int which, span row, int64_t slice, const void *values)
{
    self->work->kernel->put(&self->work->grid, which, moved_to(self, row, slice), values);
}

static const lanes ZEROS;

/* The shape of one slice, whose strips are the rows of a face. */
#define FOR_EACH_FACE_ROW(row, self)                          \
    FOR_EACH_STRIP (row, ((int64_t[]){(self)->shape->size[X], \
                                      (self)->axis == Z ? (self)->shape->size[Y] : 1, 1}))

static void empty_pipes(const faces *self, span row)
{
    const int bits = self->shape->lane_bits;
    int64_t step[AXES] = {0};
    step[self->axis] = 1;
    const int onward = direction_of(self->shape->neighbours, step);
    lanes wide;
    for (int i = 0; i < row.length; i++)
        set_lane(&wide, bits, i, excess_ceiling(bits) - 1);
    for (int64_t slice = thickness_of(self); slice < ghost_slice(self, AFTER); slice++) {
        put(self, PLANE_EXCESS, row, slice, &ZEROS);
        put(self, onward, row, slice, &wide);
        put(self, opposite_of(self->shape->neighbours, onward), row, slice + 1, &ZEROS);
    }
}

/* The kernel's REVERSE hands the residuals across the face AFTER to the ghosts, but not these. */
static void hand_over_residuals(const faces *self)
{
    const int neighbours = self->shape->neighbours;
    lanes values;
    for (int k = 0; k < neighbours; k++)
        FOR_EACH_FACE_ROW (row, self) {
            const arc_row arcs = hpgc_arcs_from(self->shape, row, k);
            if (!crosses(self, BEFORE, k) || !arcs.tails.length)
                continue;
            get(self, k, arcs.tails, 0, &values);
            put(self, k, arcs.tails, 0, &ZEROS);
            put(self, opposite_of(neighbours, k), arcs.heads, -1, &values);
        }
}

/* Relaxing, like the kernel, passes on only what is much better. */
static bool is_news(const faces *self, sweep_step step, const char *now, const char *told,
                    int length)
{
    if (memcmp(now, told, (size_t)length * self->lane_bytes) == 0)
        return false;
    const int bits = self->shape->lane_bits;
    bool news = step != SWEEP_RELAX;
    for (int i = 0; i < length && !news; i++)
        news = lane_of(now, bits, i) - SWEEP_SLACK > lane_of(told, bits, i);
    return news;
}

/* Appends a parcel for each part of `values` that is news beside `told`, and returns the end. */
static char *pack(const faces *self, sweep_step step, int which, span row, const lanes *values,
                  const char *told, char *next)
{
    if (memcmp(values, told, (size_t)row.length * self->lane_bytes) == 0)
        return next;
    for (int at = 0; at < row.length; at += PARCEL_NODES) {
        const size_t offset = (size_t)at * self->lane_bytes;
        const parcel head = {index_of(self->shape->size, row.at) + at, which,
                             (int32_t)lesser(PARCEL_NODES, row.length - at)};
        if (!is_news(self, step, (const char *)values + offset, told + offset, head.length))
            continue;
        memcpy(next, &head, sizeof head);
        memcpy(next + sizeof head, (const char *)values + offset,
               (size_t)head.length * self->lane_bytes);
        next += self->parcel_bytes;
    }
    return next;
}

static char *pack_closeness(const faces *self, int side, sweep_step step, span row, char *next)
{
    char *told = self->told[side];
    lanes values;
    if (step == SWEEP_RESET) {
        memset(told + (size_t)index_of(self->shape->size, row.at) * self->lane_bytes, 0,
               (size_t)row.length * self->lane_bytes);
        put(self, PLANE_SIDE, row, ghost_slice(self, side), &ZEROS);
    }
    get(self, PLANE_SIDE, row, own_slice(self, side), &values);
    char *const end =
        pack(self, step, PLANE_SIDE, row, &values,
             told + (size_t)index_of(self->shape->size, row.at) * self->lane_bytes, next);
    for (; next < end; next += self->parcel_bytes) {
        const parcel *head = (parcel *)next;
        memcpy(told + (size_t)head->node * self->lane_bytes, head + 1,
               (size_t)head->length * self->lane_bytes);
    }
    return end;
}

static char *pack_flows(const faces *self, int side, sweep_step step, span row, char *next)
{
    const char *const start = next;
    lanes values;
    for (int back = 0; back < self->shape->neighbours; back++) {
        if (!crosses(self, !side, back))
            continue;
        const char *const before = next;
        get(self, back, row, next_slice(self, side), &values);
        next = pack(self, step, back, row, &values, (const char *)&ZEROS, next);
        if (next > before)
            put(self, back, row, next_slice(self, side), &ZEROS);
    }
    if (next > start)
        put(self, PLANE_EXCESS, row, ghost_slice(self, side), &ZEROS);
    if (side == AFTER && (next > start || step == SWEEP_REVERSE))
        empty_pipes(self, row);
    return next;
}

/* Returns the count of parcels. */
static int fill_outbox(const faces *self, int side, sweep_step step)
{
    char *next = self->outboxes[side];
    FOR_EACH_FACE_ROW (row, self) {
        next = pack_closeness(self, side, step, row, next);
        if (step == SWEEP_DISCHARGE || step == SWEEP_REVERSE)
            next = pack_flows(self, side, step, row, next);
    }
    return (int)((size_t)(next - self->outboxes[side]) / self->parcel_bytes);
}

static void add_to(const faces *self, int which, span row, const char *amounts)
{
    const int bits = self->shape->lane_bits;
    lanes values;
    get(self, which, row, row.at[self->axis], &values);
    for (int i = 0; i < row.length; i++)
        set_lane(&values, bits, i, lane_of(&values, bits, i) + lane_of(amounts, bits, i));
    put(self, which, row, row.at[self->axis], &values);
}

static void unpack(const faces *self, int side, sweep_step step, const parcel *head)
{
    const char *values = (const char *)(head + 1);
    const bool flow = head->plane != PLANE_SIDE;
    span row = moved_to(self, span_of_node(self->shape->size, head->node), own_slice(self, side));
    row.length = head->length;
    if (!flow)
        put(self, PLANE_SIDE, row, ghost_slice(self, side), values);
    if (flow)
        add_to(self, head->plane, row, values);
    if (flow && step == SWEEP_DISCHARGE)
        add_to(self, PLANE_EXCESS, row, values);

    const int slant = !flow && self->shape->neighbours > 2 * (self->axis + 1); /* diagonal arcs */
    box nodes;
    FOR_EACH_AXIS (axis) {
        const int reach = axis < self->axis ? slant : 0;
        nodes.low[axis] = greater(row.at[axis] - reach, 0);
        nodes.high[axis] =
            lesser(row.at[axis] + (axis == X ? row.length : 1) + reach, self->shape->size[axis]);
    }
    hpgc_regions_rouse(self->work, &nodes, step, flow && step == SWEEP_DISCHARGE);
}

/* Sends across one face while hearing from the other. Counts are of parcels, so as to pass 2 GB. */
static int pass_on(const faces *self, int side, int count)
{
    const party *ranks = self->ranks;
    const int towards = side == BEFORE ? -1 : 1;
    MPI_Datatype type;
    MPI_Status heard;
    MPI_Type_contiguous((int)self->parcel_bytes, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Sendrecv(self->outboxes[side], count, type,
                 self->shape->open[side] ? ranks->rank + towards : MPI_PROC_NULL, 0, self->inbox,
                 self->room, type, self->shape->open[!side] ? ranks->rank - towards : MPI_PROC_NULL,
                 0, ranks->ranks, &heard);
    MPI_Get_count(&heard, type, &count);
    MPI_Type_free(&type);
    return count;
}

static hpgc_status exchange(border *base, sweep_step step, sweep_totals *stint)
{
    faces *self = (faces *)base;
    const bool *open = self->shape->open;
    if (step == SWEEP_REVERSE && open[BEFORE])
        hand_over_residuals(self);
    int counts[2];
    for (int side = BEFORE; side <= AFTER; side++)
        counts[side] = open[side] ? fill_outbox(self, side, step) : 0;
    const int64_t sent = (int64_t)counts[BEFORE] + counts[AFTER];
    /* Exchanges count as work, or excess that is stranded across a face would bounce for long. */
    stint->work += self->work->grid.stride[self->axis] + LATENCY_IN_VISITS;
    int64_t sums[] = {stint->work,     stint->visits,     stint->fresh,
                      stint->too_deep, stint->unfinished, sent};
    TRY(hpgc_combine(self->ranks, sums, COUNT_OF(sums), MPI_INT64_T, MPI_SUM));
    *stint = (sweep_totals){sums[0], sums[1], sums[2], sums[3] > 0, sums[4] + sums[5] > 0};
    for (int side = BEFORE; side <= AFTER && sums[5]; side++) {
        const int heard = pass_on(self, side, counts[side]);
        for (int i = 0; i < heard; i++)
            unpack(self, !side, step, (parcel *)(self->inbox + (size_t)i * self->parcel_bytes));
    }
    self->traffic.rounds++;
    self->traffic.bytes += sent * (int64_t)self->parcel_bytes;
    return HPGC_OK;
}

static void lay_out(faces *self, int64_t face_nodes, arena *block)
{
    for (int side = BEFORE; side <= AFTER; side++) {
        self->told[side] = carve(block, face_nodes, self->lane_bytes);
        self->outboxes[side] = carve(block, self->room, self->parcel_bytes);
    }
    self->inbox = carve(block, self->room, self->parcel_bytes);
}

static hpgc_status begin(border *base, regions *work, run *call, int64_t *counts, int count)
{
    enum { STINT_IN_FACES = 16, LEAST_STINT = 2048 };
    faces *self = (faces *)base;
    const int64_t *size = self->shape->size, rows = self->axis == Z ? size[Y] : 1;
    int64_t planes = 1;
    for (int k = 0; k < self->shape->neighbours; k++)
        planes += crosses(self, AFTER, k);
    const int64_t room = planes * rows * divide_up(size[X], PARCEL_NODES);
    if (room > INT32_MAX)
        return FAIL(HPGC_TOO_LARGE, "a slice is too large: its faces need over 2^31 parcels");
    self->work = work;
    self->room = (int)room;
    self->lane_bytes = (size_t)self->shape->lane_bits / 8;
    self->parcel_bytes = sizeof(parcel) + PARCEL_NODES * self->lane_bytes;
    base->stint = greater(STINT_IN_FACES * work->grid.stride[self->axis], LEAST_STINT);

    arena block = {0};
    hpgc_faces_release(self);
    lay_out(self, rows * size[X], &block);
    TRY(ALLOCATE(call->account, block.bytes, self->block));
    lay_out(self, rows * size[X], &(arena){self->block});
    if (self->shape->open[AFTER])
        FOR_EACH_FACE_ROW (row, self)
            empty_pipes(self, row);
    return hpgc_combine(self->ranks, counts, count, MPI_INT64_T, MPI_SUM);
}

faces hpgc_faces_of(party *ranks, const solver_shape *shape)
{
    return (faces){{ranks->size, 0, begin, exchange},
                   ranks,
                   shape,
                   .axis = dimensions_of(shape->neighbours) - 1};
}

void hpgc_faces_release(faces *self)
{
    hpgc_release(self->block);
    self->block = NULL;
}
