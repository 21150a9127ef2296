/*
 * A tile is one vector of nodes, as nearly square as its lanes allow: 8x4 or 4x4x2 with 32 lanes.
 * A front of flow crosses a square tile in a few steps whichever way it runs, where it would take
 * 32 to cross a piece of a row lengthwise, with one lane busy.
 *
 * This file moves values between neighbouring nodes, within a tile and across its faces. Directions
 * are always constants, so each function folds to a few shifts.
 */
#ifndef HPGC_KERNELS_TILE_H
#define HPGC_KERNELS_TILE_H

#include "kernels/simd.h"

/* Lanes along an axis. The doublings go to the axes in turn. */
INLINE int extent(int axis)
{
    const int dimensions = dimensions_of(NEIGHBOURS);
    const int doublings = __builtin_ctz(LANES);
    return axis < dimensions ? 1 << (doublings + dimensions - 1 - axis) / dimensions : 1;
}

/* Lanes between neighbours along an axis. */
INLINE int pitch(int axis)
{
    return axis == X ? 1 : axis == Y ? extent(X) : extent(X) * extent(Y);
}

INLINE vector lane_numbers(void)
{
    static const lane numbers[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                     11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                     22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return load_vector(numbers);
}

/* The mask of the lanes whose neighbour at step `sign` along `axis` is in another tile. */
INLINE vector face(int axis, int sign)
{
    const lane last = (extent(axis) - 1) * pitch(axis);
    return (lane_numbers() & last) == splat(sign > 0 ? last : 0);
}

/* Each lane gets the value of its neighbour along one axis, from `next` if that is off the tile. */
INLINE vector slide(vector own, vector next, int axis, int sign)
{
    const int hop = LANE_BITS * pitch(axis), group = hop * extent(axis);
    if (sign == 0)
        return own;
    if (extent(axis) == 1)
        return next;
    const vector up = sign > 0 ? next : own, down = sign > 0 ? own : next;
    const int drop = sign > 0 ? hop : group - hop;
    if (group == 32)
        return (vector)((vector_u32)down >> drop | (vector_u32)up << (group - drop));
    if (group == 64)
        return (vector)((vector_u64)down >> drop | (vector_u64)up << (group - drop));
#if VECTOR_BITS == 256 /* left to itself, GCC takes AVX-512's general shuffle, which is slower */
    if (group == 128 && drop == 64)
        return (vector)_mm256_alignr_epi8((__m256i)up, (__m256i)down, 8);
    if (group == 256 && drop == 128)
        return (vector)_mm256_permute2x128_si256((__m256i)down, (__m256i)up, 0x21);
#elif VECTOR_BITS == 512
    if (group == 128 && drop == 16)
        return (vector)_mm512_alignr_epi8((__m512i)up, (__m512i)down, 2);
    if (group == 128 && drop == 112)
        return (vector)_mm512_alignr_epi8((__m512i)up, (__m512i)down, 14);
    if (group == 512 && drop == 128)
        return (vector)_mm512_alignr_epi64((__m512i)up, (__m512i)down, 2);
    if (group == 512 && drop == 384)
        return (vector)_mm512_alignr_epi64((__m512i)up, (__m512i)down, 6);
#endif
    const lane wrap = (lane)(LANES - sign * pitch(axis) * extent(axis));
    return shuffled(own, next,
                    lane_numbers() + (lane)(sign * pitch(axis)) + (face(axis, sign) & wrap));
}

/* The distances to the next tile along y and z. Along x it is 1. */
typedef struct strides {
    ptrdiff_t y, z;
} strides;

INLINE ptrdiff_t tile_offset(strides apart, int x, int y, int z)
{
    return x + y * apart.y + z * apart.z;
}

INLINE ptrdiff_t neighbour_offset(strides apart, int k)
{
    return tile_offset(apart, step(k, X), step(k, Y), step(k, Z));
}

INLINE vector gather_x(const vector *own, ptrdiff_t record, int k)
{
    return slide(own[0], own[step(k, X) * record], X, step(k, X));
}

INLINE vector gather_y(const vector *own, ptrdiff_t record, strides apart, int k)
{
    const vector *next = own + step(k, Y) * apart.y * record;
    return slide(gather_x(own, record, k), gather_x(next, record, k), Y, step(k, Y));
}

/* Each lane gets the value of its neighbour in direction k. Tiles are `record` vectors apart. */
INLINE vector gather(const vector *own, ptrdiff_t record, strides apart, int k)
{
    const vector *next = own + step(k, Z) * apart.z * record;
    return slide(gather_y(own, record, apart, k), gather_y(next, record, apart, k), Z, step(k, Z));
}

/*
 * A step in direction k lands in up to 8 tiles. `crossed` says which: bit `axis` is set for those
 * across the face on that axis, and 0 is the tile itself.
 */
enum { CROSSINGS = 1 << AXES };

INLINE int crossing_step(int k, int crossed, int axis)
{
    return crossed >> axis & 1 ? step(k, axis) : 0;
}

INLINE bool can_land(int k, int crossed)
{
    bool can = true;
    FOR_EACH_AXIS (axis)
        can &= crossed >> axis & 1 ? step(k, axis) != 0 : step(k, axis) == 0 || extent(axis) > 1;
    return can;
}

/* What one of those tiles receives when each lane sends its `amount` in direction k. */
INLINE vector landing(vector amount, int k, int crossed)
{
    FOR_EACH_AXIS (axis)
        amount = crossed >> axis & 1 ? slide(ZERO, amount, axis, -step(k, axis))
                                     : slide(amount, ZERO, axis, -step(k, axis));
    return amount;
}

/* As gather, but neighbours off the tile give 0. */
INLINE vector gather_inside(vector own, int k)
{
    return landing(own, opposite(k), 0);
}

#endif
