/* What every test program shares: cmocka, seeded rounds, and memory that lasts for one round. */
#ifndef HPGC_TESTS_HARNESS_H
#define HPGC_TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <hpgc/hpgc.h>

#include "runtime/base.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Fails the test, naming the round and the library's latest message. */
__attribute__((format(printf, 3, 4))) _Noreturn void fail_at(const char *file, int line,
                                                             const char *format, ...);
#define EXPECT(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))

void check_status(hpgc_status status, hpgc_status wanted, const char *words, const char *file,
                  int line);
#define SUCCEEDS(call)             check_status(call, HPGC_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, words) check_status(call, status, words, __FILE__, __LINE__)

/*
 * The condition of a loop over rounds: seeds the dice, and frees the scratch memory.
 * HPGC_TEST_ROUNDS is the percentage of `usual` to run, and HPGC_TEST_SEED picks other inputs.
 */
bool begin_round(int round, int usual);

int64_t between(int64_t low, int64_t high);
bool chance(int percent);
#define ONE_OF(array) ((array)[between(0, COUNT_OF(array) - 1)])

/* Zeroed, and valid until the next round begins. */
void *scratch(int64_t count, size_t item_bytes);

/* Whether a sanitizer is built in: those need much address space, and threads of their own. */
bool is_sanitized(void);
bool is_thread_sanitized(void);

/* Runs `body` in a forked child, with a time limit. Returns whether it returned true. */
bool holds_in_child(bool (*body)(const void *context), const void *context);

/* QEMU aborts if a forked child starts a thread, and its own memory counts as the program's. */
void skip_if_emulated(void);

#endif
