#include "formats/gzip.h"

#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#include "runtime/status.h"

/* Graphs shrink 5 to 20 times, and constant arrays up to 1000, so only large ones are refused. */
enum { MOST_EXPANSION = 200, ALWAYS_ALLOWED = 64 << 20 };

static hpgc_status inflate_all(z_stream *stream, const input *packed, input *plain)
{
    const size_t limit = ALWAYS_ALLOWED + MOST_EXPANSION * packed->size;
    const Bytef *const end = (const Bytef *)packed->bytes + packed->size;
    stream->next_in = (Bytef *)packed->bytes;
    for (size_t room = 0;;) {
        if (plain->size == limit)
            return FAIL(HPGC_TOO_LARGE,
                        "the file expands over %d times; unpack it first if it is meant to",
                        MOST_EXPANSION);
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

hpgc_status hpgc_gunzip(input *file)
{
    enum { GZIP_HEADER = 16 }; /* added to the window bits */
    if (!hpgc_input_starts_with(file, "\x1f\x8b"))
        return HPGC_OK;
    z_stream stream = {0};
    if (inflateInit2(&stream, MAX_WBITS + GZIP_HEADER) != Z_OK)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    input plain = {0};
    const hpgc_status status = inflate_all(&stream, file, &plain);
    inflateEnd(&stream);
    hpgc_input_close(file);
    *file = plain;
    return status;
}
