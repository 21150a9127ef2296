/* Google Benchmark, for benchmarks written in C. */
#ifndef HPGC_BENCH_HARNESS_H
#define HPGC_BENCH_HARNESS_H

#include <stdbool.h>
#include <stddef.h>

#include <hpgc/status.h>

HPGC_BEGIN_DECLS

typedef struct bench_state bench_state;

/* Prepares, then repeats its work while bench_next says so. Its failure fails the whole run. */
typedef hpgc_status bench_function(bench_state *state, const void *context);

/* Takes Google Benchmark's options out of the arguments. */
void bench_start(int *count, char **arguments, void (*print_usage)(void));

/*
 * Copies the name and the `size` bytes of `context`. With 0 `rounds`, it runs as many as it needs.
 */
void bench_add(const char *name, bench_function *function, const void *context, size_t size,
               int rounds);

/* False if a benchmark failed, or none ran. */
bool bench_run_all(void);

/* The clock runs from the first call to the last. */
bool bench_next(bench_state *state);

/* Shows a number beside the time. */
void bench_note(bench_state *state, const char *name, double value);

/* In place of any bench_next: says that the benchmark does not apply, which is no failure. */
void bench_skip(bench_state *state, const char *reason);

HPGC_END_DECLS

#endif
