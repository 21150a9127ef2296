#include "energy/incidence.h"

#include "runtime/status.h"

hpgc_status hpgc_list_incidences(const field *costs, int64_t edges, incidences *lists)
{
    *lists = (incidences){0};
    TRY(ALLOCATE(costs->call->account, costs->nodes + 2, lists->first));
    int64_t *next = lists->first + 1, ends[2]; /* where each node's next goes: at last, its end */
    for (int64_t edge = 0; edge < edges; edge++) {
        for (int end = 0, real = has_weight(costs, edge) && hpgc_edge_ends(costs, edge, ends);
             end < 2 && real; end++)
            next[ends[end] + 1]++;
        TRY(poll_at(costs, edge));
    }
    for (int64_t v = 1; v <= costs->nodes; v++)
        next[v] += next[v - 1];
    TRY(ALLOCATE(costs->call->account, next[costs->nodes], lists->edges));
    for (int64_t edge = 0; edge < edges; edge++) {
        for (int end = 0, real = has_weight(costs, edge) && hpgc_edge_ends(costs, edge, ends);
             end < 2 && real; end++)
            lists->edges[next[ends[end]]++] = (incidence){edge, ends[!end], end == 0};
        TRY(poll_at(costs, edge));
    }
    return HPGC_OK;
}

void hpgc_release_incidences(const incidences *lists)
{
    hpgc_release(lists->first);
    hpgc_release(lists->edges);
}

/* Breadth first. In a forest, each node but a root finds just one neighbour already reached. */
hpgc_status hpgc_root_trees(const field *costs, const incidences *lists, int64_t *depths,
                            int64_t *on_cycle)
{
    int64_t *reached, count = 0;
    TRY(ALLOCATE(costs->call->account, costs->nodes, reached));
    memset(depths, -1, (size_t)costs->nodes * sizeof *depths);
    *on_cycle = -1;
    hpgc_status status = HPGC_OK;
    for (int64_t i = 0, root = 0; i < costs->nodes && *on_cycle < 0 && status == HPGC_OK; i++) {
        if (i == count) {
            while (depths[root] >= 0)
                root++;
            depths[reached[count++] = root] = 0;
        }
        const int64_t node = reached[i];
        int parents = depths[node] == 0;
        FOR_EACH_INCIDENCE (at, lists, node)
            if (depths[at->other] < 0)
                depths[reached[count++] = at->other] = depths[node] + 1;
            else if (++parents > 1)
                *on_cycle = node;
        status = poll_at(costs, i);
    }
    hpgc_release(reached);
    return status;
}
