/* Runs a target on each file of the command line. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

int main(int count, char **paths)
{
    static uint8_t bytes[1 << 16];
    for (int i = 1; i < count; i++) {
        FILE *stream = fopen(paths[i], "rb");
        if (!stream)
            return EXIT_FAILURE;
        LLVMFuzzerTestOneInput(bytes, fread(bytes, 1, sizeof bytes, stream));
        fclose(stream);
    }
    return EXIT_SUCCESS;
}
