/* The table of back ends. */
#include "src/backend.h"
#include "src/base/parallel.h"
#include "src/host/host.h"

static int one_thread(const pl_system *system)
{
    (void)system;
    return 1;
}

static int openmp_threads(const pl_system *system)
{
    return pl_available_threads(pl_team_place(system->team).node_size);
}

static const pl_backend backends[BACKEND_CUDA + 1] = {
    [BACKEND_CPU] = {NULL, openmp_threads, pl_host_prepare, pl_host_run, .rivals = pl_host_rivals,
                     .run_together = pl_host_run_together},
    [BACKEND_SERIAL] = {"the serial back end runs plain C", one_thread, pl_host_prepare,
                        pl_host_run},
};

pl_status pl_backend_check(pl_backend_name name)
{
    if (!backends[name].run)
        return PL_FAIL(PL_ERROR_UNAVAILABLE, "the backend `%s` is not in this build of pairloop",
                       pl_backend_names[name]);
    return PL_OK;
}

const pl_backend *pl_backend_of(const pl_system *system)
{
    return &backends[system->options.backend];
}
