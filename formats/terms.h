/* Costs for each node, gathered from a file that lists them in any order, any number of times. */
#ifndef HPGC_FORMATS_TERMS_H
#define HPGC_FORMATS_TERMS_H

#include <hpgc/status.h>

#include "runtime/memory.h"
#include "runtime/number.h"

typedef struct node_terms {
    bool real;
    number *values[2];
} node_terms;

/*
 * Nodes that a file never mentions cost it nothing to declare, so their count is limited: a tiny
 * file must not make a huge graph.
 */
hpgc_status hpgc_check_node_count(uint64_t nodes, uint64_t mentions);

hpgc_status hpgc_terms_allocate(node_terms *terms, memory *account, bool real, int64_t nodes);
hpgc_status hpgc_terms_add(node_terms *terms, int which, int64_t node, number value);

INLINE hpgc_array array_of_numbers(bool real, const number *values)
{
    return (hpgc_array){values, real ? HPGC_FLOAT64 : HPGC_INT64, NULL};
}

#endif
