/*
 * A file is the magic, two version bytes, the header's length (2 bytes in version 1, then 4), the
 * header, and the data. The header is a Python literal:
 *
 *     {'descr': '<i4', 'fortran_order': False, 'shape': (6, 256, 256), }
 */
#include "formats/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/gzip.h"
#include "runtime/status.h"

static const char MAGIC[] = "\x93NUMPY";
static const char *const TYPE_CODES[] = {"i1", "u1", "i2", "u2", "i4",
                                         "u4", "i8", "u8", "f4", "f8"};
static const char NATIVE_ORDER = LITTLE_ENDIAN_HOST ? '<' : '>';

enum { LONGEST_HEADER = 10000 }; /* as NumPy allows */

bool hpgc_is_npy(const input *file)
{
    return hpgc_input_starts_with(file, MAGIC);
}

/* The text after "'key':", or an empty one. */
static const char *text_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " \t") : "";
}

static hpgc_status parse_type(const char *text, hpgc_type *type, bool *swapped)
{
    char code[16] = "";
    if (sscanf(text, "%*1['\"]%15[^'\"]", code) != 1)
        return FAIL(HPGC_INVALID, "the .npy holds records, not plain numbers");
    const bool ordered = strchr("<>|=", code[0]) != NULL;
    const char *kind = strcmp(code + ordered, "b1") == 0 ? "u1" : code + ordered;
    *swapped = (code[0] == '<' || code[0] == '>') && code[0] != NATIVE_ORDER;
    for (*type = 0; *type < COUNT_OF(TYPE_CODES); ++*type)
        if (strcmp(kind, TYPE_CODES[*type]) == 0)
            return HPGC_OK;
    return FAIL(HPGC_INVALID, "the .npy's type is '%s', not an integer, float32 or float64", code);
}

static hpgc_status parse_shape(const char *text, tensor *array)
{
    if (*text++ != '(')
        return FAIL(HPGC_INVALID, "the .npy header has no shape");
    for (array->rank = 0; *(text += strspn(text, " ,L")) != ')';) { /* Python 2 wrote 6L */
        if (!isdigit((unsigned char)*text))
            return FAIL(HPGC_INVALID, "the .npy header's shape is damaged");
        if (array->rank == MAX_RANK)
            return FAIL(HPGC_INVALID, "the .npy has more than %d axes", MAX_RANK);
        char *end;
        array->shape[array->rank++] = strtoll(text, &end, 10);
        text = end;
    }
    return HPGC_OK;
}

static hpgc_status set_strides(tensor *array, bool fortran_order)
{
    ptrdiff_t bytes = (ptrdiff_t)hpgc_type_size(array->type);
    ptrdiff_t span = bytes; /* as if no axis were empty, so that no product of sides overflows */
    for (int i = 0; i < array->rank; i++) {
        const int axis = fortran_order ? i : array->rank - 1 - i;
        array->strides[axis] = bytes;
        if (__builtin_mul_overflow(span, greater(array->shape[axis], 1), &span))
            return FAIL(HPGC_TOO_LARGE, "the .npy header's shape is too large");
        bytes *= array->shape[axis];
    }
    return HPGC_OK;
}

hpgc_status hpgc_read_npy_header(const input *file, tensor *array, size_t *offset, bool *swapped)
{
    const uint8_t *bytes = (const uint8_t *)file->bytes;
    if (!hpgc_is_npy(file) || file->size < 12)
        return FAIL(HPGC_INVALID, "not a .npy file");
    if (bytes[6] < 1 || bytes[6] > 3)
        return FAIL(HPGC_INVALID, ".npy version %d is not known", bytes[6]);
    const size_t start = bytes[6] == 1 ? 10 : 12;
    size_t length = 0;
    for (size_t i = start; i > 8; i--)
        length = length << 8 | bytes[i - 1];
    if (length > LONGEST_HEADER || start + length > file->size)
        return FAIL(HPGC_INVALID, "the .npy header is cut short or too long");
    char header[LONGEST_HEADER + 1];
    memcpy(header, bytes + start, length);
    header[length] = '\0';

    const char *order = text_of(header, "fortran_order");
    const bool fortran_order = strncmp(order, "True", 4) == 0;
    if (!fortran_order && strncmp(order, "False", 5) != 0)
        return FAIL(HPGC_INVALID, "the .npy header has no fortran_order");
    TRY(parse_type(text_of(header, "descr"), &array->type, swapped));
    TRY(parse_shape(text_of(header, "shape"), array));
    *offset = start + length;
    return set_strides(array, fortran_order);
}

hpgc_status hpgc_check_npy_size(const tensor *array, size_t bytes)
{
    if (bytes_in(array) > bytes)
        return FAIL(HPGC_INVALID,
                    "the .npy is cut short: its shape needs %zu bytes, but it has %zu",
                    bytes_in(array), bytes);
    return HPGC_OK;
}

hpgc_status hpgc_read_npy(input *file, tensor *array)
{
    size_t offset;
    bool swapped;
    TRY(hpgc_read_npy_header(file, array, &offset, &swapped));
    TRY(hpgc_check_npy_size(array, file->size - offset));
    char *data = file->bytes + offset;
    if (swapped)
        hpgc_swap_bytes(data, elements_in(array), hpgc_type_size(array->type));
    array->data = data;
    return HPGC_OK;
}

hpgc_status hpgc_open_npy(const char *path, input *file, tensor *array)
{
    hpgc_status status = hpgc_input_open(path, file);
    if (status == HPGC_OK)
        status = hpgc_gunzip(file);
    if (status == HPGC_OK)
        status = hpgc_read_npy(file, array);
    return status ? FAIL(status, "%s: %s", path, hpgc_error_message()) : HPGC_OK;
}

void hpgc_write_npy_header(FILE *stream, const tensor *array)
{
    enum { PREFIX = 10, ALIGNMENT = 64 };
    const size_t size = hpgc_type_size(array->type);
    char header[512];
    int length =
        snprintf(header, sizeof header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                 size == 1 ? '|' : NATIVE_ORDER, TYPE_CODES[array->type]);
    for (int axis = 0; axis < array->rank; axis++)
        length += snprintf(header + length, sizeof header - (size_t)length, "%" PRId64 ", ",
                           array->shape[axis]);
    length += snprintf(header + length, sizeof header - (size_t)length, "), }");
    const int padded = (int)divide_up(PREFIX + length + 1, ALIGNMENT) * ALIGNMENT - PREFIX;
    fprintf(stream, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, padded & 0xff, padded >> 8, padded - 1,
            header);
}

hpgc_status hpgc_write_npy(FILE *stream, const void *content)
{
    const tensor *array = content;
    hpgc_write_npy_header(stream, array);
    fwrite(array->data, 1, bytes_in(array), stream);
    return HPGC_OK;
}
