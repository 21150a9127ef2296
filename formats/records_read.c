#include <inttypes.h>
#include <snappy-c.h>

#include "formats/instance.h"
#include "formats/records.h"
#include "runtime/status.h"

const record_format hpgc_bbk_format = {{"BBQ", "bbq"}, 2, 2};
const record_format hpgc_bq_format = {{"BQPBO", "bqpbo"}, 1, 4};

static bool is_in(const input *file, const record_format *format)
{
    return hpgc_input_starts_with(file, format->magic[0]) ||
           hpgc_input_starts_with(file, format->magic[1]);
}

bool hpgc_is_records(const input *file)
{
    return is_in(file, &hpgc_bbk_format) || is_in(file, &hpgc_bq_format);
}

typedef struct reader {
    instance *out;
    const char *at, *end;
    bool compressed;
} reader;

static hpgc_status take(reader *self, uint64_t count, size_t size, const char **taken)
{
    if (count > (size_t)(self->end - self->at) / size)
        return FAIL(HPGC_INVALID, "the file is cut short, or its counts are wrong");
    *taken = self->at;
    self->at += count * size;
    return HPGC_OK;
}

static hpgc_status take_counts(reader *self, size_t count, uint64_t *values)
{
    const char *bytes;
    TRY(take(self, count, sizeof *values, &bytes));
    memcpy(values, bytes, count * sizeof *values);
    return HPGC_OK;
}

static hpgc_status take_list(reader *self, uint64_t count, ptrdiff_t size, void **owned,
                             const char **list)
{
    if (!self->compressed)
        return take(self, count, (size_t)size, list);
    uint64_t packed_size;
    const char *packed;
    size_t length;
    TRY(take_counts(self, 1, &packed_size));
    TRY(take(self, packed_size, 1, &packed));
    if (snappy_validate_compressed_buffer(packed, packed_size) != SNAPPY_OK ||
        snappy_uncompressed_length(packed, packed_size, &length) != SNAPPY_OK ||
        length % (size_t)size || length / (size_t)size != count)
        return FAIL(HPGC_INVALID, "a compressed list is damaged, or its count is wrong");
    TRY(hpgc_allocate(&self->out->account, length, 1, owned));
    snappy_uncompress(packed, packed_size, *owned, &length);
    *list = *owned;
    return HPGC_OK;
}

/* Field `index` of the values that follow `ids` nodes in each record. */
static hpgc_array values_in(const char *list, int ids, int index, hpgc_type type,
                            const ptrdiff_t *stride)
{
    return (hpgc_array){list + (size_t)ids * 8 + (size_t)index * hpgc_type_size(type), type,
                        stride};
}

static hpgc_status gather_terms(instance *out, const char *list, int64_t count, hpgc_type type,
                                int64_t nodes)
{
    const ptrdiff_t stride = record_bytes(1, 2, type);
    const hpgc_array ids = {list, HPGC_UINT64, &stride};
    const hpgc_array values[2] = {values_in(list, 1, 0, type, &stride),
                                  values_in(list, 1, 1, type, &stride)};
    TRY(hpgc_terms_allocate(&out->terms, &out->account, out->real, nodes));
    for (int64_t i = 0; i < count; i++) {
        const int64_t node = number_at(false, &ids, i).whole;
        if (node >= nodes)
            return FAIL(HPGC_INVALID,
                        "node record %" PRId64 " is for node %" PRId64 ", but there are %" PRId64
                        " nodes, numbered from 0",
                        i, node, nodes);
        for (int which = 0; which < 2; which++)
            TRY(hpgc_terms_add(&out->terms, which, node, number_at(out->real, &values[which], i)));
    }
    return HPGC_OK;
}

static void view_edges(instance *out, int64_t nodes, int64_t edges, const char *list,
                       hpgc_type type)
{
    const ptrdiff_t *stride = &out->record_bytes;
    const hpgc_array first = array_of_numbers(out->real, out->terms.values[0]);
    const hpgc_array second = array_of_numbers(out->real, out->terms.values[1]);
    const hpgc_array tails = {list, HPGC_UINT64, stride}, heads = {list + 8, HPGC_UINT64, stride};
    out->labels = (tensor){.type = HPGC_UINT8, .rank = 1, .shape = {nodes}};
    if (out->kind == NETWORK_INSTANCE) {
        out->network = (hpgc_network){nodes,
                                      edges,
                                      first,
                                      second,
                                      tails,
                                      heads,
                                      values_in(list, 2, 0, type, stride),
                                      values_in(list, 2, 1, type, stride)};
        return;
    }
    out->energy = (hpgc_binary_energy){nodes, edges, {first, second}, tails, heads};
    for (int i = 0; i < 4; i++)
        out->energy.pairwise[i / 2][i % 2] = values_in(list, 2, i, type, stride);
}

hpgc_status hpgc_read_records(instance *opened)
{
    const input *file = &opened->file;
    opened->kind = is_in(file, &hpgc_bq_format) ? ENERGY_INSTANCE : NETWORK_INSTANCE;
    const record_format *format =
        opened->kind == ENERGY_INSTANCE ? &hpgc_bq_format : &hpgc_bbk_format;
    reader self = {opened, file->bytes + strlen(format->magic[0]), file->bytes + file->size,
                   hpgc_input_starts_with(file, format->magic[1])};
    const char *codes, *node_list, *edge_list;
    uint64_t counts[3];
    TRY(take(&self, (uint64_t)format->type_codes, 1, &codes));
    TRY(take_counts(&self, 3, counts));
    const hpgc_type edge_type = swap_type_code((uint8_t)codes[0]);
    const hpgc_type node_type = swap_type_code((uint8_t)codes[format->type_codes - 1]);
    if (!hpgc_type_size(edge_type) || !hpgc_type_size(node_type))
        return FAIL(HPGC_INVALID, "the header has an unknown type code");
    opened->real = is_real(edge_type) || is_real(node_type);
    opened->record_bytes = record_bytes(2, format->edge_values, edge_type);
    TRY(take_list(&self, counts[1], record_bytes(1, 2, node_type), &opened->records[0],
                  &node_list));
    TRY(take_list(&self, counts[2], opened->record_bytes, &opened->records[1], &edge_list));
    if (self.at != self.end)
        return FAIL(HPGC_INVALID, "%td bytes follow the last record, so the counts are wrong",
                    self.end - self.at);
    TRY(hpgc_check_node_count(counts[0], counts[1] + 2 * counts[2]));
    TRY(gather_terms(opened, node_list, (int64_t)counts[1], node_type, (int64_t)counts[0]));
    view_edges(opened, (int64_t)counts[0], (int64_t)counts[2], edge_list, edge_type);
    return HPGC_OK;
}
