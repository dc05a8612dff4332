/* Runs a loop per cell on the CPU. */
#include "src/base/parallel.h"
#include "src/host/host.h"
#include "src/ordered/reductions.h"
#include "src/visits.h"

enum { PARTS = 256 };

typedef struct {
    pl_loop *loop;
    pl_frames frames;
    pl_visits visits;
    pl_buffer copies; /* the visitors' rows, a dat after another */
} cell_run;

/* What a visitor brings for the symbol. */
static size_t luggage_bytes(const pl_loop *loop, int s)
{
    return loop->bindings[s].dat           ? pl_row_bytes(loop->bindings[s].dat)
           : pl_has_offers_by_row(loop, s) ? sizeof(pl_offers)
                                           : 0;
}

static void *rows_at_home(const pl_binding *binding)
{
    return binding->dat ? binding->dat->rows.data : binding->derived.data;
}

/* Where a dat's copy starts, or with `symbol` past the last, how much room they all take. */
static size_t copy_offset(const cell_run *run, int symbol)
{
    size_t bytes = 0;
    for (int s = 0; s < symbol; s++)
        bytes +=
            luggage_bytes(run->loop, s) * 2 * ((size_t)run->visits.route.received_count / 2 + 1);
    return bytes;
}

/* A part has the cells that start in its share of the visitors. */
static pl_status run_part(void *context, pl_frame *frame, int part, int thread)
{
    (void)thread;
    const cell_run *run = context;
    const pl_visitor *visitors = run->visits.visitors.at;
    const int count = run->visits.route.received_count, *cells = run->loop->cells;
    for (int first = pl_share_start(count, part, PARTS);
         first < pl_share_start(count, part + 1, PARTS); first++) {
        const int64_t cell = visitors[first].cell;
        if (first && visitors[first - 1].cell == cell)
            continue;
        int end = first;
        while (end < count && visitors[end].cell == cell)
            end++;
        const int index[3] = {(int)(cell / cells[2] / cells[1]), (int)(cell / cells[2] % cells[1]),
                              (int)(cell % cells[2])};
        pl_frame_enter_row(&run->frames, frame, run->visits.rows.at[first]);
        run->loop->plan.program->entry->cell(frame, run->visits.rows.at + first, end - first,
                                             index);
        pl_frame_leave_row(&run->frames, frame, run->visits.rows.at[first]);
    }
    return PL_OK;
}

static pl_status visit(cell_run *run, int threads)
{
    pl_loop *loop = run->loop;
    PL_TRY(pl_visits_plan(&run->visits, loop, threads));
    PL_TRY(pl_team_agree(
        loop->system->team,
        pl_buffer_grow(&run->copies, copy_offset(run, loop->kernel.symbol_count), 0)));
    pl_frames *frames = &run->frames;
    *frames = pl_frames_start(loop, threads, PARTS);
    for (int s = 0; s < loop->kernel.symbol_count; s++) {
        if (!luggage_bytes(loop, s))
            continue;
        void *copy = (char *)run->copies.data + copy_offset(run, s);
        PL_TRY(pl_route_forward(&run->visits.route, rows_at_home(&loop->bindings[s]),
                                luggage_bytes(loop, s), copy, frames->status));
        pl_frames_redirect(frames, s, copy);
    }
    pl_frames_run(frames, PARTS, run_part, run);
    for (int s = 0; s < loop->kernel.symbol_count; s++)
        if (luggage_bytes(loop, s) && loop->kernel.symbols[s].access != PL_READ)
            PL_TRY(pl_route_back(&run->visits.route, pl_frame_of(frames, 0)->data[s],
                                 luggage_bytes(loop, s), rows_at_home(&loop->bindings[s]), PL_OK));
    return pl_frames_finish(frames, &loop->planning.clock);
}

pl_status pl_cell_loop_run(pl_loop *loop, int threads)
{
    cell_run run = {.loop = loop};
    const pl_status status = visit(&run, threads);
    pl_visits_free(&run.visits);
    pl_buffer_free(&run.copies);
    return status;
}
