/*
 * Messages on any graph and for any V, in doubles. Each rank of nodes is one job, and where V is a
 * formula its messages are gathered into bundles.
 *
 * The bound holds for whatever numbers the messages are, so only the rounding within the last pass
 * matters. The most that this can come to is taken off.
 */
#include <float.h>

#include "energy/messages.h"
#include "energy/ranking.h"
#include "runtime/status.h"

enum { MOST_LANES = CACHE_LINE / sizeof(double), BETWEEN_POLLS = 1 << 18 };

typedef struct graph_messages {
    const field *costs;
    hpgc_method method;
    const message_kernel *kernel;
    int64_t edges;     /* the first so many carry messages */
    double slope, cap; /* of V, if it is a formula */
    incidences lists;
    ranking nodes;
    double *unaries, *messages; /* for each node or edge, its labels */
    double *tables[2];          /* with rows for the head's labels, and for the tail's */
    double *gains;              /* what each node added to the bound */
    message_space *spaces;
    scalar slack;
} graph_messages;

typedef struct rank_job {
    const graph_messages *self;
    int direction; /* 1 to send to later ranks, -1 to earlier ones, 0 to both */
    int32_t *labels;
    const int64_t *nodes;
} rank_job;

/* The messages that wait for a bundle to fill. */
typedef struct outbox {
    alignas(CACHE_LINE) double slopes[MOST_LANES], caps[MOST_LANES];
    double *messages[MOST_LANES], *gains[MOST_LANES];
    message_space *space;
    int count;
} outbox;

/* Copies a line less its minimum, which it returns. */
INLINE double normalise(const double *line, int64_t stride, int labels, double *out)
{
    double lowest = line[0];
    for (int label = 1; label < labels; label++)
        lowest = line[label * stride] < lowest ? line[label * stride] : lowest;
    for (int label = 0; label < labels; label++)
        out[label] = line[label * stride] - lowest;
    return lowest;
}

static void flush(const graph_messages *self, outbox *waiting)
{
    const int labels = self->costs->labels, lane_count = self->kernel->lanes;
    double *line = waiting->space->line;
    for (int i = waiting->count; i < lane_count;
         i++) { /* like lines are the quickest to convolve */
        waiting->slopes[i] = waiting->slopes[0];
        waiting->caps[i] = waiting->caps[0];
        for (int64_t label = 0; label < labels; label++)
            line[label * lane_count + i] = line[label * lane_count];
    }
    const double *out = self->kernel->convolve(waiting->space, waiting->slopes, waiting->caps);
    for (int i = 0; i < waiting->count; i++)
        *waiting->gains[i] += normalise(out + i, lane_count, labels, waiting->messages[i]);
    waiting->count = 0;
}

static const double *table_of(const graph_messages *self, int64_t edge, bool from_tail)
{
    return self->tables[from_tail] + edge * self->costs->rule.table_step;
}

static void send(const graph_messages *self, const incidence *at, double share, double *gain,
                 outbox *waiting)
{
    const field *costs = self->costs;
    const int labels = costs->labels, lane_count = costs->rule.table ? 1 : self->kernel->lanes;
    const double weight = double_at(costs, costs->weights, at->edge);
    const double *belief = waiting->space->beliefs;
    double *message = self->messages + at->edge * labels, *line = waiting->space->line;
    for (int64_t label = 0; label < labels; label++)
        line[label * lane_count + waiting->count] = share * belief[label] - message[label];
    if (costs->rule.table) {
        self->kernel->through_table(line, table_of(self, at->edge, at->is_tail), weight, labels,
                                    message);
        *gain += normalise(message, 1, labels, message);
        return;
    }
    waiting->slopes[waiting->count] = weight * self->slope;
    waiting->caps[waiting->count] = weight * self->cap;
    waiting->messages[waiting->count] = message;
    waiting->gains[waiting->count] = gain;
    if (++waiting->count == lane_count)
        flush(self, waiting);
}

static void add_v(const graph_messages *self, const incidence *at, int theirs, double *belief)
{
    const field *costs = self->costs;
    const double weight = double_at(costs, costs->weights, at->edge), slope = self->slope,
                 cap = self->cap;
    const bool squared = self->spaces->power == 2;
    const double *row =
        costs->rule.table ? table_of(self, at->edge, !at->is_tail) + (int64_t)theirs * costs->labels
                          : NULL;
    for (int label = 0; label < costs->labels; label++) {
        const double d = fabs((double)(label - theirs)), v = slope * (squared ? d * d : d);
        belief[label] += weight * (row ? row[label] : v < cap ? v : cap);
    }
}

