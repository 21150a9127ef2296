#include "tests/support/samples.h"

#include <math.h>
#include <stdlib.h>

recipe plain_recipe(flavour kind)
{
    return (recipe){kind, HPGC_INT64, 30, 60};
}

recipe any_recipe(int degree)
{
    static const int EDGE_BITS[] = {14, 14, 15, 16, 30, 30, 31, 32, 50, 62};
    static const int64_t SMALL[] = {1, 2, 5, 20, 127, 255};
    recipe how = {(flavour)between(0, FLAVOURS - 1), HPGC_INT64, ONE_OF(SMALL), ONE_OF(SMALL)};
    if (chance(40)) {
        const int64_t edge = INT64_C(1) << ONE_OF(EDGE_BITS);
        how.arc_peak = (edge + between(-1, 1)) / (chance(75) ? degree : 1);
        how.terminal_peak = chance(70) ? edge + between(-1, 1) : how.arc_peak;
    }
    how.negative =
        how.terminal_peak < INT64_C(1) << 40 && how.arc_peak < INT64_C(1) << 40 && chance(30);
    return how;
}

recipe any_real_recipe(void)
{
    const bool single = chance(50);
    if (chance(20)) { /* these take the lanes of integers, or only just do not */
        recipe how = any_recipe(4);
        how.type = single ? HPGC_FLOAT32 : HPGC_FLOAT64;
        how.low_bits = (int)between(-9, 0);
        how.high_bits = how.low_bits + chance(50);
        how.dyadic = true;
        return how;
    }
    const int lowest = single ? -149 : -1074, highest = single ? 100 : 960;
    const int spreads[] = {0, 0, 10, 40, 100, highest - lowest};
    const int spread = ONE_OF(spreads);
    const int starts[] = {lowest, highest - spread, (int)greater(lowest, -10 - spread / 2)};
    const int low = (int)lesser(ONE_OF(starts), highest - spread);
    const int64_t peak = chance(30) ? 3 : (1 << 20) - 1;
    return (recipe){(flavour)between(0, FLAVOURS - 1),
                    single ? HPGC_FLOAT32 : HPGC_FLOAT64,
                    peak,
                    2 * peak,
                    chance(30),
                    low,
                    low + spread};
}

static cost draw(const recipe *how, int64_t low, int64_t peak)
{
    const cost whole = how->kind == BRIM && chance(80) ? peak : between(low, peak);
    if (how->type == HPGC_INT64)
        return whole;
    const cost real =
        ldexpl(whole / (how->dyadic ? 1 : 0.7L), (int)between(how->low_bits, how->high_bits));
    return how->type == HPGC_FLOAT32 ? (float)real : (double)real;
}

cost draw_arc(const recipe *how)
{
    if (how->kind == HARD && chance(4))
        return INFINITY;
    return how->kind == SPARSE && chance(50) ? 0 : draw(how, 0, how->arc_peak);
}

void draw_terminals(const recipe *how, cost *source, cost *sink)
{
    const int64_t peak = how->terminal_peak;
    cost *one = chance(50) ? source : sink;
    *source = *sink = 0;
    if (how->kind == SEEDS) {
        *one = chance(3) ? draw(how, 0, peak < 1000 ? 30 * peak : peak) : 0;
    } else if (how->kind == EXCESS) {
        if (chance(92))
            *source = draw(how, 1, 1 + how->arc_peak / 8);
        else
            *sink = draw(how, 0, peak);
    } else if (how->kind == BRIM) {
        *one = draw(how, how->negative ? -peak : 0, peak);
    } else if (how->kind != SPARSE || chance(50)) {
        *source = draw(how, how->negative ? -peak : 0, peak);
        *sink = draw(how, how->negative ? -peak : 0, peak);
    }
    if (how->kind == HARD && chance(4))
        *one = INFINITY;
}

hpgc_lattice any_lattice(int64_t most)
{
    static const int STENCILS[] = {4, 8, 6, 26};
    hpgc_lattice lattice = {.neighbours = ONE_OF(STENCILS)};
    const int dimensions = lattice.dimensions = lattice.neighbours % 4 ? 3 : 2;
    const int64_t *order = permutation(dimensions);
    for (int i = 0; i < dimensions; i++) {
        const int64_t even = (int64_t)pow((double)most, 1.0 / (dimensions - i));
        most /= lattice.shape[order[i]] = between(1, chance(15) ? lesser(even, 2) : even);
    }
    return lattice;
}

int64_t nodes_in(const hpgc_lattice *lattice)
{
    const int64_t *shape = lattice->shape;
    return shape[0] * shape[1] * (lattice->dimensions == 3 ? shape[2] : 1);
}

