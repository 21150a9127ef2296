#include <snappy-c.h>

#include "formats/records.h"
#include "runtime/memory.h"
#include "runtime/number.h"
#include "runtime/status.h"

typedef struct record_list {
    int64_t count;
    int ids, values;
    const hpgc_array *ends; /* NULL: each record's node is its own number */
    const hpgc_array *arrays;
} record_list;

/* int32 if that will do, since that is what other solvers' readers expect. */
static bool fits_int32(const record_list *list)
{
    for (int j = 0; j < list->values; j++)
        for (int64_t i = 0; i < list->count; i++) {
            const int64_t value = number_at(false, &list->arrays[j], i).whole;
            if (value != (int32_t)value)
                return false;
        }
    return true;
}

static void pack(const record_list *list, hpgc_type type, int64_t i, char *record)
{
    for (int j = 0; j < list->ids; j++, record += 8) {
        const int64_t node = list->ends ? number_at(false, &list->ends[j], i).whole : i;
        memcpy(record, &node, sizeof node);
    }
    for (int j = 0; j < list->values; j++, record += hpgc_type_size(type)) {
        const number value = number_at(is_real(type), &list->arrays[j], i);
        const int32_t narrow = (int32_t)value.whole;
        memcpy(record, type == HPGC_INT32 ? (const void *)&narrow : &value, hpgc_type_size(type));
    }
}

static hpgc_status write_list(FILE *stream, const record_list *list, hpgc_type type, bool compress)
{
    const size_t size = (size_t)record_bytes(list->ids, list->values, type),
                 length = (size_t)list->count * size;
    if (!compress) {
        for (int64_t i = 0; i < list->count; i++) {
            char record[6 * 8] = "";
            pack(list, type, i, record);
            fwrite_unlocked(record, size, 1, stream);
        }
        return HPGC_OK;
    }
    if (length > UINT32_MAX)
        return FAIL(HPGC_TOO_LARGE, "snappy cannot compress a list of over 4 GB");
    memory account = {0};
    char *plain;
    size_t packed_size = snappy_max_compressed_length(length);
    TRY(ALLOCATE(&account, length + packed_size, plain));
    for (int64_t i = 0; i < list->count; i++)
        pack(list, type, i, plain + (size_t)i * size);
    snappy_compress(plain, length, plain + length, &packed_size);
    fwrite(&(uint64_t){packed_size}, sizeof(uint64_t), 1, stream);
    fwrite(plain + length, 1, packed_size, stream);
    hpgc_release(plain);
    return HPGC_OK;
}

hpgc_status hpgc_write_records(FILE *stream, const void *content)
{
    const record_file *file = content;
    const record_list nodes = {file->nodes, 1, 2, NULL, file->node_values};
    const record_list edges = {file->edges, 2, file->format->edge_values, file->ends,
                               file->edge_values};
    const hpgc_type type = file->real                                 ? HPGC_FLOAT64
                           : fits_int32(&nodes) && fits_int32(&edges) ? HPGC_INT32
                                                                      : HPGC_INT64;
    const int64_t counts[] = {file->nodes, file->nodes, file->edges};
    fputs(file->format->magic[file->compress], stream);
    for (int i = 0; i < file->format->type_codes; i++)
        fputc(swap_type_code((int)type), stream);
    fwrite(counts, sizeof counts, 1, stream);
    TRY(write_list(stream, &nodes, type, file->compress));
    return write_list(stream, &edges, type, file->compress);
}
