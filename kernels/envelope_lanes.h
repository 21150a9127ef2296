/*
 * Min-convolutions of a bundle: line[p] holds position p of a different line in each lane. For any
 * template with 32-bit (float) or 64-bit (double) lanes. Where `from` is not NULL, it gets the
 * first position that gives each minimum, which means nothing where that is infinite.
 *
 * Cones take a scan each way, and boxes the running minima of van Herk, Gil and Werman.
 *
 * The lower envelope of parabolas is usually built on a stack (Felzenszwalb and Huttenlocher), but
 * lanes would pop at different times. Instead, note that the minimiser never moves back as p moves
 * on. So finding it at the middle of a line splits the candidates between the halves, and so on
 * down to blocks of a few positions, each of which tries all its candidates in registers. The lanes
 * share one bracket, the union of theirs, so there are no gathers and no branches on values.
 * Neighbouring lines have nearly the same minimisers, which keeps brackets short. Where they do
 * not, the search runs out of a budget that is linear in the length, and each lane takes the stack.
 */
#ifndef HPGC_KERNELS_ENVELOPE_LANES_H
#define HPGC_KERNELS_ENVELOPE_LANES_H

#include <float.h>

#include "kernels/envelope.h"
#include "kernels/reals.h"

enum {
    SHORT_REACH = 6,         /* up to which brackets cost more than they save */
    STACK_COST = 12 * LANES, /* of one position, in candidates tried */
};

INLINE reals lowest_of(const reals *line, int length)
{
    reals lowest = line[0];
    for (int p = 1; p < length; p++)
        lowest = least(lowest, line[p]);
    return lowest;
}

/*
 * d(x) = jump unless x = 0 (Potts), in place. Before or after another convolution, this truncates
 * its d at `jump`; before is faster. Returns each line's minimum, which no convolution changes.
 */
INLINE reals convolve_potts(reals *line, int length, reals jump)
{
    const reals lowest = lowest_of(line, length), ceiling = lowest + jump;
    for (int p = 0; p < length; p++)
        line[p] = least(line[p], ceiling);
    return lowest;
}

/* d(x) = slope * |x|, in place. */
INLINE void convolve_cones(reals *line, vector *from, int length, reals slope)
{
    reals best = line[0];
    if (from)
        from[0] = ZERO;
    for (int p = 1; p < length; p++) {
        best += slope;
        if (from)
            from[p] = where_less(line[p], best, splat(p), from[p - 1]);
        line[p] = best = least(line[p], best);
    }
    for (int p = length - 2; p >= 0; p--) {
        best += slope;
        if (from)
            from[p] = where_less(best, line[p], from[p + 1], from[p]);
        line[p] = best = least(line[p], best);
    }
}

/* Lowers `best` to `value` where that is less, and notes where it came from. */
INLINE void improve(reals *best, vector *best_from, reals value, vector value_from)
{
    *best_from = where_less(value, *best, value_from, *best_from);
    *best = least(value, *best);
}

/*
 * d(x) = 0 if |x| <= radius. Cut into pieces as long as a window, the line has every window as the
 * tail of one piece and the head of the next. `heads` and `heads_from` are scratch.
 */
INLINE void convolve_boxes(const reals *line, reals *out, vector *from, int length, int radius,
                           reals *heads, vector *heads_from)
{
    const int window = 2 * radius + 1;
    for (int start = -radius; start < length; start += window) {
        reals best = splat_real(INFINITY);
        vector best_from = ZERO;
        for (int q = start + window; q < lesser(start + 2 * (int64_t)window, length); q++) {
            improve(&best, &best_from, line[q], splat(q));
            heads[q] = best;
            if (from)
                heads_from[q] = best_from;
        }
        reals tail = splat_real(INFINITY);
        vector tail_from = ZERO;
        for (int q = start + window - 1; q >= start; q--) {
            if (q >= 0 && q < length) {
                tail_from = where_less(tail, line[q], tail_from, splat(q));
                tail = least(tail, line[q]);
            }
            const int p = q + radius, last = (int)lesser(p + radius, length - 1);
            if (p >= length)
                continue;
            best = tail;
            best_from = tail_from;
            if (last >= start + window)
                improve(&best, &best_from, heads[last], from ? heads_from[last] : ZERO);
            out[p] = best;
            if (from)
                from[p] = best_from;
        }
    }
}

