/* What every run on the CPU does, and particle loops. */
#include "src/backend.h"
#include "src/host/host.h"
#include "src/loop/plan.h"
#include "src/loop/symbols.h"
#include "src/neighbourhood.h"

#include <string.h>

/* Particles in one piece of work: whole vectors, and whole cache lines of any dat. */
enum { CHUNK = 2048 };

static pl_status in_loop(const pl_loop *loop, pl_status status)
{
    return status == PL_OK ? PL_OK
                           : PL_FAIL(status, "loop \"%s\": %s", loop->kernel.name, pl_last_error());
}

static pl_status update_lists(pl_loop *loop, int threads)
{
    PL_TRY(in_loop(loop, pl_neighbourhood_update(loop, threads)));
    if (loop->plan.program->ordered)
        return in_loop(loop, pl_ordered_update_list(loop, threads));
    const pl_status status = pl_neighbourhood_update_list(loop, threads);
    if (status == PL_OK || loop->system->options.strategy != STRATEGY_AUTO)
        return in_loop(loop, status);
    loop->too_dense_for_lists = true;
    pl_plan_forget_code(loop);
    return pl_plan_load(loop);
}

static pl_status reserve(pl_loop *loop, int threads)
{
    PL_TRY(pl_reserve_derived_data(loop));
    PL_TRY(pl_frames_reserve(loop, threads));
    if (!loop->kernel.is_pair)
        return PL_OK;
    PL_TRY(pl_ghosts_reserve(loop));
    return (loop->plan.program->ordered ? pl_ordered_reserve : pl_pairs_reserve)(loop, threads);
}

pl_status pl_host_prepare(pl_loop *loop)
{
    pl_plan *plan = &loop->plan;
    pl_team *team = loop->system->team;
    const int threads = pl_backend_of(loop->system)->threads(loop->system);
    PL_TRY(pl_plan_load(loop));
    if (loop->kernel.is_pair)
        PL_TRY(update_lists(loop, threads));
    const uint64_t serial = loop->kernel.is_pair ? pl_pairing_of(loop)->serial : 0;
    if (!plan->ready_threads || plan->ready_serial != serial) {
        PL_TRY(in_loop(loop, pl_team_agree(team, reserve(loop, threads))));
        plan->ready_threads = threads;
        plan->ready_serial = serial;
    }
    /* Threads are this rank's own affair. Without memory for more, the run keeps to those it had.
     */
    if (threads > plan->ready_threads && reserve(loop, threads) == PL_OK)
        plan->ready_threads = threads;
    return PL_OK;
}

static pl_status run_chunk(void *context, pl_frame *frame, int chunk, int thread)
{
    (void)thread;
    const pl_loop *loop = context;
    const int first = chunk * CHUNK, count = loop->system->count;
    loop->plan.program->entry->particles(frame, first,
                                         count - first < CHUNK ? count : first + CHUNK);
    return PL_OK;
}

pl_status pl_host_run(pl_loop *loop)
{
    pl_system *system = loop->system;
    for (int s = 0; s < loop->kernel.symbol_count; s++) {
        const pl_symbol *symbol = &loop->kernel.symbols[s];
        if (symbol->kind != SYMBOL_DAT)
            continue;
        pl_dat *dat = loop->bindings[s].dat;
        if (symbol->access == PL_INC_ZERO && !loop->plan.program->uses[s].clears_itself)
            memset(dat->rows.data, 0, pl_row_bytes(dat) * (size_t)system->count);
        if (symbol->access != PL_READ)
            pl_dat_touch(dat);
    }
    const int offered = pl_backend_of(system)->threads(system);
    const int threads = offered < loop->plan.ready_threads ? offered : loop->plan.ready_threads;
    pl_derive_data(loop);
    if (loop->kernel.is_cell)
        return pl_cell_loop_run(loop, threads);
    if (loop->plan.program->ordered && (loop->kernel.is_pair || !loop->plan.program->vectorised))
        return pl_ordered_run(loop, threads);
    if (loop->kernel.is_pair)
        return pl_pairs_run(loop, threads);
    const int chunks = (system->count + CHUNK - 1) / CHUNK;
    pl_frames frames = pl_frames_start(loop, threads, chunks);
    pl_frames_run(&frames, chunks, run_chunk, loop);
    return pl_frames_finish(&frames);
}
