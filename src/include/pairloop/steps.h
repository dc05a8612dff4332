/* Running several loops as one step, and seeing where the time goes. <pairloop.h> includes this,
 * and docs/planner.md says more. */
#ifndef PAIRLOOP_STEPS_H
#define PAIRLOOP_STEPS_H

#include <pairloop.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pl_sequence pl_sequence; /* loops that run one after another */

/* Up to 1,000 loops of the system, which owns the sequence too. A loop may come more than once,
 * and may still be changed, or run alone. */
PL_API pl_status pl_sequence_create(pl_system *system, int count, pl_loop *const *loops,
                                    pl_sequence **sequence);

/* The same as running each loop in turn, to rounding, but neighbours are fused where their access
 * modes allow. It refuses to run once one of its loops has been destroyed. */
PL_API pl_status pl_sequence_run(pl_sequence *sequence);

/* Destroys a sequence ahead of its system, but not its loops. Accepts NULL. */
PL_API void pl_sequence_destroy(pl_sequence *sequence);

typedef enum { PL_PROFILE_TABLE, PL_PROFILE_JSON } pl_profile_format;

/* The runs since the option `profile` was last switched on, by loop name and section. Times are
 * this rank's, and counts the whole system's. It is not collective. The text belongs to the system,
 * and lasts until the next call. */
PL_API pl_status pl_system_get_profile(pl_system *system, pl_profile_format format,
                                       const char **text);

#ifdef __cplusplus
}
#endif

#endif
