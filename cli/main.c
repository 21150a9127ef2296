#include <stdlib.h>

#include "cli/command.h"

const char PROGRAM[] = "hpgc", PURPOSE[] = "Exact parallel graph cuts";

int main(int count, char **arguments)
{
    /* hwloc's plugins only find devices, and take longer to load than many jobs do to run. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    return run_program(count, arguments);
}
