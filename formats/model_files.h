/* A multi-label model read from a UAI file, or from .npy files. */
#ifndef HPGC_FORMATS_MODEL_FILES_H
#define HPGC_FORMATS_MODEL_FILES_H

#include <hpgc/model.h>

#include "formats/input.h"
#include "formats/tensor.h"
#include "runtime/memory.h"
#include "runtime/number.h"

typedef enum model_part {
    UNARY_FILE,
    PAIRWISE_FILE,
    WEIGHTS_FILE,
    LABEL_COSTS_FILE,
    START_FILE,
    SECOND_FILE,
    MODEL_PARTS
} model_part;

/* It points into itself, so it must not be moved. */
typedef struct model_files {
    hpgc_model model;
    tensor labels;            /* the shape of a labelling; no data */
    hpgc_array labellings[2]; /* from START_FILE and SECOND_FILE, or with no data */
    bool real;

    /* What the above borrow from. */
    input files[MODEL_PARTS];
    tensor parts[MODEL_PARTS];
    hpgc_array weights[3];
    number weight;
    memory account;
    void *owned[4];
} model_files;

/*
 * Reads the UAI file, if `uai` is not NULL, and the parts whose paths are not. The unaries have
 * shape ([Z,] Y, X, L), the matrix (L, L), the weights (axes, [Z,] Y, X), and the label costs (L).
 * With no matrix the smoothness is Potts. Close the files whether or not this succeeds.
 */
hpgc_status hpgc_model_files_open(const char *uai, const char *const paths[MODEL_PARTS],
                                  model_files *opened);
void hpgc_model_files_close(model_files *opened);

/* Gives every edge of a grid the same weight. */
void hpgc_model_files_weigh(model_files *opened, double weight);

/* Reads the text of a UAI file. */
hpgc_status hpgc_read_uai(input *file, model_files *opened);

#endif
