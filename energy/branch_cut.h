/* One worker's bounds, each cut from the flow that the last one left. */
#ifndef HPGC_ENERGY_BRANCH_CUT_H
#define HPGC_ENERGY_BRANCH_CUT_H

#include "energy/branch.h"
#include "schedulers/solver.h"

typedef struct bounder {
    hpgc_bound terms;
    solver *solver;
    box whole;
    int32_t ceiling;  /* more than any pixel's arcs add up to */
    int32_t *given;   /* the costs that the solver has, cut down to the ceiling */
    int64_t *surplus; /* for each row, the sum of what that took off the negative ones */
    int64_t all_surplus;
    bool searched; /* the solver's paths are those of its excesses, but for shifts */
} bounder;

/* The most that a pixel's arcs add up to, or -1 if one is out of range. */
int64_t hpgc_weigh_arcs(const solver_shape *shape, const int32_t *arcs);

/* The least that one holds. */
double hpgc_bounder_bytes(const run *call, const hpgc_tree *tree, const solver_shape *shape);

/* `call` has the workers that will share each cut. Close it whether or not this succeeds. */
hpgc_status hpgc_bounder_open(bounder *self, run *call, const hpgc_tree *tree,
                              const solver_shape *shape, int32_t ceiling);
void hpgc_bounder_close(bounder *self);

/* Hands `terms` to the solver. */
void hpgc_bounder_load(bounder *self, run *call);

/* What the flow so far proves that every mask costs. */
int64_t hpgc_bounder_floor(const bounder *self);

/* Raises that to the minimum, or until it reaches `enough`. */
hpgc_status hpgc_bounder_cut(bounder *self, run *call, int64_t enough);

/* The mask of a cut that ended below `enough`. */
void hpgc_bounder_read(const bounder *self, uint8_t *labels);

#endif
