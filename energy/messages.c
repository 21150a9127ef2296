/* What the methods that pass messages share: which models they take, and when they stop. */
#include "energy/messages.h"

#include "energy/incidence.h"
#include "runtime/status.h"

enum {
    WINDOW = 5,        /* cycles, over which progress is judged */
    MOST_CYCLES = 500, /* unless the caller gives a count */
};

hpgc_status hpgc_greatest_cost(const field *costs, const char *values, int64_t count,
                               double *greatest)
{
    *greatest = 0;
    for (int64_t i = 0; i < count; i++) {
        const double magnitude = fabs(double_at(costs, values, i));
        *greatest = magnitude > *greatest ? magnitude : *greatest;
        TRY(poll_at(costs, i));
    }
    return HPGC_OK;
}

hpgc_status hpgc_greatest_v(const field *costs, double *greatest)
{
    if (costs->rule.table)
        return hpgc_greatest_cost(costs, costs->table, table_entries(costs), greatest);
    *greatest = cap_of(costs);
    return HPGC_OK;
}

message_space *hpgc_carve_spaces(const field *costs, const message_kernel *kernel, arena *block)
{
    message_space *spaces, one;
    CARVE(block, costs->call->workers, spaces);
    for (int worker = 0; worker < costs->call->workers; worker++) {
        carve_message_space(block, costs->labels, power_of(costs), &one);
        if (spaces) {
            kernel->prepare(&one);
            spaces[worker] = one;
        }
    }
    return spaces;
}

/* Messages are at best doubles, which hold integers of up to 53 bits. */
static hpgc_status fits_doubles(const field *costs, bool *fits)
{
    double unary, v, weights = 0;
    *fits = true;
    if (costs->real)
        return HPGC_OK;
    TRY(hpgc_greatest_cost(costs, costs->unaries, costs->nodes * costs->labels, &unary));
    TRY(hpgc_greatest_v(costs, &v));
    for (int64_t edge = 0; edge < costs->edges; edge++)
        weights += double_at(costs, costs->weights, edge);
    *fits = unary + weights * v < 0x1p50;
    return HPGC_OK;
}

hpgc_status hpgc_suits_dp(const field *costs, bool *suits)
{
    int64_t edges = 0, *depths = NULL, on_cycle = -1;
    for (int64_t edge = 0; edge < costs->edges && edges < costs->nodes; edge++)
        edges += has_weight(costs, edge);
    *suits = false;
    if (costs->label_costs || edges == costs->nodes)
        return HPGC_OK;
    incidences lists;
    hpgc_status status = hpgc_list_incidences(costs, costs->edges, &lists);
    if (status == HPGC_OK)
        status = ALLOCATE(costs->call->account, costs->nodes, depths);
    if (status == HPGC_OK)
        status = hpgc_root_trees(costs, &lists, depths, &on_cycle);
    hpgc_release(depths);
    hpgc_release_incidences(&lists);
    return status == HPGC_OK && on_cycle < 0 ? fits_doubles(costs, suits) : status;
}

static hpgc_status pass_once(optimiser *self, const messenger *messages)
{
    scalar unused;
    TRY(messages->cycle(messages->state, &unused));
    TRY(messages->decode(messages->state, self->now.labels));
    TRY(hpgc_refresh(self));
    hpgc_end_cycle(self);
    self->result.exact = self->result.converged = self->result.method == HPGC_METHOD_DP;
    return HPGC_OK;
}

/* TRW-S has stalled if it closed under 1% of the gap, and BP if it gained under 0.01%. */
static bool has_stalled(const optimiser *self, scalar progress)
{
    if (self->energy > self->costs.finite_most)
        return false;
    return progress <= (self->result.method == HPGC_METHOD_TRWS ? (self->energy - self->bound) / 100
                                                                : fabsl(self->energy) / 10000);
}

static hpgc_status iterate(optimiser *self, const messenger *messages)
{
    hpgc_labelling *result = &self->result;
    const bool bounds = result->method == HPGC_METHOD_TRWS;
    const int last = self->search.cycles ? self->search.cycles : MOST_CYCLES;
    scalar before = -INFINITY;
    for (int cycle = 1; !result->converged && result->cycles < last; cycle++) {
        scalar bound;
        bool improved;
        hpgc_run_report(self->call, "labelling", (double)result->cycles / last);
        TRY(messages->cycle(messages->state, &bound));
        if (bounds)
            self->bound = fmaxl(self->bound, bound);
        if (!bounds || cycle < WINDOW || cycle % WINDOW == 0 || cycle == last) {
            TRY(messages->decode(messages->state, self->spare[1].labels));
            TRY(hpgc_try_labelling(self, &self->spare[1], true, &improved));
        }
        hpgc_end_cycle(self);
        result->converged = result->exact =
            self->bound > self->costs.finite_most ||
            (self->costs.real ? self->bound : ceill(self->bound)) >= self->energy;
        if (cycle % WINDOW == 0 && !self->search.cycles) {
            const scalar reached = bounds ? self->bound : -self->energy;
            result->converged |= has_stalled(self, reached - before);
            before = reached;
        }
    }
    return HPGC_OK;
}

hpgc_status hpgc_run_messenger(optimiser *self, const messenger *messages)
{
    return (is_one_pass(self->result.method) ? pass_once : iterate)(self, messages);
}

hpgc_status hpgc_pass_messages(optimiser *self)
{
    const hpgc_method method = self->result.method;
    bool fits = true, suited = false;
    if (self->costs.label_costs)
        return FAIL(HPGC_INVALID, "%s takes no label costs: use expansion",
                    hpgc_method_name(method));
    if (method == HPGC_METHOD_SCANLINE && !self->costs.neighbours)
        return FAIL(HPGC_INVALID, "scanline takes a grid, since a general graph has no rows");
    if (method == HPGC_METHOD_DP)
        TRY(fits_doubles(&self->costs, &fits));
    else
        TRY(hpgc_pass_on_grid(self, &suited));
    if (!fits)
        return FAIL(HPGC_OVERFLOW, "dp is exact only for integer costs that add up to under 2^50");
    return suited ? HPGC_OK : hpgc_pass_on_graph(self);
}
