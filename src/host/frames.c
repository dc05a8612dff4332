/* Gives threads their own copies of reduced arrays, and joins all ranks' copies afterwards. */
#include "src/base/parallel.h"
#include "src/host/host.h"
#include "src/loop/symbols.h"
#include "src/ordered/reductions.h"

#include <float.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static size_t whole_lines(size_t bytes)
{
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static bool is_reduced_array(const pl_symbol *symbol)
{
    return symbol->kind == SYMBOL_ARRAY && symbol->access != PL_READ;
}

static pl_type copy_type(const pl_loop *loop, int s)
{
    const pl_type type = loop->kernel.symbols[s].type;
    return type == PL_F32 && loop->plan.program->uses[s].is_widened ? PL_F64 : type;
}

/* With a spare element, which carries a failure to other ranks for free. */
static size_t copy_bytes(const pl_loop *loop, int s)
{
    const pl_symbol *symbol = &loop->kernel.symbols[s];
    if (symbol->kind == SYMBOL_JOIN)
        return pl_has_offers_by_row(loop, s) ? 0 : whole_lines(sizeof(pl_offers));
    if (pl_has_wide_sums(loop, s))
        return whole_lines(pl_wide_copy_bytes(loop, s));
    return is_reduced_array(symbol) ? whole_lines(8 * ((size_t)symbol->length + 1)) : 0;
}

static size_t header_bytes(const pl_loop *loop)
{
    return whole_lines(sizeof(pl_frame) + (size_t)loop->kernel.symbol_count * sizeof(void *));
}

pl_frame *pl_frame_of(const pl_frames *frames, int thread)
{
    return (pl_frame *)((char *)frames->loop->planning.frames.data +
                        (size_t)thread * frames->stride);
}

void pl_frames_redirect(const pl_frames *frames, int symbol, void *rows)
{
    for (int f = 0; f < frames->count; f++)
        ((void **)(pl_frame_of(frames, f) + 1))[symbol] = rows;
}

/* A sum starts from zero, and an extremum from the array's own value. */
static void start_copy(void *copy, pl_type type, const pl_array *array, pl_access access)
{
    const size_t bytes = pl_type_bytes(type) * (size_t)array->length;
    if (pl_access_is_sum(access))
        memset(copy, 0, bytes);
    else if (type == array->type)
        memcpy(copy, array->values, bytes);
    else
        for (int64_t k = 0; k < array->length; k++)
            ((double *)copy)[k] = ((const float *)array->values)[k];
}

static void start_frame(const pl_frames *frames, int index)
{
    pl_loop *loop = frames->loop;
    pl_frame *frame = pl_frame_of(frames, index);
    void **data = (void **)(frame + 1);
    char *copy = (char *)frame + header_bytes(loop);
    *frame = (pl_frame){.data = data};
    for (int s = 0; s < loop->kernel.symbol_count; copy += copy_bytes(loop, s++)) {
        pl_symbol *symbol = &loop->kernel.symbols[s];
        const pl_binding *binding = &loop->bindings[s];
        data[s] = binding->dat                  ? binding->dat->rows.data
                  : copy_bytes(loop, s)         ? copy
                  : pl_symbol_is_number(symbol) ? &symbol->value
                  : pl_has_derived_data(symbol) ? binding->derived.data
                                                : binding->array->values;
        if (pl_has_offers_by_row(loop, s))
            data[s] = binding->derived.data;
        else if (symbol->kind == SYMBOL_JOIN || pl_has_wide_sums(loop, s))
            memset(copy, 0, copy_bytes(loop, s));
        else if (is_reduced_array(symbol))
            start_copy(copy, copy_type(loop, s), loop->bindings[s].array, symbol->access);
    }
}

static void move_offers(const pl_frames *frames, pl_frame *frame, int rows)
{
    for (int s = frames->first_ordered; s < frames->end_ordered; s++)
        if (frames->loop->kernel.symbols[s].kind == SYMBOL_JOIN)
            ((void **)(frame + 1))[s] = (pl_offers *)frame->data[s] + rows;
}

void pl_frame_enter_row(const pl_frames *frames, pl_frame *frame, int row)
{
    move_offers(frames, frame, row);
}

void pl_frame_leave_row(const pl_frames *frames, pl_frame *frame, int row)
{
    move_offers(frames, frame, -row);
    for (int s = frames->first_ordered; s < frames->end_ordered; s++)
        if (pl_has_wide_sums(frames->loop, s))
            pl_take_terms(frames->loop, s, frame->data[s], false);
}

static double real_at(const void *values, pl_type type, int64_t k)
{
    return type == PL_F64 ? ((const double *)values)[k] : ((const float *)values)[k];
}

static int64_t integer_at(const void *values, pl_type type, int64_t k)
{
    return type == PL_I64 ? ((const int64_t *)values)[k] : ((const int32_t *)values)[k];
}

static void set_real(void *values, pl_type type, int64_t k, double x)
{
    if (type == PL_F64)
        ((double *)values)[k] = x;
    else
        ((float *)values)[k] = (float)x;
}

static void set_integer(void *values, pl_type type, int64_t k, int64_t x)
{
    if (type == PL_I64)
        ((int64_t *)values)[k] = x;
    else
        ((int32_t *)values)[k] = (int32_t)x;
}

static bool is_real(pl_type type)
{
    return type == PL_F64 || type == PL_F32;
}

static void join(const pl_symbol *symbol, void *into, pl_type into_type, const void *from,
                 pl_type from_type)
{
    const pl_access access = symbol->access;
    for (int64_t k = 0; k < symbol->length; k++) {
        if (is_real(into_type)) {
            const double a = real_at(into, into_type, k), b = real_at(from, from_type, k);
            set_real(into, into_type, k,
                     access == PL_MIN   ? fmin(a, b)
                     : access == PL_MAX ? fmax(a, b)
                                        : a + b);
            continue;
        }
        const int64_t a = integer_at(into, into_type, k), b = integer_at(from, from_type, k);
        if (pl_access_is_sum(access))
            set_integer(into, into_type, k, (int64_t)((uint64_t)a + (uint64_t)b));
        else if (access == PL_MIN ? b < a : b > a)
            set_integer(into, into_type, k, b);
    }
}

/* Which of several zeros or denormals is the extremum, and whether an old NaN has been replaced,
 * would depend on the order. */
static void settle_ties(const pl_symbol *symbol, void *values, pl_type type)
{
    for (int64_t k = 0; k < symbol->length; k++) {
        const double x = real_at(values, type, k);
        if (isnan(x))
            set_real(values, type, k, symbol->access == PL_MIN ? HUGE_VAL : -HUGE_VAL);
        else if (fabs(x) < (type == PL_F64 ? DBL_MIN : FLT_MIN))
            set_real(values, type, k, 0);
    }
}

/* Both leave the total over threads and ranks in the first frame's copy, and tell if any rank
 * failed. The last look at every element finds what a header's macro has added without a note. */
static bool join_wide_sums(const pl_frames *frames, int s)
{
    const pl_loop *loop = frames->loop;
    const size_t length = (size_t)loop->kernel.symbols[s].length;
    pl_wide_sum *total = pl_wide_sums_of(loop, s, pl_frame_of(frames, 0)->data[s]);
    for (int f = 0; f < frames->count; f++) {
        void *copy = pl_frame_of(frames, f)->data[s];
        pl_take_terms(loop, s, copy, true);
        for (size_t k = 0; f && k < length; k++)
            pl_wide_join(&total[k], pl_wide_sums_of(loop, s, copy)[k]);
    }
    total[length].specials = loop->system->failure != PL_OK;
    pl_team_sum_widely(loop->system->team, total, length + 1);
    return total[length].specials;
}

static bool join_copies(const pl_frames *frames, int s)
{
    const pl_system *system = frames->loop->system;
    const pl_symbol *symbol = &frames->loop->kernel.symbols[s];
    const pl_type type = copy_type(frames->loop, s);
    void *total = pl_frame_of(frames, 0)->data[s];
    for (int f = 1; f < frames->count; f++)
        join(symbol, total, type, pl_frame_of(frames, f)->data[s], type);
    if (frames->loop->plan.program->ordered && is_real(type))
        settle_ties(symbol, total, type);
    const int flag = system->failure == PL_OK ? 0 : symbol->access == PL_MIN ? -1 : 1;
    if (is_real(type))
        set_real(total, type, symbol->length, flag);
    else
        set_integer(total, type, symbol->length, flag);
    pl_team_reduce(system->team, total, (size_t)symbol->length + 1, type,
                   symbol->access == PL_MIN   ? TEAM_MIN
                   : symbol->access == PL_MAX ? TEAM_MAX
                                              : TEAM_SUM);
    return is_real(type) ? real_at(total, type, symbol->length) != 0
                         : integer_at(total, type, symbol->length) != 0;
}

/* Every rank joins every rank's offers, in the same order. */
static void join_offers(const pl_frames *frames, int s)
{
    const pl_loop *loop = frames->loop;
    void (*const users_join)(int, void *, const void *) = loop->plan.program->entry->join;
    pl_offers own = {0}, *all = loop->bindings[s].derived.data;
    for (int f = 0; f < frames->count; f++) {
        const pl_offers *offers = pl_frame_of(frames, f)->data[s];
        if (!own.has_any)
            own = *offers;
        else if (offers->has_any)
            users_join(s, own.total, offers->total);
    }
    pl_team_gather(loop->system->team, &own, sizeof own, all);
    for (int rank = 0; rank < pl_system_rank_count(loop->system); rank++)
        if (all[rank].has_any)
            users_join(s, loop->bindings[s].array->values, all[rank].total);
}

pl_status pl_frames_finish(pl_frames *frames, pl_clock *clock)
{
    pl_loop *loop = frames->loop;
    pl_system *system = loop->system;
    for (int f = 0; f < frames->count && frames->status == PL_OK; f++)
        if (pl_frame_of(frames, f)->fault)
            frames->status = pl_kernel_fault(&loop->kernel, pl_frame_of(frames, f)->fault);
    PL_TRY(pl_system_defer(system, frames->status));
    /* Traversals without a list allocate as they go. */
    system->may_have_failed |= loop->plan.program->can_fault ||
                               loop->plan.traversal == STRATEGY_CELLS ||
                               loop->plan.traversal == STRATEGY_ALL_PAIRS;
    for (int s = 0; s < loop->kernel.symbol_count; s++) {
        const pl_symbol *symbol = &loop->kernel.symbols[s];
        if (symbol->access == PL_READ || !loop->bindings[s].array)
            continue;
        pl_clock_enter(clock, SECTION_REDUCE);
        loop->bindings[s].array->version++;
        if (pl_has_offers_by_row(loop, s))
            PL_TRY(pl_join_offers_in_order(loop, s, pl_system_take_failure(system)));
        else if (symbol->kind == SYMBOL_JOIN)
            join_offers(frames, s);
        if (!is_reduced_array(symbol))
            continue;
        const bool is_wide = pl_has_wide_sums(loop, s);
        system->may_have_failed = is_wide ? join_wide_sums(frames, s) : join_copies(frames, s);
        PL_TRY(pl_system_settle(system));
        void *values = loop->bindings[s].array->values, *total = pl_frame_of(frames, 0)->data[s];
        if (symbol->access == PL_INC_ZERO)
            memset(values, 0, pl_type_bytes(symbol->type) * (size_t)symbol->length);
        join(symbol, values, symbol->type, total,
             is_wide ? pl_round_wide_sums(loop, s, total) : copy_type(loop, s));
    }
    return PL_OK;
}

typedef struct {
    const pl_frames *frames;
    pl_frame_task *task;
    void *context;
} job;

static pl_status run_in_threads_frame(void *context, int item, int thread)
{
    const job *j = context;
    return j->task(j->context, pl_frame_of(j->frames, thread), item, thread);
}

static pl_frames lay_out(pl_loop *loop, int threads, int count)
{
    pl_frames frames = {
        .loop = loop, .threads = threads, .count = count, .stride = header_bytes(loop)};
    for (int s = 0; s < loop->kernel.symbol_count; s++) {
        frames.stride += copy_bytes(loop, s);
        if (!pl_has_wide_sums(loop, s) && !pl_has_offers_by_row(loop, s))
            continue;
        frames.first_ordered = frames.end_ordered ? frames.first_ordered : s;
        frames.end_ordered = s + 1;
    }
    return frames;
}

pl_status pl_frames_reserve(pl_loop *loop, int threads)
{
    const pl_frames most = lay_out(loop, threads, threads);
    return pl_buffer_grow(&loop->planning.frames, most.stride * (size_t)most.count, 0);
}

pl_frames pl_frames_start(pl_loop *loop, int threads, int items)
{
    pl_frames frames = lay_out(loop, threads, items < 2 ? 1 : threads);
    for (int s = frames.first_ordered; s < frames.end_ordered && frames.status == PL_OK; s++)
        if (pl_has_offers_by_row(loop, s))
            frames.status = pl_clear_offers(loop, s);
    for (int f = 0; f < frames.count; f++)
        start_frame(&frames, f);
    return frames;
}

void pl_frames_run(pl_frames *frames, int items, pl_frame_task *task, void *context)
{
    job j = {frames, task, context};
    if (frames->status == PL_OK && items)
        frames->status = pl_parallel_for(frames->threads, items, run_in_threads_frame, &j);
}
