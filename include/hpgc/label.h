/* Minimising multi-label energies. Labellings are int32, one for each node. */
#ifndef HPGC_LABEL_H
#define HPGC_LABEL_H

#include <hpgc/model.h>

HPGC_BEGIN_DECLS

typedef enum hpgc_method {
    /* Exact where that is cheap; else expansion, and then swap if V is symmetric but no metric. */
    HPGC_METHOD_AUTO,
    HPGC_METHOD_EXPANSION,
    HPGC_METHOD_SWAP,
    HPGC_METHOD_EXACT,      /* DP or DESCENT where they apply, and else ISHIKAWA */
    HPGC_METHOD_ISHIKAWA,   /* exact, for a convex V or any two submodular labels */
    HPGC_METHOD_DESCENT,    /* exact, for a convex V and convex unaries; no layers in memory */
    HPGC_METHOD_ICM,        /* iterated conditional modes */
    HPGC_METHOD_EXHAUSTIVE, /* exact, for up to 2^28 labellings */
    HPGC_METHOD_PYRAMID,    /* hierarchical exhaustive search: two labels on a 4-neighbour grid */
    HPGC_METHOD_BP,         /* min-sum belief propagation */
    HPGC_METHOD_TRWS,       /* sequential tree-reweighted message passing, which gives a bound */
    HPGC_METHOD_DP,         /* exact, where the edges that have weight form chains or trees */
    HPGC_METHOD_SCANLINE,   /* each row of a grid as if alone */
} hpgc_method;

/* As the command line spells it; NULL past the last. */
HPGC_API const char *hpgc_method_name(hpgc_method method);

typedef struct hpgc_energy {
    int64_t whole; /* for a model of integers; otherwise 0. May be HPGC_INFINITE */
    double real;   /* for any model. May be INFINITY */
} hpgc_energy;

/* What to do. Zero is the default of every field, and NULL stands for all defaults. */
typedef struct hpgc_search {
    hpgc_method method;
    int cycles;    /* at most this many passes over the labels or messages; 0: until none helps */
    uint64_t seed; /* 0: labels in order. Otherwise shuffled anew for each cycle */
    /* Optional: the labelling to improve, integers of the nodes' shape. Exact methods ignore it. */
    hpgc_array start;
    /* Bytes for the flows that expansion keeps between cycles. 0: 512 MB. */
    size_t flow_budget;
    /* Optional: called on the calling thread after each cycle, which are counted from 1. */
    void (*after_cycle)(void *context, int cycle, hpgc_energy energy);
    void *context;
} hpgc_search;

typedef struct hpgc_labelling {
    hpgc_energy energy;
    double bound;       /* no labelling costs less. -INFINITY unless the method is exact or TRWS */
    double gap;         /* the energy less the bound */
    hpgc_method method; /* the one that ran */
    bool exact;         /* the labelling is a global minimum */
    bool converged;     /* no move of the method's kind improves it, or messages have stalled */
    int cycles;
    int64_t cuts;
    int threads;
    size_t peak_bytes;
} hpgc_labelling;

/*
 * No move ever raises the energy. Under HPGC_SCHEDULER_PARTITIONED that holds for each block, which
 * is labelled as if alone. `labels` and `result` may be NULL.
 */
HPGC_API hpgc_status hpgc_label(const hpgc_model *model, const hpgc_search *search,
                                const hpgc_options *options, int32_t *labels,
                                hpgc_labelling *result);

/* Takes each node's label from one of two labellings. The result is no worse than either. */
HPGC_API hpgc_status hpgc_fuse(const hpgc_model *model, const hpgc_array *first,
                               const hpgc_array *second, const hpgc_options *options,
                               int32_t *labels, hpgc_labelling *result);

HPGC_API hpgc_status hpgc_model_energy(const hpgc_model *model, const hpgc_array *labels,
                                       const hpgc_options *options, hpgc_energy *energy);

/*
 * For video: labels each frame starting from the last one's labels and flows, in the same memory.
 */
typedef struct hpgc_labeller hpgc_labeller;

/* It keeps the allocator and memory limit of `options` for life. */
HPGC_API hpgc_status hpgc_labeller_create(const hpgc_options *options, hpgc_labeller **labeller);
HPGC_API void hpgc_labeller_free(hpgc_labeller *labeller);

/*
 * As hpgc_label. A model with other counts of nodes, edges or labels than the last starts afresh.
 */
HPGC_API hpgc_status hpgc_labeller_next(hpgc_labeller *labeller, const hpgc_model *model,
                                        const hpgc_search *search, const hpgc_options *options,
                                        int32_t *labels, hpgc_labelling *result);

HPGC_END_DECLS

#endif
