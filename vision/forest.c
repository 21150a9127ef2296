/*
 * Optimum-path forests, grown from the seeds as in the image foresting transform (Falcao, Stolfi
 * and Lotufo 2004). An edge's length is 1 / weight. A pixel is offered at the length of its whole
 * path for shortest paths (Dijkstra), or of its last edge for the maximum spanning forest (Prim),
 * which is a watershed (Cousty et al. 2009). Equal offers are taken in the order in which they were
 * made, so fronts cross a plateau in step and meet in its middle.
 */
#include "vision/forest_queue.h"
#include "vision/seeded.h"

static const uint64_t SETTLED = UINT64_MAX;

/* A path is from 1 to 2^65 long, so the bits of its length are within 2^59 of those of 1/2. */
static const uint64_t HALF = UINT64_C(0x3fe) << 52;
enum { SPARE_BITS = 5 };

typedef struct forest {
    const seeded_lattice *lattice;
    compass rose;
    uint8_t *labels;
    forest_queue queue;
} forest;

/* Floats that are not negative are in the order of their bits. No merit is 0 or SETTLED. */
INLINE uint64_t merit_of_edge(float weight)
{
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return (uint64_t)bits << 33 | 1;
}

INLINE uint64_t merit_of_path(double length)
{
    uint64_t bits;
    memcpy(&bits, &length, sizeof bits);
    return ~((bits - HALF) << SPARE_BITS);
}

INLINE double length_of_path(uint64_t merit)
{
    const uint64_t bits = (~merit >> SPARE_BITS) + HALF;
    double length;
    memcpy(&length, &bits, sizeof length);
    return length;
}

INLINE void offer_neighbours(forest *self, int64_t v, bool whole_paths, double so_far)
{
    for (uint32_t ways = ways_from(self->lattice, &self->rose, v); ways;) {
        const int k = take_way(&ways);
        const int64_t u = v + self->rose.stride[k];
        const float weight = weight_towards(&self->rose, v, k);
        const uint64_t merit = whole_paths ? merit_of_path(so_far + 1.0 / (weight + LEAST_WEIGHT))
                                           : merit_of_edge(weight);
        if (merit > self->queue.offers[u].merit) {
            self->labels[u] = self->labels[v];
            make_offer(&self->queue, (uint32_t)u, merit);
        }
    }
}

static void settle_seeds(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const forest *self = context;
    for (int64_t v = first; v < end; v++) {
        self->labels[v] = self->lattice->seeds[v];
        self->queue.offers[v].merit = self->labels[v] ? SETTLED : 0;
    }
}

INLINE hpgc_status grow(forest *self, run *call, bool whole_paths)
{
    const seeded_lattice *lattice = self->lattice;
    TRY(open_queue(&self->queue, call, lattice->pixels));
    TRY(hpgc_run_ranges(call, "settle seeds", lattice->pixels, POLL_OFFERS, settle_seeds, self));
    for (int64_t v = 0; v < lattice->pixels; v++) {
        if (v % POLL_OFFERS == 0)
            TRY(hpgc_run_poll(call));
        if (lattice->seeds[v])
            offer_neighbours(self, v, whole_paths, 0);
    }
    for (int64_t settled = 1, v;; settled++) {
        if (settled % POLL_OFFERS == 0) {
            hpgc_run_report(call, "flooding", (double)settled / (double)lattice->pixels);
            TRY(hpgc_run_poll(call));
        }
        TRY(take_best(&self->queue, &v));
        if (v < 0)
            return HPGC_OK;
        const double length = length_of_path(self->queue.offers[v].merit);
        self->queue.offers[v].merit = SETTLED;
        offer_neighbours(self, v, whole_paths, length);
    }
}

INLINE hpgc_status grow_forest(run *call, const seeded_lattice *lattice, bool whole_paths,
                               uint8_t *labels)
{
    forest self = {lattice, hpgc_compass_of(lattice)};
    self.labels = labels;
    const hpgc_status status = grow(&self, call, whole_paths);
    close_queue(&self.queue);
    return status;
}

hpgc_status hpgc_shortest_path_forest(run *call, const seeded_lattice *lattice, uint8_t *labels)
{
    return grow_forest(call, lattice, true, labels);
}

hpgc_status hpgc_spanning_forest(run *call, const seeded_lattice *lattice, uint8_t *labels)
{
    return grow_forest(call, lattice, false, labels);
}
