/* Seeds, lassos and truths, as people draw them. */
#include "cli/segment.h"
#include "runtime/status.h"

enum { MOST_COLOURS = 16, TRIMAP_UNKNOWN = 128 };

typedef struct colour {
    float values[3];
} colour;

typedef struct drawing {
    const char *path;
    picture file;
    image view, alpha, scene;
    float opaque; /* the greatest alpha */
} drawing;

/* A grey picture gives three equal values. */
static void read_colours(const image *view, int64_t first, int64_t count, colour *colours)
{
    float values[STRIP_LENGTH];
    for (int channel = 0; channel < 3; channel++) {
        if (channel == 0 || channel < view->channels)
            hpgc_image_read(view, channel, first, count, values);
        for (int64_t i = 0; i < count; i++)
            colours[i].values[channel] = values[i];
    }
}

static bool same(colour a, colour b)
{
    return a.values[0] == b.values[0] && a.values[1] == b.values[1] && a.values[2] == b.values[2];
}

/* What is more transparent than not is black. Returns how many pixels it read. */
static int64_t read_drawn(const drawing *self, int64_t first, colour *colours)
{
    const int64_t count = lesser(STRIP_LENGTH, self->view.pixels - first);
    float alpha[STRIP_LENGTH];
    read_colours(&self->view, first, count, colours);
    if (!self->file.alpha.data)
        return count;
    hpgc_image_read(&self->alpha, 0, first, count, alpha);
    for (int64_t i = 0; i < count; i++)
        if (alpha[i] <= self->opaque / 2)
            colours[i] = (colour){{0}};
    return count;
}

static hpgc_status open_drawing(drawing *self, const picture *scene)
{
    TRY(hpgc_picture_open(self->path, &self->file));
    TRY(hpgc_check_same_geometry(scene, &self->file));
    TRY(hpgc_image_of(&scene->image, "the picture", &self->scene));
    TRY(hpgc_image_of(&self->file.image, self->path, &self->view));
    TRY(hpgc_image_like(&self->view, &self->file.alpha, self->path, &self->alpha));
    self->opaque = self->file.alpha.data ? extremes_of(&self->alpha).greatest : 0;
    return HPGC_OK;
}

static bool is_grey(const drawing *self)
{
    colour colours[STRIP_LENGTH];
    for (int64_t at = 0; self->view.channels > 1 && at < self->view.pixels; at += STRIP_LENGTH)
        for (int64_t i = read_drawn(self, at, colours) - 1; i >= 0; i--)
            if (colours[i].values[0] != colours[i].values[1] ||
                colours[i].values[0] != colours[i].values[2])
                return false;
    return true;
}

/* With `shrink`, the greatest value becomes 255 if it is more. */
static hpgc_status copy_greys(const drawing *self, bool shrink, uint8_t *greys)
{
    const float greatest = shrink ? extremes_of(&self->view).greatest : 0;
    colour colours[STRIP_LENGTH];
    for (int64_t at = 0; at < self->view.pixels; at += STRIP_LENGTH)
        for (int64_t i = read_drawn(self, at, colours) - 1; i >= 0; i--) {
            const float *values = colours[i].values;
            float grey = shrink ? fmaxf(values[0], fmaxf(values[1], values[2])) : values[0];
            if (greatest > UINT8_MAX)
                grey = roundf(grey / greatest * UINT8_MAX);
            if (!(grey >= 0 && grey <= UINT8_MAX) || grey != (float)(int)grey)
                return FAIL(HPGC_INVALID, "%s has the value %g, not a whole number from 0 to 255",
                            self->path, grey);
            greys[at + i] = (uint8_t)grey;
        }
    return HPGC_OK;
}

/* Whether the strokes were painted on a copy of the picture, which most pixels then equal. */
static bool is_on_scene(const drawing *self)
{
    colour drawn[STRIP_LENGTH], scene[STRIP_LENGTH];
    int64_t equal = 0;
    for (int64_t at = 0; at < self->view.pixels; at += STRIP_LENGTH) {
        const int64_t count = read_drawn(self, at, drawn);
        read_colours(&self->scene, at, count, scene);
        for (int64_t i = 0; i < count; i++)
            equal += same(drawn[i], scene[i]);
    }
    return equal > self->view.pixels / 2;
}

