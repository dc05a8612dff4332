/* Brings each rank its slab: an even share of the system's rows, in id order. */
#ifndef PL_IO_SLAB_H
#define PL_IO_SLAB_H

#include "mpi/route.h"
#include "src/io/table.h"

/* Starts as {0}, and may be planned again. */
typedef struct {
    pl_share share;
    pl_route route;
    PL_BUFFER_OF(int64_t) places; /* of the rows as they arrive */
    pl_buffer own, arrived;
} pl_slab;

/* Collective. The plan holds until the system's rows move. */
pl_status pl_slab_plan(pl_slab *slab, pl_system *system);

/* Collective: makes `rows` this rank's slab of the dat. */
pl_status pl_slab_fetch(pl_slab *slab, pl_dat *dat, pl_buffer *rows);

void pl_slab_free(pl_slab *slab);

#endif
