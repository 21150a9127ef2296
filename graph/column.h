/* An array that hpgc owns. Integers are kept in the narrowest type that has held them all. */
#ifndef HPGC_GRAPH_COLUMN_H
#define HPGC_GRAPH_COLUMN_H

#include "graph/plane.h"
#include "runtime/run.h"

typedef struct column {
    void *data;
    hpgc_type type; /* HPGC_INT16, HPGC_INT32, HPGC_INT64 or HPGC_FLOAT64 */
    int64_t room;
} column;

INLINE column empty_column(bool real)
{
    return (column){NULL, real ? HPGC_FLOAT64 : HPGC_INT16, 0};
}

INLINE hpgc_array array_of(const column *values)
{
    return (hpgc_array){values->data, values->type, NULL};
}

INLINE number column_get(const column *values, int64_t i)
{
    if (values->type == HPGC_INT16)
        return (number){((const int16_t *)values->data)[i]};
    if (values->type == HPGC_INT32)
        return (number){((const int32_t *)values->data)[i]};
    return ((const number *)values->data)[i];
}

/* The column must have been made to hold `value`. */
INLINE void column_set(column *values, int64_t i, number value)
{
    if (values->type == HPGC_INT16)
        ((int16_t *)values->data)[i] = (int16_t)value.whole;
    else if (values->type == HPGC_INT32)
        ((int32_t *)values->data)[i] = (int32_t)value.whole;
    else
        ((number *)values->data)[i] = value;
}

/*
 * Moves the values to a new block, with zeros after them, and polls `call` unless it is NULL. A
 * failure changes nothing.
 */
hpgc_status hpgc_column_move(memory *account, run *call, column *values, hpgc_type type,
                             int64_t room);

INLINE hpgc_type type_to_hold(const column *values, number value)
{
    if (values->type >= HPGC_INT64 || value.whole == (int16_t)value.whole)
        return values->type;
    return value.whole == (int32_t)value.whole ? HPGC_INT32 : HPGC_INT64;
}

INLINE bool column_holds(const column *values, int64_t count, number value)
{
    return count <= values->room && type_to_hold(values, value) == values->type;
}

/* Makes room for `count` values, and for `value` among them. */
INLINE hpgc_status column_hold(memory *account, run *call, column *values, int64_t count,
                               number value)
{
    if (column_holds(values, count, value))
        return HPGC_OK;
    const int64_t room =
        count <= values->room ? values->room : greater(count, 16 + values->room * 2);
    return hpgc_column_move(account, call, values, type_to_hold(values, value), room);
}

/* A strip's worth of numbers. */
typedef union numbers {
    number each[STRIP_LENGTH];
    int64_t whole[STRIP_LENGTH];
    double real[STRIP_LENGTH];
} numbers;

/* Whether each sum would be a good capacity, and one that the column can hold as it is. */
bool hpgc_column_can_add(const column *values, int64_t first, const numbers *addends, int length);

/* For values that are not negative: the one that a column must be made to hold. */
number hpgc_greatest_number(const numbers *values, int length);

/*
 * Adds each value to the row that `rows` gives it, up to the first that is negative or NaN, or
 * whose sum the column cannot hold. Returns how many it added.
 */
int hpgc_column_scatter(column *values, const int64_t *rows, const number *addends, int length);

/* For these the column must have been made to hold the results. */
void hpgc_column_add(column *values, int64_t first, const numbers *addends, int length);
void hpgc_column_store(column *values, int64_t first, const numbers *given, int length);

/* A strip of edges: the capacities from their tails and their heads, and those ends. */
typedef struct edge_numbers {
    int length;
    numbers values[2], ends[2];
} edge_numbers;

/* Gives the edges the ends from `tail` and `head` on, and drops those that have no capacity. */
void hpgc_number_edges(edge_numbers *edges, int64_t tail, int64_t head);

/* In the order of a list's columns: forth, back, tails, heads. */
INLINE const numbers *edge_column(const edge_numbers *edges, int which)
{
    return which < 2 ? &edges->values[which] : &edges->ends[which - 2];
}

INLINE void read_strip(const strip_kernel *strips, bool real, const strip *values, numbers *out)
{
    if (real)
        strips->reals(values, out->real);
    else
        strips->integers(values, out->whole);
}

INLINE void read_numbers(const strip_kernel *strips, bool real, const plane *from, span part,
                         numbers *out)
{
    const strip values = strip_of(from, part);
    read_strip(strips, real, &values, out);
}

#endif
