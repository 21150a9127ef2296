/*
 * From capacities of any type to a cut: solves, checks, and tries again where the lanes fall short.
 *
 * Reals are solved in fixed point, so a solve ends and does not depend on the order of its pushes.
 * Rounding down makes the flow a lower bound on the true minimum, and the cut's true cost is an
 * upper bound. If the two are not within the tolerance, the scale was a poor guess: nothing above
 * the upper bound can matter, so the next attempt spends all its bits below it.
 */
#include <float.h>
#include <math.h>
#include <string.h>

#include "graph/precision.h"
#include "runtime/status.h"

typedef struct attempt {
    problem *self;
    run *call;
    piece_sums result;
    amount cost;     /* of the cut, beyond found.paid */
    uint8_t *labels; /* kept back from the caller while the cut may yet be rejected */
    double bound;    /* reals: the upper bound that the scale was chosen for; 0 for a guess */
} attempt;

static hpgc_status explain_bad_input(const problem *self)
{
    TRY(self->class->check_arcs(self));
    TRY(hpgc_check_terminals(self));
    return FAIL(HPGC_OVERFLOW, "the terminal capacities add up to more than a double holds");
}

/* Finds a maximal flow, under the current rule or the nearest one that works. */
static hpgc_status find_flow(attempt *now)
{
    problem *self = now->self;
    for (;;) {
        hpgc_release(self->solver);
        self->solver = NULL;
        self->shape.lane_bits = self->rule.lane_bits;
        hpgc_run_report(now->call, "loading", 0);
        TRY(self->class->load(self, now->call, &self->found));
        if (self->found.peak == BAD_ARC || self->found.paid.unbounded ||
            !isfinite(self->found.paid.real))
            return explain_bad_input(self);
        if (self->found.demand >= excess_ceiling(self->rule.lane_bits)) {
            hpgc_make_room(self);
            continue;
        }
        hpgc_run_report(now->call, "solving", 0.2);
        TRY(self->solver->class->solve(self->solver, now->call));
        if (!self->solver->gave_up)
            return HPGC_OK;
        self->rule = hpgc_guess_rule(self, 2 * self->rule.lane_bits);
    }
}

hpgc_status hpgc_find_flow(problem *self, run *call)
{
    self->rule = hpgc_guess_rule(self, 16);
    return find_flow(&(attempt){self, call});
}

static bool fits(total value)
{
    return value >= INT64_MIN && value < HPGC_INFINITE;
}

/* Whether the flow is sure to be the cut's cost, and to fit, so that nothing can fail any more. */
static bool is_settled(const attempt *now)
{
    const problem *self = now->self;
    return !self->rule.real && is_exact(self) && !now->call->options.verify &&
           self->found.peak <= (uint64_t)self->rule.ceiling && fits(self->found.paid.whole) &&
           fits(self->found.paid.whole + self->found.deficit);
}

static total flow_of(const attempt *now)
{
    return now->self->found.deficit - now->result.deficit;
}

/* A little under what is promised, which leaves room for the rounding of the sums. */
static double tolerance_of(const problem *self)
{
    return self->widest == HPGC_FLOAT32 ? 0.9e-6 : 0.9e-9;
}

/* It divides, since the product of a subnormal flow and the tolerance would be rounded up. */
static bool within_tolerance(const attempt *now)
{
    const double least = ldexp((double)flow_of(now), -now->self->rule.exponent);
    return !now->cost.unbounded && (now->cost.real - least) / tolerance_of(now->self) <= least;
}

static hpgc_status infeasible(const problem *self)
{
    return FAIL(HPGC_INFEASIBLE, is_exact(self) ? "infeasible: every cut breaks a hard constraint"
                                                : "the partitioned cut breaks a hard constraint");
}

static hpgc_status refine(attempt *now)
{
    problem *self = now->self;
    if (now->cost.unbounded && now->bound == DBL_MAX)
        return infeasible(self);
    const double bound = fmin(now->cost.real, DBL_MAX);
    if (now->bound > 0 && bound > now->bound / 2)
        return FAIL(HPGC_OVERFLOW, "the minimum, near %g, cannot be found to tolerance in 64 bits",
                    now->cost.real);
    now->bound = bound;
    self->rule = hpgc_real_rule(self, 64, bound);
    if (bound == DBL_MAX) /* so coarse that only infinite capacities are left */
        self->rule.exponent -= 64;
    return HPGC_OK;
}

/*
 * An infinite arc was cut down and is now in the cut, as it also may be if the minimum is merely
 * huge. At a scale where every integer is 0, only a path of infinite capacities has any flow.
 */
static hpgc_status explain_infinite_cut(attempt *now)
{
    now->self->rule = hpgc_real_rule(now->self, 64, DBL_MAX);
    TRY(find_flow(now));
    TRY(now->self->class->read_cut(now->self, now->call, NULL, &now->result));
    return flow_of(now) ? infeasible(now->self)
                        : FAIL(HPGC_OVERFLOW, "the cut costs too much for 64-bit residuals");
}

