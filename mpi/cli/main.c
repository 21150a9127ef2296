#include <stdlib.h>

#include "mpi/cli/job.h"
#include "runtime/status.h"

extern const command SLAB_CUT_COMMAND, SLAB_SEGMENT_COMMAND;

const char PROGRAM[] = "hpgc-mpi",
           PURPOSE[] = "Exact graph cuts of volumes larger than one machine";
const command *const COMMANDS[] = {&SLAB_CUT_COMMAND, &SLAB_SEGMENT_COMMAND, NULL};

party world;

int main(int count, char **arguments)
{
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &(int){0});
    world = hpgc_party_of(MPI_COMM_WORLD);
    /* All ranks come to know the same result or failure, so only the first says it. */
    if (world.rank > 0 && !(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr)))
        MPI_Abort(world.ranks, EXIT_FAILURE);
    const int code = run_program(count, arguments);
    /* A rank that alone failed before its command began must still let the others know. */
    hpgc_agree(&world, code == EXIT_SUCCESS ? HPGC_OK : HPGC_INVALID);
    MPI_Finalize();
    return code;
}
