/*
 * Steepest descent (Murota; Kolmogorov and Shioura 2009). Where every term is convex in its label
 * or in the difference of its two, a labelling is a global minimum if it costs no less to raise any
 * set of nodes by one, nor to lower any. The best such set is a cut. Longer steps first get there
 * sooner.
 */
#include "energy/optimiser.h"
#include "runtime/status.h"

static hpgc_status try_step(optimiser *self, int32_t step, bool *improved)
{
    const assignment take = self->spare[1];
    for (int64_t v = 0; v < self->costs.nodes; v++) {
        const int32_t label = self->now.labels[v];
        take.labels[v] =
            label + step < 0 || label + step >= self->costs.labels ? label : label + step;
    }
    TRY(hpgc_look_up_costs(&self->costs, take.labels, take.costs));
    return hpgc_try_move(self, &(move){self->now, {take.labels}, take.costs, -1}, improved);
}

hpgc_status hpgc_descend(optimiser *self)
{
    if (!self->traits.convex)
        return FAIL(HPGC_INVALID,
                    "descent needs unaries that are convex in the label, a V that is convex in the "
                    "difference of labels, and no label costs");
    int steps = 1;
    while (1 << steps < self->costs.labels)
        steps++;
    for (int done = 0; done < steps; done++) {
        const int32_t step = 1 << (steps - 1 - done);
        hpgc_run_report(self->call, "labelling", (double)done / steps);
        for (int failures = 0, sign = 1; failures < 2;) {
            bool improved;
            TRY(try_step(self, sign * step, &improved));
            failures = improved ? 0 : failures + 1;
            sign = improved ? sign : -sign;
        }
        hpgc_end_cycle(self);
    }
    self->result.exact = self->result.converged = true;
    return HPGC_OK;
}
