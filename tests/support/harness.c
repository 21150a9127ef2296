#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/random.h"

static generator dice;
static int current_round;
static void **blocks;
static size_t block_count;

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\nin round %d; the latest message is \"%s\"\n", current_round,
                hpgc_error_message());
    _fail(file, line);
    abort();
}

void check_status(hpgc_status status, hpgc_status wanted, const char *words, const char *file,
                  int line)
{
    if (status != wanted || !strstr(hpgc_error_message(), words))
        fail_at(file, line, "status %d, where %d \"%s\" was expected", status, wanted, words);
}

static int64_t setting(const char *name, int64_t usual)
{
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : usual;
}

bool begin_round(int round, int usual)
{
    while (block_count)
        free(blocks[--block_count]);
    current_round = round;
    dice.state = (uint64_t)setting("HPGC_TEST_SEED", 0) << 32 | (uint64_t)round;
    return round < divide_up(usual * setting("HPGC_TEST_ROUNDS", 100), 100);
}

int64_t between(int64_t low, int64_t high)
{
    return random_between(&dice, low, high);
}

bool chance(int percent)
{
    return between(0, 99) < percent;
}

void *scratch(int64_t count, size_t item_bytes)
{
    void **longer = realloc(blocks, (block_count + 1) * sizeof *blocks);
    EXPECT(longer, "out of memory");
    blocks = longer;
    void *block = blocks[block_count++] = calloc((size_t)greater(count, 1), item_bytes);
    EXPECT(block, "out of memory");
    return block;
}

/* Every sanitizer with shadow memory links this function in. */
__attribute__((weak)) size_t sanitizer_heap(void) __asm__("__sanitizer_get_heap_size");

bool is_sanitized(void)
{
    return sanitizer_heap != NULL;
}

void skip_if_emulated(void)
{
    if (setting("HPGC_TEST_EMULATED", 0))
        skip();
}

__attribute__((weak)) void thread_sanitizer(void) __asm__("__tsan_init");

bool is_thread_sanitized(void)
{
    return thread_sanitizer != NULL;
}

bool holds_in_child(bool (*body)(const void *context), const void *context)
{
    enum { PATIENCE_SECONDS = 100 };
    EXPECT(fflush(NULL) == 0, "cannot flush");
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!body(context));
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}
