/* One cut, from arrays in memory to labels in memory: each scheduler on each count of threads. */
#include "bench/subject.h"
#include "runtime/crew.h"
#include "runtime/status.h"

static hpgc_status cut(bench_state *state, const trial *self, subject *on)
{
    hpgc_binary_result result;
    const hpgc_status warm_up =
        hpgc_instance_cut(&on->problem, &self->options, on->labels, &result);
    if (warm_up == HPGC_INVALID && self->options.scheduler == HPGC_SCHEDULER_SWEEP) {
        bench_skip(state, hpgc_error_message());
        return HPGC_OK;
    }
    TRY(warm_up);
    while (bench_next(state))
        TRY(hpgc_instance_cut(&on->problem, &self->options, on->labels, &result));
    bench_note(state, "threads_used", result.cut.threads);
    bench_note(state, "bytes_a_node", (double)result.cut.peak_bytes / (double)on->nodes);
    return result.cut.exact ? check_labels(on) : HPGC_OK;
}

#if HPGC_HAVE_LIBMAXFLOW
static hpgc_status cut_by_peer(bench_state *state, const trial *self, subject *on)
{
    (void)self;
    bool fits;
    TRY(prepare_for_peer(on, &fits));
    if (!fits) {
        bench_skip(state, "libmaxflow is given only graphs of 32-bit integers");
        return HPGC_OK;
    }
    while (bench_next(state)) {
        peer_graph *graph = peer_cut(&on->for_peer);
        peer_labels(graph, on->labels);
        peer_free(graph);
    }
    return check_labels(on);
}
#endif

/* Powers of two, and then all that there are. */
static int next_count(int threads, int most)
{
    return threads < most ? (int)lesser(2 * threads, most) : 0;
}

void add_cuts(recipe made_from, int rounds)
{
    for (hpgc_scheduler scheduler = 0; hpgc_scheduler_name(scheduler); scheduler++) {
        const int most = scheduler == HPGC_SCHEDULER_SERIAL ? 1 : hpgc_threads_allowed(0);
        for (int threads = 1; threads; threads = next_count(threads, most))
            add_trial(
                "cut", hpgc_scheduler_name(scheduler),
                (trial){cut, made_from, {.threads = threads, .scheduler = scheduler}, rounds});
    }
#if HPGC_HAVE_LIBMAXFLOW
    add_trial("cut", "libmaxflow", (trial){cut_by_peer, made_from, {.threads = 1}, rounds});
#endif
}
