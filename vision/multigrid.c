/*
 * Conjugate gradients, preconditioned by aggregation multigrid.
 *
 * A cycle is a Gauss-Seidel sweep, a correction from the next grade, and the same sweep backwards.
 * Corrections that are constant on groups fall short, so a grade that is small enough is visited
 * twice, and both visits are stretched. That is a fixed Chebyshev polynomial (Axelsson and
 * Vassilevski's AMLI): the cycle stays linear and positive, and takes no inner products, in which
 * faint regions would have no say. For the same reason a solve ends when the preconditioned
 * residual, an estimate of the error, is small at every node. A small residual proves nothing where
 * weights are 1e-10.
 *
 * Nodes are cut into bands so wide that no edge or group reaches past the next one. Even bands are
 * swept together and then odd ones, and sums are taken piece by piece in order, so the result does
 * not depend on the number of workers.
 */
#include <math.h>
#include <stdlib.h>

#include "runtime/status.h"
#include "vision/laplacian.h"

enum { PIECE = 4096, MOST_ITERATIONS = 1000 };

static const double TOLERANCE = 1e-5;
/* Below 2, which keeps (1 - STRETCH t)^2 below 1 over a cycle's spectrum, 0 < t <= 1. */
static const double STRETCH = 1.6;
/* A grade is visited twice if that leaves it this share of the last such grade's work, or less. */
static const double WORK_SHARE = 0.75;

typedef struct grade {
    laplacian graph;
    struct grade *coarser;
    int64_t band;
    bool twice;
    int32_t *group;
    double *inverse; /* of the diagonal */
    double *load, *value;
    double *kept; /* the first visit's value; at the finest grade, A times the direction */
} grade;

typedef struct partial {
    double sum, largest;
} partial;

/* What the tasks of one step share. */
typedef struct step {
    multigrid *solver;
    const grade *at;
    double factor;
    range_function *work;
    int parity;
    bool backwards;
} step;

/* What flows through a bundle from a node of value `own`. */
INLINE double pull(const conductor *bundle, const double *x, double own)
{
    double flows[BUNDLE];
    UNROLLED
    for (int i = 0; i < BUNDLE; i++)
        flows[i] = bundle[i].weight * (own - x[bundle[i].to]);
    return (flows[0] + flows[3]) + (flows[1] + flows[2]);
}

/* (A x)[v], from differences, which lose nothing where x is nearly constant. */
INLINE double outflow(const laplacian *graph, const double *x, int64_t v)
{
    double sum = graph->ground[v] * x[v];
    for (int64_t e = graph->row[v]; e < graph->row[v + 1]; e += BUNDLE)
        sum += pull(graph->edges + e, x, x[v]);
    return sum;
}

/* Every other node, and then the rest: a node that followed its neighbour would wait for it. */
static void relax(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const step *self = context;
    const grade *at = self->at;
    const conductor *edges = at->graph.edges;
    const int64_t stride = self->backwards ? -2 : 2;
    for (int turn = 0; turn < 2; turn++) {
        const int64_t low = first + (turn ^ self->backwards), count = (end - low + 1) / 2;
        for (int64_t i = 0, v = self->backwards ? low + 2 * (count - 1) : low; i < count;
             i++, v += stride) {
            double sum = at->load[v];
            for (int64_t e = at->graph.row[v]; e < at->graph.row[v + 1]; e += BUNDLE)
                sum -= pull(edges + e, at->value, 0);
            at->value[v] = sum * at->inverse[v];
        }
    }
}

static void restrict_residual(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const grade *at = ((const step *)context)->at;
    for (int64_t v = first; v < end; v++)
        if (at->group[v] != LEFT_OUT)
            at->coarser->load[at->group[v]] += at->load[v] - outflow(&at->graph, at->value, v);
}

static void clear(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const grade *at = ((const step *)context)->at;
    for (int64_t v = first; v < end; v++)
        at->load[v] = at->value[v] = at->kept[v] = 0;
}

static void stretch(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const grade *at = ((const step *)context)->at;
    for (int64_t v = first; v < end; v++)
        at->value[v] = at->kept[v] += STRETCH * (at->value[v] - at->kept[v]);
}