int *offsets_of(const hpgc_lattice *lattice)
{
    const int dimensions = lattice->dimensions;
    int *offsets = scratch(27, 3 * sizeof *offsets), *next = offsets;
    for (int cell = 0; cell < (dimensions == 2 ? 9 : 27); cell++) {
        int length = 0;
        for (int axis = dimensions - 1, rest = cell; axis >= 0; axis--, rest /= 3) {
            next[axis] = rest % 3 - 1;
            length += abs(next[axis]);
        }
        if (length == 1 || (length && lattice->neighbours > 2 * dimensions))
            next += dimensions;
    }
    return offsets;
}

int64_t node_beside(const hpgc_lattice *lattice, const bool periodic[3], int64_t v,
                    const int *offset)
{
    int64_t beside = 0, stride = 1;
    for (int axis = lattice->dimensions - 1; axis >= 0; axis--) {
        const int64_t side = lattice->shape[axis], at = v / stride % side + offset[axis];
        if ((at < 0 || at >= side) && !periodic[axis])
            return -1;
        beside += (at % side + side) % side * stride;
        stride *= side;
    }
    return beside;
}

static model random_nodes(int64_t nodes, const recipe *how)
{
    model graph = empty_model(nodes, how->type);
    for (int64_t v = 0; v < nodes; v++)
        draw_terminals(how, &graph.source[v], &graph.sink[v]);
    return graph;
}

static void join_randomly(model *graph, int64_t tail, int64_t head, const recipe *how)
{
    const cost forth = draw_arc(how);
    join(graph, tail, head, forth, draw_arc(how));
}

model random_grid(hpgc_lattice lattice, recipe how)
{
    model graph = random_nodes(nodes_in(&lattice), &how);
    const int *offsets = offsets_of(&lattice);
    graph.lattice = lattice;
    for (int64_t k = lattice.neighbours / 2; k < lattice.neighbours; k++)
        for (int64_t v = 0; v < graph.nodes; v++) {
            const int64_t head =
                node_beside(&lattice, (bool[3]){0}, v, offsets + k * lattice.dimensions);
            if (head < 0)
                join(&graph, v, v, 0, 0);
            else
                join_randomly(&graph, v, head, &how);
        }
    return graph;
}

model random_network(int64_t nodes, int64_t edges, int64_t reach, recipe how)
{
    model graph = random_nodes(nodes, &how);
    for (int64_t e = 0; e < edges; e++) {
        const int64_t tail = between(0, nodes - 1);
        join_randomly(&graph, tail,
                      between(greater(0, tail - reach), lesser(nodes - 1, tail + reach)), &how);
    }
    return graph;
}

int64_t *permutation(int64_t count)
{
    int64_t *order = scratch(count, sizeof *order);
    for (int64_t i = 0; i < count; i++) {
        const int64_t j = between(0, i);
        order[i] = order[j];
        order[j] = i;
    }
    return order;
}

model shuffled(const model *graph)
{
    const int64_t *place = permutation(graph->nodes);
    model mixed = empty_model(graph->nodes, graph->type);
    for (int64_t v = 0; v < graph->nodes; v++) {
        mixed.source[place[v]] = graph->source[v];
        mixed.sink[place[v]] = graph->sink[v];
    }
    for (int64_t e = 0; e < graph->edges; e++) {
        const model_edge *edge = &graph->edge[e];
        join(&mixed, place[edge->tail], place[edge->head], edge->forth, edge->back);
    }
    return mixed;
}

hpgc_options any_options(hpgc_scheduler scheduler)
{
    static const int THREADS[] = {0, 1, 2, 2, 3, 4, 7, 64};
    static const int BLOCKS[] = {0, 0, 1, 2, 3, 5, 8, 17, 100};
    static const int FAN_INS[] = {0, 2, 4, 8, 16, 64};
    hpgc_options options = {.scheduler = scheduler};
    options.threads = ONE_OF(THREADS);
    options.block = ONE_OF(BLOCKS);
    options.fan_in = ONE_OF(FAN_INS);
    options.policy = (hpgc_policy)between(HPGC_POLICY_STEALING, HPGC_POLICY_LEVELS);
    options.simd = (hpgc_simd)between(HPGC_SIMD_AUTO, HPGC_SIMD_AVX512);
    if (!hpgc_simd_available(options.simd))
        options.simd = HPGC_SIMD_BASELINE;
    options.verify = chance(50) && scheduler != HPGC_SCHEDULER_PARTITIONED;
    return options;
}
