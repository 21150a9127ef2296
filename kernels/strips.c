/*
 * Plain loops, written so that the compiler vectorises them, and built once for each SIMD level.
 * Each switch calls an inline function with constants, to get one loop for each type or width.
 */
#include "kernels/strips.h"

#include "runtime/number.h"

INLINE void read_every(ptrdiff_t stride, const strip *in, hpgc_type type, void *restrict out)
{
    const char *data = in->data;
    for (ptrdiff_t i = 0, length = in->length; i < length; i++)
        if (is_real(type))
            ((double *)out)[i] = real_at(data + i * stride, type);
        else
            ((int64_t *)out)[i] = integer_at(data + i * stride, type);
}

/* Packed values, constants, and pairs such as the costs of two labels have loops of their own. */
INLINE void read_as(const strip *in, hpgc_type type, ptrdiff_t size, void *restrict out)
{
    if (in->stride == size)
        read_every(size, in, type, out);
    else if (in->stride == 0)
        read_every(0, in, type, out);
    else if (in->stride == 2 * size)
        read_every(2 * size, in, type, out);
    else
        read_every(in->stride, in, type, out);
}

static void apply_masks(const strip *in, number *restrict values)
{
    for (int end = 0; end < 2 && in->masks[end]; end++) {
        const uint8_t *mask = in->masks[end];
        for (ptrdiff_t i = 0, length = in->length; i < length; i++)
            values[i].whole &= -(int64_t)mask[i];
    }
}

static void read_integers(const strip *in, int64_t *out)
{
    switch (in->type) {
    case HPGC_INT8:
        read_as(in, HPGC_INT8, 1, out);
        break;
    case HPGC_UINT8:
        read_as(in, HPGC_UINT8, 1, out);
        break;
    case HPGC_INT16:
        read_as(in, HPGC_INT16, 2, out);
        break;
    case HPGC_UINT16:
        read_as(in, HPGC_UINT16, 2, out);
        break;
    case HPGC_INT32:
        read_as(in, HPGC_INT32, 4, out);
        break;
    case HPGC_UINT32:
        read_as(in, HPGC_UINT32, 4, out);
        break;
    case HPGC_INT64:
        read_as(in, HPGC_INT64, 8, out);
        break;
    default:
        read_as(in, HPGC_UINT64, 8, out);
    }
    apply_masks(in, (number *)out);
}

static void read_reals(const strip *in, double *out)
{
    if (in->type == HPGC_FLOAT32) {
        read_as(in, HPGC_FLOAT32, 4, out);
    } else if (in->type == HPGC_FLOAT64) {
        read_as(in, HPGC_FLOAT64, 8, out);
    } else {
        int64_t whole[STRIP_LENGTH];
        read_integers(in, whole);
        for (int i = 0; i < in->length; i++)
            out[i] = real_of(whole[i]);
    }
    apply_masks(in, (number *)out);
}

#define FOR_LANE_BITS(bits, function, ...)      \
    ((bits) == 16   ? function(16, __VA_ARGS__) \
     : (bits) == 32 ? function(32, __VA_ARGS__) \
                    : function(64, __VA_ARGS__))

static bool is_packed_int32(const strip *in)
{
    return in->type == HPGC_INT32 && in->stride == sizeof(int32_t) && !in->masks[0];
}

/* The usual input gets loops of its own, with twice the lanes and no pass through a buffer. */
INLINE uint64_t int32_arcs(int lane_bits, const strip *in, int64_t ceiling, lanes *restrict out)
{
    const char *data = in->data;
    const uint32_t most = (uint32_t)lesser(ceiling, INT32_MAX);
    uint32_t peak = 0;
    for (ptrdiff_t i = 0, length = in->length; i < length; i++) {
        const uint32_t value = (uint32_t)integer_at(data + 4 * i, HPGC_UINT32);
        peak = value > peak ? value : peak;
        set_lane(out, lane_bits, i, value < most ? value : most);
    }
    return peak > INT32_MAX ? BAD_ARC : peak;
}

INLINE uint64_t integer_arcs(int lane_bits, const strip *in, int64_t ceiling, lanes *restrict out)
{
    if (is_packed_int32(in))
        return int32_arcs(lane_bits, in, ceiling, out);
    int64_t values[STRIP_LENGTH], peak = 0, signs = 0;
    read_integers(in, values);
    for (ptrdiff_t i = 0, length = in->length; i < length; i++) {
        peak = greater(peak, values[i]);
        signs |= values[i];
        set_lane(out, lane_bits, i, lesser(values[i], ceiling));
    }
    return signs < 0 ? BAD_ARC : (uint64_t)peak;
}

/* In two steps, since 2^exponent may be out of range where the product is not. */
typedef struct scale {
    double first, second;
} scale;

