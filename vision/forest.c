/*
 * Optimum-path forests, grown from the seeds as in the image foresting transform (Falcao, Stolfi
 * and Lotufo 2004). An edge's length is 1 / weight. A pixel is offered at the length of its whole
 * path for shortest paths (Dijkstra), or of its last edge for the maximum spanning forest (Prim),
 * which is a watershed (Cousty et al. 2009). Equal offers are taken in the order in which they were
 * made, so fronts cross a plateau in step and meet in its middle.
 */
#include "runtime/status.h"
#include "vision/seeded.h"

enum { UNSEEN = 0, SETTLED = -1, POLL_PIXELS = 1 << 12 };

typedef struct offer {
    double cost;
    uint32_t turn; /* how many pixels had been settled when it was made */
    int32_t pixel;
} offer;

typedef struct forest {
    const seeded_lattice *lattice;
    compass rose;
    bool whole_paths;
    uint8_t *labels;
    offer *heap;    /* binary, from 1 on */
    int32_t *place; /* of each pixel in the heap, or UNSEEN or SETTLED */
    int64_t offers;
    uint32_t turn;
} forest;

INLINE bool precedes(const offer *a, const offer *b)
{
    return (a->cost < b->cost) | ((a->cost == b->cost) & (a->turn < b->turn));
}

INLINE void put(forest *self, int64_t place, offer item)
{
    self->heap[place] = item;
    self->place[item.pixel] = (int32_t)place;
}

INLINE void sift_up(forest *self, int64_t place, offer item)
{
    for (; place > 1 && precedes(&item, &self->heap[place / 2]); place /= 2)
        put(self, place, self->heap[place / 2]);
    put(self, place, item);
}

/* The gap sinks to a leaf before it is filled, which takes no unpredictable branch. */
static offer take_least(forest *self)
{
    const offer least = self->heap[1], last = self->heap[self->offers--];
    int64_t gap = 1;
    for (int64_t child = 2; child <= self->offers; gap = child, child *= 2) {
        child += (child < self->offers) & precedes(&self->heap[child + 1], &self->heap[child]);
        put(self, gap, self->heap[child]);
    }
    if (gap <= self->offers)
        sift_up(self, gap, last);
    self->place[least.pixel] = SETTLED;
    return least;
}

static void offer_neighbours(forest *self, int64_t v, double cost_so_far)
{
    for (uint32_t ways = ways_from(self->lattice, &self->rose, v); ways;) {
        const int k = take_way(&ways);
        const int64_t u = v + self->rose.stride[k], place = self->place[u];
        if (place == SETTLED || self->lattice->seeds[u])
            continue;
        const float weight = weight_towards(&self->rose, v, k);
        const double cost =
            self->whole_paths ? cost_so_far + 1.0 / (weight + LEAST_WEIGHT) : -weight;
        if (place == UNSEEN || cost < self->heap[place].cost) {
            self->labels[u] = self->labels[v];
            sift_up(self, place == UNSEEN ? ++self->offers : place,
                    (offer){cost, self->turn, (int32_t)u});
        }
    }
}

static hpgc_status grow(forest *self, run *call)
{
    const seeded_lattice *lattice = self->lattice;
    TRY(ALLOCATE(call->account, lattice->pixels + 1, self->heap));
    TRY(ALLOCATE(call->account, lattice->pixels, self->place));
    for (int64_t v = 0; v < lattice->pixels; v++) {
        if (v % POLL_PIXELS == 0)
            TRY(hpgc_run_poll(call));
        if (lattice->seeds[v]) {
            self->labels[v] = lattice->seeds[v];
            offer_neighbours(self, v, 0);
        }
    }
    while (self->offers) {
        if (++self->turn % POLL_PIXELS == 0) {
            hpgc_run_report(call, "flooding", self->turn / (double)lattice->pixels);
            TRY(hpgc_run_poll(call));
        }
        const offer least = take_least(self);
        offer_neighbours(self, least.pixel, least.cost);
    }
    return HPGC_OK;
}

static hpgc_status grow_forest(run *call, const seeded_lattice *lattice, bool whole_paths,
                               uint8_t *labels)
{
    forest self = {lattice, hpgc_compass_of(lattice), whole_paths};
    self.labels = labels;
    const hpgc_status status = grow(&self, call);
    hpgc_release(self.heap);
    hpgc_release(self.place);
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
