#include <inttypes.h>

#include "formats/dimacs.h"
#include "runtime/number.h"
#include "runtime/status.h"

enum { SOURCE = 1, SINK = 2, FIRST_NODE = 3 };

/* With no stream, arcs are only counted. */
typedef struct listing {
    FILE *stream;
    bool real;
    int64_t arcs;
    double offset;
} listing;

static void list_arc(listing *self, int64_t tail, int64_t head, number capacity)
{
    const double value = value_of(self->real, capacity);
    self->arcs += value != 0;
    if (value == 0 || !self->stream)
        return;
    if (self->real || isinf(value))
        fprintf(self->stream, "a %" PRId64 " %" PRId64 " %.17g\n", tail, head, value);
    else
        fprintf(self->stream, "a %" PRId64 " %" PRId64 " %" PRId64 "\n", tail, head,
                capacity.whole);
}

static hpgc_status list_arcs(listing *self, const hpgc_network *network)
{
    const bool real = self->real;
    for (int64_t v = 0; v < network->nodes; v++) {
        number source = number_at(real, &network->source, v),
               sink = number_at(real, &network->sink, v);
        const number least = is_less(real, source, sink) ? source : sink;
        if (value_of(real, least) < 0) {
            if (!subtract_numbers(real, source, least, &source) ||
                !subtract_numbers(real, sink, least, &sink))
                return FAIL(HPGC_OVERFLOW,
                            "the terminal capacities of node %" PRId64 " are too far apart", v);
            self->offset -= value_of(real, least);
        }
        list_arc(self, SOURCE, FIRST_NODE + v, source);
        list_arc(self, FIRST_NODE + v, SINK, sink);
    }
    for (int64_t e = 0; e < network->edges; e++) {
        const int64_t tail = FIRST_NODE + number_at(false, &network->tails, e).whole;
        const int64_t head = FIRST_NODE + number_at(false, &network->heads, e).whole;
        list_arc(self, tail, head, number_at(real, &network->forth, e));
        list_arc(self, head, tail, number_at(real, &network->back, e));
    }
    return HPGC_OK;
}

hpgc_status hpgc_write_dimacs(FILE *stream, const void *content)
{
    const network_file *file = content;
    listing counted = {NULL, file->real};
    TRY(list_arcs(&counted, file->network));
    *file->offset = counted.offset;
    if (counted.offset != 0)
        fprintf(
            stream,
            "c every cut costs %.17g more than in the original, which had negative capacities\n",
            counted.offset);
    fprintf(stream, "p max %" PRId64 " %" PRId64 "\nn %d s\nn %d t\n", file->network->nodes + 2,
            counted.arcs, SOURCE, SINK);
    return list_arcs(&(listing){stream, file->real}, file->network);
}
