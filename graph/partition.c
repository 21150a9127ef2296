/*
 * The tree schedulers take a general graph's blocks to be runs of nodes, and merge neighbouring
 * runs. This file renumbers the nodes so that those runs are compact patches of the graph.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "graph/network_problem.h"
#include "runtime/status.h"

/* Sorts the nodes by the caller's blocks, keeping their order within each. */
static hpgc_status sort_by_blocks(network_problem *self, run *call)
{
    problem *base = &self->base;
    int32_t *place = self->place;
    int64_t parts = 1;
    numbers blocks;
    FOR_EACH_STRIP (nodes, base->shape.size) {
        read_numbers(base->strips, false, &self->blocks, nodes, &blocks);
        for (int i = 0; i < nodes.length; i++) {
            if (blocks.whole[i] < 0 || blocks.whole[i] >= base->nodes)
                return FAIL(HPGC_INVALID,
                            "node %" PRId64 " is in block %" PRId64
                            ", but blocks go from 0 to %" PRId64,
                            nodes.at[X] + i, blocks.whole[i], base->nodes - 1);
            place[nodes.at[X] + i] = (int32_t)blocks.whole[i];
            parts = greater(parts, blocks.whole[i] + 1);
        }
    }
    TRY(ALLOCATE(call->account, parts + 2, self->starts));
    int64_t *next = self->starts + 1; /* where each block's next node goes: at last, its end */
    for (int64_t v = 0; v < base->nodes; v++)
        next[place[v] + 1]++;
    for (int64_t part = 1; part < parts; part++)
        next[part] += next[part - 1];
    for (int64_t v = 0; v < base->nodes; v++)
        place[v] = (int32_t)next[place[v]]++;
    base->shape.parts = parts;
    base->shape.starts = self->starts;
    return HPGC_OK;
}

/* Whether the caller's order will do: few of a sample of edges span much of it. */
static bool is_local(const network_problem *self)
{
    enum { SAMPLES = 64, SAMPLE_LENGTH = 64, FAR = 32, FEW = 20 };
    int64_t tails[SAMPLE_LENGTH], heads[SAMPLE_LENGTH], seen = 0, far = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        span edges = {{share(self->edges[X], sample, SAMPLES), 0, 0}};
        edges.length = lesser(SAMPLE_LENGTH, self->edges[X] - edges.at[X]);
        hpgc_read_ends(self, edges, tails, heads);
        for (int i = 0; i < edges.length; i++)
            far += llabs(tails[i] - heads[i]) > self->base.nodes / FAR;
        seen += edges.length;
    }
    return far <= seen / FEW;
}

typedef struct adjacency {
    int32_t *first; /* for each node, and one more */
    int32_t *neighbours;
    int32_t *waiting, *seeds;
} adjacency;

static void lay_out(adjacency *lists, const problem *base, arena *block)
{
    CARVE(block, base->nodes + 1, lists->first);
    CARVE(block, base->shape.arcs, lists->neighbours);
    CARVE(block, base->nodes + 1, lists->waiting);
    CARVE(block, base->nodes, lists->seeds);
}

/* For each batch and node: how many neighbours it has, then where the next one goes. */
typedef struct listing {
    const network_problem *self;
    int32_t *neighbours, *cursors[MOST_BATCHES];
} listing;

static void count_neighbours(void *context, int batch, span edges)
{
    const listing *shared = context;
    int32_t *counts = shared->cursors[batch];
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
    hpgc_read_ends(shared->self, edges, tails, heads);
    for (int i = 0; i < edges.length; i++) {
        counts[tails[i]]++;
        counts[heads[i]]++;
    }
}

static void place_neighbours(void *context, int batch, span edges)
{
    const listing *shared = context;
    int32_t *next = shared->cursors[batch], *neighbours = shared->neighbours;
    int64_t tails[STRIP_LENGTH], heads[STRIP_LENGTH];
    hpgc_read_ends(shared->self, edges, tails, heads);
    for (int i = 0; i < edges.length; i++) {
        neighbours[next[tails[i]]++] = (int32_t)heads[i];
        neighbours[next[heads[i]]++] = (int32_t)tails[i];
    }
}

/* Batch 0's cursors stop at the end of each list, which is where the next one starts. */
static hpgc_status list_neighbours(const network_problem *self, run *call, const adjacency *lists)
{
    const int batches = batches_for(call);
    listing shared = {self, lists->neighbours, {lists->first + 1, lists->waiting, lists->seeds}};
    TRY(hpgc_for_edge_batches(self, call, "partition", count_neighbours, &shared));
    for (int32_t v = 0, next = 0; v < self->base.nodes; v++)
        for (int batch = batches - 1; batch >= 0; batch--) {
            next += shared.cursors[batch][v];
            shared.cursors[batch][v] = next - shared.cursors[batch][v];
        }
    return hpgc_for_edge_batches(self, call, "partition", place_neighbours, &shared);
}

