/* A checked request to segment, as each method gets it. The table of methods is in segment.c. */
#ifndef HPGC_VISION_SEGMENT_H
#define HPGC_VISION_SEGMENT_H

#include <hpgc/grid.h>
#include <hpgc/segment.h>

#include "vision/boundary.h"

typedef struct segmentation segmentation;

/* The least bytes that a job holds at its peak, beside its seeds and labels. It reads no pixel. */
typedef double need_function(const segmentation *task);

struct segmentation {
    run *call;
    hpgc_segmenter asked; /* with its method and neighbours chosen */
    hpgc_lattice lattice;
    boundary edges; /* holds the picture */

    uint8_t *seeds; /* for each pixel, with HPGC_BACKGROUND outside the box and the lasso */
    int64_t seeded[HPGC_MAX_CLASSES + 1]; /* how many pixels have each seed; some may have none */
    int classes;                          /* the greatest seed, and at least 2 */
    box area; /* holds every pixel that is no background seed, and its neighbours */

    /* A method writes these, which start as zeros, and the result's energy, exact and cuts. */
    uint8_t *labels;
    hpgc_segmented result;

    need_function *least_bytes; /* the method's, unless it is replaced before the task is opened */
};

typedef hpgc_status segment_function(segmentation *task);
segment_function hpgc_seeded_cut, hpgc_grabcut;

/* By branch-and-mincut. */
segment_function hpgc_chan_vese, hpgc_colour_search;

/* The random walker, the shortest-path forest and both watersheds. */
segment_function hpgc_spread_seeds;

segment_function hpgc_search_shapes;

need_function hpgc_least_for_cut, hpgc_least_for_grabcut, hpgc_least_for_scribbler,
    hpgc_least_for_spreading, hpgc_least_for_chances, hpgc_least_for_chan_vese,
    hpgc_least_for_colour_search, hpgc_least_for_shapes;

/* Fails, saying what is needed, unless the task fits `beside` so many more bytes. */
hpgc_status hpgc_check_room_for_task(const segmentation *task, double beside);

/* Checks the picture and the request, reading no pixels. */
hpgc_status hpgc_segmentation_check(segmentation *task, const hpgc_image *picture,
                                    const hpgc_segmenter *asked);

/* Fills in the rest, once `call` is set. Close it whether or not this succeeds. */
hpgc_status hpgc_segmentation_open(segmentation *task);
void hpgc_segmentation_close(segmentation *task);

/* Ends the task's run. If `status`, which it returns, is success, hands over the answer first. */
hpgc_status hpgc_segmentation_end(segmentation *task, hpgc_status status, uint8_t *labels,
                                  hpgc_segmented *result);

/* Sets `seeds`, `seeded`, `classes` and `area` from the request. */
hpgc_status hpgc_read_seeds(segmentation *task);

/* Sets the last three from `seeds`. */
hpgc_status hpgc_survey_seeds(segmentation *task);

/* Sets them from the request, with no memory for `seeds`. */
hpgc_status hpgc_preview_seeds(segmentation *task);

/* How many classes have seeds. */
int hpgc_seeded_classes(const segmentation *task);

/* Fails, naming the empty class, unless two classes have seeds. */
hpgc_status hpgc_require_seeds(const segmentation *task);

/* Sets `edges.beta` from the request, or from the picture. */
hpgc_status hpgc_choose_beta(segmentation *task);

INLINE bool is_framed(const segmentation *task)
{
    return task->asked.box || task->asked.lasso.data;
}

INLINE const image *view_of(const segmentation *task)
{
    return &task->edges.picture.view;
}

#endif
