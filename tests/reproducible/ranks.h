/* Teams of any size within the ranks that run a test, with or without MPI. */
#ifndef TESTS_REPRODUCIBLE_RANKS_H
#define TESTS_REPRODUCIBLE_RANKS_H

#include "tests/support/checks.h"

void ranks_start(void);
void ranks_stop(void);

/* A system on the first `ranks`, or on all if there are fewer. The others get NULL. It waits for
 * every rank to have finished with the last one. */
pl_system *system_on(int ranks, const pl_box *box);

/* The first rank's process id. */
int first_pid(void);

#endif
