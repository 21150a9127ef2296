#include "formats/gzip.h"

#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#include "runtime/status.h"

/* Graphs shrink 5 to 20 times, and constant arrays up to 1000, so only large ones are refused. */
enum { MOST_EXPANSION = 200, ALWAYS_ALLOWED = 64 << 20 };

enum { GZIP_HEADER = 16 }; /* added to the window bits */

bool hpgc_is_gzip(const input *file)
{
    return hpgc_input_starts_with(file, "\x1f\x8b");
}

static hpgc_status inflate_all(z_stream *stream, const input *packed, size_t limit, input *plain)
{
    const Bytef *const end = (const Bytef *)packed->bytes + packed->size;
    stream->next_in = (Bytef *)packed->bytes;
    for (size_t room = 0;;) {
        if (plain->size == limit)
            return HPGC_OK;
        if (plain->size == room)
            TRY(hpgc_input_grow(plain, room = (size_t)lesser((int64_t)(2 * room + 4 * packed->size),
                                                             (int64_t)limit)));
        stream->avail_in = (uInt)lesser(end - stream->next_in, UINT_MAX);
        stream->next_out = (Bytef *)plain->bytes + plain->size;
        stream->avail_out = (uInt)lesser((int64_t)(room - plain->size), UINT_MAX);
        const int result = inflate(stream, Z_NO_FLUSH);
        plain->size = (size_t)((char *)stream->next_out - plain->bytes);
        if (result == Z_STREAM_END && stream->next_in == end)
            return HPGC_OK;
        if (result == Z_STREAM_END) /* a gzip file may be several, one after another */
            inflateReset(stream);
        else if (result != Z_OK)
            return FAIL(HPGC_INVALID, "the gzip data is damaged: %s",
                        stream->msg ? stream->msg : "it is cut short");
    }
}

hpgc_status hpgc_gunzip_up_to(const input *packed, size_t limit, input *plain)
{
    z_stream stream = {0};
    *plain = (input){0};
    if (inflateInit2(&stream, MAX_WBITS + GZIP_HEADER) != Z_OK)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    const hpgc_status status = inflate_all(&stream, packed, limit, plain);
    inflateEnd(&stream);
    return status;
}

hpgc_status hpgc_gunzip(input *file)
{
    if (!hpgc_is_gzip(file))
        return HPGC_OK;
    const size_t limit = ALWAYS_ALLOWED + MOST_EXPANSION * file->size;
    input plain;
    const hpgc_status status = hpgc_gunzip_up_to(file, limit, &plain);
    hpgc_input_close(file);
    *file = plain;
    if (status == HPGC_OK && plain.size == limit)
        return FAIL(HPGC_TOO_LARGE,
                    "the file expands over %d times; unpack it first if it is meant to",
                    MOST_EXPANSION);
    return status;
}

static void deflate_to(FILE *stream, z_stream *packer, const char *bytes, size_t size, int flush)
{
    Bytef block[1 << 16];
    packer->next_in = (Bytef *)bytes;
    for (int result = Z_OK; result == Z_OK;) {
        const int64_t left = bytes + size - (const char *)packer->next_in;
        packer->avail_in = (uInt)lesser(left, UINT_MAX);
        packer->next_out = block;
        packer->avail_out = sizeof block;
        result = deflate(packer, packer->avail_in == left ? flush : Z_NO_FLUSH);
        fwrite(block, 1, sizeof block - packer->avail_out, stream);
    }
}

hpgc_status hpgc_write_gzip(FILE *stream, const void *header, size_t header_size, const void *body,
                            size_t body_size)
{
    enum { MEMORY_LEVEL = 8 };
    z_stream packer = {0};
    if (deflateInit2(&packer, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_HEADER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    deflate_to(stream, &packer, header, header_size, Z_NO_FLUSH);
    deflate_to(stream, &packer, body, body_size, Z_FINISH);
    deflateEnd(&packer);
    return HPGC_OK;
}
