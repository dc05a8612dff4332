/* The flags, messages and exit codes that every subcommand shares. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include <pairloop.h>

/* The functions here that return an int give an exit code, and have printed the cause of any but
 * EXIT_SUCCESS. */
enum { EXIT_USAGE = 2 };

/* Passes a pl_status or an exit code up: zero is success for both. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const __typeof__(call) try_result = (call);                                                \
        if (try_result)                                                                            \
            return try_result;                                                                     \
    } while (0)

/* A subcommand's own flag. Either `text` receives its value, or it has none and sets `given`. */
typedef struct {
    const char *name;
    const char **text;
    bool *given;
} cli_flag;

enum { CLI_OPTION_COUNT = 5 };

typedef struct {
    const char *operand; /* the one word that is not a flag, or NULL */
    bool help, json;
    const char *options[CLI_OPTION_COUNT]; /* of the system; NULL where not given */
} cli_arguments;

/* Describes the shared flags. */
extern const char cli_shared_help[];

/* `flags` ends with an entry of zeros. argv[0] is skipped. */
int cli_parse(int argc, char **argv, const cli_flag *flags, cli_arguments *arguments);

int cli_apply_options(const cli_arguments *arguments, pl_system *system);

/* Each converts the value of --`flag`. */
int cli_parse_real(const char *flag, const char *text, double *value);
int cli_parse_positive(const char *flag, const char *text, double *value);
int cli_parse_integer(const char *flag, const char *text, int64_t least, int64_t most,
                      int64_t *value);

/* Prints a mistake in the command line. */
void cli_print_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define CLI_MISUSE(...) (cli_print_misuse(__VA_ARGS__), EXIT_USAGE)

/* The exit code for a library call's status. */
int cli_check(pl_status status);

#endif
