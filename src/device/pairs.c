/* Decides when a grid on the GPU is to be built again, and when the rows are to be sorted. */
#include "src/base/hash.h"
#include "src/device/device.h"
#include "src/loop/tuner.h"
#include "src/neighbourhood.h"

#include <stdlib.h>

/* Rows that have left the grid's order cost a GPU more than a CPU, and sorting them costs less. */
enum { BUILDS_A_SORT = 4 };

/* Of each row, for one pass of a sort. */
enum { STRIP_WORDS = 6 };

static bool has_present_rows(const pl_system *system, const pl_neighbourhood *n)
{
    return n->is_built && n->row_changes == system->row_changes &&
           n->migrations == system->migrations;
}

static pl_gpu_rows rows_of(const pl_system *system, const pl_neighbourhood *n)
{
    return (pl_gpu_rows){&system->geometry, system->positions->mirror.memory.data, system->count,
                         system->count + n->device->ghosts.received_count};
}

pl_status pl_device_join(pl_loop *loop)
{
    pl_system *system = loop->system;
    pl_neighbourhood *n = loop->plan.neighbourhood;
    if (!n->device) {
        pl_device_neighbourhood *made = calloc(1, sizeof *made);
        const pl_status status = pl_team_agree(system->team, made ? PL_OK : PL_OUT_OF_MEMORY());
        if (status != PL_OK) {
            free(made);
            return status;
        }
        n->device = made;
    }
    bool *wants_points = &n->device->grid.wants_points[loop->plan.program->in_float];
    /* A migration spoils every other grid. If those migrated in turn, it would never end. */
    n->device->only_follows = n->is_built && n->migrations + 1 == system->migrations &&
                              n->row_changes == system->row_changes;
    n->is_built = has_present_rows(system, n) && *wants_points;
    *wants_points = n->was_used = true;
    return PL_OK;
}

pl_status pl_device_refresh(pl_loop *loop, pl_gpu_check check)
{
    pl_system *system = loop->system;
    const pl_neighbourhood *n = loop->plan.neighbourhood;
    PL_TRY(pl_dat_send(system->positions, 0));
    const pl_gpu_rows rows = rows_of(system, n);
    pl_gpu_grid_refresh(&n->device->grid, &system->device->tools, &rows, check);
    return PL_OK;
}

/* A pair's distance changes by at most its two displacements and the box's drift. */
static pl_gpu_check check_for(const pl_system *system, pl_neighbourhood *n, int flag)
{
    const pl_gpu_grid *grid = &n->device->grid;
    const double drift = pl_geometry_drift(&grid->geometry, &system->geometry, grid->reach);
    n->is_built = drift <= n->layout.skin;
    return (pl_gpu_check){(n->layout.skin - drift) / 2, flag, flag > 0};
}

/* In a team the other cutoffs that the last step used are checked too, and then need no collective
 * of their own. Their ghosts are their owners' to check. */
pl_status pl_device_start_check(pl_loop *loop, pl_device_check *check)
{
    pl_system *system = loop->system;
    pl_neighbourhood *own = loop->plan.neighbourhood;
    *check = (pl_device_check){{own}, 1};
    const pl_status status = pl_device_refresh(loop, check_for(system, own, 0));
    for (pl_neighbourhood *n = system->neighbourhoods;
         system->team && n && check->count < PL_CHECKED_GRIDS; n = n->next) {
        if (n == own || !n->was_used || !has_present_rows(system, n) || n->moves == system->moves)
            continue;
        const pl_gpu_rows rows = rows_of(system, n);
        const pl_gpu_check other = check_for(system, n, check->count);
        if (status == PL_OK)
            pl_gpu_grid_refresh(&n->device->grid, &system->device->tools, &rows, other);
        check->grids[check->count++] = n;
    }
    pl_gpu_mark(system->device->tools.gpu);
    return status;
}

/* The one collective of an ordinary step. It carries any deferred failure. */
static pl_status vote(pl_system *system, pl_status status, const pl_device_check *check)
{
    _Static_assert((int)PL_CHECKED_GRIDS <= PL_BALLOT_PAIRS, "one ballot has them all");
    pl_ballot ballot = {.fingerprint =
                            pl_fingerprint(4, &system->geometry, sizeof system->geometry)};
    for (int k = 0; k < check->count; k++)
        ballot.largest[k][0] = !check->grids[k]->is_built;
    status = pl_team_vote(system->team, status, &ballot);
    for (int k = 0; k < check->count; k++) {
        check->grids[k]->is_built = status == PL_OK && ballot.largest[k][0] == 0;
        check->grids[k]->moves = system->moves;
        check->grids[k]->was_used = k == 0;
    }
    return status;
}

