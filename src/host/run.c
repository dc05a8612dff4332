/* What every run on the CPU does, and particle loops. */
#include "src/backend.h"
#include "src/host/host.h"
#include "src/neighbourhood.h"
#include "src/plan.h"

#include <string.h>

/* Particles in one piece of work: whole vectors, and whole cache lines of any dat. */
enum { CHUNK = 2048 };

static pl_status update_lists(pl_loop *loop)
{
    const int threads = pl_backend_of(loop->system)->threads();
    PL_TRY(pl_neighbourhood_update(loop, threads));
    const pl_status status = pl_neighbourhood_update_list(loop, threads);
    if (status == PL_OK || loop->system->options.strategy != STRATEGY_AUTO)
        return status;
    loop->too_dense_for_lists = true;
    pl_plan_forget_code(loop);
    return pl_plan_make(loop);
}

pl_status pl_host_prepare(pl_loop *loop)
{
    const pl_status status = loop->kernel.is_pair ? update_lists(loop) : PL_OK;
    if (status != PL_OK)
        return PL_FAIL(status, "loop \"%s\": %s", loop->kernel.name, pl_last_error());
    return loop->plan.program->entry ? PL_OK : pl_program_load(loop->plan.program);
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
    const int threads = pl_backend_of(system)->threads();
    if (loop->kernel.is_pair)
        return pl_host_run_pairs(loop, threads);
    return pl_frames_run(&(pl_frames){.loop = loop, .threads = threads},
                         (system->count + CHUNK - 1) / CHUNK, run_chunk, loop);
}
