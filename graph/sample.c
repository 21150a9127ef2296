#include "graph/sample.h"

#include <math.h>

span hpgc_row_to_sample(const int64_t size[AXES], int index)
{
    enum { SAMPLES = 16, SAMPLE_LENGTH = 256 };
    const int64_t count = size[X] * size[Y] * size[Z];
    const int64_t samples = lesser(SAMPLES, divide_up(count, SAMPLE_LENGTH));
    if (index >= samples)
        return (span){{0}};
    span row = span_of_node(size, share(count, 2 * index + 1, 2 * samples));
    row.length = lesser(SAMPLE_LENGTH, size[X]);
    row.at[X] = lesser(row.at[X], size[X] - row.length);
    return row;
}

static bool has_fraction(double value)
{
    return fabs(value) < 0x1p52 && (double)(int64_t)value != value;
}

static int raise_fraction_bits(int bits, const double *values, int length)
{
    for (int i = 0; i < length && bits <= MOST_FRACTION_BITS; i++)
        while (bits <= MOST_FRACTION_BITS && has_fraction(values[i] * (1 << bits)))
            bits++;
    return bits;
}

void hpgc_sample_strip(const strip_kernel *strips, strip capacities, bool arcs,
                       capacity_sample *seen)
{
    if (!arcs && seen->fraction_bits > MOST_FRACTION_BITS)
        return;
    double values[STRIP_LENGTH];
    strips->reals(&capacities, values);
    for (int i = 0; arcs && i < capacities.length; i++)
        if (values[i] > seen->greatest_arc && isfinite(values[i]))
            seen->greatest_arc = values[i];
    seen->fraction_bits = raise_fraction_bits((int)seen->fraction_bits, values, capacities.length);
}

void hpgc_sample_plane(const strip_kernel *strips, const plane *capacities,
                       const int64_t size[AXES], bool arcs, capacity_sample *seen)
{
    span row;
    for (int i = 0; (row = hpgc_row_to_sample(size, i)).length; i++)
        hpgc_sample_strip(strips, strip_of(capacities, row), arcs, seen);
}
