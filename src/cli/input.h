/* The configuration that a subcommand starts from: its flags, reading it, and its dats. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "arguments.h"

/* Starts as {0}. The texts are NULL where not given. */
typedef struct {
    const char *format, *frame, *atom_style, *group, *box, *periodic;
} input_flags;

/* clang-format off */
#define INPUT_FLAGS(input)                                                                         \
    {"format", &(input).format, NULL}, {"frame", &(input).frame, NULL},                            \
    {"atom-style", &(input).atom_style, NULL}, {"group", &(input).group, NULL},                    \
    {"box", &(input).box, NULL}, {"periodic", &(input).periodic, NULL}
/* clang-format on */

extern const char input_help[];

/* Fills an empty system. */
int input_read(const input_flags *flags, const char *path, pl_system *system);

/* NAN unless every axis is periodic. */
double input_volume(const pl_system *system);

/* The PL_F64 dat of that name, which is made if the file had none. */
int input_get_dat(pl_system *system, const char *name, int components, pl_dat **dat);

/* The same for an array of one PL_F64. If the file has used the name for something else, the
 * array's has `system_` before it. */
pl_status input_get_total(pl_system *system, const char *name, pl_array **array);

/* Adds what tells the particles apart, as far as the system has it. */
pl_status input_add_identities(pl_system *system, pl_trajectory *trajectory);

#endif