/* Readies a space for d(x) = weight * x^2, on lines of exactly this length. */
INLINE void prepare_parabolas(envelope_space *space, int length, double weight)
{
    real *squares = space->squares;
    const int end = length + ENVELOPE_BLOCK;
    for (int x = -length; x < end && !gives_up(space, length + x);)
        for (const int stop = (int)lesser(x + ENVELOPE_STRETCH, end); x < stop; x++)
            squares[length + x] = (real)(weight * x * x);
    space->weight = weight;
}

typedef struct parabolas {
    const reals *line;
    int length;
    const reals *scale;  /* NULL for 1 */
    const real *squares; /* at x = 0 */
    int reach;           /* no minimiser is further away */
    int32_t *sites;      /* the positions where some lane is finite; all, if reach < length */
    int32_t *low, *high; /* the sites that bracket the minimisers at each block's first position */
} parabolas;

INLINE reals parabola_at(const parabolas *self, int q, int p)
{
    const real square = self->squares[(ptrdiff_t)p - q];
    return self->line[q] + (self->scale ? *self->scale * square : splat_real(square));
}

/* A minimiser cannot be so far away that the way there costs more than the line's whole range. */
INLINE int reach_of(const reals *line, int length, reals weight)
{
    reals lowest = line[0], highest = line[0];
    for (int p = 1; p < length; p++) {
        lowest = least(lowest, line[p]);
        highest = greatest(highest, line[p]);
    }
    const reals steps = square_root(greatest((highest - lowest) / weight, splat_real(0)));
    const reals bounded = least(steps * (1 + 4 * FLT_EPSILON), splat_real((real)length));
    return (int)greatest_lane(__builtin_convertvector(bounded, vector));
}

/* Narrows a bracket to the sites within reach of positions `p` to `last`. */
INLINE void keep_in_reach(const parabolas *self, int p, int last, int *low, int *high)
{
    if (self->reach < self->length) {
        *low = (int)clamp(*low, p - self->reach, last + self->reach);
        *high = (int)clamp(*high, p - self->reach, last + self->reach);
    }
}

/* Finds the bracket at the start of a block, within a wider one. Returns the candidates tried. */
INLINE int probe(const parabolas *self, int block, int low, int high)
{
    const int p = block * ENVELOPE_BLOCK;
    keep_in_reach(self, p, p, &low, &high);
    reals best = splat_real(INFINITY);
    vector site = splat(low), best_site = site;
    for (int i = low; i <= high; i++, site += 1)
        improve(&best, &best_site, parabola_at(self, self->sites[i], p), site);
    const reals infinite = splat_real(INFINITY);
    self->high[block] = (int32_t)greatest_lane(best_site);
    self->low[block] =
        (int32_t)-greatest_lane(-where_less(best, infinite, best_site, splat(self->high[block])));
    return high - low + 1;
}

/* Brackets every block. Returns false once the stack would be faster. */
INLINE bool find_brackets(const parabolas *self, const envelope_space *space, int blocks)
{
    int64_t budget = (int64_t)STACK_COST * self->length;
    int step = 1;
    while (2 * step < blocks)
        step *= 2;
    for (; step > 0; step /= 2)
        for (int block = step; block < blocks; block += 2 * step) {
            budget -= probe(self, block, self->low[block - step],
                            self->high[lesser(block + step, blocks)]);
            if (budget < 0 || gives_up(space, (int64_t)(block - step) * ENVELOPE_BLOCK))
                return false;
        }
    for (int block = 0; block < blocks; block++)
        budget -= lesser(self->high[block + 1] - self->low[block], 2 * (int64_t)self->reach) *
                  ENVELOPE_BLOCK / 2;
    return budget >= 0;
}