static hpgc_status judge(const attempt *now)
{
    const problem *self = now->self;
    if (now->cost.unbounded)
        return infeasible(self);
    if (!isfinite(self->found.paid.real + now->cost.real))
        return FAIL(HPGC_OVERFLOW, "the cut costs more than a double holds");
    if (!fits(self->found.paid.whole + now->cost.whole))
        return FAIL(HPGC_OVERFLOW, "the cut's cost does not fit 64 bits");
    if (!self->rule.real && is_exact(self) && now->cost.whole != flow_of(now)) {
        if (self->found.peak > (uint64_t)self->rule.ceiling)
            return FAIL(HPGC_OVERFLOW, "the cut has an arc over 2^%d, so residuals would overflow",
                        bits_in(self->rule.ceiling) - 1);
        return FAIL(HPGC_UNCERTIFIED,
                    "verification failed: the cut costs %.0f, but the flow is %.0f",
                    (double)now->cost.whole, (double)flow_of(now));
    }
    return now->call->options.verify ? self->class->certify(self, now->call, flow_of(now))
                                     : HPGC_OK;
}

static hpgc_status measure_cut(attempt *now)
{
    if (!now->labels)
        TRY(ALLOCATE(now->call->account, now->self->nodes, now->labels));
    TRY(now->self->class->read_cut(now->self, now->call, now->labels, &now->result));
    return now->self->class->cut_cost(now->self, now->call, now->labels, &now->cost);
}

static hpgc_status find_cut(attempt *now, uint8_t *labels)
{
    problem *self = now->self;
    for (;;) {
        TRY(find_flow(now));
        hpgc_run_report(now->call, "labelling", 0.95);
        if (is_settled(now)) {
            hpgc_run_begin_writing(now->call);
            const hpgc_status status = self->class->read_cut(self, now->call, labels, &now->result);
            hpgc_run_end_writing(now->call);
            now->cost.whole = flow_of(now);
            return status;
        }
        TRY(measure_cut(now));
        if (!self->rule.real || !is_exact(self) || within_tolerance(now))
            break;
        TRY(refine(now));
    }
    if (now->cost.unbounded && is_exact(self))
        return explain_infinite_cut(now);
    TRY(judge(now));
    if (labels)
        memcpy(labels, now->labels, (size_t)self->nodes);
    return HPGC_OK;
}

static void report(const attempt *now, hpgc_cut *cut)
{
    const problem *self = now->self;
    amount cost = now->cost;
    add_amount(&cost, self->found.paid);
    *cut = (hpgc_cut){.flow = (int64_t)cost.whole,
                      .real_flow = cost.real + (double)cost.whole,
                      .sink_nodes = now->result.count,
                      .exact = is_exact(self),
                      .scheduler = self->shape.scheduler,
                      .simd = now->call->options.simd,
                      .threads = now->call->workers,
                      .lane_bits = self->rule.lane_bits,
                      .peak_bytes = now->call->account->peak,
                      .routed_flow = now->cost.real + (double)now->cost.whole};
}

hpgc_status hpgc_solve_problem(problem *self, run *call, uint8_t *labels, hpgc_cut *cut)
{
    if (call->options.verify && !is_exact(self))
        return FAIL(HPGC_INVALID, "a partitioned cut is approximate, so it cannot be verified");
    self->rule = hpgc_guess_rule(self, 16);
    attempt now = {self, call};
    const hpgc_status status = find_cut(&now, labels);
    hpgc_release(now.labels);
    if (status == HPGC_OK && cut)
        report(&now, cut);
    return status;
}

/* Whether the flow is the cut's cost, or close enough, without a pass over the graph to check. */
static bool flow_speaks_for_cut(const attempt *now)
{
    const problem *self = now->self;
    const total flow = flow_of(now);
    const bool lowered_arc_cut =
        self->found.peak > (uint64_t)self->rule.ceiling && flow >= self->rule.ceiling;
    /* Rounding took less than 1 from each terminal and each edge that is cut. */
    const bool coarse =
        self->rule.real && (double)(self->nodes + self->edges) > tolerance_of(self) * (double)flow;
    return !now->call->options.verify && !lowered_arc_cut && !coarse;
}

hpgc_status hpgc_accept_cut(problem *self, run *call, piece_sums result, bool *accepted,
                            hpgc_cut *cut)
{
    attempt now = {self, call, result};
    if (!flow_speaks_for_cut(&now)) {
        const hpgc_status status = measure_cut(&now);
        hpgc_release(now.labels);
        TRY(status);
    } else if (self->rule.real)
        now.cost.real = ldexp((double)flow_of(&now), -self->rule.exponent);
    else
        now.cost.whole = flow_of(&now);
    /* An arc that was cut down and is now in the cut may fit a fresh choice of lanes. */
    *accepted = self->rule.real ? within_tolerance(&now)
                                : self->found.peak <= (uint64_t)self->rule.ceiling ||
                                      now.cost.whole == flow_of(&now);
    if (!*accepted)
        return HPGC_OK;
    TRY(judge(&now));
    report(&now, cut);
    return HPGC_OK;
}
