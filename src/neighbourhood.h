/* The layout, halos and lists for one cutoff. Loops with that cutoff share them, and each part is
 * rebuilt when a run needs it and it is out of date. */
#ifndef PL_NEIGHBOURHOOD_H
#define PL_NEIGHBOURHOOD_H

#include "src/objects.h"
#include "src/ordered/list.h"

/* Clusters with one, two or four rows, then slots for each power of two up to 16 lanes. */
enum { PL_TILE_FORMATS = 3, PL_LIST_FORMATS = PL_TILE_FORMATS + 5 };

/* A part is current when its `build` equals the neighbourhood's `builds`. */
typedef struct {
    pl_halo halo;
    pl_exchange exchange;
    uint64_t serial; /* of the exchange, unique in the system */
    uint64_t build, box_changes;
    uint64_t moves; /* the system's, as of the foreign clusters' positions */
    struct {
        pl_list list;
        uint64_t build;
    } lists[PL_LIST_FORMATS];
    pl_ordered_list ordered; /* in their place, for `reproducible` */
} pl_pairing;

struct pl_neighbourhood {
    pl_layout layout;
    bool is_built;
    bool was_used; /* since its displacements were last checked */
    uint64_t builds, moves_at_build;
    uint64_t moves, row_changes,
        migrations;         /* the system's, when the layout was last brought up to date */
    pl_pairing pairings[2]; /* full, then half */
    double skin_needed;     /* at the latest check */
    /* Where slot k holds row k, a particle loop can refresh the layout as it moves particles. */
    bool wants_row_order, is_in_row_order;
    uint64_t refreshed_moves;
    double moved[2];
    struct pl_device_neighbourhood *device; /* what a GPU has in place of the layout and pairings */
    int users;
    pl_neighbourhood *next;
};

/* NULL if no loop has one for that cutoff. */
pl_neighbourhood *pl_neighbourhood_find(const pl_system *system, double cutoff);

/* Sets, and clears, the neighbourhood in a pair loop's plan. */
pl_status pl_neighbourhood_join(pl_loop *loop);
void pl_neighbourhood_leave(pl_loop *loop);

/* Collective. Brings the layout and the loop's halo up to date, and then its list if it has one. */
pl_status pl_neighbourhood_update(pl_loop *loop, int threads);
pl_status pl_neighbourhood_update_list(pl_loop *loop, int threads);

/* For a run that moves particles just before the pair loop. The first gives the layout if that run
 * can refresh it, and has rows sorted so that later ones can. The second takes its displacements.
 */
pl_layout *pl_layout_in_row_order(pl_loop *loop);
void pl_neighbourhood_note_refresh(pl_loop *loop, const double *moved, int count);

pl_pairing *pl_pairing_of(const pl_loop *loop);
const pl_list *pl_list_of(const pl_loop *loop); /* NULL for a traversal without one */
pl_list_format pl_list_format_of(const pl_loop *loop);

#endif
