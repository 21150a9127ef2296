/*
 * Where labels have costs, an expansion also has a node for each label, on the sink side if that
 * label is given up: it pays the label's cost unless every node with the label moves (Delong et al.
 * 2012). They reach it by way of groups, since a search scans all of a node's arcs again and again.
 *
 * Such a node is a deficit that all the label's nodes can reach, and it spoils a grid. So a grid is
 * first cut without them. Mostly each label's nodes are then left with excess enough to fill its
 * deficit, which proves that the cut is the same.
 */
#include "energy/moves.h"
#include "runtime/status.h"

hpgc_status hpgc_build_label_nodes(const moving *work)
{
    const field *costs = &work->costs;
    const move *offer = work->offer;
    const move_planes *planes = work->planes;
    cost_range unused = {0};
    for (int label = 0; label < costs->labels; label++) {
        const number saving =
            number_from(costs, offer->label < 0 ? 0 : -scalar_at(costs, costs->label_costs, label));
        costs->kernel->store(&saving, 1, saving,
                             cost_at(costs, planes->excess, costs->nodes + label), &unused);
    }
    const int64_t groups = costs->nodes + costs->labels;
    for (int64_t i = 0; i < costs->nodes + label_groups(costs); i++) {
        const bool is_group = i >= costs->nodes;
        const int64_t label = is_group ? (i - costs->nodes) % costs->labels : offer->keep.labels[i];
        const int64_t edge = costs->edges + i, tail = is_group ? i + costs->labels : i;
        const int64_t head = is_group ? costs->nodes + label
                                      : groups + i / nodes_in_group(costs) * costs->labels + label;
        TRY(poll_at(costs, i));
        planes->links[0][edge] = tail;
        planes->links[1][edge] = offer->label < 0 || label == offer->label ? tail : head;
        memcpy(cost_at(costs, planes->arcs, edge), cost_at(costs, costs->label_costs, label),
               costs->cost_bytes);
    }
    return HPGC_OK;
}

/* In the units of the solver's lanes. */
static int64_t deficit_of(const moving *work, int label)
{
    const scalar cost = scalar_at(&work->costs, work->costs.label_costs, label);
    return (int64_t)fminl(ceill(ldexpl(cost, work->found.chosen->rule.exponent)), 0x1p62);
}

hpgc_status hpgc_needs_label_nodes(const moving *work, bool *needs)
{
    const field *costs = &work->costs;
    const solver *solved = work->found.chosen->solver;
    int64_t left[HPGC_MAX_LABELS] = {0};
    bool stays[HPGC_MAX_LABELS] = {false};
    lanes excess;
    FOR_EACH_STRIP (row, costs->size) {
        const int64_t first = index_of(costs->size, row.at);
        const int32_t *labels = work->offer->keep.labels + first;
        solved->class->get(solved, PLANE_EXCESS, row, &excess);
        for (int64_t i = 0; i < row.length; i++) {
            const int32_t label = labels[i];
            if (work->planes->taken[first + i])
                continue;
            if (!stays[label])
                left[label] = deficit_of(work, label);
            stays[label] = true;
            if (left[label] > 0)
                left[label] -= lane_of(&excess, solved->shape.lane_bits, i);
        }
        TRY(hpgc_run_poll(costs->call));
    }
    for (int label = 0; label < costs->labels; label++)
        *needs |= left[label] > 0 && label != work->offer->label;
    return HPGC_OK;
}
