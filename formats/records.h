/*
 * The .bbk (graph) and .bq (binary energy) files of Jensen et al. 2022.
 *
 * Both are a magic word, type codes, three uint64 counts (nodes, node records, edge records) and
 * two lists of records. A record is a C struct, so it is padded to a multiple of 8 bytes: one or
 * two uint64 nodes, then its values. With the magic in lower case, each list is compressed with
 * snappy, and follows its compressed size.
 */
#ifndef HPGC_FORMATS_RECORDS_H
#define HPGC_FORMATS_RECORDS_H

#include <hpgc/binary.h>

#include "formats/output.h"

typedef struct record_format {
    const char *magic[2]; /* plain, compressed */
    int type_codes;       /* the edges' first, then the nodes' if they have their own */
    int edge_values;
} record_format;

extern const record_format hpgc_bbk_format, hpgc_bq_format;

INLINE ptrdiff_t record_bytes(int ids, int values, hpgc_type type)
{
    return 8 * (ids + divide_up(values * (int64_t)hpgc_type_size(type), 8));
}

/* The files put the unsigned type of each size first, and hpgc_type the signed one. */
INLINE int swap_type_code(int code)
{
    return code < HPGC_FLOAT32 ? code ^ 1 : code;
}

/*
 * What to write: for .bbk the values are source, sink and forth, back; for .bq E0, E1 and E00 to
 * E11.
 */
typedef struct record_file {
    const record_format *format;
    bool real, compress;
    int64_t nodes, edges;
    hpgc_array node_values[2], ends[2], edge_values[4];
} record_file;

/* The content is a record_file. */
writer hpgc_write_records;

#endif
