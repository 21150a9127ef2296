/*
 * The pixels that a forest has made offers to: the greatest merit first, and of equals the oldest.
 *
 * A merit's leading bits choose its bucket, a list in order of arrival, and a tree of bitmaps finds
 * the highest bucket. Pictures of whole numbers have so few merits that most buckets hold only one,
 * and are then queues as they stand. A bucket of mixed merits is poured into a binary heap when its
 * turn comes. So the heap stays small, and offers that are outbid before then never reach it.
 */
#ifndef HPGC_VISION_FOREST_QUEUE_H
#define HPGC_VISION_FOREST_QUEUE_H

#include <string.h>

#include "runtime/run.h"
#include "runtime/status.h"

enum { TIERS = 3, TIER_BITS = 6, POLL_OFFERS = 1 << 12 };

/* A pixel; or, after them all, the head of a bucket. Lists are circular. */
typedef struct offer {
    uint64_t merit; /* a pixel's best, or 0; that of all in a bucket, or 0 if they are mixed */
    uint32_t next, previous;
} offer;

typedef struct poured_offer {
    uint64_t merit; /* stale unless it is still the pixel's */
    uint32_t turn, pixel;
} poured_offer;

typedef struct forest_queue {
    run *call;
    offer *offers;
    uint32_t pixels;
    int shift;              /* from a merit to its bucket */
    uint64_t *tiers[TIERS]; /* a bit for each bucket in use, and then for each word of bits */
    poured_offer *heap;     /* from 1 on */
    int64_t poured, room;
    uint32_t turn;
} forest_queue;

INLINE void lay_out_queue(forest_queue *self, arena *from)
{
    const int64_t buckets = INT64_C(1) << (64 - self->shift);
    CARVE(from, self->pixels + buckets, self->offers);
    for (int tier = 0; tier < TIERS; tier++)
        CARVE(from, 1 + (buckets >> TIER_BITS * (tier + 1)), self->tiers[tier]);
}

/* Close it whether or not this succeeds. */
INLINE hpgc_status open_queue(forest_queue *self, run *call, int64_t pixels)
{
    const int64_t bits = 63 - __builtin_clzll((uint64_t)pixels); /* no more buckets than pixels */
    arena block = {0};
    *self = (forest_queue){call, .pixels = (uint32_t)pixels,
                           .shift = 64 - (int)clamp(bits, 1, (int64_t)TIERS * TIER_BITS)};
    lay_out_queue(self, &block);
    TRY(ALLOCATE(call->account, block.bytes, block.base));
    lay_out_queue(self, &(arena){block.base});
    return HPGC_OK;
}

INLINE void close_queue(forest_queue *self)
{
    hpgc_release(self->offers);
    hpgc_release(self->heap);
}

INLINE void unlist(offer *offers, uint32_t v)
{
    offers[offers[v].previous].next = offers[v].next;
    offers[offers[v].next].previous = offers[v].previous;
}

INLINE void open_bucket(forest_queue *self, uint32_t bucket, uint64_t merit)
{
    const uint32_t head = self->pixels + bucket;
    self->offers[head] = (offer){merit, head, head};
    for (int tier = 0; tier < TIERS; tier++, bucket >>= TIER_BITS)
        self->tiers[tier][bucket >> TIER_BITS] |= UINT64_C(1) << bucket % 64;
}

INLINE void close_bucket(forest_queue *self, uint32_t bucket)
{
    for (int tier = 0; tier < TIERS; tier++, bucket >>= TIER_BITS)
        if (self->tiers[tier][bucket >> TIER_BITS] &= ~(UINT64_C(1) << bucket % 64))
            return;
}

/* `merit` is above the pixel's own. */
INLINE void make_offer(forest_queue *self, uint32_t v, uint64_t merit)
{
    offer *offers = self->offers;
    const uint32_t bucket = (uint32_t)(merit >> self->shift), head = self->pixels + bucket;
    if (offers[v].merit)
        unlist(offers, v);
    if (!(self->tiers[0][bucket >> TIER_BITS] >> bucket % 64 & 1))
        open_bucket(self, bucket, merit);
    offers[head].merit = offers[head].merit == merit ? merit : 0;
    offers[v] = (offer){merit, head, offers[head].previous};
    offers[head].previous = offers[offers[head].previous].next = v;
}

