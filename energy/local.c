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

typedef struct enumeration {
    const neighbourhoods *around;
    scalar least;
    int64_t tried;
} enumeration;

/*
 * Tries each label for a node, given the `energy` of the later ones, which alone are in the
 * population. Terms are only ever added, so a huge one leaves no rounding behind. Of equal energies
 * the first is kept.
 */
static hpgc_status try_from(enumeration *all, int64_t node, scalar energy)
{
    optimiser *self = all->around->self;
    const field *costs = &self->costs;
    int32_t *labels = self->now.labels;
    for (int label = 0; label < costs->labels; label++) {
        labels[node] = label;
        scalar sum = energy + unary_of(costs, node, label);
        if (!all->around->population[label]++ && costs->label_costs)
            sum += scalar_at(costs, costs->label_costs, label);
        FOR_EACH_INCIDENCE (at, &all->around->lists, node)
            sum += at->other > node ? cost_of_edge(costs, at, label, labels[at->other]) : 0;
        if (node > 0) {
            TRY(try_from(all, node - 1, sum));
        } else if (sum < all->least) {
            all->least = sum;
            memcpy(self->spare[0].labels, labels, (size_t)costs->nodes * sizeof *labels);
        }
        all->around->population[label]--;
        TRY(poll_at(costs, all->tried++));
    }
    return HPGC_OK;
}

static hpgc_status try_all(const neighbourhoods *around)
{
    optimiser *self = around->self;
    const field *costs = &self->costs;
    memset(around->population, 0, (size_t)costs->labels * sizeof *around->population);
    if (costs->labels > 1) { /* so there are few nodes */
        TRY(try_from(&(enumeration){around, INFINITY}, costs->nodes - 1, 0));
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
    if ((double)self->costs.nodes * log2(self->costs.labels) > 28)
        return FAIL(HPGC_TOO_LARGE,
                    "%d labels on %" PRId64 " nodes are over 2^28 labellings, too many to try",
                    self->costs.labels, self->costs.nodes);
    return with_neighbourhoods(self, try_all);
}
