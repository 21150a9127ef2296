/* Small random multi-label models, with their energy worked out apart from the library. */
#ifndef HPGC_TESTS_FIELDS_H
#define HPGC_TESTS_FIELDS_H

#include "tests/support/harness.h"

typedef enum v_kind { POTTS_V, METRIC_V, CONVEX_V, SEMIMETRIC_V, ANY_V, V_KINDS } v_kind;

/* The costs are whole, and the model's are `scale` times them. All of it is scratch memory. */
typedef struct test_field {
    int nodes, edges, labels;
    int64_t *tails, *heads;
    double *weights, *unary, *tables, *label_costs; /* a table for each edge */
    double scale;
    hpgc_model model;
} test_field;

typedef struct field_wish {
    int most_nodes, labels;
    v_kind v;
    bool convex_unaries, label_costs, infinities, integers, grid;
} field_wish;

test_field random_field(field_wish wish);

/* Without the scale. */
double energy_of(const test_field *field, const int32_t *labels);

/* The least energy where each node has its label in `first` or in `second`. */
double best_choice(const test_field *field, const int32_t *first, const int32_t *second);
double least_energy(const test_field *field);

#endif