static void prolong(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const grade *at = ((const step *)context)->at;
    for (int64_t v = first; v < end; v++)
        if (at->group[v] != LEFT_OUT)
            at->value[v] += at->coarser->value[at->group[v]];
}

static hpgc_status in_pieces(multigrid *self, const grade *at, range_function *work, double factor)
{
    return hpgc_run_ranges(self->call, "multigrid", at->graph.nodes, PIECE, work,
                           &(step){self, at, factor});
}

static void run_band(void *context, int32_t task, int worker)
{
    const step *self = context;
    const int64_t start = (2 * (int64_t)task + self->parity) * self->at->band;
    const int64_t end = lesser(start + self->at->band, self->at->graph.nodes);
    const int64_t pieces = divide_up(end - start, PIECE);
    for (int64_t i = 0; i < pieces && !(i && hpgc_run_cancelled(self->solver->call, worker)); i++) {
        const int64_t first = start + (self->backwards ? pieces - 1 - i : i) * PIECE;
        self->work(context, first, lesser(first + PIECE, end), worker);
    }
}

static hpgc_status in_bands(multigrid *self, const grade *at, range_function *work, bool backwards)
{
    const int64_t bands = divide_up(at->graph.nodes, at->band);
    for (int turn = 0; turn < 2; turn++) {
        step shared = {self, at, 0, work, turn ^ backwards, backwards};
        const int32_t tasks = (int32_t)((bands + 1 - shared.parity) / 2);
        TRY(hpgc_run_job(self->call, &(job){"sweep bands", run_band, &shared, tasks}));
    }
    return HPGC_OK;
}

/* Improves at->value. */
static hpgc_status cycle(multigrid *self, const grade *at) /* NOLINT(misc-no-recursion) */
{
    const grade *coarser = at->coarser;
    TRY(in_bands(self, at, relax, false));
    if (coarser) {
        TRY(in_pieces(self, coarser, clear, 0));
        TRY(in_bands(self, at, restrict_residual, false));
        for (int visit = 0; visit <= coarser->twice; visit++) {
            TRY(cycle(self, coarser));
            if (coarser->twice)
                TRY(in_pieces(self, coarser, stretch, 0));
        }
        TRY(in_pieces(self, at, prolong, 0));
    }
    return in_bands(self, at, relax, true);
}

static void begin(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const multigrid *solver = ((const step *)context)->solver;
    for (int64_t v = first; v < end; v++)
        solver->solution[v] = solver->direction[v] = solver->finest->value[v] = 0;
}

static void measure(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const step *self = context;
    partial found = {0};
    for (int64_t v = first; v < end; v++) {
        const double error = self->at->value[v];
        found.sum += error * self->at->load[v];
        found.largest = fabs(error) > found.largest ? fabs(error) : found.largest;
    }
    self->solver->partials[first / PIECE] = found;
}

static void turn_direction(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const step *self = context;
    double *direction = self->solver->direction;
    for (int64_t v = first; v < end; v++)
        direction[v] = self->at->value[v] + self->factor * direction[v];
}

static void multiply(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const step *self = context;
    const double *direction = self->solver->direction;
    double sum = 0;
    for (int64_t v = first; v < end; v++) {
        self->at->kept[v] = outflow(&self->at->graph, direction, v);
        sum += self->at->kept[v] * direction[v];
    }
    self->solver->partials[first / PIECE] = (partial){sum};
}

static void advance(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const step *self = context;
    for (int64_t v = first; v < end; v++) {
        self->solver->solution[v] += self->factor * self->solver->direction[v];
        self->at->load[v] -= self->factor * self->at->kept[v];
        self->at->value[v] = 0;
    }
}

static hpgc_status reduce(multigrid *self, range_function *work, partial *whole)
{
    TRY(in_pieces(self, self->finest, work, 0));
    *whole = (partial){0};
    for (int64_t i = 0; i < divide_up(self->finest->graph.nodes, PIECE); i++) {
        whole->sum += self->partials[i].sum;
        whole->largest = fmax(whole->largest, self->partials[i].largest);
    }
    return HPGC_OK;
}

