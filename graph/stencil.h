/* Grids with masks, periodic axes or stencils of their own, turned into what hpgc can solve. */
#ifndef HPGC_GRAPH_STENCIL_H
#define HPGC_GRAPH_STENCIL_H

#include "graph/recognise.h"

enum { LIST_COLUMNS = 4 };

/* A grid or network made ready to solve. It points into itself, so it must not move. */
typedef struct prepared {
    recognition found;
    uint8_t *kept;                           /* the mask, if there is one */
    plane mask;                              /* a view of it */
    column terminals[2], list[LIST_COLUMNS]; /* a network, if no standard stencil fits */
} prepared;

/* Sets self->found.chosen. Release `self` whether or not this succeeds. */
hpgc_status hpgc_prepare_grid(prepared *self, const hpgc_grid *grid, run *call);
void hpgc_prepared_release(prepared *self);

#endif
