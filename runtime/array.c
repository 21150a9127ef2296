#include <hpgc/array.h>

#include "runtime/base.h"

size_t hpgc_type_size(hpgc_type type)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return (size_t)type < COUNT_OF(sizes) ? sizes[type] : 0;
}
