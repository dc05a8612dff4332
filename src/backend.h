/* Where loops run. */
#ifndef PL_BACKEND_H
#define PL_BACKEND_H

#include "src/objects.h"

typedef struct {
    const char *pastes_because;     /* NULL if it runs vector code */
    const char *full_lists_because; /* NULL if it has half lists */
    int (*threads)(const pl_system *system);
    /* Collective: the first plans and loads the loop. Between them they update its lists. */
    pl_status (*prepare)(pl_loop *loop);
    pl_status (*run)(pl_loop *loop);

    /* The rest may be NULL. */
    void (*wait)(pl_system *system); /* until all that has been started is done */
    /* Lists up to PL_MAX_RIVALS choices that may beat the pair loop's plan by the rules, given the
     * steps that a list lasts, and counts them. */
    int (*rivals)(const pl_loop *loop, double period, pl_choice *rivals);
    /* Brackets a sequence's run, within which work need not start until it is waited for. */
    void (*gather_work)(pl_system *system, bool gathers);
    /* Runs prepared particle loops in one pass. `next` is the pair loop that follows, or NULL. */
    pl_status (*run_together)(pl_loop *const *loops, int count, pl_loop *next);

    /* These two are NULL on the CPU, and for this rank alone. The first chooses the traversal for a
     * plan's program and prints it, and the second compiles and loads the loop's. */
    pl_status (*draft)(const pl_loop *loop, pl_plan *plan);
    pl_status (*load)(pl_loop *loop);
    bool checks_bonds; /* as part of its run */
} pl_backend;

const pl_backend *pl_backend_of(const pl_system *system);

/* Fails if the back end that the options name cannot run here. */
pl_status pl_backend_check(const pl_options *options);

/* Collective, before the system takes these options: checks them, and if they leave a GPU brings
 * everything back from it. */
pl_status pl_backend_change(pl_system *system, const pl_options *options);

#endif