/*
 * With `labels`, earlier neighbours count by theirs and not by their messages. Returns how many
 * there are.
 */
static int64_t believe(const graph_messages *self, int64_t node, const int32_t *labels,
                       double *restrict belief)
{
    const int count = self->costs->labels;
    int64_t earlier = 0;
    memcpy(belief, self->unaries + node * count, (size_t)count * sizeof *belief);
    FOR_EACH_INCIDENCE (at, &self->lists, node) {
        const bool is_earlier = self->nodes.ranks[at->other] < self->nodes.ranks[node];
        earlier += is_earlier;
        if (labels && is_earlier)
            add_v(self, at, labels[at->other], belief);
        else
            for (int label = 0; label < count; label++)
                belief[label] += self->messages[at->edge * count + label];
    }
    return earlier;
}

static int64_t effort_of_message(const field *costs)
{
    return costs->labels * (int64_t)(costs->rule.table ? 1 + costs->labels / 8 : 1);
}

/* A rank's nodes lie far apart. Each of these three steps needs what the one before it fetched. */
INLINE void fetch_ahead(const graph_messages *self, const int64_t *nodes, int64_t left)
{
    const int labels = self->costs->labels;
    if (left <= 6)
        return;
    __builtin_prefetch(&self->lists.first[nodes[6]]);
    __builtin_prefetch(&self->nodes.ranks[nodes[6]]);
    __builtin_prefetch(self->unaries + nodes[6] * labels);
    for (int64_t i = 0, first = self->lists.first[nodes[4]];
         i < 6 && first + i < self->lists.first[nodes[4] + 1]; i += 2)
        __builtin_prefetch(&self->lists.edges[first + i]);
    FOR_EACH_INCIDENCE (at, &self->lists, nodes[2]) {
        __builtin_prefetch(self->messages + at->edge * labels);
        __builtin_prefetch(self->messages + (at->edge + 1) * labels - 1);
        __builtin_prefetch(cost_at(self->costs, self->costs->weights, at->edge));
        __builtin_prefetch(&self->nodes.ranks[at->other]);
    }
}

static void visit_nodes(void *context, int64_t first, int64_t end, int worker)
{
    const rank_job *given = context;
    const graph_messages *self = given->self;
    outbox waiting = {.space = &self->spaces[worker]};
    double *belief = waiting.space->beliefs;
    for (int64_t i = first, effort = 0; i < end; i++) {
        fetch_ahead(self, given->nodes + i, end - i);
        const int64_t node = given->nodes[i], earlier = believe(self, node, NULL, belief);
        const int64_t later = self->lists.first[node + 1] - self->lists.first[node] - earlier;
        const int64_t chains = self->method == HPGC_METHOD_TRWS ? greater(earlier, later) : 1;
        self->gains[node] = normalise(belief, 1, self->costs->labels, belief);
        FOR_EACH_INCIDENCE (at, &self->lists, node) {
            if (given->direction * (self->nodes.ranks[at->other] - self->nodes.ranks[node]) >= 0)
                send(self, at, 1 / (double)chains, &self->gains[node], &waiting);
            effort = effort % BETWEEN_POLLS + effort_of_message(self->costs);
            if (effort >= BETWEEN_POLLS && hpgc_run_cancelled(self->costs->call, worker))
                return;
        }
    }
    if (waiting.count)
        flush(self, &waiting);
}

static void label_nodes(void *context, int64_t first, int64_t end, int worker)
{
    const rank_job *given = context;
    double *belief = given->self->spaces[worker].beliefs;
    for (int64_t i = first; i < end; i++) {
        int best = 0;
        fetch_ahead(given->self, given->nodes + i, end - i);
        believe(given->self, given->nodes[i], given->labels, belief);
        for (int label = 1; label < given->self->costs->labels; label++)
            best = belief[label] < belief[best] ? label : best;
        given->labels[given->nodes[i]] = best;
    }
}

static hpgc_status for_ranks(range_function *work, rank_job given)
{
    const graph_messages *self = given.self;
    const int64_t ranks = self->nodes.ranks[self->nodes.order[self->costs->nodes - 1]] + 1;
    const int64_t piece = clamp(2048 / effort_of_message(self->costs), 8, 128);
    for (int64_t done = 0; done < ranks; done++) {
        const int64_t *start = &self->nodes.starts[given.direction < 0 ? ranks - 1 - done : done];
        given.nodes = self->nodes.order + start[0];
        TRY(hpgc_run_ranges(self->costs->call, "messages", start[1] - start[0], piece, work,
                            &given));
    }
    return HPGC_OK;
}

