/* Sends items to any ranks, and answers back. Every call is collective, and fails on all ranks or
 * on none. It works for a NULL team too. */
#ifndef PL_MPI_ROUTE_H
#define PL_MPI_ROUTE_H

#include "mpi/team.h"
#include "src/base/buffer.h"

/* Starts as {0}, and may be planned again. Items arrive by source rank, each rank's in order. */
typedef struct {
    pl_team *team;
    int sent_count, received_count;
    bool is_overrun; /* then it receives nothing, and the failure waits for the next agreement */
    PL_BUFFER_OF(int) order;                  /* the items that are sent, by destination */
    PL_BUFFER_OF(int64_t) outgoing, incoming; /* counts, by rank */
    pl_buffer packed;
} pl_route;

/* An item with a negative destination is left out. `status` is the caller's so far, which joins
 * the first agreement; if it is a failure, `destinations` is not read. */
pl_status pl_route_plan(pl_route *route, pl_team *team, const int *destinations, int count,
                        pl_status status);

/* `items` has one for each that was planned, and `received` room for `received_count`. The size of
 * an item is a multiple of 4. `status` is as above. */
pl_status pl_route_forward(pl_route *route, const void *items, size_t item_bytes, void *received,
                           pl_status status);

/* The other way: an answer for each received item goes to the place of that item at its source. */
pl_status pl_route_back(pl_route *route, const void *answers, size_t item_bytes, void *items,
                        pl_status status);

void pl_route_free(pl_route *route);

#endif
