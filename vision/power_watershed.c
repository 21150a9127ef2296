/*
 * The power watershed with q = 2 (Couprie et al. 2011, algorithm 1): the limit of the random walker
 * as its weights are raised to an ever higher power.
 *
 * Edges are taken from the heaviest down, as Kruskal does, all those of one weight together. They
 * join the regions found so far into plateaus. A plateau that touches no decided region becomes one
 * region. One that touches only one mixture of the classes takes that mixture. On the others, which
 * are contested, a random walk gives each region a mixture of its own; all those of one weight make
 * a single system.
 */
#include <string.h>

#include "runtime/status.h"
#include "vision/laplacian.h"
#include "vision/seeded.h"

enum { POLL_ITEMS = 1 << 15, LOOK_AHEAD = 24, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
enum { UNDECIDED = 0, CONTESTED = -1 };

typedef struct tie {
    uint32_t rank;   /* lower for a heavier edge */
    int32_t ends[2]; /* pixels; in its turn, regions, of which the first is undecided */
} tie;

/* A node of the union-find forest. Only a root's other fields count. */
typedef struct basin {
    int32_t parent;
    int32_t mixture; /* a row of `mixtures`, or UNDECIDED */
    int32_t touched; /* the mixture beside its plateau, UNDECIDED or CONTESTED */
    int32_t node;    /* in the system of contested regions, from 1 on */
} basin;

typedef struct flooding {
    run *call;
    const seeded_lattice *lattice;
    tie *ties, *spare;
    int64_t count;
    basin *basins;
    float *mixtures; /* rows of a chance for each class; row c is all of class c */
    int64_t rows, room;
    laplacian system;
    multigrid solver;
    uint8_t *labels;
    float *chances;
} flooding;

INLINE hpgc_status poll_at(const flooding *self, int64_t item)
{
    return (item + 1) % POLL_ITEMS ? HPGC_OK : hpgc_run_poll(self->call);
}

static hpgc_status list_ties(flooding *self)
{
    const seeded_lattice *lattice = self->lattice;
    const compass rose = hpgc_compass_of(lattice);
    const int half = lattice->neighbours / 2;
    TRY(ALLOCATE(self->call->account, lattice->pixels * half, self->ties));
    for (int32_t v = 0; v < lattice->pixels; v++) {
        TRY(poll_at(self, v));
        self->basins[v] = (basin){v, lattice->seeds[v]};
        for (uint32_t ways = ways_from(lattice, &rose, v) >> half << half; ways;) {
            const int k = take_way(&ways);
            const int32_t u = (int32_t)(v + rose.stride[k]);
            const float weight = weight_towards(&rose, v, k);
            uint32_t bits; /* which are in the order of the values, as none is negative */
            memcpy(&bits, &weight, sizeof bits);
            if (!lattice->seeds[v] || !lattice->seeds[u])
                self->ties[self->count++] = (tie){~bits, {v, u}};
        }
    }
    return HPGC_OK;
}

/* Or the first few ties to be scattered would fault in all the pages, between two polls. */
static void touch_ties(void *ties, int64_t first, int64_t end, int worker)
{
    (void)worker;
    memset((tie *)ties + first, 0, (size_t)(end - first) * sizeof(tie));
}

/* A radix sort. It is stable, so a plateau's edges stay in the order of their pixels. */
static hpgc_status sort_ties(flooding *self)
{
    TRY(ALLOCATE(self->call->account, self->count, self->spare));
    TRY(hpgc_run_ranges(self->call, "touch ties", self->count, POLL_ITEMS, touch_ties,
                        self->spare));
    for (int shift = 0; shift < 32; shift += DIGIT_BITS) {
        tie *from = self->ties, *to = self->spare;
        int64_t start[DIGITS + 1] = {0};
        for (int64_t i = 0; i < self->count; i++) {
            TRY(poll_at(self, i));
            start[(from[i].rank >> shift) % DIGITS + 1]++;
        }
        for (int digit = 0; digit < DIGITS; digit++)
            start[digit + 1] += start[digit];
        for (int64_t i = 0; i < self->count; i++) {
            TRY(poll_at(self, i));
            to[start[(from[i].rank >> shift) % DIGITS]++] = from[i];
        }
        self->ties = to;
        self->spare = from;
    }
    hpgc_release(self->spare);
    self->spare = NULL;
    return HPGC_OK;
}

INLINE int32_t root_of(basin *basins, int32_t v)
{
    while (basins[v].parent != v)
        v = basins[v].parent = basins[basins[v].parent].parent;
    return v;
}

INLINE void touch(basin *plateau, int32_t mixture)
{
    if (mixture != UNDECIDED && mixture != plateau->touched)
        plateau->touched = plateau->touched == UNDECIDED ? mixture : CONTESTED;
}

static hpgc_status add_mixtures(flooding *self, int64_t more)
{
    const size_t row_bytes = (size_t)self->lattice->classes * sizeof *self->mixtures;
    if (self->rows + more > self->room) {
        float *larger;
        self->room = 2 * self->rows + more;
        TRY(hpgc_allocate(self->call->account, (size_t)self->room, row_bytes, &larger));
        if (self->rows)
            memcpy(larger, self->mixtures, (size_t)self->rows * row_bytes);
        hpgc_release(self->mixtures);
        self->mixtures = larger;
    }
    self->rows += more;
    return HPGC_OK;
}

INLINE float *mixture_of(const flooding *self, int64_t row)
{
    return self->mixtures + row * self->lattice->classes;
}

/* Takes the contested plateaus apart again, and makes a graph of their regions. */
static hpgc_status make_system(flooding *self, const tie *ties, int64_t count)
{
    int32_t nodes = 0;
    for (int64_t i = 0; i < 2 * count; i++) {
        TRY(poll_at(self, i));
        basin *end = &self->basins[ties[i / 2].ends[i % 2]];
        if (end->mixture == UNDECIDED && !end->node)
            *end = (basin){ties[i / 2].ends[i % 2], .node = ++nodes};
    }
    laplacian *system = &self->system;
    TRY(hpgc_laplacian_make(system, self->call->account, nodes,
                            2 * count + (int64_t)nodes * (BUNDLE - 1)));
    for (int64_t i = 0; i < count; i++) {
        TRY(poll_at(self, i));
        const basin *a = &self->basins[ties[i].ends[0]], *b = &self->basins[ties[i].ends[1]];
        if (b->mixture == UNDECIDED) {
            system->row[a->node - 1]++;
            system->row[b->node - 1]++;
        } else {
            system->ground[a->node - 1]++;
        }
    }
    for (int32_t node = 0; node < nodes; node++) /* each row's end, from which it is filled */
        system->row[node + 1] += pad_row(system, node, system->row[node]);
    for (int64_t i = 0; i < count; i++) {
        TRY(poll_at(self, i));
        const basin *a = &self->basins[ties[i].ends[0]], *b = &self->basins[ties[i].ends[1]];
        if (b->mixture == UNDECIDED) {
            system->edges[--system->row[a->node - 1]] = (conductor){b->node - 1, 1};
            system->edges[--system->row[b->node - 1]] = (conductor){a->node - 1, 1};
        }
    }
    return HPGC_OK;
}

static hpgc_status walk_plateaus(flooding *self, const tie *ties, int64_t count)
{
    const int64_t base = self->rows;
    const int last = self->lattice->classes - 1;
    TRY(make_system(self, ties, count));
    TRY(add_mixtures(self, self->system.nodes));
    TRY(hpgc_multigrid_make(&self->solver, self->call, &self->system));
    for (int32_t node = 0; node < self->system.nodes; node++)
        mixture_of(self, base + node)[last] = 1;
    for (int c = 0; c < last; c++) {
        memset(self->solver.load, 0, (size_t)self->system.nodes * sizeof *self->solver.load);
        for (int64_t i = 0; i < count; i++) {
            TRY(poll_at(self, i));
            const basin *a = &self->basins[ties[i].ends[0]], *b = &self->basins[ties[i].ends[1]];
            if (b->mixture != UNDECIDED)
                self->solver.load[a->node - 1] += mixture_of(self, b->mixture)[c];
        }
        TRY(hpgc_multigrid_solve(&self->solver, 0, 0));
        for (int32_t node = 0; node < self->system.nodes; node++) {
            float *mixture = mixture_of(self, base + node);
            mixture[c] = as_chance(self->solver.solution[node]);
            mixture[last] = as_chance(mixture[last] - mixture[c]);
        }
    }
    for (int64_t i = 0; i < 2 * count; i++) {
        TRY(poll_at(self, i));
        basin *end = &self->basins[ties[i / 2].ends[i % 2]];
        if (end->mixture == UNDECIDED)
            end->mixture = (int32_t)(base + end->node - 1);
    }
    hpgc_multigrid_release(&self->solver);
    hpgc_laplacian_release(&self->system);
    return HPGC_OK;
}

/* Takes the edges of one weight. */
static hpgc_status flood_level(flooding *self, tie *ties, int64_t count)
{
    basin *basins = self->basins;
    int64_t live = 0, contested = 0;
    for (int64_t i = 0; i < count; i++) {
        TRY(poll_at(self, i));
        const tie *later = ties + lesser(i + LOOK_AHEAD, self->ties + self->count - 1 - ties);
        __builtin_prefetch(&basins[later->ends[0]]);
        __builtin_prefetch(&basins[later->ends[1]]);
        const int32_t a = root_of(basins, ties[i].ends[0]), b = root_of(basins, ties[i].ends[1]);
        if (a != b && basins[a].mixture == UNDECIDED)
            ties[live++] = (tie){.ends = {a, b}};
        else if (a != b && basins[b].mixture == UNDECIDED)
            ties[live++] = (tie){.ends = {b, a}};
    }
    for (int64_t i = 0; i < live; i++) {
        TRY(poll_at(self, i));
        const int32_t a = root_of(basins, ties[i].ends[0]), b = root_of(basins, ties[i].ends[1]);
        if (basins[b].mixture == UNDECIDED) {
            basins[greater(a, b)].parent = (int32_t)lesser(a, b);
            touch(&basins[lesser(a, b)], basins[greater(a, b)].touched);
        } else {
            touch(&basins[a], basins[b].mixture);
        }
    }
    for (int64_t i = 0; i < live; i++) {
        TRY(poll_at(self, i));
        basin *plateau = &basins[root_of(basins, ties[i].ends[0])];
        if (plateau->touched == CONTESTED)
            ties[contested++] = ties[i];
        else
            plateau->mixture = plateau->touched;
    }
    return contested ? walk_plateaus(self, ties, contested) : HPGC_OK;
}

static hpgc_status write_labels(const flooding *self)
{
    const seeded_lattice *lattice = self->lattice;
    for (int32_t v = 0; v < lattice->pixels; v++) {
        TRY(poll_at(self, v));
        const float *mixture = mixture_of(self, self->basins[root_of(self->basins, v)].mixture);
        int best = 0;
        for (int c = 0; c < lattice->classes; c++) {
            best = mixture[c] > mixture[best] ? c : best;
            if (self->chances)
                self->chances[c * lattice->pixels + v] = mixture[c];
        }
        self->labels[v] = (uint8_t)(best + 1);
    }
    return HPGC_OK;
}

static hpgc_status flood(flooding *self)
{
    TRY(ALLOCATE(self->call->account, self->lattice->pixels, self->basins));
    TRY(add_mixtures(self, self->lattice->classes + 1));
    for (int c = 0; c < self->lattice->classes; c++)
        mixture_of(self, c + 1)[c] = 1;
    TRY(list_ties(self));
    TRY(sort_ties(self));
    for (int64_t first = 0, end = 1; first < self->count; end++) {
        TRY(poll_at(self, end));
        if (end < self->count && self->ties[end].rank == self->ties[first].rank)
            continue;
        TRY(flood_level(self, self->ties + first, end - first));
        hpgc_run_report(self->call, "flooding", (double)end / (double)self->count);
        first = end;
    }
    return write_labels(self);
}

hpgc_status hpgc_power_watershed(run *call, const seeded_lattice *lattice, uint8_t *labels,
                                 float *chances)
{
    flooding self = {call, lattice};
    self.labels = labels;
    self.chances = chances;
    const hpgc_status status = flood(&self);
    hpgc_multigrid_release(&self.solver);
    hpgc_laplacian_release(&self.system);
    hpgc_release(self.ties);
    hpgc_release(self.spare);
    hpgc_release(self.basins);
    hpgc_release(self.mixtures);
    return status;
}
