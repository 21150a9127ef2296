#include "formats/terms.h"

#include <inttypes.h>

#include "runtime/status.h"

enum { MOST_UNMENTIONED_NODES = 1 << 24 };

hpgc_status hpgc_check_node_count(uint64_t nodes, uint64_t mentions)
{
    if (nodes > MOST_UNMENTIONED_NODES && nodes - MOST_UNMENTIONED_NODES > mentions)
        return FAIL(HPGC_TOO_LARGE,
                    "%" PRIu64 " nodes are too many for arcs that reach at most %" PRIu64, nodes,
                    mentions);
    return HPGC_OK;
}

hpgc_status hpgc_terms_allocate(node_terms *terms, memory *account, bool real, int64_t nodes)
{
    terms->real = real;
    TRY(ALLOCATE(account, nodes, terms->values[0]));
    return ALLOCATE(account, nodes, terms->values[1]);
}

hpgc_status hpgc_terms_add(node_terms *terms, int which, int64_t node, number value)
{
    number *sum = &terms->values[which][node];
    if (!add_numbers(terms->real, *sum, value, sum))
        return FAIL(HPGC_OVERFLOW, "a node's terminal capacities add up to more than 64 bits hold");
    return HPGC_OK;
}
