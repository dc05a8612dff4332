/* The course of a run on the GPU. */
#include "src/device/device.h"
#include "src/loop/plan.h"
#include "src/neighbourhood.h"

#include <limits.h>

enum {
    /* Past this many entries for a particle, `auto` goes without a list. */
    MOST_AUTOMATIC_ENTRIES = 2000,
    /* About half of what a processor can hold, and enough to hide the latency of its loads. */
    THREADS_A_PROCESSOR = 1024
};

static pl_status in_loop(const pl_loop *loop, pl_status status)
{
    return status == PL_OK ? PL_OK
                           : PL_FAIL(status, "loop \"%s\": %s", loop->kernel.name, pl_last_error());
}

static pl_status reserve(pl_loop *loop)
{
    if (loop->kernel.is_pair && loop->system->team)
        PL_TRY(pl_device_ghosts_reserve(loop));
    return pl_job_reserve(loop, loop->system->count);
}

/* What a run needs changes only with the rows or the ghosts, which all ranks see alike. */
static pl_status get_ready(pl_loop *loop)
{
    const pl_system *system = loop->system;
    pl_plan *plan = &loop->plan;
    const uint64_t serial = system->row_changes + system->migrations + system->exchange_serial;
    if (plan->ready_threads && plan->ready_serial == serial)
        return PL_OK;
    PL_TRY(in_loop(loop, pl_team_agree(system->team, reserve(loop))));
    plan->ready_threads = 1;
    plan->ready_serial = serial;
    return PL_OK;
}

static pl_gpu_grid *grid_of(const pl_loop *loop)
{
    return &loop->plan.neighbourhood->device->grid;
}

static bool needs_list(const pl_loop *loop)
{
    return loop->plan.traversal == STRATEGY_LIST && grid_of(loop)->longest < 0;
}

static pl_status update_list(pl_loop *loop)
{
    pl_system *system = loop->system;
    const bool is_automatic = system->options.strategy == STRATEGY_AUTO;
    if (!needs_list(loop))
        return PL_OK;
    const pl_status status = pl_team_agree(
        system->team, pl_gpu_list_build(grid_of(loop), &system->device->tools,
                                        is_automatic ? MOST_AUTOMATIC_ENTRIES : INT_MAX / 2));
    if (status == PL_OK)
        return PL_OK;
    pl_gpu_list_free(grid_of(loop), system->device->tools.gpu);
    if (!is_automatic || (status != PL_ERROR_MEMORY && status != PL_ERROR_LIMIT))
        return in_loop(loop, status);
    loop->too_dense_for_lists = true;
    pl_plan_forget_code(loop);
    return pl_device_prepare(loop);
}

/* A small system fills the GPU only with several threads a particle, each with a chunk or more. */
static int choose_lane_shift(const pl_loop *loop)
{
    const pl_gpu_grid *grid = grid_of(loop);
    const int64_t wanted =
        (int64_t)THREADS_A_PROCESSOR * pl_gpu_facts_of(loop->system->device->tools.gpu)->processors;
    int shift = 0;
    while (loop->plan.traversal == STRATEGY_LIST && loop->plan.program->vectorised &&
           2 << shift <= PL_WARP && (int64_t)grid->count << (shift + 1) <= wanted &&
           PL_CHUNK << (shift + 1) <= grid->longest)
        shift++;
    return shift;
}

static pl_status launch_pairs(pl_device_job *job, const int *halt)
{
    const pl_loop *loop = job->loop;
    job->launch.count = loop->system->count;
    job->launch.lane_shift = choose_lane_shift(loop);
    job->launch.halt = halt;
    pl_gpu_grid_describe(grid_of(loop), loop->plan.program->in_float, &job->launch);
    return in_loop(loop, pl_job_launch(job));
}

static void check_bonds(const pl_loop *loop)
{
    pl_system *system = loop->system;
    const pl_binding *bindings = loop->bindings;
    const pl_dat *bonds = bindings[pl_find_hidden(&loop->kernel, HIDDEN_BONDS)].dat;
    const pl_dat *found = bindings[pl_find_hidden(&loop->kernel, HIDDEN_BONDS_FOUND)].dat;
    const pl_bonds_arguments arguments = {system->ids->mirror.memory.data,
                                          bonds->mirror.memory.data,
                                          found->mirror.memory.data,
                                          system->count,
                                          bonds->components,
                                          pl_device_alarm(loop)};
    PL_LAUNCH(&system->device->tools, check_bonds, system->count, arguments);
    system->device->may_have_fault = true;
}

static pl_status finish_pairs(const pl_device_job *job, pl_status status)
{
    const bool has_bonds = pl_find_hidden(&job->loop->kernel, HIDDEN_BONDS) >= 0;
    if (has_bonds && status == PL_OK)
        check_bonds(job->loop);
    job->loop->system->may_have_failed |= has_bonds;
    return pl_job_finish(job, status);
}

/* Alone, the kernel is queued before the displacements are known, and halts if they are too large.
 * The GPU then has work while the host waits for the answer. */
static pl_status run_pairs(pl_loop *loop)
{
    pl_system *system = loop->system;
    const pl_neighbourhood *n = loop->plan.neighbourhood;
    pl_device_job job = {.loop = loop};
    PL_TRY(in_loop(loop, pl_device_join(loop)));
    const bool checks = n->is_built && n->moves != system->moves;
    if (checks) {
        PL_TRY(get_ready(loop));
        pl_device_ghosts_update(loop, true);
        PL_TRY(in_loop(loop, pl_system_defer(system, pl_device_start_check(loop))));
        const bool goes_ahead = !system->team && n->is_built && !needs_list(loop);
        const pl_status status =
            goes_ahead ? launch_pairs(&job, &system->device->tools.signals->is_stale) : PL_OK;
        PL_TRY(pl_device_finish_check(loop));
        if (goes_ahead && (n->is_built || status != PL_OK))
            return finish_pairs(&job, status);
    }
    if (!n->is_built)
        PL_TRY(in_loop(loop, pl_device_rebuild(loop, checks)));
    PL_TRY(update_list(loop));
    PL_TRY(get_ready(loop));
    pl_device_ghosts_update(loop, false);
    return finish_pairs(&job, launch_pairs(&job, NULL));
}

pl_status pl_device_run(pl_loop *loop)
{
    if (loop->kernel.is_pair)
        return run_pairs(loop);
    PL_TRY(get_ready(loop));
    if (loop->kernel.is_cell)
        return pl_device_cell_loop_run(loop);
    pl_device_job job = {.loop = loop, .launch.count = loop->system->count};
    return pl_job_finish(&job, in_loop(loop, pl_job_launch(&job)));
}
