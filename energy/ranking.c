#include "energy/ranking.h"

#include "energy/messages.h"
#include "runtime/status.h"

hpgc_status hpgc_rank_nodes(const field *costs, const incidences *lists, hpgc_method method,
                            const ranking *self)
{
    int64_t *ranks = self->ranks, *seen_by = self->order, on_cycle = -1;
    if (is_one_pass(method))
        TRY(hpgc_root_trees(costs, lists, ranks, &on_cycle));
    if (on_cycle >= 0)
        return FAIL(HPGC_INVALID,
                    "dp takes chains and trees, but node %s lies on a cycle: use trws%s",
                    hpgc_position(costs->dimensions, span_of_node(costs->size, on_cycle).at).text,
                    costs->neighbours ? ", or scanline" : "");
    for (int64_t v = 0; v < costs->nodes && !is_one_pass(method); v++) {
        FOR_EACH_INCIDENCE (at, lists, v)
            if (at->other < v && method == HPGC_METHOD_BP)
                seen_by[ranks[at->other]] = v;
            else if (at->other < v)
                ranks[v] = greater(ranks[v], ranks[at->other] + 1);
        while (v > 0 && seen_by[ranks[v]] == v)
            ranks[v]++;
        TRY(poll_at(costs, v));
    }
    int64_t *next = self->starts + 1;
    for (int64_t v = 0; v < costs->nodes; v++)
        next[ranks[v] + 1]++;
    for (int64_t rank = 1; rank < costs->nodes; rank++)
        next[rank] += next[rank - 1];
    for (int64_t v = 0; v < costs->nodes; v++)
        self->order[next[ranks[v]]++] = v;
    return HPGC_OK;
}
