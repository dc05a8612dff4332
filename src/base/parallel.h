/* The one threaded loop. Generated code has no OpenMP of its own, so any compiler can build it. */
#ifndef PL_BASE_PARALLEL_H
#define PL_BASE_PARALLEL_H

#include "src/base/status.h"

/* No two tasks run at once with the same `thread`, which is below the loop's `threads`. */
typedef pl_status pl_task(void *context, int item, int thread);

/* Runs every item, with denormals flushed. A failure comes back with its message. */
pl_status pl_parallel_for(int threads, int items, pl_task *task, void *context);

/* What OpenMP offers. Unless OMP_NUM_THREADS says otherwise, a node's ranks share its cores. */
int pl_available_threads(int ranks_on_node);

/* Part `part` of `parts` even ones starts here. */
static inline int pl_share_start(int count, int part, int parts)
{
    return (int)((int64_t)count * part / parts);
}

#endif
