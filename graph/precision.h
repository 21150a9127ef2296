/*
 * The choice of a problem's lanes, and for reals of their scale.
 *
 * Integers go into the narrowest lanes that cannot overflow, which loading finds out as it goes.
 * Arcs too large even for 64 bits, infinite ones among them, are cut down; that is harmless unless
 * one of them ends up in the cut. The scale of reals is guessed from a sample.
 */
#ifndef HPGC_GRAPH_PRECISION_H
#define HPGC_GRAPH_PRECISION_H

#include "graph/problem.h"

INLINE int bits_in(total value)
{
    int bits = 0;
    for (; value; value >>= 1)
        bits++;
    return bits;
}

/* The first rule to try that has at least `lane_bits`. */
precision hpgc_guess_rule(const problem *self, int lane_bits);

/* The rule for reals that leaves just enough room for `largest`. */
precision hpgc_real_rule(const problem *self, int lane_bits, double largest);

/* Changes the problem's rule, after loading has found too high a demand for it. */
void hpgc_make_room(problem *self);

#endif
