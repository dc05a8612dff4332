/* Teams without MPI: one process. */
#include "tests/reproducible/ranks.h"

void ranks_start(void)
{
}

void ranks_stop(void)
{
}

pl_system *system_on(int ranks, const pl_box *box)
{
    (void)ranks;
    pl_system *system;
    OK(pl_system_create(box, &system));
    return system;
}

int first_pid(void)
{
    return getpid();
}
