#include "tests/support/arrays.h"

#include <math.h>
#include <string.h>

#include "tests/support/samples.h"

int64_t whole_of(cost value)
{
    return isinf(value) ? HPGC_INFINITE : (int64_t)value;
}

static bool holds(hpgc_type type, cost low, cost high)
{
    const bool is_signed = type % 2 == 0;
    const cost end = ldexpl(1, 8 * (int)hpgc_type_size(type) - is_signed);
    return low >= (is_signed ? -end : 0) && (high < end || type >= HPGC_INT64);
}

static hpgc_type integer_type(const cost *values, int64_t count, packing how)
{
    cost low = 0, high = 0;
    for (int64_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    const hpgc_type type = how == PLAIN ? HPGC_INT32 : (hpgc_type)between(HPGC_INT8, HPGC_UINT64);
    return holds(type, low, high) ? type : HPGC_INT64;
}

static void store(cost value, hpgc_type type, char *at)
{
    const size_t size = hpgc_type_size(type);
    const int64_t whole = type > HPGC_UINT64                    ? 0
                          : type == HPGC_UINT64 && isinf(value) ? -1
                                                                : whole_of(value);
    if (type == HPGC_FLOAT32)
        memcpy(at, &(float){(float)value}, size);
    else if (type == HPGC_FLOAT64)
        memcpy(at, &(double){(double)value}, size);
    else
        memcpy(at, (const char *)&whole + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) * (8 - size),
               size);
}

hpgc_array pack(const cost *values, int dimensions, const int64_t *shape, hpgc_type type,
                packing how)
{
    int64_t count = 1;
    for (int axis = 0; axis < dimensions; axis++)
        count *= shape[axis];
    if (type == HPGC_INT64)
        type = integer_type(values, count, how);
    const bool varied = how == VARIED && count && chance(75);
    const int64_t *order = permutation(dimensions);
    ptrdiff_t *strides = scratch(dimensions, sizeof *strides);
    ptrdiff_t bytes = (ptrdiff_t)hpgc_type_size(type), start = 0;
    for (int i = dimensions - 1; i >= 0; i--) {
        const int64_t axis = varied ? order[i] : i;
        bytes += varied && chance(30) ? between(1, 8) : 0;
        strides[axis] = varied && chance(30) ? -bytes : bytes;
        start += strides[axis] < 0 ? (shape[axis] - 1) * bytes : 0;
        bytes *= shape[axis];
    }
    char *data = (char *)scratch(bytes + varied, 1) + varied + start;
    for (int64_t i = 0; i < count; i++) {
        char *at = data;
        for (int64_t axis = dimensions - 1, rest = i; axis >= 0; rest /= shape[axis--])
            at += rest % shape[axis] * strides[axis];
        store(values[i], type, at);
    }
    return (hpgc_array){data, type, varied ? strides : NULL};
}

hpgc_grid grid_of(const model *graph, packing how)
{
    const hpgc_lattice lattice = graph->lattice;
    const int64_t nodes = graph->nodes, half = lattice.neighbours / 2;
    cost *planes = scratch(2 * half * nodes, sizeof *planes);
    for (int64_t e = 0; e < graph->edges; e++) {
        const model_edge *edge = &graph->edge[e];
        planes[(half + e / nodes) * nodes + edge->tail] += edge->forth;
        planes[(half - 1 - e / nodes) * nodes + edge->head] += edge->back;
    }
    hpgc_array *arcs = scratch(2 * half, sizeof *arcs);
    for (int64_t k = 0; k < 2 * half; k++)
        arcs[k] = pack(planes + k * nodes, lattice.dimensions, lattice.shape, graph->type, how);
    hpgc_grid grid = {lattice, .arcs = arcs};
    grid.source = pack(graph->source, lattice.dimensions, lattice.shape, graph->type, how);
    grid.sink = pack(graph->sink, lattice.dimensions, lattice.shape, graph->type, how);
    return grid;
}

hpgc_network network_of(const model *graph, packing how)
{
    hpgc_network network = {graph->nodes, graph->edges};
    network.source = pack(graph->source, 1, &graph->nodes, graph->type, how);
    network.sink = pack(graph->sink, 1, &graph->nodes, graph->type, how);
    hpgc_array *arrays[] = {&network.tails, &network.heads, &network.forth, &network.back};
    cost *values = scratch(graph->edges, sizeof *values);
    for (int field = 0; field < 4; field++) {
        for (int64_t e = 0; e < graph->edges; e++) {
            const model_edge *edge = &graph->edge[e];
            values[e] = (cost[]){edge->tail, edge->head, edge->forth, edge->back}[field];
        }
        *arrays[field] = pack(values, 1, &graph->edges, field < 2 ? HPGC_INT64 : graph->type, how);
    }
    return network;
}

hpgc_cut expect_grid_cut(const model *graph, const answer *right, const hpgc_grid *grid,
                         hpgc_options options)
{
    hpgc_cut cut = {0};
    uint8_t *labels = scratch(graph->nodes, 1);
    expect_minimum(graph, right, hpgc_cut_grid(grid, &options, labels, &cut), labels, &cut);
    return cut;
}

hpgc_cut expect_network_cut(const model *graph, const answer *right, const hpgc_network *network,
                            hpgc_options options)
{
    hpgc_cut cut = {0};
    uint8_t *labels = scratch(graph->nodes, 1);
    expect_minimum(graph, right, hpgc_cut_network(network, &options, labels, &cut), labels, &cut);
    return cut;
}
