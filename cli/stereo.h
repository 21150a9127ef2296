/* What `hpgc stereo` is told, and the files of one frame. */
#ifndef HPGC_CLI_STEREO_H
#define HPGC_CLI_STEREO_H

#include <hpgc/stereo.h>
#include <limits.h>

#include "cli/command.h"
#include "formats/picture.h"

enum stereo_file {
    LEFT_FILE,
    RIGHT_FILE,
    TRUTH_FILE,
    MASK_FILES,
    STEREO_INPUTS = MASK_FILES + HPGC_REGIONS,
    DISPARITY_FILE = STEREO_INPUTS,
    PREVIEW_FILE,
    OCCLUDED_FILE,
    DEPTH_FILE,
    CLOUD_FILE,
    ERRORS_FILE,
    STEREO_FILES,
};

typedef struct stereo_settings {
    settings common;
    hpgc_matching matching;
    hpgc_stereo_rig rig;
    const char *paths[STEREO_FILES]; /* but for the operands, -o and the masks */
    const char *masks;
    double truth_scale, threshold;
    int frames, first_frame;
} stereo_settings;

typedef struct stereo_frame {
    const stereo_settings *given;
    char paths[STEREO_FILES][PATH_MAX]; /* empty for a file that is not wanted */
    picture inputs[STEREO_INPUTS];
    int64_t pixels;
    float *disparity;
    uint8_t *occluded;
    float *spare; /* four for each pixel, to make outputs in */
} stereo_frame;

extern const char *const REGION_NAMES[HPGC_REGIONS];

/* Fails if any frame lacks an input, or has an output that is an input of any frame. */
hpgc_status check_frames(const stereo_settings *given);

/* Reads the inputs and checks the outputs' paths. Close the frame even after a failure. */
hpgc_status open_frame(const stereo_settings *given, int index, stereo_frame *frame);
void close_frame(stereo_frame *frame);

/* Writes the outputs. `errors` is set if there is a truth. */
hpgc_status finish_frame(const stereo_frame *frame, hpgc_stereo_errors *errors);

#endif
