/* A problem that benchmarks are run on, and what they share in running it. */
#ifndef HPGC_BENCH_SUBJECT_H
#define HPGC_BENCH_SUBJECT_H

#include "bench/harness.h"
#include "bench/libmaxflow.h"
#include "formats/instance.h"

/*
 * A file or, without one, a noisy ball to segment: int16 planes, with the ball on the source side.
 */
typedef struct recipe {
    const char *path;
    hpgc_lattice lattice;
} recipe;

/* The ball is in the middle, and this is its radius as a share of the shortest side. */
static const double BALL_RADIUS = 0.35;

typedef struct subject {
    instance problem;
    int64_t nodes;
    uint8_t *labels, *expected;
    peer_input for_peer;
    memory account;
} subject;

typedef struct trial trial;

/* One benchmark. */
struct trial {
    hpgc_status (*run)(bench_state *state, const trial *self, subject *on);
    recipe made_from;
    hpgc_options options;
    int rounds; /* 0: as many as it takes to time it well */
};

/* Adds "group/subject/solver/threads:N", which runs pinned on a fresh subject. */
void add_trial(const char *group, const char *solver, trial added);

/* Fills in `for_peer`, unless the problem is not one of 32-bit integers. */
hpgc_status prepare_for_peer(subject *on, bool *fits);

/* Fails unless `labels` are those of a certified cut of the problem as it now stands. */
hpgc_status check_labels(subject *on);

/* The benchmarks, each in a file of its own. */
void add_cuts(recipe made_from, int rounds);
void add_labellings(bool smoke);
/* Of a picture, or NULL. Given a folder of PNG masks, only the search for those shapes. */
void add_searches(const char *path, const char *shapes, int rounds);
void add_strokes(int64_t height, int64_t width);

#endif
