/* Accounted memory: the caller's hooks and limit, and huge pages for large blocks. */
#ifndef HPGC_RUNTIME_MEMORY_H
#define HPGC_RUNTIME_MEMORY_H

#include <hpgc/options.h>
#include <hpgc/status.h>

#include "runtime/base.h"

typedef struct memory {
    hpgc_allocator hooks;
    size_t limit; /* 0: the machine's memory */
    size_t used, peak;
    /* Released blocks are kept for the next requests of their sizes; any other size frees them. */
    bool recycles;
    bool hoards; /* but not if this is set, while there is memory for both */
    struct header *spares;
    size_t outer; /* held by the job that this is a part of, and taken off `limit` already */
} memory;

/* What allocating `bytes` adds to `used`. */
size_t hpgc_footprint(const memory *account, size_t bytes);

/* The limit for a part of the job that has an account of its own. 0, as ever, is none. */
INLINE size_t limit_left(const memory *account)
{
    return account->limit > account->used ? account->limit - account->used : account->limit > 0;
}

/*
 * Fails, saying what is needed, if `bytes` more would pass the limit. A job of many allocations
 * asks first, for the least that they can add up to.
 */
hpgc_status hpgc_check_room(const memory *account, double bytes);

/*
 * Stores through `pointer` a zeroed block for `count` items, aligned to a cache line. Large blocks
 * are fresh pages, which land on the NUMA node of the worker that first touches them.
 */
hpgc_status hpgc_allocate(memory *account, size_t count, size_t item_bytes, void *pointer);
#define ALLOCATE(account, count, block) \
    hpgc_allocate(account, (size_t)(count), sizeof *(block), &(block))

/* Gives a block, or NULL, back to the account that it came from, which must not have moved. */
void hpgc_release(void *block);

/* Tells a block where its account has moved, for an object that holds its own. */
void hpgc_rehome(void *block, memory *account);

/* Frees the kept blocks that have not been used since the last time this was called. */
void hpgc_trim_spares(memory *account);

void hpgc_stop_recycling(memory *account);

/* A private, read-only mapping, read in at once where the system can. NULL and errno on failure. */
void *hpgc_map_whole_file(int descriptor, size_t bytes);

/*
 * Several arrays in one block. A layout function carves them from an arena, and is called twice:
 * with no base, to learn the size before anything is allocated, and then with the block.
 */
typedef struct arena {
    char *base;
    size_t bytes;
} arena;

INLINE void *carve(arena *from, int64_t count, size_t item_bytes)
{
    void *array = from->base ? from->base + from->bytes : NULL;
    from->bytes += ((size_t)count * item_bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return array;
}
#define CARVE(from, count, array) ((array) = carve(from, count, sizeof *(array)))

#endif
