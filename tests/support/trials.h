/* Every public call that allocates or can be cancelled, by each of its paths, at any size. */
#ifndef HPGC_TESTS_TRIALS_H
#define HPGC_TESTS_TRIALS_H

#include "tests/support/harness.h"

enum { TRIAL_LABELS = 4, OUTPUT_BYTES = 64 /* for each pixel, at most */ };

/* A noisy disc, as the input of each call. It is in scratch memory. */
typedef struct scene {
    int64_t side, pixels;
    hpgc_image picture, shifted, grey, silhouette, patch;
    hpgc_array seeds, classes, noise;
    hpgc_grid grid;
    hpgc_network network, lattice; /* the second can be recognised as a grid */
    hpgc_binary_energy binary;
    hpgc_model model, chain;
    int32_t *weights; /* for each edge of the grid */
} scene;

scene scene_of(int64_t side);

/* What one call works with. */
typedef struct stage {
    const scene *given;
    hpgc_options options;
    void *output; /* the same bytes each time */
    union {       /* may differ from run to run */
        hpgc_cut cut;
        hpgc_binary_result binary;
        hpgc_labelling labelling;
        hpgc_denoised denoised;
        hpgc_segmented segmented;
        hpgc_stereo_result stereo;
        hpgc_matched matched;
        hpgc_posed posed;
        hpgc_searched searched;
        unsigned char bytes[256];
    } result;
    hpgc_graph *graph;
    hpgc_labeller *labeller;
    hpgc_stereo_stream *stream;
    hpgc_scribbler *scribbler;
    hpgc_shapes *shapes;
    hpgc_profile *profile;
} stage;

typedef hpgc_status act(stage *on, int variant);

typedef struct trial {
    const char *name;
    act *call;
    int variant;
    act *before;        /* NULL, or makes the object that the call works on */
    bool answers_early; /* when cancelled, it gives the best that it has found */
} trial;

/* Each ends with a row of zeros. */
extern const trial CUT_TRIALS[], ENERGY_TRIALS[], VISION_TRIALS[];

/* Counts through all three. NULL past the last. */
const trial *trial_at(int index);

/* Frees the objects. */
void clear_stage(stage *on);

#endif
