#include "graph/column.h"

#include <string.h>

#include "runtime/status.h"

hpgc_status hpgc_column_move(memory *account, column *values, hpgc_type type, int64_t room)
{
    column moved = {NULL, type, room};
    TRY(hpgc_allocate(account, (size_t)room, hpgc_type_size(type), &moved.data));
    if (type == values->type && values->room)
        memcpy(moved.data, values->data, (size_t)values->room * hpgc_type_size(type));
    for (int64_t i = 0; type != values->type && i < values->room; i++)
        column_set(&moved, i, column_get(values, i));
    hpgc_release(values->data);
    *values = moved;
    return HPGC_OK;
}
