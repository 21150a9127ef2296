/* Grids with masks, periodic axes or stencils of their own, turned into what hpgc can solve. */
#ifndef HPGC_GRAPH_STENCIL_H
#define HPGC_GRAPH_STENCIL_H

#include "graph/recognise.h"

enum { OWNED_PLANES = 2 + MAX_NEIGHBOURS };

/* A grid or network made ready to solve. It points into itself, so it must not move. */
typedef struct prepared {
    recognition found;
    column
        owned[OWNED_PLANES]; /* copies, where the caller's arrays could not be used as they are */
} prepared;

/* Sets self->found.chosen. Release `self` whether or not this succeeds. */
hpgc_status hpgc_prepare_grid(prepared *self, const hpgc_grid *grid, run *call);
void hpgc_prepared_release(prepared *self);

#endif
