/* Gives threads their own copies of reduced arrays, and joins the copies afterwards. */
#include "src/base/parallel.h"
#include "src/host/host.h"

#include <string.h>

/* With `reproducible`, items go to this many frames in a fixed way, whatever the threads do. */
enum { FIXED_FRAMES = 64, CACHE_LINE = 64 };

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

/* With a spare element, for a pasted body's pointer to one past the end. */
static size_t copy_bytes(const pl_loop *loop, int s)
{
    const pl_symbol *symbol = &loop->kernel.symbols[s];
    return is_reduced_array(symbol) ? whole_lines(8 * ((size_t)symbol->length + 1)) : 0;
}

static size_t header_bytes(const pl_loop *loop)
{
    return whole_lines(sizeof(pl_frame) + (size_t)loop->kernel.symbol_count * sizeof(void *));
}

static pl_frame *frame_at(const pl_frames *frames, int index)
{
    return (pl_frame *)((char *)frames->loop->system->workspace.frames.data +
                        (size_t)index * frames->stride);
}

pl_frame *pl_first_frame(const pl_frames *frames)
{
    return frame_at(frames, 0);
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
    pl_frame *frame = frame_at(frames, index);
    void **data = (void **)(frame + 1);
    char *copy = (char *)frame + header_bytes(loop);
    *frame = (pl_frame){.data = data};
    for (int s = 0; s < loop->kernel.symbol_count; copy += copy_bytes(loop, s++)) {
        pl_symbol *symbol = &loop->kernel.symbols[s];
        data[s] = symbol->kind == SYMBOL_DAT     ? loop->bindings[s].dat->rows.data
                  : is_reduced_array(symbol)     ? copy
                  : symbol->kind == SYMBOL_ARRAY ? loop->bindings[s].array->values
                                                 : &symbol->value;
        if (is_reduced_array(symbol))
            start_copy(copy, copy_type(loop, s), loop->bindings[s].array, symbol->access);
    }
}

static void join_reals(const pl_frames *frames, int s, int64_t k)
{
    const pl_array *array = frames->loop->bindings[s].array;
    const pl_access access = frames->loop->kernel.symbols[s].access;
    const bool copies_are_double = copy_type(frames->loop, s) == PL_F64;
    double total = access == PL_INC_ZERO   ? 0
                   : array->type == PL_F64 ? ((const double *)array->values)[k]
                                           : ((const float *)array->values)[k];
    for (int f = 0; f < frames->count; f++) {
        const void *copy = frame_at(frames, f)->data[s];
        const double x = copies_are_double ? ((const double *)copy)[k] : ((const float *)copy)[k];
        total = access == PL_MIN ? fmin(total, x) : access == PL_MAX ? fmax(total, x) : total + x;
    }
    if (array->type == PL_F64)
        ((double *)array->values)[k] = total;
    else
        ((float *)array->values)[k] = (float)total;
}

static int64_t integer_at(const void *values, pl_type type, int64_t k)
{
    return type == PL_I64 ? ((const int64_t *)values)[k] : ((const int32_t *)values)[k];
}

static void join_integers(const pl_frames *frames, int s, int64_t k)
{
    const pl_array *array = frames->loop->bindings[s].array;
    const pl_access access = frames->loop->kernel.symbols[s].access;
    int64_t total = access == PL_INC_ZERO ? 0 : integer_at(array->values, array->type, k);
    for (int f = 0; f < frames->count; f++) {
        const int64_t x = integer_at(frame_at(frames, f)->data[s], array->type, k);
        if (pl_access_is_sum(access))
            total = (int64_t)((uint64_t)total + (uint64_t)x);
        else if (access == PL_MIN ? x < total : x > total)
            total = x;
    }
    if (array->type == PL_I64)
        ((int64_t *)array->values)[k] = total;
    else
        ((int32_t *)array->values)[k] = (int32_t)total;
}

static pl_status join_frames(const pl_frames *frames)
{
    const pl_kernel *kernel = &frames->loop->kernel;
    for (int f = 0; f < frames->count; f++)
        if (frame_at(frames, f)->fault)
            return pl_kernel_fault(kernel, frame_at(frames, f)->fault);
    for (int s = 0; s < kernel->symbol_count; s++) {
        const pl_symbol *symbol = &kernel->symbols[s];
        const bool is_real = symbol->type == PL_F64 || symbol->type == PL_F32;
        for (int64_t k = 0; is_reduced_array(symbol) && k < symbol->length; k++)
            (is_real ? join_reals : join_integers)(frames, s, k);
    }
    return PL_OK;
}

typedef struct {
    const pl_frames *frames;
    int items;
    pl_frame_task *task;
    void *context;
} job;

static pl_status run_in_threads_frame(void *context, int item, int thread)
{
    const job *j = context;
    return j->task(j->context, frame_at(j->frames, thread), item, thread);
}

static pl_status run_frames_items(void *context, int frame, int thread)
{
    const job *j = context;
    for (int item = frame; item < j->items; item += j->frames->count)
        PL_TRY(j->task(j->context, frame_at(j->frames, frame), item, thread));
    return PL_OK;
}

pl_status pl_frames_run(pl_frames *frames, int items, pl_frame_task *task, void *context)
{
    const pl_loop *loop = frames->loop;
    const bool fixed = loop->system->options.reproducible;
    frames->count = items < 2              ? 1
                    : !fixed               ? frames->threads
                    : items < FIXED_FRAMES ? items
                                           : FIXED_FRAMES;
    frames->stride = header_bytes(loop);
    for (int s = 0; s < loop->kernel.symbol_count; s++)
        frames->stride += copy_bytes(loop, s);
    PL_TRY(
        pl_buffer_grow(&loop->system->workspace.frames, frames->stride * (size_t)frames->count, 0));
    for (int f = 0; f < frames->count; f++)
        start_frame(frames, f);
    job j = {frames, items, task, context};
    PL_TRY(pl_parallel_for(frames->threads, fixed ? frames->count : items,
                           fixed ? run_frames_items : run_in_threads_frame, &j));
    return join_frames(frames);
}
