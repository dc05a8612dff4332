/* Teams on MPI. */
#include "tests/reproducible/ranks.h"

#include <pairloop_mpi.h>

static int pid;

/* Ranks that spin would take the cores from those at work. */
static void sleep_until_all_come(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        usleep(5000);
}

void ranks_start(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

void ranks_stop(void)
{
    sleep_until_all_come();
    MPI_Finalize();
}

pl_system *system_on(int ranks, const pl_box *box)
{
    int rank;
    MPI_Comm team;
    sleep_until_all_come();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &team);
    if (team == MPI_COMM_NULL)
        return NULL;
    pl_system *system;
    OK(pl_system_create_on(team, box, &system));
    MPI_Comm_free(&team);
    return system;
}

int first_pid(void)
{
    return pid;
}