static scale scale_of(const precision *rule)
{
    return (scale){ldexp(1, rule->exponent / 2), ldexp(1, rule->exponent - rule->exponent / 2)};
}

/* A NaN gives `low`. */
INLINE int64_t fixed_point(int lane_bits, double value, scale by, double low, double high)
{
    value = value * by.first * by.second;
    value = value > low ? value : low;
    value = value < high ? value : high;
    return lane_bits == 64 ? (int64_t)value : (int32_t)value;
}

/* Doubles that are not negative are ordered as their bits are, and those vectorise. */
INLINE int64_t bits_of(double value)
{
    return (element){.f64 = value}.i64;
}

INLINE uint64_t real_arcs(int lane_bits, const strip *in, const precision *rule,
                          lanes *restrict out)
{
    double values[STRIP_LENGTH];
    read_reals(in, values);
    const scale by = scale_of(rule);
    const double ceiling = (double)rule->ceiling; /* small or a power of two, so exact */
    int64_t peak = 0, signs = 0;
    for (ptrdiff_t i = 0, length = in->length; i < length; i++) {
        const int64_t bits = bits_of(values[i] + 0.0); /* -0 + 0 is +0 */
        peak = greater(peak, bits);
        signs |= bits;
        set_lane(out, lane_bits, i, fixed_point(lane_bits, values[i], by, 0, ceiling));
    }
    if (signs < 0 || peak > bits_of(INFINITY))
        return BAD_ARC;
    const double greatest = (element){.i64 = peak}.f64;
    return isinf(greatest) ? HPGC_INFINITE : (uint64_t)fixed_point(64, greatest, by, 0, 0x1p62);
}

static uint64_t convert_arcs(const strip *in, const precision *rule, lanes *out)
{
    if (rule->real)
        return FOR_LANE_BITS(rule->lane_bits, real_arcs, in, rule, out);
    return FOR_LANE_BITS(rule->lane_bits, integer_arcs, in, rule->ceiling, out);
}

/* For values so large that their differences or their sum might overflow. */
static amount huge_excesses(const int64_t *source, const int64_t *sink, int length, int lane_bits,
                            lanes *out)
{
    const int64_t most = excess_ceiling(lane_bits);
    amount paid = {0};
    for (int i = 0; i < length; i++) {
        const total excess = source[i] == HPGC_INFINITE ? most
                             : sink[i] == HPGC_INFINITE ? -most
                                                        : (total)source[i] - sink[i];
        set_lane(out, lane_bits, i,
                 excess > most    ? most
                 : excess < -most ? -most
                                  : (int64_t)excess);
        paid.whole += lesser(source[i], sink[i]);
        paid.unbounded |= lesser(source[i], sink[i]) == HPGC_INFINITE;
    }
    return paid;
}

INLINE amount int32_excesses(int lane_bits, const strip *source, const strip *sink,
                             lanes *restrict out)
{
    const char *sources = source->data, *sinks = sink->data;
    const uint32_t most = (uint32_t)excess_ceiling(lane_bits);
    int64_t paid = 0;
    for (ptrdiff_t i = 0, length = source->length; i < length; i++) {
        const int32_t from = (int32_t)integer_at(sources + 4 * i, HPGC_INT32);
        const int32_t to = (int32_t)integer_at(sinks + 4 * i, HPGC_INT32);
        const int32_t both = from < to ? from : to;
        const uint32_t excess = (uint32_t)from - (uint32_t)both,
                       lack = (uint32_t)to - (uint32_t)both;
        set_lane(out, lane_bits, i,
                 (int32_t)((excess < most ? excess : most) - (lack < most ? lack : most)));
        paid += both;
    }
    return (amount){.whole = paid};
}

INLINE amount integer_excesses(int lane_bits, const strip *source, const strip *sink,
                               lanes *restrict out)
{
    static const int32_t zeros[STRIP_LENGTH];
    const bool no_sink = !sink->stride && !integer_at(sink->data, sink->type);
    const strip packed_zeros = {(const char *)zeros, sizeof *zeros, HPGC_INT32, sink->length};
    if (lane_bits < 64 && is_packed_int32(source) && (no_sink || is_packed_int32(sink)))
        return int32_excesses(lane_bits, source, no_sink ? &packed_zeros : sink, out);
    const ptrdiff_t length = source->length;
    int64_t from[STRIP_LENGTH], to[STRIP_LENGTH], magnitudes = 0, paid = 0;
    read_integers(source, from);
    read_integers(sink, to);
    for (ptrdiff_t i = 0; i < length; i++)
        magnitudes |= (from[i] < 0 ? ~from[i] : from[i]) | (to[i] < 0 ? ~to[i] : to[i]);
    if (magnitudes >= INT64_MAX / STRIP_LENGTH)
        return huge_excesses(from, to, source->length, lane_bits, out);
    const int64_t most = excess_ceiling(lane_bits);
    for (ptrdiff_t i = 0; i < length; i++) {
        set_lane(out, lane_bits, i, clamp(from[i] - to[i], -most, most));
        paid += lesser(from[i], to[i]);
    }
    return (amount){.whole = paid};
}

