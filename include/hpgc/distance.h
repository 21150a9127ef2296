/*
 * Distance transforms in linear time: out(p) = min over q of f(q) + d(p, q).
 *
 * f is an array of costs, or comes from a mask: 0 where the mask is 0, and infinite elsewhere. So
 * a mask's transform is the distance from each element to the nearest zero.
 */
#ifndef HPGC_DISTANCE_H
#define HPGC_DISTANCE_H

#include <hpgc/array.h>
#include <hpgc/options.h>
#include <hpgc/status.h>

HPGC_BEGIN_DECLS

#define HPGC_MAX_DIMENSIONS 64

typedef struct hpgc_samples {
    int dimensions;
    const int64_t *shape;  /* each from 1 to 2^24 */
    hpgc_array values;     /* no NaN; costs may be +infinity or HPGC_INFINITE, but not -infinity */
    const double *spacing; /* between elements along each axis, positive; NULL for all 1 */
    bool costs;            /* the values are f itself, and not a mask */
    bool invert;           /* measure to the nearest element of a mask that is not 0 */
} hpgc_samples;

typedef enum hpgc_metric {
    HPGC_METRIC_AUTO,      /* Euclidean for a mask, and squared for costs */
    HPGC_METRIC_EUCLIDEAN, /* for masks only */
    HPGC_METRIC_SQUARED,   /* Euclidean */
    HPGC_METRIC_L1,
    HPGC_METRIC_BOX, /* 0 within `radius` along every axis, and infinite beyond */
} hpgc_metric;

/* As the command line spells them; NULL past the last. */
HPGC_API const char *hpgc_metric_name(hpgc_metric metric);

/* d = offset + min(weight * metric, truncation) */
typedef struct hpgc_gauge {
    hpgc_metric metric;
    double weight;     /* 0 stands for 1 */
    double truncation; /* 0 for none */
    double offset;
    double radius; /* of a box, in the units of the spacing */
} hpgc_gauge;

/* The caller's arrays, of the samples' shape, aligned, in C order, and apart from the samples. */
typedef struct hpgc_distances {
    void *values;     /* infinite where nothing is in reach */
    hpgc_type type;   /* HPGC_FLOAT32 or HPGC_FLOAT64, in which the sums are also done */
    int64_t *nearest; /* NULL, or gets the index in C order of a best q: -1 if there is none */
    int threads;      /* set by the call */
    /*
     * A cancelled call may write to them. With a progress callback, this saves working in a copy.
     */
    bool disposable;
} hpgc_distances;

/*
 * The type that suits a transform. It is HPGC_FLOAT32 for costs of that type, for a mask's
 * Euclidean distances, and for its other distances if they cannot pass 2^24.
 */
HPGC_API hpgc_type hpgc_distance_type(const hpgc_samples *samples, const hpgc_gauge *gauges,
                                      int count);

/* d is the least of `count` gauges; none stands for one with every default. */
HPGC_API hpgc_status hpgc_distance(const hpgc_samples *samples, const hpgc_gauge *gauges, int count,
                                   const hpgc_options *options, hpgc_distances *result);

HPGC_END_DECLS

#endif
