#include "graph/precision.h"

#include <math.h>

static precision integer_rule(int lane_bits)
{
    return (precision){lane_bits, false, 0, excess_ceiling(lane_bits)};
}

/*
 * In 64 bits `largest` is scaled to between a quarter and a half of the ceiling, which leaves room
 * to add arcs. In 32 every bit counts: the arcs that get cut are often far below the largest.
 */
precision hpgc_real_rule(const problem *self, int lane_bits, double largest)
{
    const int64_t degree = clamp(self->degree, 1, MAX_NEIGHBOURS);
    const int64_t ceiling = lane_bits == 64 ? excess_ceiling(64) >> bits_in(degree)
                                            : (excess_ceiling(lane_bits) - 1) / degree;
    const double room = (double)ceiling / (lane_bits == 64 ? 2 : 1);
    int room_bits, magnitude;
    const bool fits = frexp(largest, &magnitude) < frexp(room, &room_bits);
    return (precision){lane_bits, true, room_bits - magnitude - !fits, ceiling};
}

/* The lanes that reals are expected to reach their tolerance in. */
static int usual_lane_bits(const problem *self)
{
    return self->widest == HPGC_FLOAT32 ? 32 : 64;
}

/* Reals that look like whole numbers, or halves or the like, need no more lanes than integers. */
precision hpgc_guess_rule(const problem *self, int lane_bits)
{
    lane_bits = (int)greater(lane_bits, self->least_lane_bits);
    if (!is_real(self->widest))
        return integer_rule(lane_bits);
    const capacity_sample seen = self->class->take_sample(self);
    const int usual = usual_lane_bits(self), fraction_bits = (int)seen.fraction_bits;
    const bool checked = is_exact(self); /* so that a misleading sample is found out */
    for (; checked && lane_bits < usual && fraction_bits <= MOST_FRACTION_BITS; lane_bits *= 2) {
        const precision rule = hpgc_real_rule(self, lane_bits, seen.greatest_arc);
        if (seen.greatest_arc > 0 && rule.exponent >= fraction_bits)
            return (precision){lane_bits, true, fraction_bits, rule.ceiling};
    }
    return hpgc_real_rule(self, (int)greater(lane_bits, usual), seen.greatest_arc);
}

void hpgc_make_room(problem *self)
{
    const intake *found = &self->found;
    precision *rule = &self->rule;
    if (rule->real && rule->lane_bits < usual_lane_bits(self)) {
        *rule = hpgc_guess_rule(self, 2 * rule->lane_bits);
    } else if (rule->real) {
        const int bits = bits_in(found->demand / excess_ceiling(rule->lane_bits));
        rule->ceiling >>= bits;
        rule->exponent -= bits;
    } else if (rule->lane_bits == 64) {
        rule->ceiling >>= bits_in(self->degree);
    } else {
        *rule = integer_rule(found->peak < (uint64_t)excess_ceiling(32) ? 2 * rule->lane_bits : 64);
    }
}
