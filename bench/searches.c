/*
 * Branch-and-mincut, beside the same best-first search (tree, bounds, estimates and first guess)
 * with every bound cut from scratch by libmaxflow. The colour prior's box is the picture's middle.
 */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/subject.h"
#include "runtime/crew.h"
#include "runtime/random.h"
#include "runtime/status.h"
#include "vision/shapes_search.h"

/* After those, which have parameters called `picture`. */
#include "formats/picture.h"

enum { SIDE = 48, BY_PEER = 0, MOST_PENDING = 1 << 20 };

typedef struct search_trial {
    const char *path; /* or NULL for a small noisy disc */
    hpgc_segment_method method;
    int threads; /* or BY_PEER */
    const char *shapes;
} search_trial;

#if HPGC_HAVE_LIBMAXFLOW
typedef struct waiting {
    hpgc_branch branch;
    int64_t floor;
} waiting;

typedef struct peer_search {
    const hpgc_tree *tree;
    peer_input graph;
    hpgc_bound terms;
    uint8_t *labels;
    waiting *pending;
} peer_search;

static void lay_out(peer_search *self, const box *part, arena *block)
{
    const int neighbours = self->tree->lattice.neighbours, half = neighbours / 2;
    const int64_t pixels = self->graph.node_count = (int)volume_of(part);
    CARVE(block, pixels, self->graph.nodes);
    CARVE(block, half * pixels, self->graph.edges);
    CARVE(block, pixels, self->terms.costs);
    CARVE(block, pixels, self->labels);
    CARVE(block, MOST_PENDING, self->pending);
    solver_shape shape = {.neighbours = neighbours};
    FOR_EACH_AXIS (axis)
        shape.size[axis] = part->high[axis] - part->low[axis];
    for (int v = 0; block->base && v < pixels; v++)
        for (int d = 0; d < half; d++) {
            const arc_row edge = hpgc_arcs_from(&shape, span_of_node(shape.size, v), half + d);
            const int arc = self->tree->arcs[d * pixels + v];
            if (edge.tails.length)
                self->graph.edges[self->graph.edge_count++] =
                    (peer_edge){v, (int)index_of(shape.size, edge.heads.at), arc, arc};
        }
}

