/* Regional terms: what a pixel costs in each class, as -log P. Classes are counted from 0. */
#ifndef HPGC_VISION_REGIONAL_H
#define HPGC_VISION_REGIONAL_H

#include "vision/mixture.h"
#include "vision/segment.h"

INLINE int components_of(const segmentation *task)
{
    return task->asked.components ? task->asked.components : 5;
}

typedef struct regional {
    hpgc_regional kind; /* not AUTO */
    int classes;
    shading source; /* the picture, its textons, or the probabilities with classes as channels */
    float *bin_costs;
    mixture *mixtures;
    uint8_t *textons;
} regional;

/* Learns the request's kind of model from the seeds. Release it whether or not this succeeds. */
hpgc_status hpgc_regional_learn(regional *model, const segmentation *task);
void hpgc_regional_release(regional *model);

/* Writes the costs of a row for each of `count` classes from `first` on. */
void hpgc_regional_costs(const regional *model, span row, int first, int count,
                         float costs[][STRIP_LENGTH]);

/* Histograms have this many bins for each class. Those of the parts of a picture add up. */
int hpgc_histogram_bins(int channels);

/* Adds the seeds within `part` to `counts`. `seeds` has a byte for each pixel of the picture. */
hpgc_status hpgc_count_seeds(run *call, const shading *picture, const uint8_t *seeds,
                             const box *part, int64_t *counts);

/* Sets `bin_costs` from the whole picture's counts, once `classes` and `source` are set. */
hpgc_status hpgc_weigh_histograms(run *call, regional *model, const int64_t *counts);

void hpgc_histogram_costs(const regional *model, span row, int first, int count,
                          float costs[][STRIP_LENGTH]);

/* Writes each pixel's texton, as a grey value that no other texton's is near. */
hpgc_status hpgc_find_textons(run *call, const shading *picture, uint8_t *textons);

/* How many floats that takes for each pixel. */
int hpgc_texton_planes(int dimensions);

#endif