pl_status pl_device_finish_check(pl_system *system, const pl_device_check *check)
{
    pl_tools *tools = &system->device->tools;
    pl_status status = pl_gpu_wait_for_mark(tools->gpu);
    for (int k = 0; k < check->count; k++) {
        if (!tools->mailbox->is_stale[k])
            continue;
        check->grids[k]->is_built = false;
        tools->mailbox->is_stale[k] = 0;
        pl_tools_clear(tools, &tools->signals->is_stale[k], sizeof(int));
    }
    /* Taking a failure waits for all that is queued, so alone it is done only if there is one. */
    const bool has_fault = *(volatile int *)&tools->mailbox->fault.code;
    if (status == PL_OK && (system->team || has_fault || system->failure != PL_OK))
        status = pl_system_take_failure(system);
    return vote(system, status, check);
}

static void reorder(pl_tools *tools, pl_dat *dat, const int *order, unsigned *spare)
{
    const long long words = (long long)(pl_row_bytes(dat) / sizeof *spare);
    for (long long word = 0; word < words; word += STRIP_WORDS) {
        const int width = words - word < STRIP_WORDS ? (int)(words - word) : STRIP_WORDS;
        unsigned *rows = (unsigned *)dat->mirror.memory.data + word;
        const int count = dat->system->count;
        pl_tools_copy(tools, (pl_copy_arguments){spare, rows, order, count, width, words, width});
        pl_tools_copy(tools, (pl_copy_arguments){rows, spare, NULL, count, words, width, width});
    }
    dat->mirror.where = CURRENT_ON_DEVICE;
}

/* Puts the rows of every dat in the grid's order, so that gathers and scatters coalesce. Other
 * grids stay valid, with their rows renumbered. */
static pl_status sort_rows(pl_system *system, const pl_neighbourhood *sorter)
{
    pl_tools *tools = &system->device->tools;
    const size_t count = (size_t)system->count;
    PL_TRY(pl_gpu_grow(tools->gpu, &tools->scratch, count * (2 + STRIP_WORDS) * sizeof(int), 0));
    for (pl_dat *dat = system->dats; dat; dat = dat->next)
        PL_TRY(pl_dat_send(dat, 0));
    const pl_gpu_grid *grid = &sorter->device->grid;
    int *order = tools->scratch.data, *new_rows = order + count;
    const pl_order_arguments arguments = {grid->origins.data, grid->owners.data, system->count,
                                          order, new_rows};
    PL_LAUNCH(tools, take_order, system->count, arguments);
    for (pl_dat *dat = system->dats; dat; dat = dat->next)
        reorder(tools, dat, order, (unsigned *)new_rows + count);
    for (const pl_neighbourhood *n = system->neighbourhoods; n; n = n->next) {
        if (n != sorter && !has_present_rows(system, n))
            continue;
        const pl_device_ghosts *ghosts = &n->device->ghosts;
        const pl_renumber_arguments sent = {ghosts->sent.data, new_rows, ghosts->sent_count, 1,
                                            system->count};
        PL_LAUNCH(tools, renumber, ghosts->sent_count, sent);
        pl_gpu_grid_renumber(&n->device->grid, tools, new_rows);
    }
    system->builds_until_sort = BUILDS_A_SORT - 1;
    return PL_OK;
}

static pl_status build(pl_system *system, pl_neighbourhood *n, double reach)
{
    pl_tools *tools = &system->device->tools;
    pl_extent_part extent;
    PL_TRY(pl_device_measure(system, &extent));
    const pl_gpu_rows rows = rows_of(system, n);
    PL_TRY(pl_gpu_grid_build(&n->device->grid, tools, &rows, &extent, reach));
    pl_gpu_grid_refresh(&n->device->grid, tools, &rows, PL_NO_CHECK);
    return --system->builds_until_sort < 0 ? sort_rows(system, n) : PL_OK;
}

pl_status pl_device_rebuild(pl_loop *loop, bool has_voted)
{
    pl_system *system = loop->system;
    pl_neighbourhood *n = loop->plan.neighbourhood;
    /* Fixed-point positions are as fine as float at the cutoff only while the reach is not far
     * more. */
    n->layout.skin = pl_lesser(pl_skin_of(system, n->layout.cutoff), 16 * n->layout.cutoff);
    const double reach = pl_layout_reach(&n->layout);
    if (!has_voted)
        PL_TRY(vote(system, pl_system_take_failure(system), &(pl_device_check){0}));
    if (system->team) {
        const pl_layout_input input = pl_device_host_input(system);
        if (!n->device->only_follows)
            PL_TRY(pl_particles_migrate(system, &input));
        PL_TRY(pl_device_ghosts_build(system, &n->device->ghosts, reach));
    }
    PL_TRY(pl_team_agree(system->team, build(system, n, reach)));
    n->is_built = true;
    n->builds++;
    n->moves = n->device->point_moves = system->moves;
    n->row_changes = system->row_changes;
    n->migrations = system->migrations;
    return PL_OK;
}

void pl_device_neighbourhood_free(pl_system *system, pl_device_neighbourhood *neighbourhood)
{
    if (!neighbourhood)
        return;
    pl_gpu_grid_free(&neighbourhood->grid, system->device->tools.gpu);
    pl_gpu_free(system->device->tools.gpu, &neighbourhood->ghosts.sent);
    pl_buffer_free(&neighbourhood->ghosts.peers.raw);
    free(neighbourhood);
}
