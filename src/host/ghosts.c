/* Tracks which of the values that a loop reads from other ranks are stale. */
#include "src/host/host.h"
#include "src/neighbourhood.h"

/* Gathers load every dat that is read, so each needs ghost rows, even if they are never filled. */
pl_status pl_ghosts_reserve(pl_loop *loop)
{
    const pl_exchange *exchange = &pl_pairing_of(loop)->exchange;
    const pl_program *program = loop->plan.program;
    pl_workspace *workspace = &loop->system->workspace;
    const size_t rows = (size_t)exchange->first_row + PL_CLUSTER * (size_t)exchange->received_count;
    size_t bytes = sizeof(pl_cluster);
    for (int s = 0; s < loop->kernel.symbol_count; s++) {
        if (loop->kernel.symbols[s].kind != SYMBOL_DAT || loop->kernel.symbols[s].access != PL_READ)
            continue;
        pl_dat *dat = loop->bindings[s].dat;
        PL_TRY(pl_buffer_grow(&dat->rows, rows * pl_row_bytes(dat), dat->rows.bytes));
        bytes += program->uses[s].read_at_j ? PL_CLUSTER * pl_row_bytes(dat) : 0;
    }
    PL_TRY(PL_RESERVE(workspace->cargo, loop->kernel.symbol_count + 1));
    const size_t returned = program->entry->totals_bytes;
    return pl_exchange_reserve(exchange, &workspace->mail, bytes > returned ? bytes : returned);
}

int pl_ghosts_take_stale(pl_loop *loop)
{
    const pl_system *system = loop->system;
    pl_pairing *pairing = pl_pairing_of(loop);
    pl_cargo *cargo = system->workspace.cargo.at;
    int count = 0;
    if (pairing->moves != system->moves)
        cargo[count++] = (pl_cargo){loop->plan.neighbourhood->layout.positions.at, 0};
    pairing->moves = system->moves;
    for (int s = 0; s < loop->kernel.symbol_count; s++) {
        pl_dat *dat = loop->plan.program->uses[s].read_at_j ? loop->bindings[s].dat : NULL;
        if (!dat || (dat->ghost_serial == pairing->serial && dat->ghost_version == dat->version))
            continue;
        cargo[count++] = (pl_cargo){dat->rows.data, pl_row_bytes(dat)};
        dat->ghost_serial = pairing->serial;
        dat->ghost_version = dat->version;
    }
    return count;
}