/* Eight running sums, in a fixed order: every SIMD level adds the same way. */
static double sum_of(const double *values, int length)
{
    double sums[8] = {0}, sum = 0;
    int i = 0;
    for (; i + 8 <= length; i += 8)
        for (int j = 0; j < 8; j++)
            sums[j] += values[i + j];
    for (; i < length; i++)
        sum += values[i];
    for (int j = 0; j < 8; j++)
        sum += sums[j];
    return sum;
}

INLINE amount real_excesses(int lane_bits, const strip *source, const strip *sink,
                            const precision *rule, lanes *restrict out)
{
    double from[STRIP_LENGTH], to[STRIP_LENGTH];
    read_reals(source, from);
    read_reals(sink, to);
    const scale by = scale_of(rule);
    const double most = (double)excess_ceiling(lane_bits);
    for (ptrdiff_t i = 0, length = source->length; i < length; i++) {
        const double excess = from[i] - to[i];
        set_lane(out, lane_bits, i, fixed_point(lane_bits, excess, by, -most, most));
        from[i] = excess < 0 ? from[i] : isnan(excess) ? excess : to[i];
    }
    const double paid = sum_of(from, source->length);
    return (amount){.real = paid, .unbounded = !isfinite(paid)};
}

static amount convert_excesses(const strip *source, const strip *sink, const precision *rule,
                               lanes *out)
{
    if (rule->real)
        return FOR_LANE_BITS(rule->lane_bits, real_excesses, source, sink, rule, out);
    return FOR_LANE_BITS(rule->lane_bits, integer_excesses, source, sink, out);
}

/* Finite terms that add up to infinity are an overflow, not a hard constraint. */
static amount cost_of(const double *terms, int length)
{
    amount cost = {.real = sum_of(terms, length)};
    for (int i = 0; isinf(cost.real) && i < length; i++)
        cost.unbounded |= isinf(terms[i]) != 0;
    return cost;
}

static amount cost_real_arcs(const strip *in, const uint8_t *cut)
{
    double values[STRIP_LENGTH];
    read_reals(in, values);
    for (ptrdiff_t i = 0, length = in->length; i < length; i++)
        values[i] = cut[i] ? values[i] : 0;
    return cost_of(values, in->length);
}

static amount cost_real_terminals(const strip *source, const strip *sink, const uint8_t *labels)
{
    double from[STRIP_LENGTH], to[STRIP_LENGTH];
    read_reals(source, from);
    read_reals(sink, to);
    for (ptrdiff_t i = 0, length = source->length; i < length; i++) {
        const double more = labels[i] ? from[i] - to[i] : to[i] - from[i];
        from[i] = more > 0 ? more : 0;
    }
    return cost_of(from, source->length);
}

/* Each width is summed in the narrowest type that holds a strip's worth. */
static total sum_deficits(const lanes *excess, int lane_bits, int length)
{
    int32_t narrow = 0;
    int64_t low = 0, high = 0;
    for (int i = 0; lane_bits == 16 && i < length; i++)
        narrow -= excess->narrow[i] < 0 ? excess->narrow[i] : 0;
    for (int i = 0; lane_bits == 32 && i < length; i++)
        low -= excess->middle[i] < 0 ? excess->middle[i] : 0;
    for (int i = 0; lane_bits == 64 && i < length; i++) {
        const uint64_t deficit = -(uint64_t)lesser(excess->wide[i], 0);
        low += (int64_t)(deficit & UINT32_MAX);
        high += (int64_t)(deficit >> 32);
    }
    return ((total)high << 32) + low + narrow;
}

INLINE int labels_of(int lane_bits, const lanes *side, int length, uint8_t *restrict out)
{
    uint16_t count = 0;
    for (ptrdiff_t i = 0; i < length; i++) {
        out[i] = lane_of(side, lane_bits, i) > 0;
        count += out[i];
    }
    return count;
}

static int write_labels(const lanes *side, int lane_bits, int length, uint8_t *out)
{
    return FOR_LANE_BITS(lane_bits, labels_of, side, length, out);
}

const strip_kernel VARIANT = {
    .simd = SIMD,
    .integers = read_integers,
    .reals = read_reals,
    .arcs = convert_arcs,
    .excesses = convert_excesses,
    .real_arc_cost = cost_real_arcs,
    .real_terminal_cost = cost_real_terminals,
    .deficit = sum_deficits,
    .labels = write_labels,
};
