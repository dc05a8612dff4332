/* The calling thread's floating-point mode. */
#include "src/base/float_mode.h"

#if defined(__x86_64__)

#include <xmmintrin.h>

pl_float_mode pl_float_mode_enter(bool flush_denormals)
{
    enum { MASK_ALL_TRAPS = 0x1f80, FLUSH_RESULTS_AND_INPUTS = 0x8040 };
    const pl_float_mode callers = {.control = _mm_getcsr()};
    _mm_setcsr(MASK_ALL_TRAPS | (flush_denormals ? FLUSH_RESULTS_AND_INPUTS : 0));
    return callers;
}

void pl_float_mode_restore(pl_float_mode mode)
{
    _mm_setcsr((unsigned)mode.control);
}

#elif defined(__aarch64__)

pl_float_mode pl_float_mode_enter(bool flush_denormals)
{
    pl_float_mode callers;
    __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(callers.control), "=r"(callers.flags));
    pl_float_mode_restore((pl_float_mode){.control = (uint64_t)flush_denormals << 24});
    return callers;
}

void pl_float_mode_restore(pl_float_mode mode)
{
    __asm__ volatile("msr fpcr, %0\n msr fpsr, %1" : : "r"(mode.control), "r"(mode.flags));
}

#else
#error "pairloop runs on x86-64 and AArch64"
#endif
