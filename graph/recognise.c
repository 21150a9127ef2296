/*
 * In a grid the numbers of an edge's ends differ by one of at most 13 strides. Those give the shape
 * away; copying the capacities into planes then shows whether any edge wraps round a side.
 */
#include "graph/recognise.h"

#include <stdlib.h>

#include "runtime/status.h"

enum {
    MOST_STRIDES = MAX_NEIGHBOURS / 2,
    LEAST_NODES = 1024, /* below this either way takes no time */
    LEAST_SIDE = 3,     /* or two directions could have the same stride */
};

typedef struct stride_set {
    int count; /* over MOST_STRIDES: too many */
    int64_t values[MOST_STRIDES + 1];
} stride_set;

static int find_stride(const stride_set *set, int64_t stride)
{
    int at = 0;
    while (at < set->count && set->values[at] != stride)
        at++;
    return at;
}

static hpgc_status collect_strides(const network_problem *network, run *call, stride_set *found)
{
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
    found->count = 0;
    FOR_EACH_STRIP (edges, network->edges) {
        hpgc_read_ends(network, edges, tails, heads);
        for (int i = 0; i < edges.length; i++) {
            const int64_t stride = llabs(heads[i] - tails[i]);
            if (stride && find_stride(found, stride) == found->count)
                found->values[found->count++] = stride;
            if (found->count > MOST_STRIDES)
                return HPGC_OK;
        }
        TRY(hpgc_run_poll(call));
    }
    return HPGC_OK;
}

/* The strides of the second half of a stencil's directions, which lead to later nodes. */
static stride_set strides_of(const int64_t size[AXES], int neighbours)
{
    stride_set set = {neighbours / 2};
    for (int i = 0; i < set.count; i++)
        set.values[i] = stride_of(size, neighbours, set.count + i);
    return set;
}

/* Whether rows of `row` nodes, in slabs of `slab`, explain every stride. */
static bool fits(const stride_set *found, int64_t nodes, int64_t row, int64_t slab,
                 hpgc_lattice *lattice)
{
    if (row < LEAST_SIDE || slab < LEAST_SIDE * row || slab % row || nodes % slab)
        return false;
    const int64_t size[AXES] = {row, slab / row, nodes / slab};
    const stride_set known = strides_of(size, lattice->neighbours);
    for (int i = 0; i < found->count; i++)
        if (find_stride(&known, found->values[i]) == known.count)
            return false;
    for (int axis = 0; axis < lattice->dimensions; axis++)
        lattice->shape[lattice->dimensions - 1 - axis] = size[axis];
    return true;
}

/* A row's length is itself a stride, and a slab's too, in all but freak grids. */
static bool guess_lattice(const stride_set *found, const problem *network, hpgc_lattice *lattice)
{
    static const int STENCILS[] = {4, 8, 6, 26};
    const int64_t nodes = network->nodes;
    for (size_t s = 0; s < COUNT_OF(STENCILS) && found->count <= MOST_STRIDES; s++) {
        *lattice = (hpgc_lattice){dimensions_of(STENCILS[s]), {0}, STENCILS[s]};
        if (network->edges < nodes * STENCILS[s] / 16) /* the planes would be mostly empty */
            continue;
        for (int i = 0; i < found->count; i++)
            for (int j = 0; j < found->count; j++)
                if (fits(found, nodes, found->values[i],
                         lattice->dimensions == 2 ? nodes : found->values[j], lattice))
                    return true;
    }
    return false;
}

/* Adds to an arc. Clears `is_grid` if the capacity is bad, which the network will report. */
INLINE hpgc_status add_arc(recognition *self, run *call, int k, int64_t tail, number capacity,
                           bool *is_grid)
{
    column *arcs = &self->planes[k];
    const bool real = arcs->type == HPGC_FLOAT64;
    number sum = {0};
    *is_grid &=
        add_numbers(real, column_get(arcs, tail), capacity, &sum) && value_of(real, capacity) >= 0;
    TRY(column_hold(call->account, call, arcs, arcs->room, sum));
    column_set(arcs, tail, sum);
    return HPGC_OK;
}

