/* Where loops run. */
#ifndef PL_BACKEND_H
#define PL_BACKEND_H

#include "src/objects.h"

typedef struct {
    const char *pastes_because; /* NULL if it runs vector code */
    int (*threads)(const pl_system *system);
    /* Collective: plans and loads the loop, and brings its lists up to date. */
    pl_status (*prepare)(pl_loop *loop);
    pl_status (*run)(pl_loop *loop);

    /* The rest may be NULL. */
    void (*wait)(pl_system *system); /* until all that has been started is done */
    /* Lists up to PL_MAX_RIVALS choices that may beat the pair loop's plan by the rules, given the
     * steps that a list lasts, and counts them. */
    int (*rivals)(const pl_loop *loop, double period, pl_choice *rivals);
    /* Runs prepared particle loops in one pass. `next` is the pair loop that follows, or NULL. */
    pl_status (*run_together)(pl_loop *const *loops, int count, pl_loop *next);
} pl_backend;

/* Fails if the back end cannot run here. */
pl_status pl_backend_check(pl_backend_name name);

const pl_backend *pl_backend_of(const pl_system *system);

#endif
