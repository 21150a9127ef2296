/*
 * Interactive segmentation. Each round paints hard seeds from inside the ball to outside it, at a
 * new place on its rim, and solves again. The time is that of the edits and the solve.
 */
#include <math.h>

#include "bench/subject.h"
#include "runtime/crew.h"
#include "runtime/status.h"

enum { STROKES = 32, BRUSH = 4, REACH = 24 }; /* its radius, and how far it goes each way */
enum { HARD = 1000 };                         /* more than all else at a node */
enum { SPAN = 2 * (REACH + BRUSH) + 1 };

typedef struct stroke {
    int count, nodes[SPAN * SPAN];
} stroke;

static void plan_stroke(const hpgc_lattice *lattice, int index, stroke *planned)
{
    const int height = (int)lattice->shape[0], width = (int)lattice->shape[1];
    const double radius = BALL_RADIUS * fmin(height, width), angle = 2 * M_PI * index / STROKES;
    const int rim_x = width / 2 + (int)(radius * cos(angle));
    const int rim_y = height / 2 + (int)(radius * sin(angle));
    planned->count = 0;
    for (int dy = -SPAN / 2; dy <= SPAN / 2; dy++)
        for (int dx = -SPAN / 2; dx <= SPAN / 2; dx++) {
            const double along = dx * cos(angle) + dy * sin(angle);
            const double across = dy * cos(angle) - dx * sin(angle);
            if (hypot(fmax(fabs(along) - REACH, 0), across) <= BRUSH)
                planned->nodes[planned->count++] = (rim_y + dy) * width + rim_x + dx;
        }
}

static const stroke *plan_strokes(const subject *on)
{
    static stroke planned[STROKES];
    for (int i = 0; i < STROKES; i++)
        plan_stroke(&on->problem.grid.lattice, i, &planned[i]);
    return planned;
}

static void paint_planes(subject *on, const stroke *painted)
{
    int16_t *source = (int16_t *)on->problem.file.bytes;
    for (int i = 0; i < painted->count; i++)
        source[painted->nodes[i]] += HARD;
}

static hpgc_status check_painted(subject *on, const stroke *strokes)
{
    for (int i = 0; i < STROKES; i++)
        paint_planes(on, &strokes[i]);
    return check_labels(on);
}

static hpgc_status from_scratch(bench_state *state, const trial *self, subject *on)
{
    for (const stroke *next = plan_strokes(on); bench_next(state); next++) {
        paint_planes(on, next);
        TRY(hpgc_cut_grid(&on->problem.grid, &self->options, on->labels, NULL));
    }
    return check_labels(on);
}

static hpgc_status paint_graph(bench_state *state, const trial *self, subject *on,
                               hpgc_graph *graph)
{
    const stroke *strokes = plan_strokes(on);
    hpgc_cut before, after = {0};
    TRY(hpgc_graph_add_grid(graph, &on->problem.grid, NULL));
    TRY(hpgc_graph_solve(graph, &self->options, &before));
    for (const stroke *next = strokes; bench_next(state); next++) {
        for (int i = 0; i < next->count; i++)
            TRY(hpgc_graph_add_terminals(graph, next->nodes[i], HARD, 0));
        TRY(hpgc_graph_solve(graph, &self->options, &after));
    }
    bench_note(state, "seeds", strokes->count);
    bench_note(state, "changed", (double)(before.sink_nodes - after.sink_nodes) / STROKES);
    TRY(hpgc_graph_labels(graph, on->labels));
    return check_painted(on, strokes);
}

static hpgc_status again(bench_state *state, const trial *self, subject *on)
{
    hpgc_graph *graph;
    TRY(hpgc_graph_create_grid(&on->problem.grid.lattice, HPGC_INT32, NULL, &graph));
    const hpgc_status status = paint_graph(state, self, on, graph);
    hpgc_graph_free(graph);
    return status;
}

#if HPGC_HAVE_LIBMAXFLOW
static hpgc_status again_by_peer(bench_state *state, const trial *self, subject *on)
{
    (void)self;
    bool fits;
    TRY(prepare_for_peer(on, &fits));
    const stroke *strokes = plan_strokes(on);
    peer_graph *graph = peer_cut(&on->for_peer);
    for (const stroke *next = strokes; bench_next(state); next++) {
        for (int i = 0; i < next->count; i++)
            peer_add_source(graph, next->nodes[i], HARD);
        peer_cut_again(graph);
    }
    peer_labels(graph, on->labels);
    peer_free(graph);
    return check_painted(on, strokes);
}
#endif

void add_strokes(int64_t height, int64_t width)
{
    const recipe picture = {.lattice = {2, {height, width}, 4}};
    const int counts[] = {1, hpgc_threads_allowed(0)};
    for (int i = 0; i < 1 + (counts[1] > 1); i++) {
        const hpgc_options options = {.threads = counts[i]};
        add_trial("stroke", "again", (trial){again, picture, options, STROKES});
        add_trial("stroke", "from-scratch", (trial){from_scratch, picture, options, STROKES});
    }
#if HPGC_HAVE_LIBMAXFLOW
    add_trial("stroke", "libmaxflow", (trial){again_by_peer, picture, {.threads = 1}, STROKES});
#endif
}
