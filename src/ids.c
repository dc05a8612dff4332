/* Each particle's place in the order of rising ids, found without any rank holding all of them. */
#include "mpi/route.h"
#include "src/objects.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int64_t id;
    int item;
} numbered_id;

static int by_id(const void *left, const void *right)
{
    const int64_t a = ((const numbered_id *)left)->id, b = ((const numbered_id *)right)->id;
    return (a > b) - (a < b);
}

/* Replaces each id by `first` plus its place among them. */
static pl_status replace_by_places(int64_t *ids, int count, int64_t first)
{
    numbered_id *sorted = calloc((size_t)count + 1, sizeof *sorted);
    if (!sorted)
        return PL_OUT_OF_MEMORY();
    for (int k = 0; k < count; k++)
        sorted[k] = (numbered_id){ids[k], k};
    qsort(sorted, (size_t)count, sizeof *sorted, by_id);
    pl_status status = PL_OK;
    for (int k = 0; k < count; k++) {
        if (k && sorted[k].id == sorted[k - 1].id)
            status = PL_FAIL(PL_ERROR_ARGUMENT, "`ids` has the id %" PRId64 " twice", sorted[k].id);
        ids[sorted[k].item] = first + k;
    }
    free(sorted);
    return status;
}

/* Each rank sorts an even share of the range of ids. */
pl_status pl_place_ids(pl_team *team, const int64_t *ids, int count, const int64_t range[2],
                       int64_t first, int64_t *places)
{
    const int64_t share = (range[1] - range[0]) / pl_team_place(team).size + 1;
    PL_BUFFER_OF(int) destinations = {0};
    PL_BUFFER_OF(int64_t) received = {0};
    pl_route route = {0};
    pl_status status = PL_RESERVE(destinations, count);
    for (int k = 0; status == PL_OK && k < count; k++)
        destinations.at[k] = (int)((ids[k] - range[0]) / share);
    status = pl_route_plan(&route, team, destinations.at, count, status);
    if (status == PL_OK) {
        status = PL_RESERVE(received, route.received_count);
        status = pl_route_forward(&route, ids, sizeof *ids, received.at, status);
    }
    if (status == PL_OK) {
        first += pl_team_sum_below(team, route.received_count);
        status = replace_by_places(received.at, route.received_count, first);
        status = pl_route_back(&route, received.at, sizeof *ids, places, status);
    }
    pl_route_free(&route);
    pl_buffer_free(&received.raw);
    pl_buffer_free(&destinations.raw);
    return status;
}
