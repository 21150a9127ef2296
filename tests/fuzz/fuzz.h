/* Each target takes any bytes, and aborts if hpgc does something wrong with them. */
#ifndef HPGC_TESTS_FUZZ_H
#define HPGC_TESTS_FUZZ_H

#include <stdlib.h>

#include "formats/input.h"

typedef void fuzz_target(const input *bytes);
fuzz_target fuzz_graph_file, fuzz_picture, fuzz_uai, fuzz_figure, fuzz_config, fuzz_calls;

/* As libFuzzer names it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Refusals are fine, but a result that fails its own certificate is not. */
INLINE bool succeeded(hpgc_status status)
{
    if (status == HPGC_UNCERTIFIED || (status != HPGC_OK && !*hpgc_error_message()))
        abort();
    return status == HPGC_OK;
}

#endif