/* The highest in use, which may have been emptied; or -1. */
INLINE int64_t highest_bucket(const forest_queue *self)
{
    int64_t at = 0;
    if (!self->tiers[TIERS - 1][0])
        return -1;
    for (int tier = TIERS - 1; tier >= 0; tier--)
        at = at << TIER_BITS | (63 - __builtin_clzll(self->tiers[tier][at]));
    return at;
}

INLINE bool precedes(const poured_offer *a, const poured_offer *b)
{
    return (a->merit > b->merit) | ((a->merit == b->merit) & (a->turn < b->turn));
}

INLINE void sift_up(poured_offer *heap, int64_t place, poured_offer item)
{
    for (; place > 1 && precedes(&item, &heap[place / 2]); place /= 2)
        heap[place] = heap[place / 2];
    heap[place] = item;
}

/* The gap sinks to a leaf before it is filled, which takes no unpredictable branch. */
INLINE poured_offer take_from_heap(forest_queue *self)
{
    poured_offer *heap = self->heap;
    const int64_t left = --self->poured;
    const poured_offer best = heap[1], last = heap[left + 1];
    int64_t gap = 1;
    for (int64_t child = 2; child <= left; gap = child, child *= 2) {
        child += (child < left) & precedes(&heap[child + 1], &heap[child]);
        heap[gap] = heap[child];
    }
    sift_up(heap, gap, last);
    return best;
}

INLINE hpgc_status widen_heap(forest_queue *self)
{
    poured_offer *wider;
    self->room = 2 * self->room + 256;
    TRY(ALLOCATE(self->call->account, self->room + 1, wider));
    if (self->heap)
        memcpy(wider, self->heap, (size_t)(self->poured + 1) * sizeof *wider);
    hpgc_release(self->heap);
    self->heap = wider;
    return HPGC_OK;
}

INLINE hpgc_status next_turn(forest_queue *self)
{
    return ++self->turn % POLL_OFFERS ? HPGC_OK : hpgc_run_poll(self->call);
}

INLINE hpgc_status pour(forest_queue *self, uint32_t head)
{
    offer *offers = self->offers;
    for (uint32_t v = offers[head].next, next; v != head; v = next) {
        if (self->poured == self->room)
            TRY(widen_heap(self));
        TRY(next_turn(self));
        next = offers[v].next;
        offers[v].next = offers[v].previous = v;
        sift_up(self->heap, ++self->poured, (poured_offer){offers[v].merit, self->turn, v});
    }
    return HPGC_OK;
}

/* Gives the pixel with the best offer, or -1. Its merit must then be raised out of reach. */
INLINE hpgc_status take_best(forest_queue *self, int64_t *pixel)
{
    for (offer *offers = self->offers;;) {
        const int64_t bucket = highest_bucket(self);
        const int64_t rival = self->poured ? (int64_t)(self->heap[1].merit >> self->shift) : -1;
        const uint32_t head = (uint32_t)(self->pixels + bucket);
        if (rival > bucket) {
            const poured_offer best = take_from_heap(self);
            *pixel = best.pixel;
            if (best.merit == offers[best.pixel].merit)
                return HPGC_OK;
            TRY(next_turn(self));
        } else if (bucket < 0) {
            *pixel = -1;
            return HPGC_OK;
        } else if (rival < bucket && offers[head].merit && offers[head].next != head) {
            *pixel = offers[head].next;
            unlist(offers, offers[head].next);
            if (offers[head].next == head)
                close_bucket(self, (uint32_t)bucket);
            return HPGC_OK;
        } else {
            TRY(pour(self, head));
            close_bucket(self, (uint32_t)bucket);
        }
    }
}

#endif