static int64_t bound_by_peer(peer_search *self, const hpgc_branch *set)
{
    const peer_input *graph = &self->graph;
    const int32_t *costs = self->terms.costs;
    self->terms.constant = 0;
    self->tree->bound(self->tree->context, set, &self->terms);
    for (int v = 0; v < graph->node_count; v++)
        graph->nodes[v] = (peer_node){(int)greater(costs[v], 0), (int)greater(-costs[v], 0)};
    peer_graph *cut = peer_cut(graph);
    peer_labels(cut, self->labels);
    peer_free(cut);
    int64_t energy = self->terms.constant; /* its own sum of the flow has only 32 bits */
    for (int v = 0; v < graph->node_count; v++)
        energy += self->labels[v] ? costs[v] : 0;
    for (const peer_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
        energy += self->labels[edge->tail] != self->labels[edge->head] ? edge->forth : 0;
    return energy;
}

static bool beats(const waiting *a, const waiting *b)
{
    return a->floor < b->floor || (a->floor == b->floor && a->branch.first < b->branch.first);
}

static hpgc_searched search_by_peer(peer_search *self)
{
    const hpgc_tree *tree = self->tree;
    waiting best = {.floor = INT64_MAX}, *pending = self->pending;
    int64_t cuts = tree->guess != NULL, count = 1;
    if (tree->guess)
        best = (waiting){*tree->guess, bound_by_peer(self, tree->guess)};
    pending[0] = (waiting){tree->root, INT64_MIN};
    while (count && count < MOST_PENDING - HPGC_MAX_CHILDREN) {
        waiting *lowest = pending;
        for (int64_t i = 1; i < count; i++)
            lowest = beats(&pending[i], lowest) ? &pending[i] : lowest;
        waiting next = *lowest;
        *lowest = pending[--count];
        if (!beats(&next, &best))
            break;
        /* As in hpgc, the root needs no cut if there is an estimate. */
        if (!tree->estimate || next.branch.count < tree->root.count || next.branch.count == 1) {
            next.floor = bound_by_peer(self, &next.branch);
            cuts++;
        }
        if (next.branch.count == 1 && beats(&next, &best))
            best = next;
        hpgc_branch parts[HPGC_MAX_CHILDREN];
        const int children =
            beats(&next, &best) ? tree->split(tree->context, &next.branch, parts) : 0;
        for (int i = 0; i < children; i++) {
            const int64_t floor =
                tree->estimate ? tree->estimate(tree->context, &parts[i]) : INT64_MIN;
            pending[count++] = (waiting){parts[i], greater(floor, next.floor)};
        }
    }
    return (hpgc_searched){best.branch, best.floor, .cuts = cuts};
}

static hpgc_status time_peer(bench_state *state, const prior_tree *planted, segmentation *task)
{
    peer_search self = {&planted->tree};
    hpgc_searched ours, theirs = {0};
    arena measured = {0}, block = {0};
    TRY(hpgc_search_planted(planted, task, &ours));
    lay_out(&self, &planted->part, &measured);
    TRY(ALLOCATE(task->call->account, measured.bytes, block.base));
    lay_out(&self, &planted->part, &block);
    while (bench_next(state))
        theirs = search_by_peer(&self);
    hpgc_release(block.base);
    bench_note(state, "cuts", (double)theirs.cuts);
    if (theirs.energy != ours.energy || theirs.best.first != ours.best.first)
        return FAIL(HPGC_UNCERTIFIED, "the two searches disagree");
    return HPGC_OK;
}
#endif

static hpgc_status time_tree(bench_state *state, const search_trial *self,
                             const prior_tree *planted, segmentation *task)
{
#if HPGC_HAVE_LIBMAXFLOW
    if (self->threads == BY_PEER)
        return time_peer(state, planted, task);
#endif
    (void)self;
    hpgc_searched found = {0};
    while (bench_next(state))
        TRY(hpgc_search_planted(planted, task, &found));
    bench_note(state, "cuts", (double)found.cuts);
    bench_note(state, "bounds", (double)found.bounds);
    return HPGC_OK;
}

static hpgc_status time_chan_vese(bench_state *state, const search_trial *self, segmentation *task)
{
    chan_vese prior;
    hpgc_status status = hpgc_chan_vese_open(&prior, task);
    if (status == HPGC_OK)
        status = time_tree(state, self, &prior.planted, task);
    hpgc_chan_vese_close(&prior);
    return status;
}

static hpgc_status time_colours(bench_state *state, const search_trial *self, segmentation *task)
{
    grabcut plain;
    mixture mixtures[2] = {0};
    colour_prior prior = {0};
    hpgc_status status = hpgc_grabcut_learn(&plain, task, mixtures, &(cut_terms){0});
    if (status == HPGC_OK)
        status = hpgc_colour_prior_open(&prior, &plain, HPGC_MAX_COMPONENTS);
    if (status == HPGC_OK)
        status = time_tree(state, self, &prior.planted, &plain.coarse);
    hpgc_colour_prior_close(&prior);
    hpgc_grabcut_close(&plain);
    return status;
}

static hpgc_status read_examples(const char *folder, hpgc_shapes **shapes)
{
    char pattern[PATH_MAX];
    glob_t names;
    snprintf(pattern, sizeof pattern, "%s/*.png", folder);
    if (glob(pattern, 0, NULL, &names) != 0)
        return FAIL(HPGC_IO, "%s has no PNG files", folder);
    const size_t count = names.gl_pathc;
    picture *files = calloc(count, sizeof *files);
    hpgc_image *masks = calloc(count, sizeof *masks);
    hpgc_status status = files && masks ? HPGC_OK : FAIL(HPGC_NO_MEMORY, "out of memory");
    for (size_t i = 0; status == HPGC_OK && i < count; i++) {
        status = hpgc_picture_open(names.gl_pathv[i], &files[i]);
        masks[i] = files[i].image;
    }
    if (status == HPGC_OK)
        status = hpgc_shapes_create(masks, (int)count, NULL, NULL, shapes);
    for (size_t i = 0; files && i < count; i++)
        hpgc_picture_close(&files[i]);
    free(files);
    free(masks);
    globfree(&names);
    return status;
}

static hpgc_status time_shapes(bench_state *state, const search_trial *self, segmentation *task)
{
    hpgc_shapes *shapes = NULL;
    shape_search prior;
    TRY(read_examples(self->shapes, &shapes));
    task->asked.shapes = shapes;
    hpgc_status status = hpgc_shape_search_open(&prior, task);
    if (status == HPGC_OK)
        status = time_tree(state, self, &prior.planted, task);
    hpgc_shape_search_close(&prior);
    hpgc_shapes_free(shapes);
    return status;
}

static hpgc_status time_on(bench_state *state, const search_trial *self, const hpgc_image *scene)
{
    const bool colours = self->method == HPGC_SEGMENT_COLOUR_SEARCH;
    int64_t middle[2 * AXES];
    for (int axis = 0; axis < scene->dimensions; axis++) {
        middle[axis] = scene->shape[axis] / 6;
        middle[scene->dimensions + axis] = scene->shape[axis] - 2 * middle[axis];
    }
    run call;
    segmentation task;
    TRY(hpgc_segmentation_check(&task, scene,
                                &(hpgc_segmenter){self->method, .box = colours ? middle : NULL}));
    TRY(hpgc_run_begin(&call, &(hpgc_options){(int)greater(self->threads, 1), "compact"},
                       view_of(&task)->pixels));
    task.call = &call;
    hpgc_status status = hpgc_segmentation_open(&task);
    if (status == HPGC_OK)
        status = (self->shapes ? time_shapes
                  : colours    ? time_colours
                               : time_chan_vese)(state, self, &task);
    hpgc_segmentation_close(&task);
    hpgc_run_end(&call);
    return status;
}

static hpgc_status time_search(bench_state *state, const void *context)
{
    const search_trial *self = context;
    if (!self->path) {
        uint8_t greys[SIDE][SIDE];
        uint64_t random = 1;
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                greys[y][x] = (uint8_t)(next_random(&random) % 100 +
                                        (hypot(2 * x - SIDE, 2 * y - SIDE) < SIDE / 2.0 ? 150 : 0));
        return time_on(state, self,
                       &(hpgc_image){.dimensions = 2,
                                     .shape = {SIDE, SIDE},
                                     .channels = 1,
                                     .values = {greys, HPGC_UINT8}});
    }
    picture file;
    hpgc_status status = hpgc_picture_open(self->path, &file);
    if (status == HPGC_OK)
        status = time_on(state, self, &file.image);
    hpgc_picture_close(&file);
    return status;
}

void add_searches(const char *path, const char *shapes, int rounds)
{
    static const hpgc_segment_method PRIORS[] = {HPGC_SEGMENT_CHAN_VESE, HPGC_SEGMENT_COLOUR_SEARCH,
                                                 HPGC_SEGMENT_SHAPE};
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *file = slash ? slash + 1 : path ? path : "disc";
    for (size_t i = 0; i < COUNT_OF(PRIORS); i++)
        for (int threads = !HPGC_HAVE_LIBMAXFLOW; threads <= hpgc_threads_allowed(0);
             threads += threads ? threads : 1) {
            const search_trial one = {path, PRIORS[i], threads, shapes};
            if ((one.method == HPGC_SEGMENT_SHAPE) != (shapes != NULL))
                continue;
            char name[256];
            snprintf(name, sizeof name, "%s/%s/%s/threads:%d", hpgc_segment_method_name(PRIORS[i]),
                     file, threads == BY_PEER ? "libmaxflow" : "hpgc", (int)greater(threads, 1));
            bench_add(name, time_search, &one, sizeof one, rounds);
        }
}
