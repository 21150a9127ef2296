/* Minimum cuts of grids that are spread over MPI ranks. A library of its own: link hpgc::mpi. */
#ifndef HPGC_MPI_H
#define HPGC_MPI_H

#include <mpi.h>

#include <hpgc/grid.h>

HPGC_BEGIN_DECLS

/*
 * Sets the arrays of `slices` to those of `count` slices of the slab from its slice `first` on.
 * They must last until the next call, and be the same each time. It is called on the calling
 * thread, and must make no collective call. Any status but HPGC_OK ends the cut on every rank.
 */
typedef hpgc_status hpgc_slice_reader(void *context, int64_t first, int64_t count,
                                      hpgc_grid *slices);

/*
 * One rank's part of a grid that is cut along the first axis of its shape. The parts lie in the
 * order of the ranks, and each may have any count of slices, 0 included. Arcs that lead to another
 * part belong to the part of their tail, like any other.
 */
typedef struct hpgc_slab {
    hpgc_grid grid; /* with no mask, periodic axis or offsets */
    /* Optional, in place of the grid's arrays. Then only a few slices are held at a time. */
    hpgc_slice_reader *read;
    void *context;
} hpgc_slab;

typedef struct hpgc_exchanges {
    int64_t rounds; /* of exchanges between neighbours */
    int64_t bytes;  /* sent in them, by all ranks together */
} hpgc_exchanges;

/*
 * Collective. Gives each rank the labels that hpgc_cut_grid would give its slices, and the same
 * `cut`, in which `threads` and `peak_bytes` are the greatest of any rank. The outputs may be NULL.
 * If any rank fails, all return its status and its message.
 *
 * MPI must have been started with MPI_THREAD_FUNNELED or more. The scheduler is always the sweep,
 * and every rank must have the same `verify`. By default ranks that share CPUs share them out.
 */
HPGC_API hpgc_status hpgc_mpi_cut(MPI_Comm ranks, const hpgc_slab *slab,
                                  const hpgc_options *options, uint8_t *labels, hpgc_cut *cut,
                                  hpgc_exchanges *traffic);

HPGC_END_DECLS

#endif
