#include "tests/support/trials.h"

#include <math.h>
#include <stdlib.h>

static hpgc_array bytes_of(const uint8_t *values)
{
    return (hpgc_array){values, HPGC_UINT8};
}

static hpgc_array noise(int64_t count, int least, int most)
{
    uint8_t *values = scratch(count, 1);
    for (int64_t i = 0; i < count; i++)
        values[i] = (uint8_t)between(least, most);
    return bytes_of(values);
}

static void draw_pictures(scene *made)
{
    const int64_t side = made->side, pixels = made->pixels;
    uint8_t *colours = scratch(pixels + 2, 3), *grey = scratch(pixels, 1);
    uint8_t *disc = scratch(pixels, 1), *seeds = scratch(pixels, 1), *classes = scratch(pixels, 1);
    for (int64_t v = 0; v < pixels; v++) {
        const int64_t y = v / side, x = v % side;
        const double radius = hypot((double)x / (double)side - 0.5, (double)y / (double)side - 0.5);
        disc[v] = radius < 0.3;
        seeds[v] = radius < 0.08 ? HPGC_OBJECT : radius > 0.55 ? HPGC_BACKGROUND : HPGC_UNMARKED;
        classes[v] = seeds[v] == HPGC_BACKGROUND && y < side / 2 ? 3 : seeds[v];
        for (int c = 0; c < 3; c++)
            grey[v] = colours[3 * v + c] = (uint8_t)(90 * disc[v] + between(0, 100));
    }
    made->picture = (hpgc_image){2, {side, side}, 3, bytes_of(colours)};
    made->shifted = (hpgc_image){2, {side, side}, 3, bytes_of(colours + 6)};
    made->grey = (hpgc_image){2, {side, side}, 1, bytes_of(grey)};
    made->silhouette = (hpgc_image){2, {side, side}, 1, bytes_of(disc)};
    made->patch = (hpgc_image){2, {8, 8}, 1, noise(64, 0, 1)};
    made->seeds = bytes_of(seeds);
    made->classes = bytes_of(classes);
}

/* Edges from each node to the next, and then to the one `reach` further on. */
static hpgc_network network_of_reach(const scene *made, int64_t reach, bool wrap)
{
    int32_t *tails = scratch(2 * made->pixels, sizeof *tails);
    int32_t *heads = scratch(2 * made->pixels, sizeof *heads);
    int64_t edges = 0;
    for (int far = 0; far < 2; far++)
        for (int64_t v = 0; v + (far ? reach : 1) < made->pixels; v++)
            if (far || wrap || (v + 1) % reach) {
                tails[edges] = (int32_t)v;
                heads[edges++] = (int32_t)(v + (!far ? 1 : wrap ? between(1, reach) : reach));
            }
    return (hpgc_network){made->pixels,        edges,
                          made->grid.source,   made->grid.sink,
                          {tails, HPGC_INT32}, {heads, HPGC_INT32},
                          noise(edges, 0, 30), noise(edges, 0, 30)};
}

static void make_models(scene *made)
{
    uint8_t *unary = scratch(made->pixels, TRIAL_LABELS);
    const uint8_t *grey = made->grey.values.data;
    for (int64_t v = 0; v < made->pixels; v++)
        for (int label = 0; label < TRIAL_LABELS; label++)
            unary[v * TRIAL_LABELS + label] = (uint8_t)(abs(grey[v] - 60 * label) / 6 * 2);
    made->model = (hpgc_model){TRIAL_LABELS, made->grid.lattice, .unary = bytes_of(unary),
                               .smoothness = HPGC_LINEAR};
    made->chain = (hpgc_model){TRIAL_LABELS,
                               .nodes = made->pixels,
                               .edges = made->pixels - 1,
                               .tails = made->network.tails,
                               .heads = made->network.heads,
                               .unary = made->model.unary};
    made->weights = scratch(2 * made->pixels, sizeof *made->weights);
    for (int64_t edge = 0; edge < 2 * made->pixels; edge++)
        made->weights[edge] = 9;
    const hpgc_network *graph = &made->network;
    made->binary = (hpgc_binary_energy){
        graph->nodes, graph->edges, {graph->source, graph->sink}, graph->tails, graph->heads};
    made->binary.pairwise[0][1] = graph->forth;
    made->binary.pairwise[1][0] = graph->back;
}

scene scene_of(int64_t side)
{
    scene made = {side, side * side};
    draw_pictures(&made);
    hpgc_array *arcs = scratch(4, sizeof *arcs);
    for (int k = 0; k < 4; k++)
        arcs[k] = noise(made.pixels, 0, 30);
    made.noise = noise(TRIAL_LABELS * made.pixels, 0, TRIAL_LABELS - 1);
    made.grid = (hpgc_grid){
        {2, {side, side}, 4}, noise(made.pixels, 0, 60), noise(made.pixels, 0, 60), arcs, true};
    made.network = network_of_reach(&made, side, true);
    made.lattice = network_of_reach(&made, side, false);
    make_models(&made);
    return made;
}

const trial *trial_at(int index)
{
    const trial *const tables[] = {CUT_TRIALS, ENERGY_TRIALS, VISION_TRIALS};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const trial *row = tables[i]; row->name; row++)
            if (index-- == 0)
                return row;
    return NULL;
}

void clear_stage(stage *on)
{
    hpgc_graph_free(on->graph);
    hpgc_labeller_free(on->labeller);
    hpgc_stereo_stream_free(on->stream);
    hpgc_scribbler_free(on->scribbler);
    hpgc_shapes_free(on->shapes);
    hpgc_profile_free(on->profile);
    *on = (stage){on->given, on->options, on->output};
}
