/*
 * Expansion on a generated stereo-like model: from scratch, and frame after frame as a disc moves.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <hpgc/label.h>

#include "bench/subject.h"
#include "runtime/crew.h"
#include "runtime/memory.h"
#include "runtime/random.h"
#include "runtime/status.h"

enum { LABELS = 30, FRAMES = 8, POTTS = 20 };

typedef struct labelling_trial {
    int side, threads, cycles;
    bool video;
} labelling_trial;

/* A slanted plane behind a disc. The noise stays put, as a still camera's texture does. */
static void draw_frame(int side, int frame, int32_t *unary)
{
    uint64_t random = 1;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const bool on_disc = hypot(x - 0.4 * side - 2 * frame, y - 0.5 * side) < 0.2 * side;
            const int truth = on_disc ? LABELS - 5 : 4 + 12 * y / side;
            for (int label = 0; label < LABELS; label++)
                *unary++ = (int32_t)(lesser(8 * (int64_t)abs(label - truth), 30) +
                                     (int64_t)(next_random(&random) % 40));
        }
}

static hpgc_status label_frames(bench_state *state, const labelling_trial *self, int32_t *frames,
                                hpgc_labeller *labeller)
{
    static const int32_t weight = POTTS;
    const hpgc_array constant = {&weight, HPGC_INT32, (ptrdiff_t[]){0, 0}};
    const ptrdiff_t size = (ptrdiff_t)self->side * self->side * LABELS;
    const hpgc_options options = {self->threads, "compact"};
    const hpgc_search plan = {HPGC_METHOD_EXPANSION, self->cycles};
    hpgc_model model = {LABELS,
                        {2, {self->side, self->side}, 4},
                        .unary = {frames, HPGC_INT32},
                        .weights = (hpgc_array[]){constant, constant}};
    hpgc_labelling result;
    for (int frame = 0; frame < FRAMES; frame++)
        draw_frame(self->side, frame, frames + frame * size);
    TRY(hpgc_labeller_next(labeller, &model, &plan, &options, NULL, &result));
    for (int step = 1; bench_next(state); step++) { /* there and back */
        model.unary.data =
            frames + abs((step + FRAMES - 1) % (2 * FRAMES - 2) - (FRAMES - 1)) * size;
        TRY(self->video ? hpgc_labeller_next(labeller, &model, &plan, &options, NULL, &result)
                        : hpgc_label(&model, &plan, &options, NULL, &result));
    }
    bench_note(state, "energy", result.energy.real);
    return HPGC_OK;
}

static hpgc_status time_labelling(bench_state *state, const void *context)
{
    const labelling_trial *self = context;
    memory account = {0};
    int32_t *frames;
    hpgc_labeller *labeller = NULL;
    TRY(ALLOCATE(&account, (int64_t)FRAMES * self->side * self->side * LABELS, frames));
    hpgc_status status = hpgc_labeller_create(NULL, &labeller);
    if (status == HPGC_OK)
        status = label_frames(state, self, frames, labeller);
    hpgc_labeller_free(labeller);
    hpgc_release(frames);
    return status;
}

void add_labellings(bool smoke)
{
    static const char *const KINDS[] = {"converged", "one_cycle", "video"};
    for (int kind = 0; kind < (int)COUNT_OF(KINDS); kind++)
        for (int threads = 1; threads <= hpgc_threads_allowed(0); threads *= 2) {
            const labelling_trial one = {smoke ? 24 : 256, threads, kind > 0, kind == 2};
            char name[64];
            snprintf(name, sizeof name, "expansion/%s/threads:%d", KINDS[kind], threads);
            bench_add(name, time_labelling, &one, sizeof one, smoke);
        }
}
