/* From the command line to the exit status. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "formats/unpacked.h"
#include "runtime/status.h"

enum { EXIT_USAGE = 2 };

static void list_commands(FILE *stream)
{
    fprintf(stream, "Usage: %s COMMAND [ARGUMENT]...\n%s.\n\nCommands:\n", PROGRAM, PURPOSE);
    for (int i = 0; COMMANDS[i]; i++)
        fprintf(stream, "  %-10s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fprintf(stream,
            "\n'%s COMMAND --help' describes a command; '%s --version' gives the version.\n",
            PROGRAM, PROGRAM);
}

static int run_and_report(const command *which, const settings *chosen)
{
    json_t *report = json_object();
    hpgc_limit_unpacking(chosen->run.memory_limit);
    hpgc_status status = check_outputs(which, chosen);
    if (status == HPGC_OK)
        status = which->run(chosen, report);
    if (status != HPGC_OK) {
        fprintf(stderr, "hpgc: %s\n", hpgc_error_message());
    } else if (chosen->json) {
        json_dumpf(report, stdout, 0);
        putchar('\n');
    } else {
        which->print(report);
    }
    json_decref(report);
    return status == HPGC_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_command(const command *which, int count, char **arguments)
{
    settings *chosen = calloc(1, which->settings_bytes);
    if (!chosen) {
        fputs("hpgc: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    int code = EXIT_SUCCESS;
    const hpgc_status status = parse_arguments(which, count, arguments, chosen);
    if (status != HPGC_OK) {
        fprintf(stderr, "hpgc: %s\nTry '%s %s --help'.\n", hpgc_error_message(), PROGRAM,
                which->name);
        code = status == HPGC_INVALID ? EXIT_USAGE : EXIT_FAILURE;
    } else if (chosen->help) {
        print_help(which);
    } else {
        code = run_and_report(which, chosen);
    }
    for (size_t i = 0; i < COUNT_OF(chosen->owned); i++)
        free(chosen->owned[i]);
    free(chosen);
    return code;
}

static int dispatch(int count, char **arguments)
{
    const char *word = count > 1 ? arguments[1] : "";
    if (find_command(word))
        return run_command(find_command(word), count - 1, arguments + 1);
    if (strcmp(word, "--version") == 0) {
        printf("%s %s\n", PROGRAM, hpgc_version());
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        list_commands(stdout);
        return EXIT_SUCCESS;
    }
    if (*word)
        fprintf(stderr, "hpgc: unknown command '%s'\n", word);
    list_commands(stderr);
    return EXIT_USAGE;
}

int run_program(int count, char **arguments)
{
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on files' size is an error like a full disk */
    const int code = dispatch(count, arguments);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    fprintf(stderr, "hpgc: cannot write to standard output: %s\n", strerror(errno));
    return EXIT_FAILURE;
}
