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

/* The terms that depend on a node, if it had `label`. */
static scalar cost_with(const neighbourhoods *around, int64_t node, int label)
{
    const field *costs = &around->self->costs;
    const int32_t *labels = around->self->now.labels;
    scalar sum = unary_of(costs, node, label);
    if (costs->label_costs && around->population[label] == (labels[node] == label))
        sum += scalar_at(costs, costs->label_costs, label);
    FOR_EACH_INCIDENCE (at, &around->lists, node)
        sum += at->is_tail ? pairwise_of(costs, at->edge, label, labels[at->other])
                           : pairwise_of(costs, at->edge, labels[at->other], label);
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

/* Counts through the labellings like an odometer. Of equal energies the first is kept. */
static hpgc_status try_all(const neighbourhoods *around)
{
    enum { BETWEEN_POLLS = 1 << 12 };
    optimiser *self = around->self;
    const size_t bytes = (size_t)self->costs.nodes * sizeof(int32_t);
    int32_t *best = memset(self->spare[0].labels, 0, bytes);
    for (int64_t v = 0; v < self->costs.nodes; v++)
        relabel(around, v, 0);
    scalar energy = 0, least = 0;
    for (int64_t node = 0, count = 0; node < self->costs.nodes; count++) {
        const int label = self->now.labels[node], next = (label + 1) % self->costs.labels;
        energy += cost_with(around, node, next) - cost_with(around, node, label);
        relabel(around, node, next);
        node = next ? 0 : node + 1;
        if (next && energy < least) {
            least = energy;
            memcpy(best, self->now.labels, bytes);
        }
        TRY(count % BETWEEN_POLLS ? HPGC_OK : hpgc_run_poll(self->call));
    }
    memcpy(self->now.labels, best, bytes);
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
    if ((double)self->costs.nodes * log2(self->costs.labels) > 28)
        return FAIL(HPGC_TOO_LARGE,
                    "%d labels on %" PRId64 " nodes are over 2^28 labellings, too many to try",
                    self->costs.labels, self->costs.nodes);
    return with_neighbourhoods(self, try_all);
}
