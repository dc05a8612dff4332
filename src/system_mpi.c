/* Systems on a host's communicator. */
#include "src/objects.h"

#include <pairloop_mpi.h>

pl_status pl_system_create_on(MPI_Comm communicator, const pl_box *box, pl_system **system)
{
    PL_REQUIRE(system);
    *system = NULL;
    PL_REQUIRE(box);
    pl_team *team;
    PL_TRY(pl_team_of_communicator(&communicator, &team));
    return pl_system_create_in_team(team, box, system);
}
