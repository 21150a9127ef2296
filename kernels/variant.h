/*
 * The traits of one build of a kernel template. cmake/Kernels.cmake compiles each template once for
 * each combination of the values that it varies in, and lists the results in a table:
 *
 *   LANE_BITS   16, 32 or 64
 *   NEIGHBOURS  4, 6, 8 or 26; 0 for general graphs
 *   INDEX_BITS  32 or 64: how general graphs number their nodes and arcs
 *   COUNTED     1 to count operations, as tally.h describes
 *   SIMD        an hpgc_simd
 *   VARIANT     the name under which this build's functions are exported
 */
#ifndef HPGC_KERNELS_VARIANT_H
#define HPGC_KERNELS_VARIANT_H

#include "kernels/geometry.h"

#if LANE_BITS == 16
typedef int16_t lane;
#define LANE_MAX INT16_MAX
#elif LANE_BITS == 32
typedef int32_t lane;
#define LANE_MAX INT32_MAX
#else
typedef int64_t lane;
#define LANE_MAX INT64_MAX
#endif

#define FOR_EACH_DIRECTION(k) \
    UNROLLED                  \
    for (int k = 0; k < NEIGHBOURS; k++)

INLINE int step(int direction, int axis)
{
    return step_of(NEIGHBOURS, direction, axis);
}

INLINE int opposite(int direction)
{
    return opposite_of(NEIGHBOURS, direction);
}

#endif
