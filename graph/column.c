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

/* Calls `function` with a copy of the column whose type is a constant, to get a loop for each. */
#define FOR_TYPE_OF(values, function, ...)                                                        \
    ((values)->type == HPGC_INT16   ? function((column){(values)->data, HPGC_INT16}, __VA_ARGS__) \
     : (values)->type == HPGC_INT32 ? function((column){(values)->data, HPGC_INT32}, __VA_ARGS__) \
     : (values)->type == HPGC_INT64                                                               \
         ? function((column){(values)->data, HPGC_INT64}, __VA_ARGS__)                            \
         : function((column){(values)->data, HPGC_FLOAT64}, __VA_ARGS__))

INLINE bool sums_fit(column values, int64_t first, const numbers *addends, int length)
{
    const bool real = values.type == HPGC_FLOAT64;
    bool fit = true;
    for (int i = 0; i < length; i++) {
        number sum;
        fit &= add_numbers(real, column_get(&values, first + i), addends->each[i], &sum);
        fit &= real ? sum.real > -INFINITY : type_to_hold(&values, sum) == values.type;
    }
    return fit;
}

bool hpgc_column_can_add(const column *values, int64_t first, const numbers *addends, int length)
{
    return FOR_TYPE_OF(values, sums_fit, first, addends, length);
}

/* Only a 64-bit integer can be infinite without its arithmetic knowing. */
INLINE void add_sums(column values, int64_t first, const numbers *restrict addends, int length)
{
    for (int i = 0; i < length; i++) {
        number sum = column_get(&values, first + i);
        if (values.type < HPGC_INT64)
            sum.whole += addends->whole[i];
        else
            add_numbers(values.type == HPGC_FLOAT64, sum, addends->each[i], &sum);
        column_set(&values, first + i, sum);
    }
}

void hpgc_column_add(column *values, int64_t first, const numbers *addends, int length)
{
    FOR_TYPE_OF(values, add_sums, first, addends, length);
}

INLINE void store(column values, int64_t first, const numbers *restrict given, int length)
{
    for (int i = 0; i < length; i++)
        column_set(&values, first + i, given->each[i]);
}

void hpgc_column_store(column *values, int64_t first, const numbers *given, int length)
{
    FOR_TYPE_OF(values, store, first, given, length);
}

INLINE int scatter(column values, const int64_t *rows, const number *addends, int length)
{
    const bool real = values.type == HPGC_FLOAT64;
    for (int i = 0; i < length; i++) {
        number sum;
        if (!add_numbers(real, column_get(&values, rows[i]), addends[i], &sum) ||
            !(real ? addends[i].real >= 0 : addends[i].whole >= 0) ||
            type_to_hold(&values, sum) != values.type)
            return i;
        column_set(&values, rows[i], sum);
    }
    return length;
}

int hpgc_column_scatter(column *values, const int64_t *rows, const number *addends, int length)
{
    return FOR_TYPE_OF(values, scatter, rows, addends, length);
}

number hpgc_greatest_number(const numbers *values, int length)
{
    int64_t greatest = 0;
    for (int i = 0; i < length; i++)
        greatest = greater(greatest, values->whole[i]);
    return (number){greatest};
}

void hpgc_number_edges(edge_numbers *edges, int64_t tail, int64_t head)
{
    int kept = 0;
    for (int i = 0, length = edges->length; i < length; i++) {
        const int64_t forth = edges->values[0].whole[i], back = edges->values[1].whole[i];
        edges->values[0].whole[kept] = forth;
        edges->values[1].whole[kept] = back;
        edges->ends[0].whole[kept] = tail + i;
        edges->ends[1].whole[kept] = head + i;
        kept += (forth | back) != 0;
    }
    edges->length = kept;
}
