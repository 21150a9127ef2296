/*
 * The random walker (Grady 2006). The chance that a walk from a pixel first meets a seed of one
 * class is harmonic: at each unseeded pixel it is the weighted mean of its neighbours'. So it
 * solves a system in the Laplacian of the unseeded pixels, grounded by their edges to seeds. The
 * chances sum to 1, which gives the last class's without a solve. The unknowns are their departures
 * from even chances, which are nearer to the solver's first guess of 0.
 */
#include "runtime/status.h"
#include "vision/laplacian.h"
#include "vision/seeded.h"

enum { PIECE = 1 << 13 };

typedef struct walk {
    const seeded_lattice *lattice;
    compass rose;
    int32_t *node; /* of each unseeded pixel */
    laplacian system;
    multigrid solver;
    float *best, *taken; /* for each node, the greatest of the chances so far, and their sum */
    int seed;            /* of the class in hand */
    uint8_t *labels;
    float *chances;
} walk;

INLINE float conductance(const walk *self, int64_t v, int k)
{
    return weight_towards(&self->rose, v, k) + LEAST_WEIGHT;
}

static void count_edges(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const walk *self = context;
    const uint8_t *seeds = self->lattice->seeds;
    for (int64_t v = first; v < end; v++) {
        int32_t edges = 0;
        for (uint32_t ways = seeds[v] ? 0 : ways_from(self->lattice, &self->rose, v); ways;)
            edges += !seeds[v + self->rose.stride[take_way(&ways)]];
        self->node[v] = (int32_t)divide_up(edges, BUNDLE) * BUNDLE;
    }
}

static void fill_rows(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const walk *self = context;
    const uint8_t *seeds = self->lattice->seeds;
    for (int64_t v = first; v < end; v++) {
        if (seeds[v])
            continue;
        int64_t entry = self->system.row[self->node[v]];
        for (uint32_t ways = ways_from(self->lattice, &self->rose, v); ways;) {
            const int k = take_way(&ways);
            const int64_t u = v + self->rose.stride[k];
            if (seeds[u])
                self->system.ground[self->node[v]] += conductance(self, v, k);
            else
                self->system.edges[entry++] = (conductor){self->node[u], conductance(self, v, k)};
        }
        pad_row(&self->system, self->node[v], entry);
    }
}

static hpgc_status make_system(walk *self, run *call)
{
    const seeded_lattice *lattice = self->lattice;
    TRY(ALLOCATE(call->account, lattice->pixels, self->node));
    TRY(hpgc_run_ranges(call, "count edges", lattice->pixels, PIECE, count_edges, self));
    int32_t nodes = 0;
    int64_t entries = 0;
    for (int64_t v = 0; v < lattice->pixels; v++) {
        nodes += !lattice->seeds[v];
        entries += self->node[v];
    }
    TRY(hpgc_laplacian_make(&self->system, call->account, nodes, entries));
    nodes = 0;
    for (int64_t v = 0; v < lattice->pixels; v++) {
        if (v % PIECE == 0)
            TRY(hpgc_run_poll(call));
        if (!lattice->seeds[v]) {
            self->system.row[nodes + 1] = self->system.row[nodes] + self->node[v];
            self->node[v] = nodes++;
        }
    }
    return hpgc_run_ranges(call, "fill rows", lattice->pixels, PIECE, fill_rows, self);
}

static void load_class(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const walk *self = context;
    const uint8_t *seeds = self->lattice->seeds;
    for (int64_t v = first; v < end; v++) {
        if (seeds[v])
            continue;
        const double ground = self->system.ground[self->node[v]];
        double load = 0;
        for (uint32_t ways = ground > 0 ? ways_from(self->lattice, &self->rose, v) : 0; ways;) {
            const int k = take_way(&ways);
            if (seeds[v + self->rose.stride[k]] == self->seed)
                load += conductance(self, v, k);
        }
        self->solver.load[self->node[v]] = load - ground / self->lattice->classes;
    }
}

static void take_class(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const walk *self = context;
    const seeded_lattice *lattice = self->lattice;
    const double even = 1.0 / lattice->classes;
    for (int64_t v = first; v < end; v++) {
        float chance = (float)(lattice->seeds[v] == self->seed);
        if (lattice->seeds[v]) {
            self->labels[v] = lattice->seeds[v];
        } else {
            const int32_t node = self->node[v];
            chance = as_chance(self->seed < lattice->classes ? even + self->solver.solution[node]
                                                             : 1 - self->taken[node]);
            self->taken[node] += chance;
            if (chance > self->best[node]) {
                self->best[node] = chance;
                self->labels[v] = (uint8_t)self->seed;
            }
        }
        if (self->chances)
            self->chances[(self->seed - 1) * lattice->pixels + v] = chance;
    }
}

static hpgc_status solve_classes(walk *self, run *call)
{
    const int64_t pixels = self->lattice->pixels;
    const int solves = self->lattice->classes - 1;
    TRY(make_system(self, call));
    TRY(hpgc_multigrid_make(&self->solver, call, &self->system));
    TRY(ALLOCATE(call->account, self->system.nodes, self->best));
    TRY(ALLOCATE(call->account, self->system.nodes, self->taken));
    for (self->seed = 1; self->seed <= solves; self->seed++) {
        TRY(hpgc_run_ranges(call, "load a class", pixels, PIECE, load_class, self));
        TRY(hpgc_multigrid_solve(&self->solver, (self->seed - 1.0) / solves,
                                 (double)self->seed / solves));
        TRY(hpgc_run_ranges(call, "take a class", pixels, PIECE, take_class, self));
    }
    return hpgc_run_ranges(call, "take a class", pixels, PIECE, take_class, self);
}

hpgc_status hpgc_random_walker(run *call, const seeded_lattice *lattice, uint8_t *labels,
                               float *chances)
{
    walk self = {lattice, hpgc_compass_of(lattice)};
    self.labels = labels;
    self.chances = chances;
    const hpgc_status status = solve_classes(&self, call);
    hpgc_multigrid_release(&self.solver);
    hpgc_laplacian_release(&self.system);
    hpgc_release(self.node);
    hpgc_release(self.best);
    hpgc_release(self.taken);
    return status;
}
