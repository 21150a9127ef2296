#include "formats/gzip.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

#include "formats/unpacked.h"
#include "runtime/status.h"

bool hpgc_is_gzip(const input *file)
{
    return hpgc_input_starts_with(file, "\x1f\x8b");
}

typedef struct progress {
    size_t size; /* unpacked so far */
    bool finished;
} progress;

static hpgc_status damaged(const char *how)
{
    return FAIL(HPGC_INVALID, "the gzip data is damaged: %s", how);
}

/* Unpacks from the start until the data ends or `room` is full. If `to` is NULL, keeps nothing. */
static hpgc_status inflate_into(const input *packed, char *to, size_t room, progress *done)
{
    uint8_t scratch[1 << 18];
    const uint8_t *const end = (uint8_t *)packed->bytes + packed->size;
    struct inflate_state state;
    isal_inflate_init(&state);
    state.next_in = (uint8_t *)packed->bytes;
    for (*done = (progress){0}; !done->finished && done->size < room;) {
        const uint32_t step =
            (uint32_t)lesser((int64_t)(room - done->size), to ? INT32_MAX : sizeof scratch);
        state.crc_flag = ISAL_GZIP;
        state.avail_in = (uint32_t)lesser(end - state.next_in, INT32_MAX);
        state.next_out = to ? (uint8_t *)to + done->size : scratch;
        state.avail_out = step;
        const int result = isal_inflate(&state);
        done->size += step - state.avail_out;
        if (result != ISAL_DECOMP_OK)
            return damaged(result == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong"
                                                             : "it cannot be decoded");
        if (state.block_state == ISAL_BLOCK_FINISH) { /* another may follow */
            done->finished = state.next_in == end;
            isal_inflate_reset(&state);
        } else if (state.next_in == end && state.avail_out) {
            return damaged("it is cut short");
        }
    }
    return HPGC_OK;
}

static hpgc_status unpack_into(const input *packed, size_t room, input *plain, progress *done)
{
    *plain = (input){.source = UNPACKED_BYTES};
    TRY(hpgc_allocate_unpacked(room, &plain->bytes));
    TRY(inflate_into(packed, plain->bytes, room, done));
    plain->size = done->size;
    return HPGC_OK;
}

hpgc_status hpgc_gunzip_start(const input *packed, size_t size, input *plain)
{
    return unpack_into(packed, size, plain, &(progress){0});
}

static hpgc_status check_size(size_t size, size_t least, size_t most)
{
    if (size > most)
        return FAIL(HPGC_TOO_LARGE, "the file expands to far more than its header declares");
    if (size < least)
        return FAIL(HPGC_INVALID, "the file is cut short: its header declares %zu bytes", least);
    return HPGC_OK;
}

/* A file ends with its size: but of its last part only, and modulo 2^32. */
static size_t size_claimed(const input *packed)
{
    uint32_t size = 0;
    if (packed->size >= sizeof size)
        memcpy(&size, packed->bytes + packed->size - sizeof size, sizeof size);
    return size;
}

static hpgc_status unpack(const input *packed, size_t least, size_t most, input *plain)
{
    const size_t guess = least ? most : size_claimed(packed);
    progress done = {0};
    if (guess <= most && !needs_rehearsal(guess, packed->size))
        TRY(unpack_into(packed, guess + 1, plain, &done));
    if (!done.finished) {
        hpgc_input_close(plain);
        TRY(inflate_into(packed, NULL, most + 1, &done));
        TRY(check_size(done.size, least, most));
        TRY(unpack_into(packed, done.size, plain, &done));
    }
    return check_size(done.size, least, most);
}

hpgc_status hpgc_gunzip_within(input *file, size_t offset, size_t least, size_t most)
{
    input plain = {0};
    const hpgc_status status =
        unpack(&(input){file->bytes + offset, file->size - offset}, least, most, &plain);
    hpgc_input_close(file);
    *file = plain;
    return status;
}

hpgc_status hpgc_gunzip(input *file)
{
    if (!hpgc_is_gzip(file))
        return HPGC_OK;
    const hpgc_status status =
        hpgc_gunzip_within(file, 0, 0, SMALL_UNPACKED + MOST_EXPANSION * file->size);
    if (status == HPGC_TOO_LARGE)
        return FAIL(status, "the file expands over %d times; unpack it first if it is meant to",
                    MOST_EXPANSION);
    return status;
}
