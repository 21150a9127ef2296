/* Finds out whether a network is a grid numbered in C order, and if so makes it one. */
#ifndef HPGC_GRAPH_RECOGNISE_H
#define HPGC_GRAPH_RECOGNISE_H

#include "graph/grid_problem.h"
#include "graph/network_problem.h"

/* A network, and the grid that may stand in for it. It points into itself, so it must not move. */
typedef struct recognition {
    network_problem network;
    grid_problem grid;
    column planes;   /* one after another */
    problem *chosen; /* one of the two */
} recognition;

/* Checks a network and chooses its problem. Release `self` whether or not this succeeds. */
hpgc_status hpgc_recognise(recognition *self, const hpgc_network *network, bool may_be_grid,
                           run *call);
void hpgc_recognition_release(recognition *self);

#endif
