/* The stock EAM potential on a file's particles. */
#ifndef CLI_EAM_H
#define CLI_EAM_H

#include "arguments.h"

/* `elements` and `masses` may be NULL. */
int eam_create(pl_system *system, const char *path, const char *elements, pl_dat *masses,
               pl_potential **potential);

#endif
