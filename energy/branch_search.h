/* The state of a search, which branch.c sets up and branch_search.c works on. */
#ifndef HPGC_ENERGY_BRANCH_SEARCH_H
#define HPGC_ENERGY_BRANCH_SEARCH_H

#include "energy/branch_cut.h"
#include "runtime/beacon.h"

enum {
    STACK = HPGC_MAX_DEPTH * HPGC_MAX_CHILDREN,
    DIVE_GAP = 64, /* the fewest bounds between dives */
};

typedef struct candidate {
    hpgc_branch branch;
    int64_t floor;
    int32_t depth; /* -1 for the guess */
    bool bounded;
} candidate;

typedef struct searcher {
    alignas(CACHE_LINE) run own; /* its cuts run in this */
    struct tree_search *shared;
    int worker;
    bounder bounds;
    candidate *stack;
    int64_t stacked, bounded, cuts;
    int64_t next_dive; /* when it has bounded this many */
} searcher;

typedef struct tree_search {
    beacon news; /* for idle workers */
    run *call;
    const hpgc_tree *tree;
    double deadline;
    searcher *team;
    int size;
    atomic_bool halted, has_mask;

    pthread_mutex_t lock; /* for all that follows */
    candidate *heap;
    int64_t waiting, room;
    int busy;
    candidate best;
    uint8_t *labels;
    int64_t covered;
    const char *fault; /* of the tree */
} tree_search;

/* The progress callback of a searcher's own run, whose context is the searcher. */
hpgc_progress_callback hpgc_search_halts;

/* Searches from the root until the end, the deadline, or a solver gives up. */
hpgc_status hpgc_run_search(tree_search *self);

#endif
