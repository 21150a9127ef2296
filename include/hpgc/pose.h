/*
 * Pictorial structures (Felzenszwalb and Huttenlocher 2005). A figure is a tree of rectangular
 * parts, each placed by position, scale and angle. Its pose is the placements that minimise
 *
 *     E = sum over parts of cost(placement) + position_spring * (gap at the joint)^2
 *                                           + angle_spring * (radians from the rest angle)^2
 *                                           + scale_spring * log(scale / parent's scale)^2
 *
 * over a grid. Joints and rest angles are rounded to that grid, and a gap is in the figure's units
 * at the middle scale. Pixel centres are at whole (x, y); angles are degrees from x towards y.
 */
#ifndef HPGC_POSE_H
#define HPGC_POSE_H

#include <hpgc/image.h>
#include <hpgc/options.h>
#include <hpgc/status.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_PARTS 1024

/* A point of a part is (along, across) from its centre; across is 90 degrees on from along. */
typedef struct hpgc_part {
    const char *name;
    const char *parent; /* NULL for the root, whose angle spring holds it to the picture */
    double length, width;
    double anchor[2]; /* the joint, as a point of the parent */
    double pivot[2];  /* and as a point of this part */
    double angle;     /* at rest, from the parent's */
    double position_spring, angle_spring, scale_spring;
} hpgc_part;

typedef struct hpgc_figure {
    const hpgc_part *parts; /* in any order */
    int count;
    bool either_way; /* in a silhouette, look for its mirror image too */
} hpgc_figure;

/* One that is built in, "human" or "horse", or NULL. */
HPGC_API const hpgc_figure *hpgc_figure_named(const char *name);

/* Fails, naming the part, unless the figure is one tree with sound sizes and springs. */
HPGC_API hpgc_status hpgc_check_figure(const hpgc_figure *figure);

/* The placements to search. Zero asks for a value that suits a silhouette. */
typedef struct hpgc_pose_grid {
    double step;              /* pixels between positions */
    int angles;               /* evenly spaced from 0; 32 by default */
    int scales;               /* in geometric progression; 5 by default */
    double smallest, largest; /* scale, in pixels to a unit of the figure; `largest` may be 0 */
} hpgc_pose_grid;

typedef struct hpgc_posing {
    hpgc_pose_grid grid;
    bool dark; /* the figure is the darker side of the silhouette */
    /* Passes of a local search after the exact one, which moves limbs off each other. */
    int refine;
} hpgc_posing;

typedef struct hpgc_placement {
    double x, y; /* of the centre */
    double angle, scale;
    double length, width; /* in pixels */
} hpgc_placement;

typedef struct hpgc_posed {
    double energy;  /* the least on the grid, before any refinement */
    double overlap; /* of the parts with a silhouette: intersection over union */
    bool mirrored;
    bool exact; /* the placements have that energy: no refinement moved them */
    hpgc_pose_grid grid;
    int64_t placements; /* searched for each part */
    int threads;
} hpgc_posed;

/*
 * Fits a figure to a silhouette: the pixels nearer the picture's greatest value than its least.
 * There is one of `placements` for each part. `posing` and `result` may be NULL.
 */
HPGC_API hpgc_status hpgc_pose(const hpgc_image *silhouette, const hpgc_figure *figure,
                               const hpgc_posing *posing, const hpgc_options *options,
                               hpgc_placement *placements, hpgc_posed *result);

/*
 * The same from the caller's `costs`, of shape (parts, scales, angles, rows, columns). Infinity
 * forbids a placement. Column 0 of row 0 is pixel (0, 0), and each zero in `grid` stands for 1.
 */
HPGC_API hpgc_status hpgc_pose_from_costs(const hpgc_array *costs, int64_t rows, int64_t columns,
                                          const hpgc_figure *figure, const hpgc_pose_grid *grid,
                                          const hpgc_options *options, hpgc_placement *placements,
                                          hpgc_posed *result);

/* Draws parts in colour over a dimmed picture. `drawing` is RGB, of shape (Y, X, 3). */
HPGC_API hpgc_status hpgc_draw_pose(const hpgc_image *picture, const hpgc_placement *placements,
                                    int count, const hpgc_options *options, uint8_t *drawing);

HPGC_END_DECLS

#endif