static hpgc_status fill_planes(recognition *self, run *call, bool *is_grid)
{
    const network_problem *network = &self->network;
    const solver_shape *shape = &self->grid.base.shape;
    const stride_set known = strides_of(shape->size, shape->neighbours);
    const bool real = is_real(network->base.widest);
    for (int k = 0; k < shape->neighbours; k++) {
        self->planes[k] = empty_column(real);
        TRY(column_hold(call->account, call, &self->planes[k], network->base.nodes, (number){0}));
    }
    int64_t ends[2][STRIP_LENGTH];
    numbers capacities[2];
    FOR_EACH_STRIP (edges, network->edges) {
        hpgc_read_ends(network, edges, ends[0], ends[1]);
        read_numbers(network->base.strips, real, &network->forth, edges, &capacities[0]);
        read_numbers(network->base.strips, real, &network->back, edges, &capacities[1]);
        for (int i = 0; i < edges.length && *is_grid; i++) {
            const int low = ends[0][i] > ends[1][i], high = !low;
            const int k = known.count + find_stride(&known, ends[high][i] - ends[low][i]);
            if (k == shape->neighbours) { /* a loop, which matters only if it is bad */
                *is_grid = value_of(real, capacities[0].each[i]) >= 0 &&
                           value_of(real, capacities[1].each[i]) >= 0;
                continue;
            }
            TRY(add_arc(self, call, k, ends[low][i], capacities[low].each[i], is_grid));
            TRY(add_arc(self, call, opposite_of(shape->neighbours, k), ends[high][i],
                        capacities[high].each[i], is_grid));
        }
        TRY(hpgc_run_poll(call));
    }
    return HPGC_OK;
}

/* Gives a row of nodes the grid's shape. */
static plane fold(plane row, const int64_t size[AXES])
{
    row.stride[Y] = row.stride[X] * size[X];
    row.stride[Z] = row.stride[Y] * size[Y];
    return row;
}

static void release_planes(recognition *self)
{
    for (int k = 0; k < MAX_NEIGHBOURS; k++) {
        hpgc_release(self->planes[k].data);
        self->planes[k].data = NULL;
    }
}

static hpgc_status try_grid(recognition *self, run *call)
{
    const problem *network = &self->network.base;
    problem *grid = &self->grid.base;
    stride_set found;
    hpgc_lattice lattice;
    TRY(collect_strides(&self->network, call, &found));
    bool is_grid = guess_lattice(&found, network, &lattice);
    if (!is_grid)
        return HPGC_OK;
    TRY(hpgc_grid_problem_init(&self->grid, &lattice, &call->options));
    TRY(fill_planes(self, call, &is_grid));
    hpgc_array arcs[MAX_NEIGHBOURS];
    for (int k = 0; k < lattice.neighbours; k++)
        arcs[k] = array_of(&self->planes[k]);
    TRY(hpgc_grid_problem_view(&self->grid, &(hpgc_grid){.arcs = arcs}));
    grid->source = fold(network->source, grid->shape.size);
    grid->sink = fold(network->sink, grid->shape.size);
    grid->widest = network->widest;
    grid->dimensions = 1; /* for messages, which number nodes as the caller does */
    if (is_grid && !hpgc_has_leaving_arcs(&self->grid))
        self->chosen = grid;
    else
        release_planes(self);
    return HPGC_OK;
}

hpgc_status hpgc_recognise(recognition *self, const hpgc_network *network, bool may_be_grid,
                           run *call)
{
    *self = (recognition){0};
    TRY(hpgc_network_problem_init(&self->network, network->nodes, network->edges, &call->options));
    TRY(hpgc_network_problem_view(&self->network, network));
    TRY(hpgc_check_ends(&self->network, call));
    self->chosen = &self->network.base;
    const bool sweeps = call->options.scheduler == HPGC_SCHEDULER_SWEEP;
    if (sweeps || (may_be_grid && !self->network.has_blocks && network->nodes >= LEAST_NODES))
        TRY(try_grid(self, call));
    if (sweeps && self->chosen != &self->grid.base)
        return FAIL(HPGC_INVALID,
                    "the sweep scheduler takes only grids, and this graph is not one");
    return HPGC_OK;
}

void hpgc_recognition_release(recognition *self)
{
    if (self->chosen)
        hpgc_problem_release(self->chosen);
    self->chosen = NULL;
    release_planes(self);
}
