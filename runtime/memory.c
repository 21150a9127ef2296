#include "runtime/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/quota.h"
#include "runtime/status.h"

enum {
    HUGE_PAGE = 2 << 20,
    /* Clearing one huge page costs about as much as faulting in this many bytes of small ones. */
    MAP_FROM = 384 << 10,
    /* Asking for the machine's memory reads several files, so smaller totals are just tried. */
    ASK_FROM = 64 << 20,
    OVERHEAD = 2 * CACHE_LINE, /* the header, and room to align */
};

/* Stands in the cache line before each block. */
typedef struct header {
    memory *account;
    void *start;
    size_t footprint;
    bool mapped;
    bool stale; /* a spare that has lain through a trim */
    struct header *next_spare;
} header;

static bool is_mapped(const memory *account, size_t bytes)
{
    return !account->hooks.allocate && bytes >= MAP_FROM;
}

static size_t gap_to(const void *address, size_t alignment)
{
    return -(uintptr_t)address % alignment;
}

size_t hpgc_footprint(const memory *account, size_t bytes)
{
    if (!is_mapped(account, bytes))
        return bytes + OVERHEAD;
    return (bytes + OVERHEAD + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

static char *map_huge_pages(size_t bytes)
{
    char *start =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    const size_t gap = gap_to(start, HUGE_PAGE);
    if (gap)
        munmap(start, gap);
    munmap(start + gap + bytes, HUGE_PAGE - gap);
#ifdef MADV_HUGEPAGE
    madvise(start + gap, bytes, MADV_HUGEPAGE);
#endif
    return start + gap;
}

void *hpgc_map_whole_file(int descriptor, size_t bytes)
{
    int flags = MAP_PRIVATE;
#ifdef MAP_POPULATE
    flags |= MAP_POPULATE;
#endif
    void *start = mmap(NULL, bytes, PROT_READ, flags, descriptor, 0);
    return start == MAP_FAILED ? NULL : start;
}

static char *take_zeroed(const hpgc_allocator *hooks, size_t bytes)
{
    if (!hooks->allocate)
        return calloc(bytes, 1);
    char *start = hooks->allocate(hooks->context, bytes);
    return start ? memset(start, 0, bytes) : NULL;
}

static hpgc_status check_total(const memory *account, size_t own)
{
    const size_t need = account->outer + own;
    if (account->limit && own > account->limit)
        return FAIL(HPGC_NO_MEMORY,
                    "the job needs at least %zu bytes (%.1f MB), but the limit is %zu", need,
                    1e-6 * (double)need, account->outer + account->limit);
    if (!account->limit && need >= ASK_FROM && need > hpgc_machine_memory())
        return FAIL(HPGC_NO_MEMORY,
                    "the job needs at least %zu bytes (%.1f GB), but there are %.1f GB", need,
                    1e-9 * (double)need, 1e-9 * (double)hpgc_machine_memory());
    return HPGC_OK;
}

hpgc_status hpgc_check_room(const memory *account, double bytes)
{
    size_t held = account->used;
    for (const header *spare = account->spares; spare; spare = spare->next_spare)
        held -= spare->footprint;
    return check_total(account, held + (size_t)(bytes < 0x1p62 ? bytes : 0x1p62));
}

static header *header_of(void *block)
{
    return (header *)((char *)block - CACHE_LINE);
}

static void give_back(header head)
{
    const hpgc_allocator hooks = head.account->hooks;
    head.account->used -= head.footprint;
    if (head.mapped)
        munmap(head.start, head.footprint);
    else if (hooks.release)
        hooks.release(hooks.context, head.start);
    else
        free(head.start);
}

static void free_spares(memory *account)
{
    while (account->spares) {
        const header spare = *account->spares;
        account->spares = spare.next_spare;
        give_back(spare);
    }
}

static char *take_spare(memory *account, size_t footprint, size_t bytes)
{
    for (header **link = &account->spares; *link; link = &(*link)->next_spare) {
        header *spare = *link;
        if (spare->footprint == footprint) {
            *link = spare->next_spare;
            return memset((char *)spare + CACHE_LINE, 0, bytes);
        }
    }
    return NULL;
}

static hpgc_status take_fresh(memory *account, size_t footprint, bool mapped, char **block)
{
    TRY(check_total(account, account->used + footprint));
    char *start = mapped ? map_huge_pages(footprint) : take_zeroed(&account->hooks, footprint);
    if (!start)
        return FAIL(HPGC_NO_MEMORY, "out of memory: %zu bytes could not be had", footprint);
    account->used += footprint;
    if (account->used > account->peak)
        account->peak = account->used;
    *block = start + gap_to(start, CACHE_LINE) + CACHE_LINE;
    *header_of(*block) = (header){account, start, footprint, mapped};
    return HPGC_OK;
}

hpgc_status hpgc_allocate(memory *account, size_t count, size_t item_bytes, void *pointer)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 2)
        return FAIL(HPGC_TOO_LARGE, "%zu items of %zu bytes are too large", count, item_bytes);
    const size_t footprint = hpgc_footprint(account, bytes);
    char *block = take_spare(account, footprint, bytes);
    const bool mapped = is_mapped(account, bytes);
    if (!block && account->hoards && account->spares)
        take_fresh(account, footprint, mapped, &block); /* if that fails, the spares must go */
    if (!block) {
        free_spares(account);
        TRY(take_fresh(account, footprint, mapped, &block));
    }
    memcpy(pointer, &block, sizeof block);
    return HPGC_OK;
}

void hpgc_release(void *block)
{
    if (!block)
        return;
    header *head = header_of(block);
    if (head->account->recycles) {
        head->stale = false;
        head->next_spare = head->account->spares;
        head->account->spares = head;
    } else {
        give_back(*head);
    }
}

void hpgc_rehome(void *block, memory *account)
{
    header_of(block)->account = account;
}

void hpgc_trim_spares(memory *account)
{
    for (header **link = &account->spares; *link;) {
        header *spare = *link;
        if (spare->stale) {
            *link = spare->next_spare;
            give_back(*spare);
        } else {
            spare->stale = true;
            link = &spare->next_spare;
        }
    }
}

void hpgc_stop_recycling(memory *account)
{
    account->recycles = false;
    free_spares(account);
}