/* A node with no place yet holds UNSEEN, less the bits for being queued now and a seed ever. */
enum { UNSEEN = -1, QUEUED = 1, SEEDED = 2 };

typedef struct growth {
    adjacency lists;
    int32_t *place;
    int32_t placed, seeds_taken, seeds_left, untouched;
} growth;

/* The oldest node left over at the rim of a block, or else the first of another component. */
static int32_t next_seed(growth *self)
{
    while (self->seeds_taken < self->seeds_left) {
        const int32_t seed = self->lists.seeds[self->seeds_taken++];
        if (self->place[seed] < 0)
            return seed;
    }
    while (self->place[self->untouched] >= 0)
        self->untouched++;
    return self->untouched;
}

/* Places nodes breadth first from a seed, until `end` are placed or no more can be reached. */
static void grow_ball(growth *self, int32_t end)
{
    enum { AHEAD = 8 };
    const adjacency *lists = &self->lists;
    int32_t *place = self->place, *waiting = lists->waiting, taken = 0, queued = 1;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a measuring arena gives NULL */
    waiting[0] = next_seed(self);
    for (; taken < queued && self->placed < end; taken++) {
        const int32_t v = waiting[taken];
        __builtin_prefetch(&lists->first[waiting[lesser(taken + 2 * AHEAD, queued - 1)]]);
        __builtin_prefetch(
            &lists->neighbours[lists->first[waiting[lesser(taken + AHEAD, queued - 1)]]]);
        place[v] = self->placed++;
        for (int32_t a = lists->first[v]; a < lists->first[v + 1]; a++) {
            const int32_t w = waiting[queued] = lists->neighbours[a];
            const int32_t fresh = (place[w] < 0) & place[w] & QUEUED;
            place[w] -= fresh;
            queued += fresh;
        }
    }
    for (; taken < queued; taken++) {
        const int32_t v = waiting[taken];
        if (place[v] & SEEDED)
            lists->seeds[self->seeds_left++] = v;
        place[v] = UNSEEN & ~SEEDED;
    }
}

/* Each block is a ball grown from the rim of earlier ones, so the blocks spread like a wave. */
static hpgc_status grow_blocks(network_problem *self, run *call, const adjacency *lists)
{
    const int64_t nodes = self->base.nodes;
    const int64_t block = block_side(&call->options, 0);
    growth wave = {*lists, self->place};
    for (int64_t v = 0; v < nodes; v++)
        self->place[v] = UNSEEN;
    while (wave.placed < nodes) {
        const int32_t end = (int32_t)lesser((wave.placed / block + 1) * block, nodes);
        while (wave.placed < end)
            grow_ball(&wave, end);
        TRY(hpgc_run_poll(call));
    }
    return HPGC_OK;
}

static hpgc_status find_blocks(network_problem *self, run *call)
{
    adjacency lists;
    arena block = {0};
    lay_out(&lists, &self->base, &block);
    TRY(ALLOCATE(call->account, block.bytes, block.base));
    lay_out(&lists, &self->base, &(arena){block.base});
    hpgc_status status = list_neighbours(self, call, &lists);
    if (status == HPGC_OK)
        status = grow_blocks(self, call, &lists);
    hpgc_release(block.base);
    return status;
}

hpgc_status hpgc_partition(network_problem *self, run *call)
{
    problem *base = &self->base;
    const bool numberable = greater(base->nodes, base->shape.arcs) < INT32_MAX;
    if (self->has_blocks && base->nodes >= INT32_MAX)
        return FAIL(HPGC_TOO_LARGE, "blocks can be given for under 2^31 nodes only");
    const int64_t block = block_side(&call->options, 0);
    if (base->shape.scheduler == HPGC_SCHEDULER_SERIAL ||
        (!self->has_blocks && (!numberable || base->nodes <= block || is_local(self))))
        return HPGC_OK;

    TRY(ALLOCATE(call->account, base->nodes, self->place));
    TRY(self->has_blocks ? sort_by_blocks(self, call) : find_blocks(self, call));
    base->shape.place = self->place;
    if (!base->kept)
        return HPGC_OK;
    TRY(ALLOCATE(call->account, base->nodes, self->original));
    for (int32_t v = 0; v < base->nodes; v++)
        self->original[self->place[v]] = v;
    base->shape.original = self->original;
    return HPGC_OK;
}
