/* The calling thread's floating-point mode. Idle lanes divide by zero, so the library must not run
 * with a host's traps enabled, nor leave flags or flushing behind. */
#ifndef PL_BASE_FLOAT_MODE_H
#define PL_BASE_FLOAT_MODE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t control, flags;
} pl_float_mode;

/* Rounds to nearest, traps nothing, flushes denormals if asked, and returns the mode there was. */
pl_float_mode pl_float_mode_enter(bool flush_denormals);
void pl_float_mode_restore(pl_float_mode mode);

#endif
