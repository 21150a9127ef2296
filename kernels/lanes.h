/* Arrays of lanes whose width is chosen at run time. */
#ifndef HPGC_KERNELS_LANES_H
#define HPGC_KERNELS_LANES_H

#include "runtime/base.h"

INLINE void set_lane(void *values, int lane_bits, ptrdiff_t i, int64_t value)
{
    if (lane_bits == 16)
        ((int16_t *)values)[i] = (int16_t)value;
    else if (lane_bits == 32)
        ((int32_t *)values)[i] = (int32_t)value;
    else
        ((int64_t *)values)[i] = value;
}

INLINE int64_t lane_of(const void *values, int lane_bits, ptrdiff_t i)
{
    if (lane_bits == 16)
        return ((const int16_t *)values)[i];
    return lane_bits == 32 ? ((const int32_t *)values)[i] : ((const int64_t *)values)[i];
}

#endif
