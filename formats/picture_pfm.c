/* PFM: "Pf" or "PF", the size, a scale that is negative for little-endian, and rows bottom up. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/picture_format.h"
#include "formats/words.h"
#include "runtime/number.h"
#include "runtime/status.h"

static bool is_pfm(const input *file)
{
    return words_of(file, "fF").kind;
}

/* 0 unless the next word is a number. */
static double next_scale(words *text)
{
    char word[64] = "", *end;
    find_word(text);
    for (size_t i = 0; i < sizeof word - 1 && !word_ends(text); i++)
        word[i] = *text->at++;
    const double scale = strtod(word, &end);
    return !*end && word_ends(text) && isfinite(scale) ? scale : 0;
}

static hpgc_status read_pfm(picture *opened)
{
    words text = words_of(&opened->file, "fF");
    const int64_t width = next_count(&text), height = next_count(&text);
    const double scale = next_scale(&text);
    if (width < 0 || height < 0 || scale == 0)
        return FAIL(HPGC_INVALID, "the PFM is damaged: it needs a width, a height and a scale");
    TRY(hpgc_shape_picture(opened, HPGC_FLOAT32, 1, height, width, text.kind == 'F' ? 3 : 1));
    TRY(hpgc_view_samples(opened, binary_offset(&text, &opened->file, bytes_in(&opened->samples)),
                          (scale < 0) != LITTLE_ENDIAN_HOST));
    flip_axis(&opened->samples, Y_AXIS);
    return HPGC_OK;
}

static hpgc_status write_pfm(FILE *stream, const void *content)
{
    const tensor *samples = &((const picture_content *)content)->samples;
    const int64_t *shape = samples->shape, count = shape[X_AXIS] * shape[CHANNEL_AXIS];
    float *row = malloc((size_t)count * sizeof *row);
    if (!row)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    fprintf(stream, "P%c\n%" PRId64 " %" PRId64 "\n%s\n", shape[CHANNEL_AXIS] == 3 ? 'F' : 'f',
            shape[X_AXIS], shape[Y_AXIS], LITTLE_ENDIAN_HOST ? "-1.0" : "1.0");
    for (int64_t y = shape[Y_AXIS] - 1; y >= 0; y--) {
        const hpgc_array values = {samples->data + y * samples->strides[Y_AXIS], samples->type,
                                   &samples->strides[CHANNEL_AXIS]};
        const bool ready = samples->type == HPGC_FLOAT32;
        for (int64_t i = 0; !ready && i < count; i++)
            row[i] = (float)number_at(true, &values, i).real;
        fwrite(ready ? values.data : row, sizeof *row, (size_t)count, stream);
    }
    free(row);
    return HPGC_OK;
}

const picture_format hpgc_pfm_format = {
    "PFM", is_pfm, read_pfm, .extensions = {".pfm"}, write_pfm, .channels = 1 << 1 | 1 << 3,
};
