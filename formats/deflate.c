#include "formats/deflate.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

struct packer {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT], block[1 << 18];
    size_t filled;
    bool gzip;
    packed_sink *sink;
    void *context;
};

static void begin_stream(packer *self)
{
    struct isal_zstream *stream = &self->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = self->tables;
    stream->level_buf_size = sizeof self->tables;
    stream->gzip_flag = self->gzip ? IGZIP_GZIP : IGZIP_ZLIB;
}

packer *hpgc_new_packer(bool gzip, packed_sink *sink, void *context)
{
    packer *self = calloc(1, sizeof *self);
    if (self) {
        self->gzip = gzip;
        self->sink = sink;
        self->context = context;
        begin_stream(self);
    }
    return self;
}

void hpgc_deflate(packer *self, const void *bytes, size_t count, bool last)
{
    struct isal_zstream *stream = &self->stream;
    const uint8_t *const end = (const uint8_t *)bytes + count;
    bool ended = false;
    for (stream->next_in = (uint8_t *)bytes; last ? !ended : stream->next_in < end;) {
        stream->avail_in = (uint32_t)lesser(end - stream->next_in, INT32_MAX);
        stream->end_of_stream = last && stream->next_in + stream->avail_in == end;
        stream->next_out = self->block + self->filled;
        stream->avail_out = (uint32_t)(sizeof self->block - self->filled);
        isal_deflate(stream); /* which fails only on bad settings */
        self->filled = sizeof self->block - stream->avail_out;
        ended = stream->internal_state.state == ZSTATE_END;
        if (ended || !stream->avail_out) {
            self->sink(self->context, self->block, self->filled);
            self->filled = 0;
        }
    }
    if (ended)
        begin_stream(self);
}
