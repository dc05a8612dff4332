/* `pairloop info`: what this build and this machine offer. */
#include "arguments.h"
#include "commands.h"
#include "json.h"

#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: pairloop info [FLAG...]\n"
    "Prints the version, compiler, vector width, threads, ranks, MPI, HDF5, GPU and cache.\n"
    "\n"
    "Examples:\n"
    "  pairloop info\n"
    "  mpirun -n 4 pairloop info --precision mixed --json\n"
    "\n";

static void print_json(char *text)
{
    const char *separator = "{";
    for (char *line; (line = strsep(&text, "\n"));) {
        char *value = strstr(line, ": ");
        if (!value)
            continue;
        for (char *letter = line; letter < value; letter++)
            if (*letter == ' ')
                *letter = '_';
        fputs(separator, stdout);
        json_print_string(line, (size_t)(value - line));
        fputs(": ", stdout);
        json_print_string(value + 2, strlen(value + 2));
        separator = ", ";
    }
    puts("}");
}

static int describe(const cli_arguments *arguments, pl_system **system)
{
    char *text;
    TRY(cli_create_system(arguments, system));
    TRY(cli_check(pl_system_describe(*system, &text)));
    if (arguments->json)
        print_json(text);
    else
        fputs(text, stdout);
    free(text);
    return EXIT_SUCCESS;
}

int cli_info(int argc, char **argv)
{
    cli_arguments arguments;
    TRY(cli_parse(argc, argv, &(cli_flag){0}, &arguments));
    if (arguments.help)
        return cli_print_help(help);
    if (arguments.operand)
        return CLI_MISUSE("unexpected `%s`", arguments.operand);
    pl_system *system;
    const int code = describe(&arguments, &system);
    pl_system_destroy(system);
    return code;
}
