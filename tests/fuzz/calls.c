/* Bytes as a sequence of calls on an hpgc_graph. Each solve must equal that of a fresh copy. */
#include <float.h>
#include <math.h>
#include <string.h>

#include <hpgc/hpgc.h>

#include "tests/fuzz/fuzz.h"

enum { MOST_NODES = 512, MOST_EDGES = 13 * MOST_NODES };

static int next(input *script)
{
    return script->size ? (script->size--, (uint8_t)*script->bytes++) : 0;
}

/* Small, or beside a power of two, of either sign. */
static int64_t next_whole(input *script)
{
    const int kind = next(script);
    if (kind < 128)
        return kind - 8;
    const uint64_t near = (UINT64_C(1) << kind % 64) + (uint64_t)(next(script) % 3) - 1;
    return (int64_t)(kind < 192 ? near : -near);
}

static double next_real(input *script)
{
    static const double ODD[] = {INFINITY, -INFINITY, NAN,   DBL_MAX,
                                 DBL_MIN,  -0.0,      -1e-9, 0x1p-1074};
    const int kind = next(script);
    return kind < (int)COUNT_OF(ODD) ? ODD[kind]
                                     : ldexp(kind, (next(script) - 128) * (kind % 4 ? 1 : 8) / 8);
}

static void edit(hpgc_graph *graph, int call, input *script)
{
    const int64_t first = next(script) - 1, second = call % 5 == 4 ? next(script) - 1 : 0;
    if (call < 5) {
        static hpgc_status (*const WHOLE[])(hpgc_graph *, int64_t, int64_t, int64_t) = {
            hpgc_graph_add_terminals, hpgc_graph_set_terminals, hpgc_graph_set_edge,
            hpgc_graph_add_to_edge};
        const int64_t a = next_whole(script), b = next_whole(script);
        succeeded(call == 4 ? hpgc_graph_add_edge(graph, first, second, a, b)
                            : WHOLE[call](graph, first, a, b));
    } else {
        static hpgc_status (*const REAL[])(hpgc_graph *, int64_t, double, double) = {
            hpgc_graph_add_terminals_real, hpgc_graph_set_terminals_real, hpgc_graph_set_edge_real,
            hpgc_graph_add_to_edge_real};
        const double a = next_real(script), b = next_real(script);
        succeeded(call == 9 ? hpgc_graph_add_edge_real(graph, first, second, a, b)
                            : REAL[call - 5](graph, first, a, b));
    }
}

static void solve(hpgc_graph *graph, hpgc_graph *copy, bool whole, int how)
{
    hpgc_options options = {1, .scheduler = how % 4, .block = how / 4 % 4, .simd = how / 16 % 2,
                            .verify = how / 32 % 2};
    hpgc_cut cut, fresh;
    uint8_t labels[2][MOST_NODES] = {{0}};
    const bool solved = succeeded(hpgc_graph_solve(graph, &options, &cut));
    options.verify = true;
    if (!solved || !succeeded(hpgc_graph_copy(copy, graph)) ||
        !succeeded(hpgc_graph_solve(copy, &options, &fresh)))
        return;
    if (hpgc_graph_labels(graph, labels[0]) || hpgc_graph_labels(copy, labels[1]) ||
        (whole && (cut.flow != fresh.flow || memcmp(labels[0], labels[1], MOST_NODES) != 0)))
        abort();
}

static void read_results(hpgc_graph *graph)
{
    static int64_t values[MOST_EDGES];
    int64_t count;
    succeeded(hpgc_graph_changed(graph, values, 3, &count));
    succeeded(hpgc_graph_cut_edges(graph, values, 3, &count));
    succeeded(hpgc_graph_other_labels(graph, NULL, (uint8_t *)values));
    if (hpgc_graph_edges(graph) <= MOST_EDGES)
        succeeded(hpgc_graph_flows(graph, NULL, &(hpgc_flows){values, values, values, values}));
}

