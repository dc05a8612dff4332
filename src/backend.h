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
} pl_backend;

/* Fails if the back end cannot run here. */
pl_status pl_backend_check(pl_backend_name name);

const pl_backend *pl_backend_of(const pl_system *system);

#endif
