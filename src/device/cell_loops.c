/* Runs a loop per cell on the GPU, with a thread for each cell. */
#include "src/device/device.h"

static pl_status describe_cells(const pl_loop *loop, pl_members_arguments *arguments)
{
    const pl_system *system = loop->system;
    pl_box divided = system->box;
    pl_geometry grid;
    for (int k = 0; k < 3; k++)
        divided.periodic[k] |= loop->cells[k] > 1;
    if (pl_geometry_from_box(&divided, &grid) != PL_OK)
        return PL_FAIL(
            PL_ERROR_ARGUMENT,
            "the box needs an independent vector on each axis that is divided into cells");
    memcpy(arguments->origin, system->box.origin, sizeof arguments->origin);
    memcpy(arguments->duals, grid.duals, sizeof arguments->duals);
    for (int k = 0; k < 3; k++) {
        arguments->cells[k] = loop->cells[k];
        arguments->is_periodic[k] = system->box.periodic[k];
    }
    return PL_OK;
}

static pl_status sort_members(const pl_loop *loop, pl_launch *launch)
{
    pl_system *system = loop->system;
    pl_tools *tools = &system->device->tools;
    const int count = system->count, subset = pl_find_hidden(&loop->kernel, HIDDEN_I_MEMBERS);
    pl_members_arguments find = {.count = count};
    pl_extent_part extent;
    PL_TRY(describe_cells(loop, &find));
    PL_TRY(pl_device_measure(system, &extent));
    PL_TRY(pl_dat_send(system->ids, 0));
    if (subset >= 0) {
        pl_dat *flags = loop->bindings[subset].dat;
        PL_TRY(pl_dat_send(flags, 0));
        find.flags = flags->mirror.memory.data;
        find.has_long_flags = flags->type == PL_I64;
    }
    PL_TRY(pl_gpu_grow(tools->gpu, &tools->scratch,
                       (size_t)count * (2 * sizeof(pl_cell_member) + sizeof(int)), 0));
    pl_cell_member *sorted = tools->scratch.data, *spare = sorted + count;
    find.positions = system->positions->mirror.memory.data;
    find.ids = system->ids->mirror.memory.data;
    find.members = sorted;
    find.rows = (int *)(spare + count);
    PL_LAUNCH(tools, find_members, count, find);
    for (int run = 1; run < count; run *= 2) {
        const pl_merge_arguments merge = {sorted, spare, find.rows, count, run};
        PL_LAUNCH(tools, merge_members, count, merge);
        spare = sorted;
        sorted = merge.to;
    }
    launch->count = count;
    launch->members = sorted;
    launch->member_rows = find.rows;
    return PL_OK;
}

pl_status pl_device_cell_loop_run(pl_loop *loop)
{
    pl_device_job job = {.loop = loop};
    memcpy(job.launch.cells, loop->cells, sizeof loop->cells);
    if (loop->system->team)
        return PL_FAIL(PL_ERROR_UNAVAILABLE, "on the backend `cuda`, a cell loop needs one rank");
    PL_TRY(sort_members(loop, &job.launch));
    return pl_job_finish(&job, pl_job_launch(&job));
}
