/*
 * Bundles of an array's lines are copied to [position][lane], convolved there and copied back.
 * Lines that lie side by side load as they are, and rows are transposed in registers.
 */
#include "kernels/envelope.h"

#include "kernels/envelope_lanes.h"

/* The first `count` lanes, with infinity in the others. */
INLINE reals load_some(const real *from, int count)
{
    reals values = splat_real(INFINITY);
#if VECTOR_BITS == 512
    values = NATIVE_REAL(mask_loadu)(values, (1U << count) - 1, from);
#else
    if (count == LANES)
        memcpy(&values, from, sizeof values);
    else
        memcpy(&values, from, count * sizeof *from);
#endif
    return values;
}

INLINE void store_some(real *to, reals values, int count)
{
#if VECTOR_BITS == 512
    NATIVE_REAL(mask_storeu)(to, (1U << count) - 1, values);
#else
    if (count == LANES)
        memcpy(to, &values, sizeof values);
    else
        memcpy(to, &values, count * sizeof *to);
#endif
}

/* Each round interleaves the first half of the rows with the second. */
INLINE void transpose(reals *rows)
{
    const vector first = (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES;
    UNROLLED
    for (int round = 1; round < LANES; round *= 2) {
        vector mixed[LANES];
        UNROLLED
        for (int i = 0; i < LANES; i++)
            mixed[i] = shuffled((vector)rows[i / 2], (vector)rows[(i + LANES) / 2],
                                first + i % 2 * (LANES / 2));
        UNROLLED
        for (int i = 0; i < LANES; i++)
            rows[i] = (reals)mixed[i];
    }
}

static void gather(const real *values, bundle lines, int length, reals *line)
{
    int p = 0;
    if (lines.pitch == 1)
        for (; p < length; p++)
            line[p] = load_some(values + p * lines.stride, lines.lines);
    for (; lines.stride == 1 && p + LANES <= length; p += LANES) {
        reals rows[LANES];
        UNROLLED
        for (int i = 0; i < LANES; i++)
            rows[i] = load_some(values + lesser(i, lines.lines - 1) * lines.pitch + p, LANES);
        transpose(rows);
        UNROLLED
        for (int i = 0; i < LANES; i++)
            line[p + i] = rows[i];
    }
    for (; p < length; p++)
        for (int i = 0; i < LANES; i++)
            line[p][i] = values[lesser(i, lines.lines - 1) * lines.pitch + p * lines.stride];
}

static void scatter(real *values, bundle lines, int length, const reals *line)
{
    int p = 0;
    if (lines.pitch == 1)
        for (; p < length; p++)
            store_some(values + p * lines.stride, line[p], lines.lines);
    for (; lines.stride == 1 && p + LANES <= length; p += LANES) {
        reals rows[LANES];
        UNROLLED
        for (int i = 0; i < LANES; i++)
            rows[i] = line[p + i];
        transpose(rows);
        UNROLLED
        for (int i = 0; i < LANES; i++)
            if (i < lines.lines)
                store_some(values + i * lines.pitch + p, rows[i], LANES);
    }
    for (; p < length; p++)
        for (int i = 0; i < lines.lines; i++)
            values[i * lines.pitch + p * lines.stride] = line[p][i];
}

static void follow_minimisers(const envelope_pass *pass, bundle lines, const reals *out)
{
    const int length = pass->length, margin = pass->margin;
    const vector *from = (const vector *)pass->from + margin;
    for (int i = 0; i < lines.lines; i++) {
        int64_t *nearest = pass->nearest + lines.first + i * lines.pitch;
        for (int p = 0; p < length; p++) {
            int64_t q = from[p][i] - margin;
            q += q < 0 ? length : 0;
            q -= q >= length ? length : 0;
            pass->indices[p] = out[p][i] < INFINITY ? nearest[q * lines.stride] : -1;
        }
        for (int p = 0; p < length; p++)
            nearest[p * lines.stride] = pass->indices[p];
    }
}

static void prepare(envelope_pass *pass)
{
    if (pass->shape == ENVELOPE_PARABOLA)
        prepare_parabolas(&pass->space, pass->length + 2 * pass->margin, pass->weight);
}

/* Returns where the results are. */
INLINE reals *convolve_shape(const envelope_pass *pass, vector *from)
{
    const int length = pass->length + 2 * pass->margin;
    if (pass->shape == ENVELOPE_BOX) {
        const int radius = (int)fmin(pass->weight, length);
        convolve_boxes(pass->in, pass->out, from, length, radius, pass->spare, pass->spare_from);
    } else if (pass->shape == ENVELOPE_CONE || pass->weight == 0) {
        convolve_cones(pass->in, from, length, splat_real((real)pass->weight));
        return pass->in;
    } else {
        convolve_parabolas(pass->in, pass->out, from, length, NULL, &pass->space);
    }
    return pass->out;
}

static void convolve(const envelope_pass *pass, bundle lines)
{
    const int length = pass->length, margin = pass->margin;
    real *values = (real *)pass->values + lines.first;
    reals *line = (reals *)pass->in + margin;
    for (int p = 0; p < length; p += ENVELOPE_STRETCH) {
        if (gives_up(&pass->space, p))
            return;
        gather(values + p * lines.stride, lines, (int)lesser(ENVELOPE_STRETCH, length - p),
               line + p);
    }
    for (int p = 0; p < margin; p++) {
        line[-1 - p] = line[length - 1 - p];
        line[length + p] = line[p];
    }
    line = (pass->nearest ? convolve_shape(pass, pass->from) : convolve_shape(pass, NULL)) + margin;
    if (length + 2 * margin >= ENVELOPE_STRETCH && gives_up(&pass->space, ENVELOPE_STRETCH))
        return;
    if (pass->nearest)
        follow_minimisers(pass, lines, line);
    for (int p = 0; p < length && !gives_up(&pass->space, p); p += ENVELOPE_STRETCH) {
        const int count = (int)lesser(ENVELOPE_STRETCH, length - p);
        for (int i = p; pass->root && i < p + count; i++)
            line[i] = square_root(line[i]);
        scatter(values + p * lines.stride, lines, count, line + p);
    }
}

/* Counts the steps down from the last site, and then those up from the next. */
static void scan(mask_columns columns, envelope_shape shape, double weight)
{
    real steps[MAX_COLUMNS];
    const int64_t width = columns.width;
    for (int64_t x = 0; x < width; x++)
        steps[x] = INFINITY;
    for (int64_t p = 0; p < columns.length; p++) {
        const uint8_t *restrict mask = columns.mask + columns.first + p * columns.stride;
        real *restrict row = (real *)columns.values + columns.first + p * columns.stride;
        for (int64_t x = 0; x < width; x++)
            row[x] = steps[x] = (mask[x] != 0) == columns.to_nonzero ? 0 : steps[x] + 1;
    }
    for (int64_t p = columns.length - 1; p >= 0; p--) {
        const int64_t first = columns.first + p * columns.stride;
        real *restrict row = (real *)columns.values + first;
        for (int64_t x = 0; columns.nearest && x < width; x++) {
            const real offset = steps[x] + 1 < row[x] ? steps[x] + 1 : -row[x];
            columns.nearest[first + x] =
                offset == -INFINITY ? -1 : first + x + (int64_t)offset * columns.stride;
        }
        for (int64_t x = 0; x < width; x++) {
            const real fewest = steps[x] = steps[x] + 1 < row[x] ? steps[x] + 1 : row[x];
            row[x] = (real)weight * (shape == ENVELOPE_PARABOLA ? fewest * fewest : fewest);
        }
    }
}

const envelope_kernel VARIANT = {SIMD, LANE_BITS, LANES, prepare, convolve, scan};
