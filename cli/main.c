#include "cli/command.h"

const char PROGRAM[] = "hpgc", PURPOSE[] = "Exact parallel graph cuts";

int main(int count, char **arguments)
{
    return run_program(count, arguments);
}
