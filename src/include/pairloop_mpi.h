/* The calls that take an MPI communicator. A program needs none of them to run under mpirun. */
#ifndef PAIRLOOP_MPI_H
#define PAIRLOOP_MPI_H

#include <mpi.h>
#include <pairloop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A system on the ranks of `communicator`, which is duplicated, so that the host's messages and
 * other systems' cannot meet its own. Destroy the system before MPI_Finalize. */
PL_API pl_status pl_system_create_on(MPI_Comm communicator, const pl_box *box, pl_system **system);

#ifdef __cplusplus
}
#endif

#endif