/* The colour that marks nothing: black, or white if there is no black and most pixels are white. */
static colour ground_of(const drawing *self)
{
    const colour black = {{0}};
    const float full = self->view.first.type == HPGC_UINT16 ? UINT16_MAX : UINT8_MAX;
    const colour white = {{full, full, full}};
    colour drawn[STRIP_LENGTH];
    int64_t whites = 0;
    for (int64_t at = 0; at < self->view.pixels; at += STRIP_LENGTH)
        for (int64_t i = read_drawn(self, at, drawn) - 1; i >= 0; i--) {
            if (same(drawn[i], black))
                return black;
            whites += same(drawn[i], white);
        }
    return whites > self->view.pixels / 2 ? white : black;
}

static float luma_of(colour of)
{
    return 0.299F * of.values[0] + 0.587F * of.values[1] + 0.114F * of.values[2];
}

/* Classes go from the darkest colour to the lightest. */
static hpgc_status number_strokes(const drawing *self, uint8_t *seeds)
{
    const bool on_scene = is_on_scene(self);
    colour drawn[STRIP_LENGTH], scene[STRIP_LENGTH], found[1 + MOST_COLOURS];
    found[0] = on_scene ? (colour){{0}} : ground_of(self);
    int colours = 1;
    for (int64_t at = 0; at < self->view.pixels; at += STRIP_LENGTH) {
        const int64_t count = read_drawn(self, at, drawn);
        read_colours(&self->scene, at, count, scene);
        for (int64_t i = 0; i < count; i++) {
            int k = 0;
            while (k < colours && !same(drawn[i], found[k]) &&
                   !(on_scene && same(drawn[i], scene[i])))
                k++;
            if (k > MOST_COLOURS)
                return FAIL(HPGC_INVALID,
                            "%s has strokes of over %d colours: draw them with a hard brush, and "
                            "save them as PNG",
                            self->path, MOST_COLOURS);
            if (k == colours)
                found[colours++] = drawn[i];
            seeds[at + i] = (uint8_t)k;
        }
    }
    uint8_t classes[1 + MOST_COLOURS] = {0};
    for (int k = 1; k < colours; k++)
        for (int other = 1; other < colours; other++)
            classes[k] += luma_of(found[other]) < luma_of(found[k]) ||
                          (luma_of(found[other]) == luma_of(found[k]) && other <= k);
    for (int64_t v = 0; v < self->view.pixels; v++)
        seeds[v] = colours == 2 && seeds[v] ? HPGC_OBJECT : classes[seeds[v]];
    return HPGC_OK;
}

hpgc_status read_seeds(const char *path, const picture *scene, uint8_t *seeds)
{
    drawing self = {path};
    hpgc_status status = open_drawing(&self, scene);
    if (status == HPGC_OK)
        status = is_grey(&self) ? copy_greys(&self, false, seeds) : number_strokes(&self, seeds);
    hpgc_picture_close(&self.file);
    return status;
}

hpgc_status read_greys(const char *path, const picture *scene, uint8_t *greys)
{
    drawing self = {path};
    hpgc_status status = open_drawing(&self, scene);
    if (status == HPGC_OK)
        status = copy_greys(&self, true, greys);
    hpgc_picture_close(&self.file);
    return status;
}

/* A trimap has 128, and otherwise only 0, 64 and 255. */
hpgc_status read_lasso(const char *path, const picture *scene, uint8_t *inside, uint8_t *seeds)
{
    const int64_t pixels = pixels_of(scene);
    TRY(read_greys(path, scene, inside));
    bool trimap = memchr(inside, TRIMAP_UNKNOWN, (size_t)pixels);
    int greatest = 0;
    for (int64_t v = 0; v < pixels; v++) {
        trimap &= inside[v] == UINT8_MAX || (inside[v] % 64 == 0 && inside[v] <= TRIMAP_UNKNOWN);
        greatest = (int)greater(greatest, inside[v]);
    }
    for (int64_t v = 0; v < pixels; v++) {
        if (trimap && inside[v] == UINT8_MAX && !seeds[v])
            seeds[v] = HPGC_OBJECT;
        inside[v] = inside[v] > greatest / 2;
    }
    return HPGC_OK;
}
