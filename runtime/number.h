/* Single capacities: reading them from any type, and adding them. */
#ifndef HPGC_RUNTIME_NUMBER_H
#define HPGC_RUNTIME_NUMBER_H

#include <math.h>
#include <string.h>

#include <hpgc/array.h>

#include "runtime/base.h"

/* Its owner knows which member it uses; 0 is all zero bits in both. */
typedef union number {
    int64_t whole;
    double real;
} number;

INLINE bool is_real(hpgc_type type)
{
    return type == HPGC_FLOAT32 || type == HPGC_FLOAT64;
}

typedef union element {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    float f32;
    double f64;
} element;

#define LOAD(field) (memcpy(&value.field, at, sizeof value.field), value.field)

/* For an integer type. */
INLINE int64_t integer_at(const char *at, hpgc_type type)
{
    element value;
    switch (type) {
    case HPGC_INT8:
        return LOAD(i8);
    case HPGC_UINT8:
        return LOAD(u8);
    case HPGC_INT16:
        return LOAD(i16);
    case HPGC_UINT16:
        return LOAD(u16);
    case HPGC_INT32:
        return LOAD(i32);
    case HPGC_UINT32:
        return LOAD(u32);
    case HPGC_INT64:
        return LOAD(i64);
    default:
        return LOAD(i64) < 0 ? HPGC_INFINITE : value.i64;
    }
}

/* For a floating-point type. */
INLINE double real_at(const char *at, hpgc_type type)
{
    element value;
    return type == HPGC_FLOAT32 ? LOAD(f32) : LOAD(f64);
}

#undef LOAD

INLINE double real_of(int64_t whole)
{
    return whole == HPGC_INFINITE ? INFINITY : (double)whole;
}

INLINE double value_of(bool real, number value)
{
    return real ? value.real : real_of(value.whole);
}

INLINE number number_of(bool real, int64_t whole)
{
    return real ? (number){.real = real_of(whole)} : (number){whole};
}

/* Element i of a one-dimensional array, which is of integers unless `real`. */
INLINE number number_at(bool real, const hpgc_array *array, int64_t i)
{
    if (!array->data)
        return (number){0};
    const ptrdiff_t stride =
        array->strides ? *array->strides : (ptrdiff_t)hpgc_type_size(array->type);
    const char *at = (const char *)array->data + i * stride;
    return is_real(array->type) ? (number){.real = real_at(at, array->type)}
                                : number_of(real, integer_at(at, array->type));
}

INLINE bool is_infinite(bool real, number value)
{
    return real ? isinf(value.real) : value.whole == HPGC_INFINITE;
}

INLINE bool is_less(bool real, number a, number b)
{
    return real ? a.real < b.real : a.whole < b.whole;
}

/* Adds capacities, of which infinite ones stay so. False if finite ones overflow. */
INLINE bool add_numbers(bool real, number a, number b, number *sum)
{
    if (real) {
        sum->real = a.real + b.real;
        return !isinf(sum->real) || isinf(a.real) || isinf(b.real);
    }
    sum->whole = HPGC_INFINITE;
    return a.whole == HPGC_INFINITE || b.whole == HPGC_INFINITE ||
           (!__builtin_add_overflow(a.whole, b.whole, &sum->whole) && sum->whole != HPGC_INFINITE);
}

/* The same for a - b, where b is finite. */
INLINE bool subtract_numbers(bool real, number a, number b, number *difference)
{
    if (!real && b.whole <= -HPGC_INFINITE)
        return false;
    return add_numbers(real, a, real ? (number){.real = -b.real} : (number){-b.whole}, difference);
}

#endif
