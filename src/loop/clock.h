/* Times the sections of one run of a loop, for the profile and the tuner. */
#ifndef PL_LOOP_CLOCK_H
#define PL_LOOP_CLOCK_H

#include <pairloop.h>

typedef enum {
    SECTION_CHECK, /* of displacements */
    SECTION_SORT,  /* migration too */
    SECTION_LIST,  /* choosing ghosts too */
    SECTION_HALO,
    SECTION_KERNEL, /* gathering and scattering too */
    SECTION_REDUCE,
    SECTION_COMPILE,
    PL_SECTIONS,
    SECTION_NONE = PL_SECTIONS
} pl_section;

/* Cleared before each run. A back end marks the sections, and fills in what it knows of the rest.
 */
typedef struct {
    pl_system *system; /* NULL unless this run is timed */
    pl_section section;
    double since;
    double seconds[PL_SECTIONS];
    bool entered[PL_SECTIONS];

    double lanes;   /* pairs that this rank evaluated, within the cutoff or not */
    bool is_pruned; /* a run does not pay for the whole skin */
    /* At a rebuild: the skin that the latest check needed. It is zero if that is known only to be
     * too much, and infinite if there was no check. */
    double outgrown;
} pl_clock;

/* With `system` NULL, nothing is timed. */
void pl_clock_reset(pl_clock *clock, pl_system *system);

/* Ends the present section and begins another. A timed run first waits for the back end. */
void pl_clock_enter(pl_clock *clock, pl_section section);

#endif
