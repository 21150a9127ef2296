/* The methods that change one node at a time: iterated conditional modes, and exhaustive search. */
#include <inttypes.h>

#include "energy/incidence.h"
#include "energy/optimiser.h"
#include "runtime/status.h"

typedef struct neighbourhoods {
    optimiser *self;
    incidences lists;
    int64_t *population; /* of each label */
} neighbourhoods;

static scalar cost_of_edge(const field *costs, const incidence *at, int own, int theirs)
{
    return pairwise_of(costs, at->edge, at->is_tail ? own : theirs, at->is_tail ? theirs : own);
}

/* The terms that depend on a node, if it had `label`. */
static scalar cost_with(const neighbourhoods *around, int64_t node, int label)
{
    const field *costs = &around->self->costs;
    const int32_t *labels = around->self->now.labels;
    scalar sum = unary_of(costs, node, label);
    if (costs->label_costs && around->population[label] == (labels[node] == label))
        sum += scalar_at(costs, costs->label_costs, label);
    FOR_EACH_INCIDENCE (at, &around->lists, node)
        sum += cost_of_edge(costs, at, label, labels[at->other]);
    return sum;
}

static void relabel(const neighbourhoods *around, int64_t node, int label)
{
    int32_t *labels = around->self->now.labels;
    around->population[labels[node]]--;
    around->population[labels[node] = label]++;
}

/* Returns whether the node found a better label. */
static bool settle(const neighbourhoods *around, int64_t node)
{
    const int before = around->self->now.labels[node];
    int best = before;
    scalar least = cost_with(around, node, before);
    for (int label = 0; label < around->self->costs.labels; label++) {
        const scalar cost = cost_with(around, node, label);
        best = cost < least ? label : best;
        least = cost < least ? cost : least;
    }
    relabel(around, node, best);
    return best != before;
}

/* A node stays `settled` until a neighbour changes, unless labels have costs, which concern all. */
static hpgc_status settle_all(const neighbourhoods *around, bool *settled)
{
    optimiser *self = around->self;
    while (!self->result.converged && has_cycles_left(self)) {
        bool changed = false;
        for (int64_t v = 0; v < self->costs.nodes; v++) {
            if (settled[v])
                continue;
            TRY(hpgc_run_poll(self->call));
            settled[v] = !self->costs.label_costs;
            if (!settle(around, v))
                continue;
            changed = true;
            FOR_EACH_INCIDENCE (at, &around->lists, v)
                settled[at->other] = false;
        }
        TRY(hpgc_refresh(self));
        hpgc_end_cycle(self);
        self->result.converged = !changed;
    }
    return HPGC_OK;
}

static hpgc_status iterate_modes(const neighbourhoods *around)
{
    bool *settled;
    TRY(ALLOCATE(around->self->call->account, around->self->costs.nodes, settled));
    const hpgc_status status = settle_all(around, settled);
    hpgc_release(settled);
    return status;
}

enum { MOST_CHOICES = 28 }; /* binary ones, in an exhaustive search */

/* What a node adds to the energy of the later ones, which alone are in the population. */
static scalar cost_after_later(const neighbourhoods *around, int64_t node)
{
    const field *costs = &around->self->costs;
    const int32_t *labels = around->self->now.labels;
    scalar sum = unary_of(costs, node, labels[node]);
    if (costs->label_costs && !around->population[labels[node]])
        sum += scalar_at(costs, costs->label_costs, labels[node]);
    FOR_EACH_INCIDENCE (at, &around->lists, node)
        sum += at->other > node ? cost_of_edge(costs, at, labels[node], labels[at->other]) : 0;
    return sum;
}

/*
 * Counts through the labellings like an odometer. Terms are only ever added, so a huge one leaves
 * no rounding behind. Of equal energies the first is kept.
 */
static hpgc_status find_least(const neighbourhoods *around, int32_t *best)
{
    const field *costs = &around->self->costs;
    const size_t bytes = (size_t)costs->nodes * sizeof *best;
    int32_t *labels = memset(around->self->now.labels, 0, bytes);
    scalar from[MOST_CHOICES + 1] = {0}, least = INFINITY; /* the energy from each node on */
    memset(around->population, 0, (size_t)costs->labels * sizeof *around->population);
    for (int64_t turned = costs->nodes - 1, count = 0; turned < costs->nodes; count++) {
        for (int64_t node = turned; node >= 0; node--) {
            from[node] = from[node + 1] + cost_after_later(around, node);
            around->population[labels[node]]++;
        }
        if (from[0] < least) {
            least = from[0];
            memcpy(best, labels, bytes);
        }
        for (turned = 0; turned < costs->nodes; turned++) {
            around->population[labels[turned]]--;
            if (++labels[turned] < costs->labels)
                break;
            labels[turned] = 0;
        }
        TRY(poll_at(costs, count));
    }
    return HPGC_OK;
}

static hpgc_status try_all(const neighbourhoods *around)
{
    optimiser *self = around->self;
    const field *costs = &self->costs;
    if (costs->labels > 1) { /* so there are few nodes */
        TRY(find_least(around, self->spare[0].labels));
        memcpy(self->now.labels, self->spare[0].labels, (size_t)costs->nodes * sizeof(int32_t));
    }
    TRY(hpgc_refresh(self));
    hpgc_end_cycle(self);
    self->result.exact = self->result.converged = true;
    return HPGC_OK;
}

static hpgc_status with_neighbourhoods(optimiser *self,
                                       hpgc_status (*method)(const neighbourhoods *))
{
    int64_t population[HPGC_MAX_LABELS] = {0};
    neighbourhoods around = {self, .population = population};
    for (int64_t v = 0; v < self->costs.nodes; v++)
        population[self->now.labels[v]]++;
    hpgc_status status = hpgc_list_incidences(&self->costs, self->costs.edges, &around.lists);
    if (status == HPGC_OK)
        status = method(&around);
    hpgc_release_incidences(&around.lists);
    return status;
}

hpgc_status hpgc_icm(optimiser *self)
{
    return with_neighbourhoods(self, iterate_modes);
}

hpgc_status hpgc_exhaust(optimiser *self)
{
    if ((double)self->costs.nodes * log2(self->costs.labels) > MOST_CHOICES)
        return FAIL(HPGC_TOO_LARGE,
                    "%d labels on %" PRId64 " nodes are over 2^28 labellings, too many to try",
                    self->costs.labels, self->costs.nodes);
    return with_neighbourhoods(self, try_all);
}
