/*
 * Splits a stereo pair into what is near and what is far, with one cut.
 *
 * Near things shift more between the two views. Each pixel pays, for either label, the cost of its
 * best match at the shifts of that label. That alone is noisy, so neighbours also pay for taking
 * different labels, and pay more the more alike they look. The minimum cut is the cheapest choice.
 */
#include <inttypes.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <hpgc/hpgc.h>

enum { FIRST_NEAR_SHIFT = 32, SHIFTS = 64, WINDOW_RADIUS = 2, WORST_MATCH = 60, SMOOTHNESS = 600 };
enum { FAR, NEAR };                                   /* the labels */
enum { SOURCE, SINK, UP, LEFT, RIGHT, DOWN, PLANES }; /* the capacities of each pixel */

typedef struct picture {
    int width, height;
    uint8_t (*pixels)[3];
} picture;

static void require(bool condition, const char *subject, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s: %s\n", subject, complaint);
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t count, size_t size)
{
    void *block = calloc(count, size);
    require(block, "near_and_far", "out of memory");
    return block;
}

static picture read_picture(const char *path)
{
    png_image file = {.version = PNG_IMAGE_VERSION};
    require(png_image_begin_read_from_file(&file, path), path, file.message);
    file.format = PNG_FORMAT_RGB;
    require((size_t)file.width * file.height <= INT32_MAX, path, "too large");
    const picture read = {(int)file.width, (int)file.height,
                          allocate((size_t)file.width * file.height, 3)};
    require(png_image_finish_read(&file, NULL, read.pixels, 0, NULL), path, file.message);
    return read;
}

static int clamped(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static const uint8_t *colour_at(const picture *view, int x, int y)
{
    return view
        ->pixels[clamped(y, 0, view->height - 1) * view->width + clamped(x, 0, view->width - 1)];
}

static int difference(const uint8_t *a, const uint8_t *b)
{
    return abs(a[0] - b[0]) + abs(a[1] - b[1]) + abs(a[2] - b[2]);
}

static int16_t best_match(const picture *left, const picture *right, int x, int y, int label)
{
    const int first = label == NEAR ? FIRST_NEAR_SHIFT : 0;
    const int end = label == NEAR ? SHIFTS : FIRST_NEAR_SHIFT;
    int best = INT16_MAX;
    for (int shift = first; shift < end; shift++) {
        int cost = 0;
        for (int v = y - WINDOW_RADIUS; v <= y + WINDOW_RADIUS && cost < best; v++)
            for (int u = x - WINDOW_RADIUS; u <= x + WINDOW_RADIUS; u++) {
                const int gap = difference(colour_at(left, u, v), colour_at(right, u - shift, v));
                cost += clamped(gap, 0, WORST_MATCH);
            }
        best = cost < best ? cost : best;
    }
    return (int16_t)best;
}

static int16_t bond(const picture *view, int x, int y, int dx, int dy)
{
    const int gap = difference(colour_at(view, x, y), colour_at(view, x + dx, y + dy));
    return (int16_t)(SMOOTHNESS / 4 + SMOOTHNESS * 20 / (20 + gap));
}

static hpgc_cut cut_pair(const picture *left, const picture *right, uint8_t *labels)
{
    int16_t(*pixels)[PLANES] = allocate((size_t)left->width * left->height, sizeof *pixels);
    for (int y = 0; y < left->height; y++)
        for (int x = 0; x < left->width; x++) {
            int16_t *capacities = pixels[y * left->width + x];
            capacities[SOURCE] = best_match(left, right, x, y, NEAR); /* what label 1 costs */
            capacities[SINK] = best_match(left, right, x, y, FAR);
            capacities[UP] = bond(left, x, y, 0, -1);
            capacities[LEFT] = bond(left, x, y, -1, 0);
            capacities[RIGHT] = bond(left, x, y, 1, 0);
            capacities[DOWN] = bond(left, x, y, 0, 1);
        }

    /* hpgc reads the capacities where they are, in any layout. */
    const ptrdiff_t strides[] = {left->width * (ptrdiff_t)sizeof *pixels, sizeof *pixels};
    hpgc_array planes[PLANES];
    for (int plane = 0; plane < PLANES; plane++)
        planes[plane] = (hpgc_array){&pixels[0][plane], HPGC_INT16, strides};
    const hpgc_grid grid = {
        .lattice = {.dimensions = 2, .shape = {left->height, left->width}, .neighbours = 4},
        .source = planes[SOURCE],
        .sink = planes[SINK],
        .arcs = &planes[UP],
        .clip = true,
    };
    hpgc_cut cut;
    const hpgc_status status = hpgc_cut_grid(&grid, &(hpgc_options){.verify = true}, labels, &cut);
    require(status == HPGC_OK, "hpgc", hpgc_error_message());
    free(pixels);
    return cut;
}

/* In its colour on a terminal, and elsewhere as a character that is denser if it is darker. */
static void print_pixel(const uint8_t *colour, bool on_terminal)
{
    if (on_terminal)
        printf("\033[48;2;%d;%d;%dm \033[m", colour[0], colour[1], colour[2]);
    else
        putchar("@#*+=-:."[colour[1] / 32]);
}

static void print_near(const picture *view, const uint8_t *labels)
{
    enum { COLUMNS = 78 };
    const bool on_terminal = isatty(STDOUT_FILENO);
    const int rows = COLUMNS * view->height / view->width / 2;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            const int at = row * view->height / rows * view->width + column * view->width / COLUMNS;
            if (labels[at] == NEAR)
                print_pixel(view->pixels[at], on_terminal);
            else
                putchar(' ');
        }
        putchar('\n');
    }
}

/* The picture, with what is far faded to blue. */
static void write_near(const char *path, picture *view, const uint8_t *labels)
{
    static const uint8_t HAZE[3] = {120, 150, 190};
    for (int at = 0; at < view->width * view->height; at++)
        for (int channel = 0; channel < 3 && labels[at] == FAR; channel++)
            view->pixels[at][channel] = HAZE[channel] + view->pixels[at][channel] / 4;
    png_image file = {.version = PNG_IMAGE_VERSION,
                      .width = (png_uint_32)view->width,
                      .height = (png_uint_32)view->height,
                      .format = PNG_FORMAT_RGB};
    require(png_image_write_to_file(&file, path, 0, view->pixels, 0, NULL), path, file.message);
}

int main(int count, char **arguments)
{
    require(count == 4, "Usage", "near_and_far LEFT.png RIGHT.png OUTPUT.png");
    picture left = read_picture(arguments[1]), right = read_picture(arguments[2]);
    uint8_t *labels = allocate((size_t)left.width * left.height, 1);

    const hpgc_cut cut = cut_pair(&left, &right, labels);
    print_near(&left, labels);
    printf("%" PRId64 " of %d pixels are near. The cut costs %" PRId64 ", proved minimal.\n",
           cut.sink_nodes, left.width * left.height, cut.flow);
    write_near(arguments[3], &left, labels);

    free(labels);
    free(left.pixels);
    free(right.pixels);
    return EXIT_SUCCESS;
}
