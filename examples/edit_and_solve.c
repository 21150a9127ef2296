/* Change a capacity and solve again. hpgc goes on from the flow it has, and says what changed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <hpgc/hpgc.h>

enum { NODES = 6 };

static void check(hpgc_status status)
{
    if (status != HPGC_OK) {
        fprintf(stderr, "%s\n", hpgc_error_message());
        exit(EXIT_FAILURE);
    }
}

static void solve(hpgc_graph *graph)
{
    hpgc_cut cut;
    int64_t changed[NODES], count;
    check(hpgc_graph_solve(graph, NULL, &cut));
    check(hpgc_graph_changed(graph, changed, NODES, &count));
    printf("flow %" PRId64 ", changed:", cut.flow);
    for (int64_t i = 0; i < count; i++)
        printf(" %" PRId64, changed[i]);
    putchar('\n');
}

int main(void)
{
    /* A chain from the source to the sink, which breaks at its weakest edge. */
    const int64_t capacities[NODES - 1] = {8, 3, 9, 5, 7};
    hpgc_graph *graph;
    check(hpgc_graph_create(NODES, HPGC_INT32, NULL, &graph));
    check(hpgc_graph_add_terminals(graph, 0, HPGC_INFINITE, 0));
    check(hpgc_graph_add_terminals(graph, NODES - 1, 0, HPGC_INFINITE));
    for (int node = 0; node + 1 < NODES; node++)
        check(hpgc_graph_add_edge(graph, node, node + 1, capacities[node], 0));
    solve(graph);

    check(hpgc_graph_set_edge(graph, 1, 6, 0)); /* now edge 3 is the weakest */
    solve(graph);
    hpgc_graph_free(graph);
    return EXIT_SUCCESS;
}
