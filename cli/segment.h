/* The files of hpgc segment: marks in, and pictures out. */
#ifndef HPGC_CLI_SEGMENT_H
#define HPGC_CLI_SEGMENT_H

#include <hpgc/segment.h>

#include "cli/command.h"
#include "formats/picture.h"
#include "vision/image.h"

int64_t pixels_of(const picture *scene);

typedef struct value_range {
    float least, greatest;
} value_range;

value_range extremes_of(const image *view);

/* These read a file of the scene's geometry into a byte for each pixel. */

/* A label picture, or coloured strokes. */
hpgc_status read_seeds(const char *path, const picture *scene, uint8_t *seeds);

/* Sets `inside`. A trimap also adds its sure object to `seeds`. */
hpgc_status read_lasso(const char *path, const picture *scene, uint8_t *inside, uint8_t *seeds);

/* Each pixel's greatest channel, scaled down to 255 if there are greater values. */
hpgc_status read_greys(const char *path, const picture *scene, uint8_t *greys);

typedef enum rendering { MASK, OVERLAY, CUTOUT, RENDERINGS } rendering;

/* Fails unless the path can hold that rendering. */
hpgc_status check_rendering(const char *path, rendering kind, const picture *scene);

hpgc_status write_rendering(const char *path, rendering kind, const picture *scene,
                            const uint8_t *labels, int classes);

typedef struct shape_settings {
    const char *folder, *mask;
    hpgc_shape_range range;
} shape_settings;

extern const setting SHAPE_OPTIONS[];

typedef struct shape_prior {
    hpgc_shapes *shapes;
    struct dirent **names;
    int count;
    double seconds; /* to make the tree */
} shape_prior;

/* Close it whether or not this succeeds. */
hpgc_status read_shapes(const shape_settings *given, const hpgc_options *options,
                        shape_prior *self);

/* Fails if `output`, which may be NULL, is one of the examples. */
hpgc_status check_not_example(const shape_settings *given, const shape_prior *self,
                              const char *output);
void close_shapes(shape_prior *self);

/* Writes the shape's mask if it is wanted. `outlined` gets the labels with its outline on top. */
hpgc_status draw_shape(const shape_settings *given, const shape_prior *self,
                       const hpgc_placed_shape *placed, const picture *scene, const uint8_t *labels,
                       uint8_t *outlined);

void describe_shape(const shape_prior *self, const hpgc_placed_shape *placed, json_t *report);

#endif