INLINE void try_block(const parabolas *self, int p, int low, int high, reals *out, vector *from)
{
    reals best[ENVELOPE_BLOCK];
    vector best_from[ENVELOPE_BLOCK];
    keep_in_reach(self, p, p + ENVELOPE_BLOCK - 1, &low, &high);
    UNROLLED
    for (int k = 0; k < ENVELOPE_BLOCK; k++) {
        best[k] = splat_real(INFINITY);
        best_from[k] = ZERO;
    }
    for (int i = low; i <= high; i++) {
        const int q = self->sites[i];
        UNROLLED
        for (int k = 0; k < ENVELOPE_BLOCK; k++)
            improve(&best[k], &best_from[k], parabola_at(self, q, p + k), splat(q));
    }
    UNROLLED
    for (int k = 0; k < ENVELOPE_BLOCK; k++)
        if (p + k < self->length) {
            out[p + k] = best[k];
            if (from)
                from[p + k] = best_from[k];
        }
}

/* The lower envelope in one lane: parabola sites[i] is the lowest from just after starts[i] on. */
INLINE void stack_parabolas(const parabolas *self, const envelope_space *space, int in_lane,
                            reals *out, vector *from)
{
    const double weight = space->weight * (self->scale ? (*self->scale)[in_lane] : 1);
    const double twice = 2 * (weight > DBL_MIN ? weight : DBL_MIN);
    int32_t *sites = space->sites;
    double *starts = space->starts;
    int top = -1;
    for (int q = 0; q < self->length; q++) {
        const double value = self->line[q][in_lane];
        if (gives_up(space, q))
            return;
        if (value == INFINITY)
            continue;
        double start = -INFINITY;
        for (; top >= 0; top--) {
            const int v = sites[top];
            start = (value - self->line[v][in_lane]) / (twice * (q - v)) + 0.5 * (q + v);
            if (start > starts[top])
                break;
        }
        sites[++top] = q;
        starts[top] = top > 0 ? start : -INFINITY;
    }
    for (int p = self->length - 1; p >= 0 && !gives_up(space, p); p--) {
        while (top > 0 && starts[top] >= p)
            top--;
        const int q = top < 0 ? p : sites[top];
        out[p][in_lane] = self->line[q][in_lane] +
                          self->squares[p - q] * (self->scale ? (*self->scale)[in_lane] : 1);
        if (from)
            from[p][in_lane] = q;
    }
}

/* d(x) = scale * weight * x^2, with the weight of a prepared space. `scale` may be NULL for 1. */
INLINE void convolve_parabolas(const reals *line, reals *out, vector *from, int length,
                               const reals *scale, const envelope_space *space)
{
    const reals weight = (real)space->weight * (scale ? *scale : splat_real(1));
    const parabolas self = {line,
                            length,
                            scale,
                            (const real *)space->squares + length,
                            reach_of(line, length, weight),
                            space->sites,
                            space->low,
                            space->high};
    const int blocks = (int)divide_up(length, ENVELOPE_BLOCK);
    int count = 0;
    for (int q = 0; q < length; q++) {
        self.sites[count] = q;
        count += self.reach < length || any((vector)(line[q] < INFINITY));
    }
    self.low[0] = 0;
    self.high[blocks] = count - 1;
    const bool bracketed = self.reach > SHORT_REACH && count > SHORT_REACH;
    if (bracketed && !find_brackets(&self, space, blocks)) {
        for (int i = 0; i < LANES; i++)
            stack_parabolas(&self, space, i, out, from);
        return;
    }
    for (int block = 0; block < blocks && !gives_up(space, (int64_t)block * ENVELOPE_BLOCK);
         block++)
        try_block(&self, block * ENVELOPE_BLOCK, bracketed ? self.low[block] : 0,
                  bracketed ? self.high[block + 1] : count - 1, out, from);
}

#endif
