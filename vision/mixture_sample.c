/* The colours that a mixture is fitted to, or asked about. */
#include "runtime/status.h"
#include "vision/mixture.h"

static int64_t count_selected(const selection *pixels, const int64_t size[AXES], span row)
{
    if (!pixels->marks)
        return row.length;
    const uint8_t *marks = pixels->marks + index_of(size, row.at), wanted = pixels->wanted;
    int64_t count = 0;
    for (int64_t at = 0; at < row.length; at += UINT8_MAX) {
        uint8_t some = 0;
        for (int64_t i = at, end = lesser(at + UINT8_MAX, row.length); i < end; i++)
            some += marks[i] == wanted;
        count += some;
    }
    return count;
}

static void take_pixel(const shading *picture, span pixel, colour_sample *sample)
{
    const strip first = strip_of(&picture->view.first, pixel);
    for (int channel = 0; channel < sample->channels; channel++) {
        const char *at = first.data + channel * picture->view.channel_stride;
        const float value = is_real(first.type) ? (float)real_at(at, first.type)
                                                : (float)integer_at(at, first.type);
        sample->shades[channel][sample->count] = shade_of(picture, value);
    }
    sample->count++;
}

hpgc_status hpgc_sample_colours(run *call, const shading *picture, const selection *pixels,
                                int most, colour_sample *sample)
{
    const int64_t *size = picture->view.size;
    int64_t count = 0;
    FOR_EACH_ROW (row, &pixels->part)
        count += count_selected(pixels, size, row);
    const int64_t wanted = lesser(count, most);
    if (!wanted)
        return HPGC_OK;
    int64_t seen = 0, taken = 0, next = 0;
    sample->channels = picture->view.channels;
    FOR_EACH_ROW (row, &pixels->part) {
        const uint8_t *marks = pixels->marks ? pixels->marks + index_of(size, row.at) : NULL;
        const int64_t end = seen + count_selected(pixels, size, row);
        for (int64_t x = 0; next < end; x++) {
            while (x + 16 <= row.length && seen + 16 <= next) {
                seen +=
                    count_selected(pixels, size, (span){{row.at[X] + x, row.at[Y], row.at[Z]}, 16});
                x += 16;
            }
            if ((marks && marks[x] != pixels->wanted) || seen++ < next)
                continue;
            take_pixel(picture, (span){{row.at[X] + x, row.at[Y], row.at[Z]}, 1}, sample);
            next = share(count, ++taken, wanted);
        }
        seen = end;
        if (row.at[Y] % 256 == 0)
            TRY(hpgc_run_poll(call));
    }
    return HPGC_OK;
}

void hpgc_sample_row(const shading *picture, span row, colour_sample *sample)
{
    sample->channels = picture->view.channels;
    sample->count = (int)row.length;
    for (int channel = 0; channel < sample->channels; channel++)
        hpgc_read_shades(picture, channel, row, sample->shades[channel]);
}
