#include "runtime/job.h"

/* A queue holds its first leaf in the low half, its end in the high half, and this flag. */
static const uint64_t KEPT = UINT64_C(1) << 63;
static const uint64_t ONE_OFF_THE_END = UINT64_C(1) << 32;

void hpgc_job_deal(const job *dealt, queue *queues, int workers)
{
    for (int w = 0; w < workers; w++) {
        const int64_t first = divide_up((int64_t)dealt->leaves * w, workers);
        const int64_t end = divide_up((int64_t)dealt->leaves * (w + 1), workers);
        const uint64_t packed = (uint64_t)(end << 32 | first) | (dealt->no_stealing ? KEPT : 0);
        atomic_store_explicit(&queues[w].leaves, packed, memory_order_release);
    }
}

static int32_t take(queue *from, bool own)
{
    uint64_t packed = atomic_load_explicit(&from->leaves, memory_order_relaxed);
    for (;;) {
        const int32_t first = (int32_t)(packed & INT32_MAX);
        const int32_t end = (int32_t)(packed >> 32 & INT32_MAX);
        if (first == end || (!own && (packed & KEPT)))
            return NO_TASK;
        const uint64_t rest = own ? packed + 1 : packed - ONE_OFF_THE_END;
        if (atomic_compare_exchange_weak(&from->leaves, &packed, rest))
            return own ? first : end - 1;
    }
}

int32_t hpgc_job_claim(queue *queues, int workers, int worker)
{
    int32_t task = take(&queues[worker], true);
    for (int distance = 1; task == NO_TASK && distance < workers; distance++) {
        if (worker - distance >= 0)
            task = take(&queues[worker - distance], false);
        if (task == NO_TASK && worker + distance < workers)
            task = take(&queues[worker + distance], false);
    }
    return task;
}

int32_t hpgc_job_follow(const job *running, int32_t task)
{
    if (!running->links || running->links[task].parent == NO_TASK)
        return NO_TASK;
    const int32_t parent = running->links[task].parent;
    task_link *link = &running->links[parent];
    if (atomic_fetch_add(&link->ended, 1) + 1 < link->children)
        return NO_TASK;
    atomic_store_explicit(&link->ended, 0, memory_order_relaxed);
    return parent;
}
