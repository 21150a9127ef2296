#include "bench/harness.h"

#include <benchmark/benchmark.h>

#include <cstdio>
#include <vector>

struct bench_state {
    benchmark::State &inner;
};

static bool any_failed;

void bench_start(int *count, char **arguments, void (*print_usage)(void))
{
    static const auto print_ours = print_usage;
    benchmark::Initialize(count, arguments, [] {
        print_ours();
        std::puts("\nGoogle Benchmark's options apply too, such as --benchmark_filter=REGEX,\n"
                  "--benchmark_repetitions=N, --benchmark_format=json and --benchmark_list_tests.");
    });
}

void bench_add(const char *name, bench_function *function, const void *context, size_t size,
               int rounds)
{
    const auto *bytes = static_cast<const char *>(context);
    const auto run = [function,
                      copy = std::vector<char>(bytes, bytes + size)](benchmark::State &inner) {
        bench_state state{inner};
        if (function(&state, copy.data()) != HPGC_OK) {
            any_failed = true;
            inner.SkipWithError(hpgc_error_message());
        }
    };
    auto *added = benchmark::RegisterBenchmark(name, run);
    added->UseRealTime()->MeasureProcessCPUTime()->Unit(benchmark::kMicrosecond);
    if (rounds)
        added->Iterations(rounds);
}

bool bench_run_all(void)
{
    const size_t ran = benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return ran > 0 && !any_failed;
}

bool bench_next(bench_state *state)
{
    return state->inner.KeepRunning();
}

void bench_note(bench_state *state, const char *name, double value)
{
    state->inner.counters[name] = value;
}

void bench_skip(bench_state *state, const char *reason)
{
    state->inner.SkipWithError(reason);
}
