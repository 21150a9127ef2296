/* The smallest cut:  source --9--> node 0 --2--> node 1 --9--> sink,  with 7 from node 1 back. */
#include <inttypes.h>
#include <stdio.h>

#include <hpgc/hpgc.h>

int main(void)
{
    hpgc_graph *graph = NULL;
    hpgc_cut cut;
    uint8_t labels[2];
    /* Each call returns HPGC_OK, which is 0, or the reason that it failed. */
    const bool failed = hpgc_graph_create(2, HPGC_INT32, NULL, &graph) ||
                        hpgc_graph_add_terminals(graph, 0, 9, 0) ||
                        hpgc_graph_add_terminals(graph, 1, 0, 9) ||
                        hpgc_graph_add_edge(graph, 0, 1, 2, 7) ||
                        hpgc_graph_solve(graph, NULL, &cut) || hpgc_graph_labels(graph, labels);
    if (failed)
        fprintf(stderr, "%s\n", hpgc_error_message());
    else
        printf("flow %" PRId64 ", labels %d %d\n", cut.flow, labels[0], labels[1]);
    hpgc_graph_free(graph);
    return failed;
}