static hpgc_lattice next_lattice(input *script)
{
    static const int NEIGHBOURS[] = {0, 4, 8, 6, 26, 0, 0, 5};
    const int kind = next(script) % 8, sides = next(script);
    return (hpgc_lattice){
        kind < 3 ? 2 : 3, {sides % 8, sides / 8 % 8, 1 + sides / 64}, NEIGHBOURS[kind]};
}

static hpgc_status create(const hpgc_lattice *lattice, hpgc_type type, hpgc_graph **graph)
{
    const int64_t nodes = lattice->shape[0] + 8 * (lattice->shape[1] % 4);
    return lattice->neighbours ? hpgc_graph_create_grid(lattice, type, NULL, graph)
                               : hpgc_graph_create(nodes, type, NULL, graph);
}

/* The script's next bytes as an array of any type and strides; or none, if they would run out. */
static hpgc_array next_array(input *script, ptrdiff_t strides[3])
{
    enum { REACH = 3 * 7 * 8 + 8 };
    const int kind = next(script);
    for (int axis = 0; axis < 3; axis++)
        strides[axis] = next(script) % 9;
    return (hpgc_array){script->size >= REACH ? script->bytes : NULL, kind % 12, strides};
}

/* Adds arrays to the graph, and cuts them alone in any form, with the certificate. */
static void use_arrays(hpgc_graph *graph, const hpgc_lattice *lattice, input *script)
{
    enum { ARRAYS = 3 + 26, EDGES = 20 };
    hpgc_array arrays[ARRAYS];
    ptrdiff_t strides[ARRAYS][3];
    int offsets[3 * 26];
    const int how = next(script);
    const hpgc_options options = {1, .scheduler = how % 4, .verify = true};
    for (int i = 0; i < 3 + greater(4, lattice->neighbours); i++)
        arrays[i] = next_array(script, strides[i]);
    if (!lattice->neighbours) {
        const hpgc_network network = {lesser(hpgc_graph_nodes(graph), EDGES),
                                      how / 4 % EDGES,
                                      arrays[0],
                                      arrays[1],
                                      arrays[2],
                                      arrays[3],
                                      arrays[4],
                                      arrays[5]};
        if (hpgc_graph_edges(graph) < MOST_EDGES)
            succeeded(hpgc_graph_add_network(graph, &network, NULL));
        succeeded(hpgc_cut_network(&network, &options, NULL, NULL));
        return;
    }
    for (int i = 0; how & 4 && i < 3 * lattice->neighbours; i++)
        offsets[i] = next(script) % 7 - 3;
    const hpgc_grid grid = {*lattice,
                            arrays[0],
                            arrays[1],
                            arrays + 3,
                            .clip = !(how & 8),
                            .mask = how & 16 ? arrays[2] : (hpgc_array){0},
                            .periodic = {how & 32, how & 64, how & 128},
                            .offsets = how & 4 ? offsets : NULL};
    succeeded(hpgc_graph_add_grid(graph, &grid, NULL));
    succeeded(hpgc_cut_grid(&grid, &options, NULL, NULL));
}

void fuzz_calls(const input *bytes)
{
    input script = *bytes;
    const hpgc_type type = HPGC_UINT64 + next(&script) % 3;
    const hpgc_lattice lattice = next_lattice(&script);
    hpgc_graph *graph = NULL, *copy = NULL;
    const bool made = succeeded(create(&lattice, type, &graph)) &&
                      succeeded(hpgc_graph_create(0, type, NULL, &copy));
    while (made && script.size) {
        const int byte = next(&script), call = byte % 16;
        if (call == 14 && byte >= 128)
            use_arrays(graph, &lattice, &script);
        else if (call < 10)
            edit(graph, call, &script);
        else if (call < 13)
            solve(graph, copy, type == HPGC_UINT64, next(&script));
        else if (call == 13)
            read_results(graph);
        else if (call == 14)
            succeeded(hpgc_graph_reset(graph));
        else if (hpgc_graph_nodes(graph) < MOST_NODES - 8)
            succeeded(hpgc_graph_add_nodes(graph, next(&script) % 8 - 1));
    }
    hpgc_graph_free(graph);
    hpgc_graph_free(copy);
}
