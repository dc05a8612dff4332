/* Runs a kernel, a block at a time, with a fiber for each thread. A warp goes as far as it can
 * before the next one starts, and the order keeps changing, so a missing barrier shows. */
#undef _FORTIFY_SOURCE /* its longjmp refuses to change stacks */
#include "tests/cuda/emulator/parts.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { WARP = 32, MOST_THREADS = 256, STACK_BYTES = 1 << 19 };

typedef enum { READY, AT_EXCHANGE, AT_ACTIVE_LANES, AT_BARRIER, DONE } progress;

typedef struct {
    jmp_buf place;
    bool has_started;
    progress state;
    int site;
    unsigned long value;
} fiber;

static struct {
    emulated_gpu *machine;
    const emulated_kernel *kernel;
    const void *arguments;
    fiber fibers[MOST_THREADS], *current;
    jmp_buf scheduler;
    unsigned long exchanged[WARP];
    unsigned backwards;
} run;

static void stop(progress state, int site)
{
    run.current->state = state;
    run.current->site = site;
    if (!_setjmp(run.current->place))
        _longjmp(run.scheduler, 1);
}

static const unsigned long *exchange(unsigned long value, int site)
{
    run.current->value = value;
    stop(AT_EXCHANGE, site);
    return run.exchanged;
}

static unsigned active_lanes(int site)
{
    stop(AT_ACTIVE_LANES, site);
    return (unsigned)run.current->value;
}

static void barrier(int site)
{
    stop(AT_BARRIER, site);
}

static void serve(void)
{
    for (;;) {
        run.kernel->run(run.arguments);
        stop(DONE, 0);
    }
}

/* Only the start uses a context, since switching one is a system call. */
static void start(void)
{
    static ucontext_t context;
    getcontext(&context);
    void *stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    DEMAND(stack != MAP_FAILED, "the host is out of memory");
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&context, serve, 0);
    run.current->has_started = true;
    setcontext(&context);
}

static void resume(unsigned thread)
{
    run.current = &run.fibers[thread];
    run.machine->thread.x = thread;
    if (_setjmp(run.scheduler))
        return;
    if (!run.current->has_started)
        start();
    _longjmp(run.current->place, 1);
}

static unsigned lanes_like(const fiber *lanes, const fiber *example)
{
    unsigned mask = 0;
    for (int lane = 0; lane < WARP; lane++)
        mask |= (unsigned)(lanes[lane].state == example->state && lanes[lane].site == example->site)
                << lane;
    return mask;
}

/* Lets some lanes go on, or tells that none can until the block's other warps have. */
static bool release_lanes(fiber *lanes)
{
    for (int lane = 0; lane < WARP; lane++) {
        if (lanes[lane].state != AT_ACTIVE_LANES)
            continue;
        const unsigned mask = lanes_like(lanes, &lanes[lane]);
        for (int other = lane; other < WARP; other++)
            if (mask >> other & 1) {
                lanes[other].value = mask;
                lanes[other].state = READY;
            }
        return true;
    }
    DEMAND(lanes_like(lanes, lanes) == ~0U, "a warp's lanes wait at different places");
    if (lanes->state != AT_EXCHANGE)
        return false;
    for (int lane = 0; lane < WARP; lane++) {
        run.exchanged[lane] = lanes[lane].value;
        lanes[lane].state = READY;
    }
    return true;
}

static unsigned in_turn(unsigned k, unsigned count, unsigned bit)
{
    return run.backwards >> bit & 1 ? count - 1 - k : k;
}

static void run_block(unsigned threads)
{
    poison(run.machine->shared, (size_t)(run.machine->shared_end - run.machine->shared));
    do {
        for (unsigned thread = 0; thread < threads; thread++)
            run.fibers[thread].state = READY;
        for (unsigned k = 0; k < threads / WARP; k++) {
            const unsigned first = WARP * in_turn(k, threads / WARP, 1);
            do
                for (unsigned lane = 0; lane < WARP; lane++)
                    if (run.fibers[first + in_turn(lane, WARP, 2)].state == READY)
                        resume(first + in_turn(lane, WARP, 2));
            while (release_lanes(run.fibers + first));
        }
        for (unsigned first = 0; first < threads; first += WARP)
            DEMAND(lanes_like(run.fibers + first, run.fibers) == ~0U,
                   "a block's warps wait at different places");
    } while (run.fibers->state != DONE);
}

void run_kernel(emulated_gpu *machine, const emulated_kernel *kernel, unsigned blocks,
                unsigned threads, const void *arguments)
{
    static uint32_t launches;
    DEMAND(blocks && threads && threads % WARP == 0 && threads <= MOST_THREADS,
           "a bad launch shape");
    run.machine = machine;
    run.kernel = kernel;
    run.arguments = arguments;
    run.backwards = ++launches * 2654435761U >> 29;
    machine->exchange = exchange;
    machine->active_lanes = active_lanes;
    machine->barrier = barrier;
    machine->blocks.x = blocks;
    machine->threads.x = threads;
    for (unsigned block = 0; block < blocks; block++) {
        machine->block.x = in_turn(block, blocks, 0);
        run_block(threads);
    }
}
