/* The `pairloop` command: picks the subcommand, and checks that its output was written. */
#include "arguments.h"
#include "commands.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {{"eval", cli_eval}, {"bench", cli_bench}};

static const char help[] =
    "Usage: pairloop COMMAND [FLAG...]\n"
    "Generated particle and pair loops for molecular dynamics.\n"
    "\n"
    "  eval FILE     print the pairs, energy and virial of a configuration\n"
    "  bench melt    time a Lennard-Jones melt\n"
    "  -h, --help    show this help; `pairloop COMMAND --help` lists a command's flags\n"
    "  --version     show the version\n"
    "\n"
    "Examples:\n"
    "  pairloop eval liquid.xyz --potential lj --cutoff 2.5\n"
    "  pairloop bench melt --precision mixed\n"
    "\n"
    "The exit code is 0 on success, 1 on a failure and 2 for a mistake in the command line.\n";

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "--version") == 0) {
        printf("pairloop %s\n", pl_version());
        return EXIT_SUCCESS;
    }
    for (size_t k = 0; k < sizeof commands / sizeof *commands; k++)
        if (strcmp(word, commands[k].name) == 0)
            return commands[k].run(argc - 1, argv + 1);
    return CLI_MISUSE("expected a command, but found `%s`", word);
}

int main(int argc, char **argv)
{
    const int code = dispatch(argc, argv);
    if (fflush(stdout) != 0)
        warn("cannot write the output");
    else if (ferror(stdout))
        warnx("cannot write the output");
    else
        return code;
    return EXIT_FAILURE;
}
