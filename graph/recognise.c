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

/* Looks at one strip of edges in every `apart`. */
static hpgc_status collect_strides(const network_problem *network, run *call, int64_t apart,
                                   stride_set *found)
{
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
    found->count = 0;
    for (int64_t first = 0; first < network->edges[X]; first += apart * STRIP_LENGTH) {
        const span edges = strip_at(network->edges, first);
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

/* Finds an arc's direction from the difference of its ends, nearly always with one look. */
typedef struct direction_table {
    struct {
        int64_t stride, k;
    } slots[256];
    const solver_shape *shape;
} direction_table;

/* One past the last direction for a loop, and -1 if there is none. */
INLINE int64_t direction_in(direction_table *table, int64_t stride)
{
    const size_t slot = (uint64_t)stride * UINT64_C(0x9e3779b97f4a7c15) >> 56;
    if (table->slots[slot].stride == stride)
        return table->slots[slot].k;
    const solver_shape *shape = table->shape;
    int k = shape->neighbours - 1;
    while (k >= 0 && stride_of(shape->size, shape->neighbours, k) != stride)
        k--;
    table->slots[slot].stride = stride;
    return table->slots[slot].k = stride ? k : shape->neighbours;
}

/* Clears `is_grid` if a capacity is bad, which the network will report, or if a sum overflows. */
static hpgc_status add_arcs(column *planes, run *call, const int64_t *rows, const number *arcs,
                            int length, bool *is_grid)
{
    const bool real = planes->type == HPGC_FLOAT64;
    for (int i = 0; *is_grid;) {
        i += hpgc_column_scatter(planes, rows + i, arcs + i, length - i);
        if (i == length)
            break;
        number sum = {0};
        *is_grid = add_numbers(real, column_get(planes, rows[i]), arcs[i], &sum) &&
                   value_of(real, arcs[i]) >= 0;
        TRY(column_hold(call->account, call, planes, planes->room, sum));
    }
    return HPGC_OK;
}

/* Turns the ends of edges into the rows of their arcs. False if one is not the grid's. */
static bool find_rows(direction_table *table, int64_t nodes, bool real, edge_numbers *edges)
{
    const int neighbours = table->shape->neighbours;
    int64_t *tails = edges->ends[0].whole, *heads = edges->ends[1].whole;
    for (int i = 0, length = edges->length; i < length; i++) {
        const int64_t k = direction_in(table, heads[i] - tails[i]);
        if (k < 0)
            return false;
        if (k < neighbours) {
            tails[i] += k * nodes;
            heads[i] += opposite_of(neighbours, (int)k) * nodes;
            continue;
        }
        for (int way = 0; way < 2; way++) /* a loop matters only if it is bad */
            if (value_of(real, edges->values[way].each[i]) >= 0)
                edges->values[way].whole[i] = 0;
    }
    return true;
}

static hpgc_status fill_planes(recognition *self, run *call, bool *is_grid)
{
    const network_problem *network = &self->network;
    const problem *grid = &self->grid.base;
    const bool real = is_real(network->base.widest);
    self->planes = empty_column(real);
    TRY(column_hold(call->account, call, &self->planes, grid->nodes * grid->shape.neighbours,
                    (number){0}));
    direction_table table = {{{0, grid->shape.neighbours}}, &grid->shape};
    edge_numbers edges;
    FOR_EACH_STRIP (part, network->edges) {
        edges.length = (int)part.length;
        hpgc_read_ends(network, part, edges.ends[0].whole, edges.ends[1].whole);
        read_numbers(grid->strips, real, &network->forth, part, &edges.values[0]);
        read_numbers(grid->strips, real, &network->back, part, &edges.values[1]);
        *is_grid = find_rows(&table, grid->nodes, real, &edges);
        for (int way = 0; way < 2; way++)
            TRY(add_arcs(&self->planes, call, edges.ends[way].whole, edges.values[way].each,
                         edges.length, is_grid));
        if (!*is_grid)
            break;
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
    hpgc_release(self->planes.data);
    self->planes.data = NULL;
}

static hpgc_status try_lattice(recognition *self, run *call, const stride_set *found)
{
    const problem *network = &self->network.base;
    problem *grid = &self->grid.base;
    hpgc_lattice lattice;
    bool is_grid = guess_lattice(found, network, &lattice);
    if (!is_grid)
        return HPGC_OK;
    TRY(hpgc_grid_problem_init(&self->grid, &lattice, &call->options));
    TRY(fill_planes(self, call, &is_grid));
    const size_t plane_bytes = (size_t)grid->nodes * hpgc_type_size(self->planes.type);
    hpgc_array arcs[MAX_NEIGHBOURS];
    for (int k = 0; k < lattice.neighbours; k++)
        arcs[k] = (hpgc_array){(char *)self->planes.data + k * plane_bytes, self->planes.type};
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

/* A sample of the edges nearly always has every stride. If it has misled, all are looked at. */
static hpgc_status try_grid(recognition *self, run *call)
{
    enum { SAMPLED_STRIPS = 64 };
    const int64_t apart = 1 + self->network.edges[X] / STRIP_LENGTH / SAMPLED_STRIPS;
    stride_set sampled, all;
    TRY(collect_strides(&self->network, call, apart, &sampled));
    TRY(try_lattice(self, call, &sampled));
    if (self->chosen == &self->grid.base || apart == 1 || sampled.count > MOST_STRIDES)
        return HPGC_OK;
    TRY(collect_strides(&self->network, call, 1, &all));
    return all.count > sampled.count ? try_lattice(self, call, &all) : HPGC_OK;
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
