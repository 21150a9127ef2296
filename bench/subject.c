#include "bench/subject.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/status.h"
#include "runtime/topology.h"

/* From -range to range, and the same for the same key. */
static int noise(uint64_t key, int range)
{
    for (int round = 0; round < 2; round++)
        key = (key ^ key >> 29) * 0x9e3779b97f4a7c15 + 1;
    return (int)((key >> 32) % (uint64_t)(2 * range + 1)) - range;
}

static bool in_ball(const hpgc_lattice *lattice, int64_t node)
{
    int64_t shortest = INT64_MAX;
    double distance = 0;
    for (int axis = lattice->dimensions - 1; axis >= 0; node /= lattice->shape[axis--]) {
        const int64_t side = lattice->shape[axis];
        distance = hypot(distance, (double)(node % side) - (double)side / 2);
        shortest = lesser(shortest, side);
    }
    return distance < BALL_RADIUS * (double)shortest;
}

static hpgc_status generate(const hpgc_lattice *lattice, instance *made)
{
    enum { SIGNAL = 8, NOISE = 100, SMOOTHNESS = 120 };
    tensor *planes = &made->planes;
    *planes = (tensor){NULL, HPGC_INT16, 1 + lattice->dimensions, {2 + lattice->neighbours}};
    memcpy(planes->shape + 1, lattice->shape, sizeof lattice->shape);
    ptrdiff_t bytes = sizeof(int16_t);
    for (int axis = lattice->dimensions; axis >= 0; bytes *= planes->shape[axis--])
        planes->strides[axis] = bytes;
    TRY(hpgc_input_grow(&made->file, (size_t)bytes));
    planes->data = made->file.bytes;

    int16_t *values = (int16_t *)made->file.bytes;
    const int64_t count = elements_in(planes), nodes = count / planes->shape[0];
    const int arc = SMOOTHNESS / lattice->neighbours;
    for (int64_t v = 0; v < nodes; v++) {
        const int evidence = (in_ball(lattice, v) ? SIGNAL : -SIGNAL) + noise((uint64_t)v, NOISE);
        values[v] = (int16_t)greater(evidence, 0);
        values[nodes + v] = (int16_t)greater(-evidence, 0);
    }
    for (int64_t i = 2 * nodes; i < count; i++)
        values[i] = (int16_t)(arc + noise((uint64_t)i, arc / 2));
    TRY(hpgc_instance_view_planes(made));
    made->grid.clip = true;
    return HPGC_OK;
}

static hpgc_status open_subject(const recipe *from, subject *on)
{
    TRY(from->path ? hpgc_instance_open(from->path, &on->problem)
                   : generate(&from->lattice, &on->problem));
    on->nodes = elements_in(&on->problem.labels);
    TRY(ALLOCATE(&on->account, on->nodes, on->labels));
    return ALLOCATE(&on->account, on->nodes, on->expected);
}

/* hpgc pins a team for each call. One thread is pinned here, once, and so a peer is too. */
static hpgc_status run_trial(bench_state *state, const void *context)
{
    trial pinned = *(const trial *)context;
    const cpu_mask allowed = hpgc_allowed_cpus();
    if (pinned.options.threads == 1) {
        int cpu;
        hpgc_place("compact", &allowed, 1, &cpu);
        hpgc_bind_to_cpu(cpu);
    } else {
        pinned.options.pin = "compact";
    }
    subject on = {0};
    hpgc_status status = open_subject(&pinned.made_from, &on);
    if (status == HPGC_OK)
        status = pinned.run(state, &pinned, &on);
    hpgc_release(on.labels);
    hpgc_release(on.expected);
    hpgc_release(on.for_peer.nodes);
    hpgc_release(on.for_peer.edges);
    hpgc_instance_close(&on.problem);
    hpgc_bind_to_mask(&allowed);
    return status;
}

/* A file's own name, or a lattice's as "1080x1920-4". */
static void name_subject(const recipe *from, char *name, size_t room)
{
    const hpgc_lattice *lattice = &from->lattice;
    if (from->path) {
        const char *slash = strrchr(from->path, '/');
        snprintf(name, room, "%s", slash ? slash + 1 : from->path);
        return;
    }
    size_t used = 0;
    for (int axis = 0; axis < lattice->dimensions; axis++)
        used += (size_t)snprintf(name + used, room - used, "%s%" PRId64, axis ? "x" : "",
                                 lattice->shape[axis]);
    snprintf(name + used, room - used, "-%d", lattice->neighbours);
}

void add_trial(const char *group, const char *solver, trial added)
{
    char subject_name[256], name[512];
    name_subject(&added.made_from, subject_name, sizeof subject_name);
    snprintf(name, sizeof name, "%s/%s/%s/threads:%d", group, subject_name, solver,
             added.options.threads);
    bench_add(name, run_trial, &added, sizeof added, added.rounds);
}

/* Small enough that the peer can add two of them. */
static int narrowed(const hpgc_array *array, int64_t i, bool *fits)
{
    const int64_t value = number_at(false, array, i).whole;
    *fits &= value > INT_MIN / 2 && value < INT_MAX / 2;
    return *fits ? (int)value : 0;
}

hpgc_status prepare_for_peer(subject *on, bool *fits)
{
    const hpgc_network *network = &on->problem.network;
    peer_input *arrays = &on->for_peer;
    *fits = !on->problem.real && on->problem.kind != ENERGY_INSTANCE;
    if (*fits)
        TRY(hpgc_instance_as_network(&on->problem));
    *fits &= greater(network->nodes, network->edges) < INT_MAX / 2;
    if (!*fits)
        return HPGC_OK;
    TRY(ALLOCATE(&on->account, network->nodes, arrays->nodes));
    TRY(ALLOCATE(&on->account, network->edges, arrays->edges));
    for (int v = 0; v < network->nodes; v++)
        arrays->nodes[arrays->node_count++] =
            (peer_node){narrowed(&network->source, v, fits), narrowed(&network->sink, v, fits)};
    for (int e = 0; e < network->edges; e++) {
        const peer_edge edge = {
            narrowed(&network->tails, e, fits), narrowed(&network->heads, e, fits),
            narrowed(&network->forth, e, fits), narrowed(&network->back, e, fits)};
        if (edge.tail != edge.head)
            arrays->edges[arrays->edge_count++] = edge;
    }
    return HPGC_OK;
}

hpgc_status check_labels(subject *on)
{
    hpgc_binary_result result;
    TRY(hpgc_instance_cut(&on->problem, &(hpgc_options){.verify = true}, on->expected, &result));
    if (memcmp(on->labels, on->expected, (size_t)on->nodes) != 0)
        return FAIL(HPGC_UNCERTIFIED, "the labels are not those of the minimum cut");
    return HPGC_OK;
}
