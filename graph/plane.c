#include "graph/plane.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/status.h"

hpgc_status hpgc_plane_of(const hpgc_array *array, const char *name, int dimensions,
                          const int64_t size[AXES], plane *view)
{
    static const int32_t zero;
    if (!array->data) {
        *view = (plane){(const char *)&zero, HPGC_INT32, {0, 0, 0}};
        return HPGC_OK;
    }
    ptrdiff_t packed = (ptrdiff_t)hpgc_type_size(array->type);
    if (!packed)
        return FAIL(HPGC_INVALID, "%s: %d is not an element type", name, (int)array->type);
    *view = (plane){array->data, array->type, {0, 0, 0}};
    for (int axis = 0; axis < dimensions; axis++) {
        view->stride[axis] = array->strides ? array->strides[dimensions - 1 - axis] : packed;
        packed *= size[axis];
    }
    return HPGC_OK;
}

position hpgc_position(int dimensions, const int64_t at[AXES])
{
    position result;
    if (dimensions == 1)
        snprintf(result.text, sizeof result.text, "%" PRId64, at[X]);
    else if (dimensions == 2)
        snprintf(result.text, sizeof result.text, "(%" PRId64 ", %" PRId64 ")", at[Y], at[X]);
    else
        snprintf(result.text, sizeof result.text, "(%" PRId64 ", %" PRId64 ", %" PRId64 ")", at[Z],
                 at[Y], at[X]);
    return result;
}
