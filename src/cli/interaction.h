/* The pair interaction of a subcommand: the stock potential, or the user's own body. */
#ifndef CLI_INTERACTION_H
#define CLI_INTERACTION_H

#include "arguments.h"

/* Starts as {0}. The texts are NULL where not given. */
typedef struct {
    const char *potential, *kernel, *cutoff, *sigma, *epsilon, *shift, *constants;
} interaction_flags;

/* clang-format off */
#define INTERACTION_FLAGS(given)                                                                   \
    {"potential", &(given).potential, NULL}, {"kernel", &(given).kernel, NULL},                    \
    {"cutoff", &(given).cutoff, NULL}, {"sigma", &(given).sigma, NULL},                            \
    {"epsilon", &(given).epsilon, NULL}, {"shift", &(given).shift, NULL},                          \
    {"constants", &(given).constants, NULL}
/* clang-format on */

extern const char interaction_help[];

/* Starts as {0}. */
typedef struct {
    interaction_flags flags;
    double cutoff, sigma, epsilon;
    pl_shift shift;
    char *body; /* the user's, or NULL; the caller frees it */
} interaction;

/* Converts the flags. `command` is for messages. */
int interaction_parse(interaction *pair, const char *command);

/* Reads the file of --kernel, if there is one. */
int interaction_read_body(interaction *pair, pl_system *system);

/* A user's body need not sum these, and they are then unknown rather than zero. */
bool interaction_gives_energy(const interaction *pair);
bool interaction_gives_virial(const interaction *pair);

/* Each run of the loop overwrites these. The stock potential leaves out those that are NULL. */
typedef struct {
    pl_dat *forces;
    pl_array *energy, *virial;
} interaction_outputs;

/* Finds or makes all three. */
int interaction_get_outputs(pl_system *system, interaction_outputs *outputs);

int interaction_create_loop(const interaction *pair, pl_system *system,
                            const interaction_outputs *outputs, pl_loop **loop);

/* Each is NAN if it is unknown. */
pl_status interaction_get_sums(const interaction *pair, const interaction_outputs *outputs,
                               double *energy, double *virial);

#endif
