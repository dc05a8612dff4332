/* What the potentials of several loops have in common: their loops, outputs and terms. */
#ifndef PL_STOCK_POTENTIAL_H
#define PL_STOCK_POTENTIAL_H

#include "kernels/setup.h"
#include "src/base/watch.h"

enum { MAX_LOOPS = 6, MAX_ARRAYS = 6, MAX_TERMS = 4, MAX_OUTPUTS = 3 };

typedef struct {
    size_t bytes; /* of a struct that starts with the pl_potential */
    const char *terms[MAX_TERMS];
    /* Sets the force output, and if they are wanted, the terms and the virial. */
    pl_status (*run)(pl_potential *potential);
    void (*release)(pl_potential *potential); /* may be NULL */
} pl_potential_kind;

struct pl_potential {
    const pl_potential_kind *kind;
    pl_system *system; /* NULL once it is destroyed, when the loops and arrays are gone too */
    pl_watch watch;
    double cutoff;

    /* Its own. Each kind numbers the loops and arrays for itself. */
    pl_loop *loops[MAX_LOOPS];
    pl_array *arrays[MAX_ARRAYS];
    pl_dat *site;
    pl_array *loop_energy, *loop_virial; /* where a loop leaves its share */

    struct {
        pl_dat *force;
        pl_array *energy, *virial;
        pl_access access;
        pl_watch watches[MAX_OUTPUTS];
    } outputs;

    /* Of the latest run. The virial is xx yy zz xy xz yz. */
    double terms[MAX_TERMS], virial[6];
    bool has_terms;
};

/* Leaves the potential to pl_potential_finish even after a failure. */
pl_status pl_potential_start(pl_system *system, const pl_potential_kind *kind,
                             pl_potential **potential);

/* Names the public call in a failure, and then destroys the potential. */
pl_status pl_potential_finish(const char *call, pl_status status, pl_potential **potential);

/* Adds what a loop left in `loop_energy` to a term, and in `loop_virial` to the virial. */
pl_status pl_potential_collect_energy(pl_potential *potential, int term);
pl_status pl_potential_collect_virial(pl_potential *potential);

enum { NO_TERM = -1 };

/* Runs an energy loop for the wanted outputs, if it has any of them. `access` is to the force. */
pl_status pl_potential_run_energy_loop(pl_potential *potential, pl_loop *loop, int term,
                                       pl_access access);

#endif
