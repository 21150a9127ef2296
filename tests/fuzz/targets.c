/* Chooses the target, and hands its bytes to whatever opens an input. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "tests/fuzz/fuzz.h"

const char PROGRAM[] = "hpgc_fuzz", PURPOSE[] = "";

/* Inputs with another start are passed over, which keeps a target on its own parser. */
static const struct {
    const char *name, *start;
    fuzz_target *run;
} TARGETS[] = {
    {"dimacs", "", fuzz_graph_file}, {"bbk", "", fuzz_graph_file},
    {"bq", "", fuzz_graph_file},     {"npy", "\x93NUMPY", fuzz_graph_file},
    {"pnm", "P", fuzz_picture},      {"pfm", "P", fuzz_picture},
    {"uai", "", fuzz_uai},           {"figure", "", fuzz_figure},
    {"config", "", fuzz_config},     {"calls", "", fuzz_calls},
};

static input current;

/*
 * A mapped file would hide reads past its end, so the linker puts this in hpgc_input_open's place.
 */
hpgc_status __wrap_hpgc_input_open(const char *path, input *file);
hpgc_status __wrap_hpgc_input_open(const char *path, input *file)
{
    (void)path;
    *file = (input){malloc(current.size ? current.size : 1), current.size};
    memcpy(file->bytes, current.bytes, current.size);
    return HPGC_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("HPGC_FUZZ_TARGET");
    current = (input){(char *)data, size};
    for (size_t i = 0; name && i < COUNT_OF(TARGETS); i++)
        if (strcmp(name, TARGETS[i].name) == 0) {
            if (hpgc_input_starts_with(&current, TARGETS[i].start))
                TARGETS[i].run(&current);
            return 0;
        }
    fputs("HPGC_FUZZ_TARGET names no target\n", stderr);
    abort();
}
