/* What is made from a map of disparities: depths, points and colours. */
#include "vision/stereo.h"

enum { PIECE = 1024 };

hpgc_status hpgc_disparity_map_of(const hpgc_image *given, image *map)
{
    TRY(hpgc_image_of(given, "the map of disparities", map));
    if (map->dimensions != 2 || map->channels != 1)
        return FAIL(HPGC_INVALID, "%s must have two axes and one channel", map->name);
    return HPGC_OK;
}

hpgc_status hpgc_stereo_depth(const hpgc_image *disparity, const hpgc_stereo_rig *rig, float *depth,
                              float *points)
{
    image map;
    TRY(hpgc_disparity_map_of(disparity, &map));
    if (!rig || !(rig->focal > 0 && rig->baseline > 0))
        return FAIL(HPGC_INVALID, "depth needs a positive focal length and baseline");
    if (!isfinite(rig->focal + rig->baseline + rig->offset + rig->centre[X] + rig->centre[Y]))
        return FAIL(HPGC_INVALID, "the rig has a NaN or an infinity");
    const bool centred = rig->centre[X] == 0 && rig->centre[Y] == 0;
    const double centre_x = centred ? (double)(map.size[X] - 1) / 2 : rig->centre[X];
    const double centre_y = centred ? (double)(map.size[Y] - 1) / 2 : rig->centre[Y];
    float values[STRIP_LENGTH];
    FOR_EACH_STRIP (row, map.size) {
        const int64_t first = index_of(map.size, row.at);
        hpgc_image_read(&map, 0, first, row.length, values);
        for (int64_t i = 0; i < row.length; i++) {
            const double shift = values[i] + rig->offset;
            const double per_pixel = shift <= 0 ? INFINITY : rig->baseline / shift;
            const float point[] = {(float)(((double)(row.at[X] + i) - centre_x) * per_pixel),
                                   (float)(((double)row.at[Y] - centre_y) * per_pixel),
                                   (float)(rig->focal * per_pixel)};
            if (depth)
                depth[first + i] = point[Z];
            if (points)
                memcpy(points + AXES * (first + i), point, sizeof point);
        }
    }
    return HPGC_OK;
}

static void colour_of(double share, uint8_t colour[COLOURS])
{
    static const uint8_t RAMP[][COLOURS] = {{38, 24, 84},   {60, 90, 210},  {40, 170, 235},
                                            {50, 220, 160}, {170, 235, 70}, {250, 200, 50},
                                            {245, 115, 30}, {170, 20, 20}};
    const int last = COUNT_OF(RAMP) - 1;
    const double place = fmin(fmax(share, 0), 1) * last;
    const int below = (int)lesser((int)place, last - 1);
    for (int c = 0; c < COLOURS; c++) {
        const double step = RAMP[below + 1][c] - RAMP[below][c];
        colour[c] = isnan(share) ? 0 : (uint8_t)lround(RAMP[below][c] + (place - below) * step);
    }
}

hpgc_status hpgc_stereo_preview(const hpgc_image *disparity, double least, double greatest,
                                uint8_t *colours)
{
    image map;
    TRY(hpgc_disparity_map_of(disparity, &map));
    if (!colours)
        return FAIL(HPGC_INVALID, "the place for the colours is NULL");
    if (!isfinite(greatest - least) || greatest < least)
        return FAIL(HPGC_INVALID, "colours cannot run from %g to %g", least, greatest);
    const double range = greatest > least ? greatest - least : 1;
    float values[PIECE];
    for (int64_t first = 0; first < map.pixels; first += PIECE) {
        const int64_t count = lesser(PIECE, map.pixels - first);
        hpgc_image_read(&map, 0, first, count, values);
        for (int64_t i = 0; i < count; i++)
            colour_of(isfinite(values[i]) ? (values[i] - least) / range : NAN,
                      colours + COLOURS * (first + i));
    }
    return HPGC_OK;
}
