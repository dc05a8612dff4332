/* The planner: decides how a loop runs, and says why. */
#ifndef PL_PLAN_H
#define PL_PLAN_H

#include "src/objects.h"

/* Checks the bindings, and generates the loop's code unless it has some. */
pl_status pl_plan_make(pl_loop *loop);

/* Collective: the same, and loads the code, which one rank a node compiles. */
pl_status pl_plan_load(pl_loop *loop);

/* Covers everything that the loop's code depends on, but for the CPU. */
uint64_t pl_plan_fingerprint(const pl_loop *loop);

/* The first keeps the loop's neighbourhood, which a new constant need not cost. */
void pl_plan_forget_code(pl_loop *loop);
void pl_plan_reset(pl_loop *loop);
void pl_plan_free(pl_loop *loop);

/* Into loop->report. */
pl_status pl_plan_write_report(pl_loop *loop);

#endif
