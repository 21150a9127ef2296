/* What every method shares: the field, the labelling so far, and the means to make moves. */
#ifndef HPGC_ENERGY_OPTIMISER_H
#define HPGC_ENERGY_OPTIMISER_H

#include "energy/field.h"

/* A labelling with each node's unary cost. */
typedef struct assignment {
    int32_t *labels;
    char *costs;
} assignment;

/* The duals that expansions start from, in planes with one for each edge: see moves.c. */
typedef struct kept_flows {
    int count;
    int16_t *held; /* and after it the planes of `count` labels */
    bool *known;   /* whether each of those has been written */
    const int16_t *latest;
} kept_flows;

/* Told of each cut, for profiles. */
typedef struct move_watcher {
    struct census *counts; /* or NULL */
    hpgc_status (*after_cut)(void *context, int cycle, int label, const hpgc_cut *cut);
    void *context;
} move_watcher;

/* What decides which methods apply. All are false where labels have costs. */
typedef struct field_traits {
    bool submodular;    /* V(a, b) + V(a + 1, b + 1) <= V(a + 1, b) + V(a, b + 1) on every edge */
    bool convex;        /* that, V depends on a - b alone, and the unaries are convex */
    bool metric;        /* every expansion is submodular */
    bool semimetric;    /* every swap is */
    double layer_edges; /* in Ishikawa's graph */
} field_traits;

hpgc_status hpgc_traits_of(const field *costs, field_traits *traits);

/* What the graph of a move is built in: see moves_graph.c. */
typedef struct move_planes {
    char *block, *excess, *arcs, *edge_excess[2];
    int64_t *links[2];
    uint8_t *taken;
} move_planes;

typedef struct optimiser {
    field costs;
    field_traits traits;
    run *call;
    hpgc_search search;
    const move_watcher *watcher; /* or NULL */
    hpgc_labelling result;
    bool started; /* `now` is the caller's labelling or the previous frame's, not just zeros */

    char *assignments; /* the block that these lie in */
    assignment now, spare[3];
    scalar energy; /* of `now`; under expansion and swap, only between cycles */
    scalar bound;  /* no labelling costs less */
    kept_flows *flows;

    move_planes on_grid, listed;
    solver *solver; /* or NULL: the latest move's, for the next */
    bool calm;      /* that move had little to do, so the next probably has too */
} optimiser;

/* Loads the model and the starting labelling. Close it whether or not this succeeds. */
hpgc_status hpgc_optimiser_open(optimiser *self, const hpgc_model *model, const hpgc_search *asked,
                                run *call);
void hpgc_optimiser_close(optimiser *self);

/* Runs the search's method, once `flows` is set. Leaves the bound and the gap in `result`. */
hpgc_status hpgc_optimise(optimiser *self);

typedef hpgc_status method_function(optimiser *self);
method_function hpgc_expand, hpgc_swap, hpgc_descend, hpgc_ishikawa, hpgc_icm, hpgc_exhaust,
    hpgc_pyramid, hpgc_pass_messages;

/* Whether dynamic programming finds the minimum: the edges that have weight form a forest. */
hpgc_status hpgc_suits_dp(const field *costs, bool *suits);

/* Each node keeps its label in `keep`, or takes that in `take`. */
typedef struct move {
    assignment keep;
    choice take;
    const char *take_costs;
    int label;    /* that is expanded; -1 for other moves */
    bool trusted; /* its cut can only lower the energy, so that need not be checked */
} move;

/* Finds the best move, and makes it if it lowers the energy. */
hpgc_status hpgc_try_move(optimiser *self, const move *offer, bool *improved);

hpgc_status hpgc_expand_once(optimiser *self, int label, bool *improved);

/*
 * Makes a candidate, one of the spares, the labelling if it costs less. Looks up its costs if
 * asked.
 */
hpgc_status hpgc_try_labelling(optimiser *self, assignment *candidate, bool look_up,
                               bool *improved);

/* Brings the costs and the energy up to date with `now.labels`. */
hpgc_status hpgc_refresh(optimiser *self);

/* Counts a cycle, and tells the caller of it. */
void hpgc_end_cycle(optimiser *self);

INLINE bool has_cycles_left(const optimiser *self)
{
    return !self->search.cycles || self->result.cycles < self->search.cycles;
}

/* Fuses `other`, a spare whose labels are set, into the labelling. */
hpgc_status hpgc_fuse_into(optimiser *self, assignment *other);

/* Cuts a problem for a method, with the run's watcher. */
hpgc_status hpgc_cut_for(optimiser *self, problem *graph, int label, uint8_t *sides,
                         int64_t *taken);

/* Runs a search within a run that has begun, for those who watch it. */
hpgc_status hpgc_label_watched(const hpgc_model *model, const hpgc_search *search, run *call,
                               const move_watcher *watcher, hpgc_labelling *result);

/* The same as a step of a longer call, in the memory that it has left. `labeller` may be NULL. */
hpgc_status hpgc_label_within(run *call, hpgc_labeller *labeller, const hpgc_model *model,
                              const hpgc_search *search, int32_t *labels, hpgc_labelling *result);

/* In bytes, given a field from hpgc_field_shape. */
double hpgc_least_for_search(const field *shape, hpgc_method method);

#endif
