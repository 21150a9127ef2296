/*
 * Coarsening by pairwise aggregation (after Notay 2010, and Napov and Notay 2012).
 *
 * A coarse node gives all its members one value, so it must not straddle an edge that is weak
 * beside what lies on both sides of it: relaxation would never correct the step across that edge.
 * A node's mass is its heaviest edge, and a group's is the sum over its members. Joining masses a
 * and b by a weight w has the strain ab / ((a + b) w), an estimate of the condition number that the
 * join brings. Each pass pairs nodes at the least strain, and never above a limit. A node whose
 * partners are all taken joins one of their pairs, so that stars shrink as fast as grids do.
 *
 * Coarse weights and grounds are sums of positive terms. No diagonal is stored to be subtracted
 * from, so an island keeps its faint ties to the rest however strong its own edges are.
 */
#include "vision/laplacian.h"

#include "runtime/status.h"

enum { UNPAIRED = -2, POLL_NODES = 1 << 14, MOST_PASSES = 3 };

/* Just enough to admit every node's heaviest edge. */
static const double MOST_STRAIN = 1.01;
/* Relaxation alone settles a node whose ground is this share of its edges. */
static const double GROUNDED = 0.5;
/* Passes go on until the nodes are this many times fewer. */
static const double SHRINKAGE = 3.5;

hpgc_status hpgc_laplacian_make(laplacian *self, memory *account, int32_t nodes, int64_t entries)
{
    *self = (laplacian){nodes};
    TRY(ALLOCATE(account, (int64_t)nodes + 1, self->row));
    TRY(ALLOCATE(account, entries + 1, self->edges));
    return ALLOCATE(account, (int64_t)nodes + 1, self->ground);
}

void hpgc_laplacian_release(laplacian *self)
{
    hpgc_release(self->row);
    hpgc_release(self->edges);
    hpgc_release(self->ground);
    *self = (laplacian){0};
}

typedef struct coarsening {
    run *call;
    const laplacian *graph; /* of this pass */
    int32_t groups;
    float *mass, *group_mass;
    int32_t *group;
    int32_t *first, *next; /* each group's members, as a list that ends with LEFT_OUT */
    double *tie;           /* to LEFT_OUT and each group, from the one whose row is being made */
} coarsening;

static void lay_out(coarsening *self, arena *from, int32_t nodes)
{
    CARVE(from, nodes, self->mass);
    CARVE(from, nodes, self->group_mass);
    CARVE(from, nodes, self->group);
    CARVE(from, nodes, self->first);
    CARVE(from, nodes, self->next);
    CARVE(from, (int64_t)nodes + 1, self->tie);
}

static hpgc_status poll_at(const coarsening *self, int32_t node)
{
    return node % POLL_NODES ? HPGC_OK : hpgc_run_poll(self->call);
}

static void weigh(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const coarsening *self = context;
    const laplacian *graph = self->graph;
    for (int64_t v = first; v < end; v++) {
        float heaviest = 0, sum = 0;
        for (int64_t e = graph->row[v]; e < graph->row[v + 1]; e++) {
            heaviest = graph->edges[e].weight > heaviest ? graph->edges[e].weight : heaviest;
            sum += graph->edges[e].weight;
        }
        self->mass[v] = heaviest;
        self->group[v] = graph->ground[v] >= GROUNDED * sum ? LEFT_OUT : UNPAIRED;
    }
}

/* The neighbour to join: an unpaired one if any is within the limit. Otherwise v itself. */
static int32_t partner_of(const coarsening *self, int32_t v)
{
    const laplacian *graph = self->graph;
    static const float FAVOUR[] = {0, 0x1p-20F, 1}; /* of the barred, the paired and the unpaired */
    const float lightness = 1 / self->mass[v];
    const float *mass_of[] = {self->mass, self->group_mass};
    float best = 0;
    int32_t partner = v;
    for (int64_t e = graph->row[v]; e < graph->row[v + 1]; e++) {
        const int32_t u = graph->edges[e].to, group = self->group[u];
        const float mass = mass_of[group >= 0][group >= 0 ? group : u];
        const float ease = graph->edges[e].weight * (lightness + 1 / mass);
        const bool allowed = (ease * MOST_STRAIN >= 1) & (group != LEFT_OUT);
        const float merit = ease * FAVOUR[allowed << (group == UNPAIRED)];
        partner = merit > best ? u : partner;
        best = merit > best ? merit : best;
    }
    return partner;
}