hpgc_status hpgc_multigrid_solve(multigrid *self, double before, double after)
{
    const grade *finest = self->finest;
    TRY(in_pieces(self, finest, begin, 0));
    double previous = INFINITY;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        partial error, curvature;
        TRY(cycle(self, finest));
        TRY(reduce(self, measure, &error));
        if (!isfinite(error.sum))
            break;
        if (error.largest == 0)
            return HPGC_OK;
        TRY(in_pieces(self, finest, turn_direction, error.sum / previous));
        TRY(reduce(self, multiply, &curvature));
        TRY(in_pieces(self, finest, advance, error.sum / curvature.sum));
        if (error.largest <= TOLERANCE)
            return HPGC_OK;
        previous = error.sum;
        hpgc_run_report(self->call, "walking",
                        before + (after - before) * log(error.largest) / log(TOLERANCE));
    }
    return FAIL(HPGC_UNCERTIFIED, "the random walker's equations did not converge");
}

/* Sets the diagonal and the width of the bands. */
static hpgc_status survey(run *call, grade *at)
{
    const laplacian *graph = &at->graph;
    at->band = PIECE;
    for (int32_t v = 0; v < graph->nodes; v++) {
        if (v % PIECE == 0)
            TRY(hpgc_run_poll(call));
        double diagonal = graph->ground[v];
        for (int64_t e = graph->row[v]; e < graph->row[v + 1]; e++) {
            diagonal += graph->edges[e].weight;
            at->band = greater(at->band, graph->edges[e].to - v);
        }
        at->inverse[v] = 1 / diagonal;
        if (at->coarser && at->group[v] != LEFT_OUT) { /* the coarser `kept` is free as yet */
            double *after_first_member = &at->coarser->kept[at->group[v]];
            if (*after_first_member == 0)
                *after_first_member = v + 1;
            at->band = greater(at->band, v + 1 - (int64_t)*after_first_member);
        }
    }
    return HPGC_OK;
}

static void lay_out(grade *self, arena *from, int32_t nodes)
{
    carve(from, 1, sizeof *self);
    CARVE(from, nodes, self->group);
    CARVE(from, nodes, self->inverse);
    CARVE(from, nodes, self->load);
    CARVE(from, nodes, self->value);
    CARVE(from, nodes, self->kept);
}

static hpgc_status add_grade(memory *account, const laplacian *graph, grade **added)
{
    arena block = {0};
    lay_out(&(grade){0}, &block, graph->nodes);
    TRY(hpgc_allocate(account, block.bytes, 1, added));
    lay_out(*added, &(arena){(char *)*added}, graph->nodes);
    (*added)->graph = *graph;
    return HPGC_OK;
}

static double work_of(const laplacian *graph)
{
    return (double)graph->nodes + (double)graph->row[graph->nodes];
}

hpgc_status hpgc_multigrid_make(multigrid *self, run *call, const laplacian *system)
{
    *self = (multigrid){call};
    TRY(add_grade(call->account, system, &self->finest));
    double budget = work_of(system);
    for (grade *at = self->finest; at; at = at->coarser) {
        laplacian coarse;
        hpgc_status status = hpgc_laplacian_coarsen(call, &at->graph, at->group, &coarse);
        if (status == HPGC_OK && coarse.nodes)
            status = add_grade(call->account, &coarse, &at->coarser);
        if (!at->coarser) {
            hpgc_laplacian_release(&coarse);
        } else if (2 * work_of(&coarse) <= WORK_SHARE * budget) {
            at->coarser->twice = true;
            budget = work_of(&coarse);
        }
        TRY(status);
        TRY(survey(call, at));
    }
    self->load = self->finest->load;
    TRY(ALLOCATE(call->account, system->nodes, self->solution));
    TRY(ALLOCATE(call->account, system->nodes, self->direction));
    return ALLOCATE(call->account, divide_up(system->nodes, PIECE), self->partials);
}

void hpgc_multigrid_release(multigrid *self)
{
    for (grade *at = self->finest, *next; at; at = next) {
        next = at->coarser;
        if (at != self->finest)
            hpgc_laplacian_release(&at->graph);
        hpgc_release(at);
    }
    hpgc_release(self->solution);
    hpgc_release(self->direction);
    hpgc_release(self->partials);
    *self = (multigrid){0};
}
