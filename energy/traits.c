/* The properties of a model's costs that its methods rely on. */
#include "energy/optimiser.h"
#include "runtime/status.h"

static bool at_most(const field *costs, scalar a, scalar b, scalar c, scalar d)
{
    return surplus(costs, a, b, c, d) >= 0;
}

static void study_table(const field *costs, int64_t edge, field_traits *traits, double *arcs)
{
    for (int a = 0; a < costs->labels && poll_at(costs, (a + 1) * 64L) == HPGC_OK; a++)
        for (int b = 0; b < costs->labels; b++) {
            const scalar here = v_of_edge(costs, edge, a, b);
            traits->semimetric &=
                at_most(costs, v_of_edge(costs, edge, a, a), v_of_edge(costs, edge, b, b), here,
                        v_of_edge(costs, edge, b, a));
            if (!a || !b)
                continue;
            const scalar before = v_of_edge(costs, edge, a - 1, b - 1);
            const scalar left = v_of_edge(costs, edge, a, b - 1),
                         up = v_of_edge(costs, edge, a - 1, b);
            traits->submodular &= at_most(costs, here, before, left, up);
            traits->convex &= here == before;
            *arcs += !at_most(costs, left, up, here, before);
        }
}

/*
 * The formulas are known to be metrics or not; a table takes a look at its triples, or a share of
 * them.
 */
static bool is_metric(const field *costs, int64_t edge)
{
    const int last = costs->labels - 1;
    if (!costs->rule.table)
        return !costs->rule.quadratic.whole ||
               v_of_edge(costs, 0, 0, last) <= 2 * v_of_edge(costs, 0, 0, last > 0);
    for (int label = 0; label <= last && !hpgc_run_cancelled(costs->call, 0);
         label += 1 + last / 256)
        for (int a = 0; a <= last; a++)
            for (int b = 0; b <= last; b++)
                if (!at_most(costs, v_of_edge(costs, edge, a, b),
                             v_of_edge(costs, edge, label, label), v_of_edge(costs, edge, a, label),
                             v_of_edge(costs, edge, label, b)))
                    return false;
    return true;
}

static bool has_convex_unaries(const field *costs)
{
    for (int label = 1; label + 1 < costs->labels; label++)
        for (int64_t v = 0; v < costs->nodes; v++) {
            const scalar here = unary_of(costs, v, label);
            if (poll_at(costs, v) != HPGC_OK ||
                !at_most(costs, here, here, unary_of(costs, v, label - 1),
                         unary_of(costs, v, label + 1)))
                return false;
        }
    return true;
}

hpgc_status hpgc_traits_of(const field *costs, field_traits *traits)
{
    const bool plain = !costs->label_costs;
    const int64_t tables = costs->rule.table_step ? costs->edges : 1;
    double arcs = 0;
    *traits = (field_traits){plain, plain, plain, plain};
    for (int64_t edge = 0; edge < tables && plain; edge++) {
        TRY(poll_at(costs, edge));
        study_table(costs, edge, traits, &arcs);
        traits->metric = traits->metric && is_metric(costs, edge);
    }
    traits->convex =
        traits->convex && traits->submodular && costs->all_unaries && has_convex_unaries(costs);
    traits->layer_edges =
        arcs * (tables == 1 ? (double)costs->edges : 1) + (double)costs->nodes * costs->labels;
    return hpgc_run_poll(costs->call);
}