static hpgc_status pair_up(coarsening *self)
{
    self->groups = 0;
    for (int32_t v = 0; v < self->graph->nodes; v++) {
        TRY(poll_at(self, v));
        if (self->group[v] != UNPAIRED)
            continue;
        const int32_t u = partner_of(self, v);
        if (self->group[u] == UNPAIRED) {
            self->first[self->groups] = u;
            self->group_mass[self->groups] = self->mass[u];
            self->next[u] = LEFT_OUT;
            self->group[u] = self->groups++;
        }
        if (u != v) {
            self->group[v] = self->group[u];
            self->group_mass[self->group[u]] += self->mass[v];
            self->next[v] = self->first[self->group[u]];
            self->first[self->group[u]] = v;
        }
    }
    return HPGC_OK;
}

/* Sums edges and grounds over the groups. Edges to what is left out become ground. */
static hpgc_status contract(coarsening *self, laplacian *coarse)
{
    const laplacian *graph = self->graph;
    TRY(hpgc_laplacian_make(coarse, self->call->account, self->groups, graph->row[graph->nodes]));
    double *tie = self->tie - LEFT_OUT;
    int64_t end = 0;
    for (int32_t g = 0; g < self->groups; g++) {
        TRY(poll_at(self, g));
        const int64_t start = end;
        double ground = 0;
        for (int32_t v = self->first[g]; v != LEFT_OUT; v = self->next[v]) {
            ground += graph->ground[v];
            for (int64_t e = graph->row[v]; e < graph->row[v + 1]; e++) {
                const int32_t to = self->group[graph->edges[e].to];
                coarse->edges[end].to = to;
                end += (tie[to] == 0) & (to != LEFT_OUT) & (to != g);
                tie[to] += graph->edges[e].weight;
            }
        }
        for (conductor *edge = coarse->edges + start; edge < coarse->edges + end; edge++) {
            edge->weight = (float)tie[edge->to]; /* rounded once, so both ends agree */
            tie[edge->to] = 0;
        }
        coarse->row[g + 1] = end = pad_row(coarse, g, end);
        coarse->ground[g] = ground + tie[LEFT_OUT];
        tie[LEFT_OUT] = tie[g] = 0;
        self->mass[g] = self->group_mass[g];
    }
    return HPGC_OK;
}

static hpgc_status make_passes(coarsening *self, int32_t *group, laplacian *coarse)
{
    const int32_t nodes = self->graph->nodes;
    TRY(hpgc_run_ranges(self->call, "weigh nodes", nodes, POLL_NODES, weigh, self));
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        TRY(pair_up(self));
        for (int32_t v = 0; v < nodes; v++)
            if (!pass || group[v] != LEFT_OUT)
                group[v] = self->group[pass ? group[v] : v];
        laplacian next;
        const hpgc_status status = contract(self, &next);
        hpgc_laplacian_release(coarse);
        *coarse = next;
        if (status != HPGC_OK || coarse->nodes * SHRINKAGE <= nodes)
            return status;
        self->graph = coarse;
        for (int32_t v = 0; v < coarse->nodes; v++)
            self->group[v] = UNPAIRED;
    }
    return HPGC_OK;
}

hpgc_status hpgc_laplacian_coarsen(run *call, const laplacian *fine, int32_t *group,
                                   laplacian *coarse)
{
    coarsening self = {call, fine};
    arena block = {0};
    *coarse = (laplacian){0};
    lay_out(&self, &block, fine->nodes);
    TRY(ALLOCATE(call->account, block.bytes, block.base));
    lay_out(&self, &(arena){block.base}, fine->nodes);
    const hpgc_status status = make_passes(&self, group, coarse);
    hpgc_release(block.base);
    return status;
}
