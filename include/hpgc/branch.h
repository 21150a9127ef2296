/*
 * Branch-and-mincut (Lempitsky, Blake and Rother 2008): the global minimum, over a mask x and a
 * hypothesis w, of
 *
 *     E(x, w) = C(w) + sum F_p(w) x_p + sum B_p(w) (1 - x_p) + sum P_pq(w) |x_p - x_q|
 *
 * The caller supplies a tree of sets of hypotheses, and for any set each term's least value in it.
 * All terms are integers. Of equal energies the lowest hypothesis wins, with its smallest mask.
 * Bounds and estimates need only hold for the sets that have the winner.
 */
#ifndef HPGC_BRANCH_H
#define HPGC_BRANCH_H

#include <hpgc/grid.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_CHILDREN 16
#define HPGC_MAX_DEPTH    1024
#define HPGC_MAX_PAIRWISE (1 << 24)

/* A set of hypotheses. It is a leaf if there is one. */
typedef struct hpgc_branch {
    int64_t first;  /* the lowest index in the set, whose indices need not be consecutive */
    int64_t count;  /* the counts of a branch's children add up to its own */
    int64_t own[4]; /* the caller's */
} hpgc_branch;

/*
 * A lower bound on a set's energies for every mask, which for a leaf is its energy. Each worker has
 * one, and its arrays hold what that worker's last call left: at first zeros, and the tree's arcs.
 */
typedef struct hpgc_bound {
    int64_t constant; /* C + sum B, within +-2^61 */
    int32_t *costs;   /* F - B for each pixel, in C order */
    int32_t *arcs;    /* P, laid out as the tree's; NULL unless they vary */
    /* All pixels. Narrow it to save time, if no cost outside has changed since that call. */
    int64_t first, end;
    void *scratch;
} hpgc_bound;

/* Zero is the default of every field from `arcs_vary` on. */
typedef struct hpgc_tree {
    hpgc_lattice lattice;
    hpgc_branch root;
    void *context;
    /* Writes from 2 to HPGC_MAX_CHILDREN children and returns their count; 0 fails the search. */
    int (*split)(void *context, const hpgc_branch *parent, hpgc_branch *children);
    /* Returning false fails the search. */
    bool (*bound)(void *context, const hpgc_branch *branch, hpgc_bound *terms);
    /*
     * P, from 0 to HPGC_MAX_PAIRWISE, with shape (neighbours / 2, [Z,] Y, X): for the second half
     * of the directions, the edge from each pixel. Those that leave are ignored. NULL means zeros.
     */
    const int32_t *arcs;

    bool arcs_vary;
    /* Optional: a quick lower bound. If it rules a branch out, `bound` is not called. */
    int64_t (*estimate)(void *context, const hpgc_branch *branch);
    const hpgc_branch *guess; /* optional: a leaf that is likely to be good */
    size_t scratch_bytes;     /* for each worker */
    /* The functions may run on all workers at once. Otherwise the calling thread runs them. */
    bool concurrent;
    double time_limit; /* in seconds; the search always goes on until it has one mask */
    int64_t queue;     /* branches that may wait (2^18); past that the search is depth-first */
} hpgc_tree;

typedef struct hpgc_searched {
    hpgc_branch best; /* a leaf; its count is 0 if the search was cancelled before it had one */
    int64_t energy;
    int64_t gap;        /* no energy is lower by more than this */
    bool exact;         /* the search ran to its end */
    int64_t hypotheses; /* tried or ruled out */
    int64_t bounds;     /* calls of `bound`; this and `cuts` vary from run to run */
    int64_t cuts;       /* begun, whether finished or abandoned */
    int threads;
    size_t peak_bytes;
} hpgc_searched;

/*
 * `labels` gets a byte for each pixel. Unlike other calls, one that is CANCELLED writes `result`
 * too, and the labels if it has any. `result` may be NULL.
 */
HPGC_API hpgc_status hpgc_branch_and_mincut(const hpgc_tree *tree, const hpgc_options *options,
                                            uint8_t *labels, hpgc_searched *result);

HPGC_END_DECLS

#endif
