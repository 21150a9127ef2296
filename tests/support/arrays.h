/* Models as the arrays that hpgc takes, in scratch memory. */
#ifndef HPGC_TESTS_ARRAYS_H
#define HPGC_TESTS_ARRAYS_H

#include "tests/support/model.h"

typedef enum packing {
    PLAIN,  /* C order; int32 if that holds the values, else the model's type */
    VARIED, /* any type that holds them, in any order of axes, reversed, stepped or unaligned */
} packing;

/* `type` is a model's. */
hpgc_array pack(const cost *values, int dimensions, const int64_t *shape, hpgc_type type,
                packing how);

hpgc_grid grid_of(const model *graph, packing how);
hpgc_network network_of(const model *graph, packing how);

/* An integer capacity as hpgc takes it. */
int64_t whole_of(cost value);

/* Cut once, and check everything against `right`. */
hpgc_cut expect_grid_cut(const model *graph, const answer *right, const hpgc_grid *grid,
                         hpgc_options options);
hpgc_cut expect_network_cut(const model *graph, const answer *right, const hpgc_network *network,
                            hpgc_options options);

#endif
