/*
 * A model, checked and copied into one type of cost: the narrowest in which no move can overflow.
 * Infinite costs become one so high that any labelling with it costs more than any without.
 */
#ifndef HPGC_ENERGY_FIELD_H
#define HPGC_ENERGY_FIELD_H

#include <hpgc/label.h>

#include "graph/grid_problem.h"
#include "kernels/moves.h"

/*
 * Exact for every int64, so that the methods that work node by node need only one kind of number.
 */
typedef long double scalar;

typedef struct field {
    const hpgc_model *model;
    run *call;
    const move_kernel *kernel;
    bool real;
    double rounding; /* the relative error that the caller's reals may have; 0 for integers */
    size_t cost_bytes;
    int labels;

    int dimensions;     /* of the caller's arrays of nodes: 1 for a general graph */
    int64_t size[AXES]; /* and their shape */
    int64_t nodes;
    int64_t edges;    /* for a grid, numbered as in grid_problem.h */
    int neighbours;   /* 0 if the edges are listed */
    int64_t *ends[2]; /* of listed edges */

    char
        *unaries; /* a plane for each label; or for one, if they come from the callback as needed */
    bool all_unaries;
    char *filled; /* what the callback fills */
    char *weights, *table, *label_costs;
    smoothness rule;
    number infinity[2]; /* what stands for it among the unaries, and in the table */
    double edge_most;   /* no pairwise term is greater in magnitude */
    double node_most;   /* nor is any sum of a move's terms at one node */
    double finite_most; /* an energy above this has an infinite term */
} field;

/* Release the field whether or not this succeeds. */
hpgc_status hpgc_field_load(field *self, const hpgc_model *model, bool all_unaries, run *call);
void hpgc_field_release(field *self);

/* Checks a model's counts and arrays, but not their values, and sets the field's shape. */
hpgc_status hpgc_field_shape(field *self, const hpgc_model *model);

/* Valid until the next call, unless the field has all its unaries. */
hpgc_status hpgc_unary_plane(field *self, int label, const char **costs);

/* Checks and copies the caller's labelling. */
hpgc_status hpgc_read_labelling(const field *self, const hpgc_array *given, int32_t *labels);

/* Each node's unary cost under a labelling. */
hpgc_status hpgc_look_up_costs(field *self, const int32_t *labels, char *costs);

/* The energy of a labelling with those costs. */
hpgc_status hpgc_evaluate(const field *self, const int32_t *labels, const char *costs,
                          scalar *energy);
hpgc_energy hpgc_public_energy(const field *self, scalar energy);

/* False for an edge that would leave a grid. */
bool hpgc_edge_ends(const field *self, int64_t edge, int64_t ends[2]);

/* The size of the array that hpgc_for_edge_runs takes pieces of. */
void hpgc_edge_space(const field *self, int64_t size[AXES]);

/* A labelling, or the same label everywhere: then `labels` is one strip of it. */
typedef struct choice {
    const int32_t *labels;
    bool uniform;
} choice;

INLINE const int32_t *labels_at(choice from, int64_t node)
{
    return from.labels + (from.uniform ? 0 : node);
}

/* Where a run of edges lies. */
typedef struct edge_places {
    int64_t ends[2]; /* its first tail and head in a grid's planes; if listed, its first edge */
    int direction;   /* in a grid */
    arc_row row;
} edge_places;

typedef void edge_run_function(void *context, const edge_run *edges, const edge_places *at,
                               piece_sums *sums);

/* Visits a piece's edges in runs, with the labels that their ends keep and take. */
void hpgc_for_edge_runs(const field *self, const box *piece, choice keep, choice take,
                        edge_run_function *visit, void *context, piece_sums *sums);

INLINE char *cost_at(const field *self, const char *costs, int64_t i)
{
    return (char *)costs + (size_t)i * self->cost_bytes;
}

INLINE scalar scalar_at(const field *self, const char *costs, int64_t i)
{
    const char *at = cost_at(self, costs, i);
    return self->real ? (scalar)real_at(at, HPGC_FLOAT64)
                      : (scalar)integer_at(at, self->kernel->type);
}

INLINE double double_at(const field *self, const char *costs, int64_t i)
{
    const char *at = cost_at(self, costs, i);
    return self->cost_bytes == sizeof(int32_t) ? (double)integer_at(at, HPGC_INT32)
           : self->real                        ? real_at(at, HPGC_FLOAT64)
                                               : (double)integer_at(at, HPGC_INT64);
}

INLINE int64_t table_entries(const field *self)
{
    return (self->rule.table_step ? self->edges : 1) * self->labels * self->labels;
}

/* Polls now and then, for step `i` of a long loop of short steps. */
INLINE hpgc_status poll_at(const field *self, int64_t i)
{
    return i % 4096 ? HPGC_OK : hpgc_run_poll(self->call);
}

INLINE scalar scalar_of(const field *self, number value)
{
    return self->real ? (scalar)value.real : (scalar)value.whole;
}

INLINE number number_from(const field *self, scalar value)
{
    return self->real ? (number){.real = (double)value} : (number){(int64_t)value};
}

/*
 * c + d - a - b, or 0 if the rounding that the caller's reals may have had explains that. Equal
 * terms cancel first: huge ones stand for infinity, and are not rounded.
 */
INLINE scalar surplus(const field *self, scalar a, scalar b, scalar c, scalar d)
{
    const bool crossed = a == d || b == c;
    const scalar over_a = crossed ? d : c, over_b = crossed ? c : d;
    const scalar sum = (over_a - a) + (over_b - b);
    const scalar size =
        (over_a == a ? 0 : fabsl(over_a) + fabsl(a)) + (over_b == b ? 0 : fabsl(over_b) + fabsl(b));
    return fabsl(sum) > self->rounding * size ? sum : 0;
}

/* For a field that has all its unaries. */
INLINE scalar unary_of(const field *self, int64_t node, int label)
{
    return scalar_at(self, self->unaries, label * self->nodes + node);
}

/* V, without the edge's weight. */
INLINE scalar v_of_edge(const field *self, int64_t edge, int a, int b)
{
    return scalar_at(self, self->table,
                     edge * self->rule.table_step + (int64_t)a * self->labels + b);
}

INLINE scalar pairwise_of(const field *self, int64_t edge, int a, int b)
{
    return scalar_at(self, self->weights, edge) * v_of_edge(self, edge, a, b);
}

#endif
