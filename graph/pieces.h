/* A parallel pass over an array, in pieces that fit the cache, with sums that never vary. */
#ifndef HPGC_GRAPH_PIECES_H
#define HPGC_GRAPH_PIECES_H

#include "kernels/geometry.h"
#include "kernels/strips.h"
#include "runtime/run.h"

typedef struct piece_sums {
    amount cost;
    total deficit;
    int64_t count;
} piece_sums;

INLINE void add_piece_sums(piece_sums *sums, piece_sums term)
{
    add_amount(&sums->cost, term.cost);
    sums->deficit += term.deficit;
    sums->count += term.count;
}

/* Adds to `sums`. The piece's rows are strips, and it starts on a tile: see SOLVER_ALIGNMENT. */
typedef void piece_function(void *context, const box *piece, piece_sums *sums);

/* The order of additions depends on `size` alone, not on the workers. `sums` may be NULL. */
hpgc_status hpgc_for_pieces(run *call, const char *name, const int64_t size[AXES],
                            piece_function *visit, void *context, piece_sums *sums);

/* Raises `peak` to `value` if that is greater. */
INLINE void raise_peak(_Atomic uint64_t *peak, uint64_t value)
{
    uint64_t seen = *peak;
    while (seen < value && !atomic_compare_exchange_weak(peak, &seen, value)) {
    }
}

#endif
