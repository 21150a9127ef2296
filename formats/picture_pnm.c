/* PBM, PGM and PPM: plain (P1 to P3) and raw (P4 to P6). */
#include <inttypes.h>
#include <math.h>

#include "formats/picture_format.h"
#include "formats/words.h"
#include "runtime/status.h"

static const char KINDS[] = "123456";

static bool is_pnm(const input *file)
{
    return words_of(file, KINDS).kind;
}

static hpgc_status cut_short(void)
{
    return FAIL(HPGC_INVALID, "the PNM is cut short");
}

/* In a bitmap, 1 is black. */
static hpgc_status read_raw_bits(words *text, picture *opened)
{
    const int64_t height = opened->samples.shape[Y_AXIS], width = opened->samples.shape[X_AXIS],
                  pitch = divide_up(width, 8);
    const size_t offset = binary_offset(text, &opened->file, (size_t)(height * pitch));
    if (offset + (size_t)(height * pitch) > opened->file.size)
        return cut_short();
    const uint8_t *bits = (const uint8_t *)opened->file.bytes + offset;
    uint8_t *grey = (uint8_t *)opened->decoded;
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++)
            *grey++ = bits[y * pitch + x / 8] << x % 8 & 0x80 ? 0 : UINT8_MAX;
    return HPGC_OK;
}

/* Plain bits need no space between them. */
static int64_t next_bit(words *text)
{
    const char digit = *text->at++;
    return digit == '0' ? 1 : digit == '1' ? 0 : -1;
}

/* Stores sample i, stretched so that `white` fills its type. */
static hpgc_status store(picture *opened, int64_t i, int64_t value, int64_t white)
{
    if (value < 0 || value > white)
        return FAIL(HPGC_INVALID,
                    "the PNM is damaged: sample %" PRId64
                    " is not a whole number from 0 to %" PRId64,
                    i + 1, white);
    const double part = (double)value / (double)white;
    if (white > UINT8_MAX)
        ((uint16_t *)opened->decoded)[i] = (uint16_t)lrint(part * UINT16_MAX);
    else
        ((uint8_t *)opened->decoded)[i] = (uint8_t)lrint(part * UINT8_MAX);
    return HPGC_OK;
}

static hpgc_status read_plain(words *text, int64_t white, picture *opened)
{
    for (int64_t i = 0, count = elements_in(&opened->samples); i < count; i++) {
        if (!find_word(text))
            return cut_short();
        TRY(store(opened, i, text->kind == '1' ? next_bit(text) : next_count(text), white));
    }
    if (find_word(text) && *text->at >= '0' && *text->at <= '9')
        return FAIL(HPGC_INVALID, "the PNM is damaged: it has more samples than its size allows");
    return HPGC_OK;
}

static hpgc_status read_raw(words *text, int64_t white, picture *opened)
{
    const size_t offset = binary_offset(text, &opened->file, bytes_in(&opened->samples));
    const bool full = white == UINT8_MAX || white == UINT16_MAX;
    TRY(hpgc_view_samples(opened, offset, full && LITTLE_ENDIAN_HOST));
    if (full)
        return HPGC_OK;
    const uint8_t *raw = (const uint8_t *)opened->samples.data;
    TRY(hpgc_allocate_picture(opened));
    for (int64_t i = 0, count = elements_in(&opened->samples); i < count; i++)
        TRY(store(opened, i, white > UINT8_MAX ? raw[2 * i] << 8 | raw[2 * i + 1] : raw[i], white));
    return HPGC_OK;
}

static hpgc_status read_pnm(picture *opened)
{
    words text = words_of(&opened->file, KINDS);
    const bool bitmap = text.kind == '1' || text.kind == '4',
               colour = text.kind == '3' || text.kind == '6';
    const int64_t width = next_count(&text), height = next_count(&text),
                  white = bitmap ? 1 : next_count(&text);
    if (width < 0 || height < 0)
        return FAIL(HPGC_INVALID, "the PNM is damaged: it needs a width and a height");
    if (white < 1 || white > UINT16_MAX)
        return FAIL(HPGC_INVALID, "the PNM is damaged: it needs a maximum value from 1 to 65535");
    TRY(hpgc_shape_picture(opened, white > UINT8_MAX ? HPGC_UINT16 : HPGC_UINT8, 1, height, width,
                           colour ? 3 : 1));
    if (text.kind > '4')
        return read_raw(&text, white, opened);
    TRY(hpgc_allocate_picture(opened));
    return text.kind == '4' ? read_raw_bits(&text, opened) : read_plain(&text, white, opened);
}

static hpgc_status write_pnm(FILE *stream, const void *content)
{
    const tensor *samples = &((const picture_content *)content)->samples;
    const size_t size = hpgc_type_size(samples->type);
    fprintf(stream, "P%c\n%" PRId64 " %" PRId64 "\n%d\n",
            samples->shape[CHANNEL_AXIS] == 3 ? '6' : '5', samples->shape[X_AXIS],
            samples->shape[Y_AXIS], size == 1 ? UINT8_MAX : UINT16_MAX);
    char block[1 << 16];
    for (size_t done = 0, bytes = bytes_in(samples); done < bytes; done += sizeof block) {
        const size_t count = (size_t)lesser((int64_t)(bytes - done), sizeof block);
        memcpy(block, samples->data + done, count);
        if (LITTLE_ENDIAN_HOST)
            hpgc_swap_bytes(block, (int64_t)(count / size), size);
        fwrite(block, 1, count, stream);
    }
    return HPGC_OK;
}

const picture_format hpgc_pnm_format = {
    "PNM",
    is_pnm,
    read_pnm,
    .extensions = {".pgm", ".ppm", ".pnm"},
    write_pnm,
    .only_8_or_16_bits = true,
    .channels = 1 << 1 | 1 << 3,
};
