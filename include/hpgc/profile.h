/*
 * Where a cut's work goes, and how it would scale. docs/profiling.md has the counting rules and the
 * model, which ignores memory bandwidth.
 */
#ifndef HPGC_PROFILE_H
#define HPGC_PROFILE_H

#include <hpgc/counts.h>
#include <hpgc/grid.h>
#include <hpgc/label.h>
#include <hpgc/network.h>

HPGC_BEGIN_DECLS

/* What a task weighs when it is replayed on virtual processing elements (PEs). */
typedef enum hpgc_weight {
    HPGC_WEIGHT_TIME,       /* its time on one thread */
    HPGC_WEIGHT_OPERATIONS, /* its counted operations; not for HPGC_SCHEDULER_SWEEP */
} hpgc_weight;

/* Zero is the default of every field, and NULL stands for all defaults. */
typedef struct hpgc_experiment {
    const int *pes; /* each from 1 to HPGC_MAX_THREADS; by default 1, 2, 4 and so on to 64 */
    int pe_count;
    int repeat; /* runs for each time; by default 5, or fewer once they have taken a second */
    hpgc_weight weight;
    /* For the cycle budget: */
    double clock;      /* of a PE, in hertz: 1e8 */
    double frame_rate; /* 30 */
    int labels;        /* cuts in a frame: 30 */
} hpgc_experiment;

/* One block or merge of the tree kernel. */
typedef struct hpgc_task_counts {
    int level, worker;
    int64_t nodes, bytes; /* of its region */
    hpgc_operations operations;
} hpgc_task_counts;

/* Level 0 has the blocks, and each later one the merges of the level before. */
typedef struct hpgc_level_counts {
    int64_t tasks;
    int64_t working_set; /* the bytes of its largest region */
    hpgc_operations operations;
    int64_t critical_operations; /* those of its task on the critical path */
} hpgc_level_counts;

/* The tree kernel's work. Only the split by worker changes with the run, threads or policy. */
typedef struct hpgc_counts {
    hpgc_scheduler scheduler; /* hierarchical, if it is the sweep scheduler that is timed */
    hpgc_operations operations, stages[HPGC_STAGES];
    hpgc_traffic traffic[HPGC_ARRAYS];
    int64_t serial_operations;   /* of one Boykov-Kolmogorov cut of the whole graph */
    int64_t critical_operations; /* in the longest chain of tasks that wait for each other */
    int task_count, level_count, worker_count;
    const hpgc_task_counts *tasks;
    const hpgc_level_counts *levels;
    const hpgc_operations *workers;
} hpgc_counts;

/* The fastest of some runs. */
typedef struct hpgc_timing {
    double seconds;
    double spread; /* how much longer the slowest took, as a fraction */
    int runs;
} hpgc_timing;

typedef struct hpgc_scaling {
    int pes;
    bool modelled;      /* no threads ran, so `time` and the speed-ups are the model's */
    hpgc_timing time;   /* if modelled, it has no runs */
    const int *cpus;    /* where each worker was pinned, or -1; NULL if modelled */
    double speedup;     /* over one PE of the same scheduler */
    double over_serial; /* over the serial scheduler */
    double model_seconds, model_speedup; /* what the model predicts, even where threads ran */
    int64_t path_operations;             /* modelled: those on the critical path with these PEs */
    double cycles_per_task;              /* the budget, if no PE is ever idle */
} hpgc_scaling;

/* Tasks of one kind, such as loading, a step of the sweep kernel, or a level of the tree kernel. */
typedef struct hpgc_phase {
    char name[32];
    int64_t tasks;
    double seconds; /* on one thread */
} hpgc_phase;

/* When and where a task ran. */
typedef struct hpgc_span {
    double start, end;
    int32_t worker, phase;
} hpgc_span;

typedef struct hpgc_timeline {
    int pes;
    bool modelled;
    hpgc_weight unit; /* of the times: seconds, or operations */
    double length;
    int64_t span_count;
    const hpgc_span *spans;
} hpgc_timeline;

/* One cut of a labelling run. */
typedef struct hpgc_move_counts {
    int cycle;
    int label;     /* that was expanded, or -1 for another kind of move */
    int64_t taken; /* nodes on the sink side */
    hpgc_operations operations;
} hpgc_move_counts;

typedef struct hpgc_profile {
    hpgc_experiment experiment; /* with the defaults filled in; its PEs are in `scaling` instead */
    hpgc_policy policy;
    int64_t nodes;
    hpgc_cut cut; /* from the run with the most threads */
    hpgc_counts counts;
    /* For a model, whose `counts` are the sums over its moves and whose cut's flow is its energy:
     */
    int move_count;
    const hpgc_move_counts *moves;
    size_t caches[3]; /* bytes in one data cache of each level; 0 where unknown */

    hpgc_timing serial, one_pe, most_threads;
    double unshared_seconds; /* on one thread, outside all tasks */
    double critical_seconds; /* modelled: the time with any number of PEs */
    int scaling_count, phase_count, timeline_count;
    const hpgc_scaling *scaling; /* in the order asked for */
    const hpgc_phase *phases;
    hpgc_timeline timelines[2]; /* of the most real threads; then of the most virtual PEs, if any */
} hpgc_profile;

/*
 * Cuts `grid` several times, counting, timing and recording. The automatic scheduler is the
 * hierarchical one here, and automatic pinning is compact. Real threads run up to the CPUs present,
 * or options->threads if that is less. Fails as hpgc_cut_grid does.
 */
HPGC_API hpgc_status hpgc_profile_grid(const hpgc_grid *grid, const hpgc_options *options,
                                       const hpgc_experiment *experiment, hpgc_profile **profile);
HPGC_API hpgc_status hpgc_profile_network(const hpgc_network *network, const hpgc_options *options,
                                          const hpgc_experiment *experiment,
                                          hpgc_profile **profile);

/* Profiles a whole run of hpgc_label, move by move. */
HPGC_API hpgc_status hpgc_profile_model(const hpgc_model *model, const hpgc_search *asked,
                                        const hpgc_options *options,
                                        const hpgc_experiment *experiment, hpgc_profile **profile);

/* Frees all that a profile points to, through the allocator that it was made with. Takes NULL. */
HPGC_API void hpgc_profile_free(hpgc_profile *profile);

/* "time" or "operations"; NULL past the last. */
HPGC_API const char *hpgc_weight_name(hpgc_weight weight);

HPGC_END_DECLS

#endif