static hpgc_status cycle(void *state, scalar *bound)
{
    const graph_messages *self = state;
    if (self->method == HPGC_METHOD_TRWS)
        TRY(for_ranks(visit_nodes, (rank_job){self, 1}));
    TRY(for_ranks(visit_nodes, (rank_job){self, self->method == HPGC_METHOD_BP ? 0 : -1}));
    *bound = -self->slack;
    for (int64_t v = 0; v < self->costs->nodes; v++)
        *bound += self->gains[v];
    return HPGC_OK;
}

static hpgc_status decode(void *state, int32_t *labels)
{
    rank_job given = {state};
    given.labels = labels;
    return for_ranks(label_nodes, given);
}

static void copy_unaries(void *context, int64_t first, int64_t end, int worker)
{
    const graph_messages *self = context;
    const field *costs = self->costs;
    (void)worker;
    for (int label = 0; label < costs->labels; label++)
        for (int64_t v = first; v < end; v++)
            self->unaries[v * costs->labels + label] =
                double_at(costs, costs->unaries, label * costs->nodes + v);
}

static void copy_tables(void *context, int64_t first, int64_t end, int worker)
{
    const graph_messages *self = context;
    const int64_t labels = self->costs->labels;
    (void)worker;
    for (int64_t row = first; row < end; row++)
        for (int64_t a = row % labels, b = 0; b < labels; b++)
            self->tables[0][(row - a + b) * labels + a] = self->tables[1][row * labels + b] =
                double_at(self->costs, self->costs->table, row * labels + b);
}

/*
 * A belief takes a rounding for each edge, a message a few for each label, and the sum of gains a
 * finer one for each node.
 */
static hpgc_status find_slack(graph_messages *self)
{
    const field *costs = self->costs;
    double v;
    TRY(hpgc_greatest_v(costs, &v));
    for (int64_t node = 0; node < costs->nodes; node++) {
        double magnitude = 0,
               roundings = 40 + 4 * costs->labels +
                           (double)costs->nodes * (double)(LDBL_EPSILON / DBL_EPSILON);
        for (int label = 0; label < costs->labels; label++)
            magnitude = fmax(magnitude, fabs(self->unaries[node * costs->labels + label]));
        FOR_EACH_INCIDENCE (at, &self->lists, node) {
            magnitude += 2 * v * double_at(costs, costs->weights, at->edge);
            roundings += 2;
        }
        self->slack += DBL_EPSILON * magnitude * roundings;
        TRY(poll_at(costs, node * 64));
    }
    return HPGC_OK;
}

static void lay_out(graph_messages *self, arena *block)
{
    const field *costs = self->costs;
    CARVE(block, costs->nodes, self->nodes.ranks);
    CARVE(block, costs->nodes, self->nodes.order);
    CARVE(block, costs->nodes + 2, self->nodes.starts);
    CARVE(block, costs->nodes, self->gains);
    CARVE(block, costs->nodes * costs->labels, self->unaries);
    CARVE(block, self->edges * costs->labels, self->messages);
    for (int end = 0; end < 2 && costs->rule.table; end++)
        CARVE(block, table_entries(costs), self->tables[end]);
    self->spaces = hpgc_carve_spaces(costs, self->kernel, block);
}

static hpgc_status load_and_run(graph_messages *self, optimiser *work)
{
    const field *costs = self->costs;
    TRY(hpgc_list_incidences(costs, self->edges, &self->lists));
    TRY(hpgc_rank_nodes(costs, &self->lists, self->method, &self->nodes));
    TRY(hpgc_run_ranges(work->call, "model", costs->nodes, 128, copy_unaries, self));
    if (costs->rule.table)
        TRY(hpgc_run_ranges(work->call, "model", table_entries(costs) / costs->labels, 128,
                            copy_tables, self));
    if (self->method == HPGC_METHOD_TRWS)
        TRY(find_slack(self));
    return hpgc_run_messenger(work, &(messenger){self, cycle, decode});
}

hpgc_status hpgc_pass_on_graph(optimiser *self)
{
    const field *costs = &self->costs;
    const hpgc_method method = self->result.method;
    graph_messages messages = {costs,
                               method,
                               message_kernel_for(costs, 64),
                               method == HPGC_METHOD_SCANLINE ? costs->nodes : costs->edges,
                               slope_of(costs),
                               cap_of(costs)};
    arena block = {0};
    lay_out(&messages, &block);
    TRY(ALLOCATE(self->call->account, block.bytes, block.base));
    lay_out(&messages, &(arena){block.base});
    const hpgc_status status = load_and_run(&messages, self);
    hpgc_release_incidences(&messages.lists);
    hpgc_release(block.base);
    return status;
}
