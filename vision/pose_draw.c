/* A pose, drawn over its picture. */
#include "runtime/status.h"
#include "vision/pose.h"

enum { RGB = 3, PIECE = 1024, DARKEST = 24, BRIGHTEST = 170 };

static const double FILL = 0.3; /* the opacity inside an outline */

static const uint8_t COLOURS[][RGB] = {
    {255, 214, 0},  {255, 64, 64},   {0, 220, 255},   {70, 120, 255},
    {80, 240, 80},  {0, 170, 110},   {255, 140, 0},   {255, 200, 150},
    {230, 80, 255}, {255, 150, 200}, {200, 255, 120}, {255, 255, 255},
};

static void dim_picture(const image *view, float least, float greatest, uint8_t *drawing)
{
    const double gain = greatest > least ? (BRIGHTEST - DARKEST) / ((double)greatest - least) : 0;
    float values[PIECE];
    for (int64_t first = 0; first < view->pixels; first += PIECE)
        for (int channel = 0; channel < RGB; channel++) {
            const int64_t count = lesser(PIECE, view->pixels - first);
            hpgc_image_read(view, view->channels < RGB ? 0 : channel, first, count, values);
            for (int64_t i = 0; i < count; i++)
                drawing[(first + i) * RGB + channel] =
                    (uint8_t)(DARKEST + gain * ((double)values[i] - least));
        }
}

static void draw_part(const image *view, const hpgc_placement *at, const uint8_t colour[RGB],
                      uint8_t *drawing)
{
    const rectangle shape = rectangle_of(at);
    const window near = window_of(&shape, 0, 0, 1, view->size[X], view->size[Y]);
    const double pen = 1.2 + sqrt((double)view->pixels) / 1000;
    for (int64_t y = near.top; y < near.bottom; y++)
        for (int64_t x = near.left; x < near.right; x++) {
            const double depth = depth_in(&shape, (double)x, (double)y);
            const double opacity = fmin(1, fmax(pen - fabs(depth), depth > 0 ? FILL : 0));
            uint8_t *pixel = drawing + (y * view->size[X] + x) * RGB;
            for (int i = 0; i < RGB; i++)
                pixel[i] = (uint8_t)(pixel[i] + opacity * (colour[i] - pixel[i]));
        }
}

hpgc_status hpgc_draw_pose(const hpgc_image *picture, const hpgc_placement *placements, int count,
                           const hpgc_options *options, uint8_t *drawing)
{
    image view;
    run call;
    float least, greatest;
    TRY(hpgc_image_of(picture, "the picture", &view));
    if (view.dimensions != 2)
        return FAIL(HPGC_INVALID, "a pose cannot be drawn on a volume");
    if (!placements || !drawing)
        return FAIL(HPGC_INVALID, "%s is NULL", drawing ? "placements" : "drawing");
    for (const hpgc_placement *at = placements; at < placements + greater(0, count); at++)
        if (!isfinite(at->x + at->y + at->angle + at->length + at->width))
            return FAIL(HPGC_INVALID, "placement %td has a NaN or an infinity", at - placements);
    TRY(hpgc_run_begin(&call, options, view.pixels));
    const hpgc_status status = hpgc_image_range(&call, &view, &least, &greatest);
    hpgc_run_end(&call);
    TRY(status);
    dim_picture(&view, least, greatest, drawing);
    for (int i = 0; i < count; i++)
        draw_part(&view, &placements[i], COLOURS[(size_t)i % COUNT_OF(COLOURS)], drawing);
    return HPGC_OK;
}
