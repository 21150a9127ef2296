/* Bytes as a sequence of calls on an hpgc_graph. Each solve must equal that of a fresh copy. */
#include <float.h>
#include <math.h>
#include <string.h>

#include <hpgc/graph.h>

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

static hpgc_status create(input *script, hpgc_type type, hpgc_graph **graph)
{
    static const int NEIGHBOURS[] = {0, 4, 8, 6, 26, 0, 0, 5};
    const int kind = next(script) % 8, sides = next(script);
    const hpgc_lattice lattice = {
        kind < 3 ? 2 : 3, {sides % 8, sides / 8 % 8, 1 + sides / 64}, NEIGHBOURS[kind]};
    return lattice.neighbours ? hpgc_graph_create_grid(&lattice, type, NULL, graph)
                              : hpgc_graph_create(sides % 32, type, NULL, graph);
}

void fuzz_calls(const input *bytes)
{
    input script = *bytes;
    const hpgc_type type = HPGC_UINT64 + next(&script) % 3;
    hpgc_graph *graph = NULL, *copy = NULL;
    const bool made = succeeded(create(&script, type, &graph)) &&
                      succeeded(hpgc_graph_create(0, type, NULL, &copy));
    while (made && script.size) {
        const int call = next(&script) % 16;
        if (call < 10)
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
