#include "formats/gzip.h"

#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#include "runtime/status.h"

/* Graphs shrink 5 to 20 times, and constant arrays up to 1000, so only large ones are refused. */
enum { MOST_EXPANSION = 200, ALWAYS_ALLOWED = 64 << 20 };

enum { STEP = 4 << 20 }; /* between looks at how much the data expands */

enum { GZIP_HEADER = 16 }; /* added to the window bits */

bool hpgc_is_gzip(const input *file)
{
    return hpgc_input_starts_with(file, "\x1f\x8b");
}

typedef struct unpacker {
    z_stream stream;
    const Bytef *end;
    size_t least, limit; /* it should have the one, and stops at the other */
    size_t size;         /* unpacked so far */
    bool finished;
} unpacker;

static hpgc_status inflate_some(unpacker *self, char *to, size_t room)
{
    z_stream *stream = &self->stream;
    stream->avail_in = (uInt)lesser(self->end - stream->next_in, UINT_MAX);
    stream->next_out = (Bytef *)to;
    stream->avail_out = (uInt)lesser((int64_t)room, STEP);
    const int result = inflate(stream, Z_NO_FLUSH);
    self->size += (size_t)((char *)stream->next_out - to);
    self->finished = result == Z_STREAM_END && stream->next_in == self->end;
    if (result == Z_STREAM_END) /* a gzip file may be several, one after another */
        inflateReset(stream);
    else if (result != Z_OK)
        return FAIL(HPGC_INVALID, "the gzip data is damaged: %s",
                    stream->msg ? stream->msg : "it is cut short");
    return HPGC_OK;
}

static hpgc_status too_large(void)
{
    return FAIL(HPGC_TOO_LARGE, "the file expands to far more than its header declares");
}

/* Unpacks the rest without keeping it, so that a bomb costs no memory. */
static hpgc_status look_ahead(unpacker *from)
{
    char block[1 << 18];
    unpacker self = *from;
    if (inflateCopy(&self.stream, &from->stream) != Z_OK)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    hpgc_status status = HPGC_OK;
    while (status == HPGC_OK && !self.finished)
        status = self.size >= self.limit ? too_large() : inflate_some(&self, block, sizeof block);
    inflateEnd(&self.stream);
    if (status == HPGC_OK && self.size < self.least)
        return FAIL(HPGC_INVALID, "the file is cut short: its header declares %zu bytes",
                    self.least);
    return status;
}

static hpgc_status inflate_all(unpacker *self, const input *packed, input *plain)
{
    const size_t limit = self->limit;
    bool looked = false;
    for (size_t room = 0; !self->finished && self->size < limit; plain->size = self->size) {
        if (plain->size == room)
            TRY(hpgc_input_grow(plain, room = (size_t)lesser((int64_t)(2 * room + 4 * packed->size),
                                                             (int64_t)limit)));
        const Bytef *before = self->stream.next_in;
        TRY(inflate_some(self, plain->bytes + plain->size, room - plain->size));
        const size_t taken = (size_t)(self->stream.next_in - before);
        if (!looked && self->size > ALWAYS_ALLOWED &&
            self->size - plain->size > MOST_EXPANSION * taken) {
            TRY(look_ahead(self));
            looked = true;
        }
    }
    return HPGC_OK;
}

static hpgc_status unpack(const input *packed, size_t least, size_t limit, input *plain)
{
    Bytef *const bytes = (Bytef *)packed->bytes;
    unpacker self = {{.next_in = bytes}, bytes + packed->size, least, limit};
    *plain = (input){0};
    if (inflateInit2(&self.stream, MAX_WBITS + GZIP_HEADER) != Z_OK)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    const hpgc_status status = inflate_all(&self, packed, plain);
    inflateEnd(&self.stream);
    return status;
}

hpgc_status hpgc_gunzip_start(const input *packed, size_t size, input *plain)
{
    return unpack(packed, 0, size, plain);
}

hpgc_status hpgc_gunzip_within(input *file, size_t offset, size_t least, size_t most)
{
    input plain;
    const hpgc_status status =
        unpack(&(input){file->bytes + offset, file->size - offset}, least, most + 1, &plain);
    hpgc_input_close(file);
    *file = plain;
    return status == HPGC_OK && plain.size > most ? too_large() : status;
}

hpgc_status hpgc_gunzip(input *file)
{
    if (!hpgc_is_gzip(file))
        return HPGC_OK;
    const hpgc_status status =
        hpgc_gunzip_within(file, 0, 0, ALWAYS_ALLOWED + MOST_EXPANSION * file->size);
    if (status == HPGC_TOO_LARGE)
        return FAIL(status, "the file expands over %d times; unpack it first if it is meant to",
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
