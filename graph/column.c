#include "graph/column.h"

#include <string.h>

#include "runtime/status.h"

enum { PIECE = 1 << 18 };

static hpgc_status copy_values(run *call, const column *from, column *to)
{
    const size_t size = hpgc_type_size(to->type);
    for (int64_t first = 0; first < from->room; first += PIECE) {
        const int64_t end = lesser(first + PIECE, from->room);
        TRY(call ? hpgc_run_poll(call) : HPGC_OK);
        if (to->type == from->type)
            memcpy((char *)to->data + first * size, (char *)from->data + first * size,
                   (size_t)(end - first) * size);
        for (int64_t i = first; to->type != from->type && i < end; i++)
            column_set(to, i, column_get(from, i));
    }
    return HPGC_OK;
}

hpgc_status hpgc_column_move(memory *account, run *call, column *values, hpgc_type type,
                             int64_t room)
{
    column moved = {NULL, type, room};
    TRY(hpgc_allocate(account, (size_t)room, hpgc_type_size(type), &moved.data));
    const hpgc_status status = copy_values(call, values, &moved);
    hpgc_release(status == HPGC_OK ? values->data : moved.data);
    if (status == HPGC_OK)
        *values = moved;
    return status;
}
