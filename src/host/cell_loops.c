/* Runs a loop per cell. A cell may straddle ranks, so its particles' rows visit the rank that owns
 * its middle, and the written ones go back. Ownership does not change, and lists stay valid. */
#include "mpi/route.h"
#include "src/base/parallel.h"
#include "src/host/host.h"
#include "src/ordered/reductions.h"

#include <stdlib.h>

enum { PARTS = 256 };

typedef struct {
    int64_t cell, id;
    int64_t row; /* among those received */
} visitor;

typedef struct {
    pl_loop *loop;
    pl_frames frames;
    pl_route route;
    PL_BUFFER_OF(visitor) leaving, visitors;
    PL_BUFFER_OF(pl_point) middles;
    PL_BUFFER_OF(int) destinations, rows; /* the second by sorted visitor */
    pl_buffer copies;                     /* the visitors' rows, a dat after another */
} cell_run;

/* An open axis has cells only if it is divided, and its end cells take whatever lies beyond. */
static pl_status find_cells(cell_run *run, int threads)
{
    pl_system *system = run->loop->system;
    const int *cells = run->loop->cells;
    pl_box divided = system->box;
    pl_geometry grid;
    for (int k = 0; k < 3; k++)
        divided.periodic[k] |= cells[k] > 1;
    if (pl_geometry_from_box(&divided, &grid) != PL_OK)
        return PL_FAIL(
            PL_ERROR_ARGUMENT,
            "the box needs an independent vector on each axis that is divided into cells");
    PL_TRY(PL_RESERVE(run->leaving, system->count));
    PL_TRY(PL_RESERVE(run->middles, system->count));
    PL_TRY(PL_RESERVE(run->destinations, system->count));
    pl_layout_input input = {.geometry = &system->geometry,
                             .positions = system->positions->rows.data,
                             .ids = system->ids->rows.data,
                             .count = system->count,
                             .threads = threads};
    double span[3];
    PL_TRY(pl_wrap_positions(&input, run->middles.at, span));
    for (int row = 0; row < system->count; row++) {
        double offset[3], *middle = run->middles.at[row].x;
        for (int axis = 0; axis < 3; axis++) {
            offset[axis] = input.positions[row].x[axis] - divided.origin[axis];
            middle[axis] = divided.origin[axis];
        }
        int64_t cell = 0;
        for (int k = 0; k < 3; k++) {
            double fraction = pl_dot(offset, grid.duals[k]);
            fraction -= system->box.periodic[k] ? floor(fraction) : 0;
            const double index = pl_greater(0, pl_lesser(floor(fraction * cells[k]), cells[k] - 1));
            cell = cell * cells[k] + (int64_t)index;
            for (int axis = 0; axis < 3; axis++)
                middle[axis] += (index + 0.5) / cells[k] * grid.vectors[k][axis];
        }
        run->leaving.at[row] = (visitor){cell, input.ids[row], 0};
    }
    input.positions = run->middles.at;
    return pl_wrap_positions(&input, run->middles.at, span);
}

static pl_status plan_visits(cell_run *run, int threads)
{
    const pl_loop *loop = run->loop;
    pl_system *system = loop->system;
    PL_TRY(pl_team_agree(system->team, find_cells(run, threads)));
    if (!system->domains.ranks)
        PL_TRY(pl_domains_balance(&system->domains, system->team, run->middles.at, system->count,
                                  run->destinations.at));
    const int members = pl_find_hidden(&loop->kernel, HIDDEN_I_MEMBERS);
    for (int row = 0; row < system->count; row++) {
        const bool takes_part = members < 0 || pl_flag_is_set(loop->bindings[members].dat, row);
        run->destinations.at[row] =
            takes_part ? pl_domains_owner(&system->domains, &run->middles.at[row]) : -1;
    }
    return pl_route_plan(&run->route, system->team, run->destinations.at, system->count, PL_OK);
}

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
        bytes += luggage_bytes(run->loop, s) * 2 * ((size_t)run->route.received_count / 2 + 1);
    return bytes;
}

static pl_status reserve_visitors(cell_run *run)
{
    PL_TRY(PL_RESERVE(run->visitors, run->route.received_count));
    PL_TRY(PL_RESERVE(run->rows, run->route.received_count));
    return pl_buffer_grow(&run->copies, copy_offset(run, run->loop->kernel.symbol_count), 0);
}

static int by_cell_and_id(const void *left, const void *right)
{
    const visitor *a = left, *b = right;
    const int64_t x = a->cell == b->cell ? a->id : a->cell,
                  y = a->cell == b->cell ? b->id : b->cell;
    return (x > y) - (x < y);
}

static pl_status receive_visitors(cell_run *run)
{
    PL_TRY(pl_team_agree(run->route.team, reserve_visitors(run)));
    PL_TRY(
        pl_route_forward(&run->route, run->leaving.at, sizeof(visitor), run->visitors.at, PL_OK));
    const int count = run->route.received_count;
    for (int k = 0; k < count; k++)
        run->visitors.at[k].row = k;
    qsort(run->visitors.at, (size_t)count, sizeof(visitor), by_cell_and_id);
    for (int k = 0; k < count; k++)
        run->rows.at[k] = (int)run->visitors.at[k].row;
    return PL_OK;
}

/* A part has the cells that start in its share of the visitors. */
static pl_status run_part(void *context, pl_frame *frame, int part, int thread)
{
    (void)thread;
    const cell_run *run = context;
    const visitor *visitors = run->visitors.at;
    const int count = run->route.received_count, *cells = run->loop->cells;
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
        pl_frame_enter_row(&run->frames, frame, run->rows.at[first]);
        run->loop->plan.program->entry->cell(frame, run->rows.at + first, end - first, index);
        pl_frame_leave_row(&run->frames, frame, run->rows.at[first]);
    }
    return PL_OK;
}

static pl_status visit(cell_run *run, int threads)
{
    pl_loop *loop = run->loop;
    PL_TRY(plan_visits(run, threads));
    PL_TRY(receive_visitors(run));
    pl_frames *frames = &run->frames;
    *frames = pl_frames_start(loop, threads, PARTS);
    for (int s = 0; s < loop->kernel.symbol_count; s++) {
        if (!luggage_bytes(loop, s))
            continue;
        void *copy = (char *)run->copies.data + copy_offset(run, s);
        PL_TRY(pl_route_forward(&run->route, rows_at_home(&loop->bindings[s]),
                                luggage_bytes(loop, s), copy, frames->status));
        pl_frames_redirect(frames, s, copy);
    }
    pl_frames_run(frames, PARTS, run_part, run);
    for (int s = 0; s < loop->kernel.symbol_count; s++)
        if (luggage_bytes(loop, s) && loop->kernel.symbols[s].access != PL_READ)
            PL_TRY(pl_route_back(&run->route, pl_frame_of(frames, 0)->data[s],
                                 luggage_bytes(loop, s), rows_at_home(&loop->bindings[s]), PL_OK));
    return pl_frames_finish(frames, &loop->planning.clock);
}

pl_status pl_cell_loop_run(pl_loop *loop, int threads)
{
    cell_run run = {.loop = loop};
    const pl_status status = visit(&run, threads);
    pl_route_free(&run.route);
    pl_buffer *buffers[] = {&run.leaving.raw,      &run.visitors.raw, &run.middles.raw,
                            &run.destinations.raw, &run.rows.raw,     &run.copies};
    for (size_t k = 0; k < sizeof buffers / sizeof(pl_buffer *); k++)
        pl_buffer_free(buffers[k]);
    return status;
}
