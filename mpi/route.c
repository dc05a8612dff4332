/* Sends items to any ranks, and answers back. */
#include "mpi/route.h"
#include "mpi/pack.h"

#include <string.h>

static pl_status sort_by_destination(pl_route *route, const int *destinations, int count)
{
    const int ranks = pl_team_place(route->team).size;
    PL_TRY(PL_RESERVE(route->outgoing, ranks));
    PL_TRY(PL_RESERVE(route->incoming, ranks));
    int64_t *counts = route->outgoing.at, *places = route->incoming.at;
    memset(counts, 0, (size_t)ranks * sizeof *counts);
    for (int k = 0; k < count; k++)
        if (destinations[k] >= 0)
            counts[destinations[k]]++;
    route->sent_count = 0;
    for (int rank = 0; rank < ranks; rank++) {
        places[rank] = route->sent_count;
        route->sent_count += (int)counts[rank];
    }
    PL_TRY(PL_RESERVE(route->order, route->sent_count));
    for (int k = 0; k < count; k++)
        if (destinations[k] >= 0)
            route->order.at[places[destinations[k]]++] = k;
    return PL_OK;
}

pl_status pl_route_plan(pl_route *route, pl_team *team, const int *destinations, int count,
                        pl_status status)
{
    route->team = team;
    if (status == PL_OK)
        status = sort_by_destination(route, destinations, count);
    PL_TRY(pl_team_agree(team, status));
    pl_team_swap_counts(team, route->outgoing.at, route->incoming.at);
    int64_t total = 0;
    for (int rank = 0; rank < pl_team_place(team).size; rank++)
        total += route->incoming.at[rank];
    route->is_overrun = total > INT32_MAX;
    route->received_count = route->is_overrun ? 0 : (int)total;
    return PL_OK;
}

static pl_status get_ready(pl_route *route, size_t item_bytes, pl_status status)
{
    if (route->is_overrun)
        status = PL_FAIL(PL_ERROR_LIMIT, "over 2^31 items are bound for one rank");
    for (int rank = 0; status == PL_OK && rank < pl_team_place(route->team).size; rank++)
        if (route->team && (size_t)route->outgoing.at[rank] * item_bytes > PL_MAX_MESSAGE_BYTES)
            status =
                PL_FAIL(PL_ERROR_LIMIT, "over 8 GB of one dat are bound from one rank to another");
    if (status == PL_OK)
        status = pl_buffer_grow(&route->packed, (size_t)route->sent_count * item_bytes, 0);
    return pl_team_agree(route->team, status);
}

static void swap(pl_team *team, const char *from, const int64_t *outgoing, char *to,
                 const int64_t *incoming, size_t item_bytes)
{
    const pl_place place = pl_team_place(team);
    for (int rank = 0; rank < place.size; rank++) {
        const size_t sent = (size_t)outgoing[rank] * item_bytes;
        const size_t received = (size_t)incoming[rank] * item_bytes;
        if (rank != place.rank) {
            pl_team_receive(team, rank, to, received);
            pl_team_send(team, rank, from, sent);
        } else if (sent) {
            memcpy(to, from, sent);
        }
        from += sent;
        to += received;
    }
    pl_team_wait(team);
}

pl_status pl_route_forward(pl_route *route, const void *items, size_t item_bytes, void *received,
                           pl_status status)
{
    PL_TRY(get_ready(route, item_bytes, status));
    char *packed = route->packed.data;
    pl_pack_rows(packed, items, item_bytes, route->order.at, (size_t)route->sent_count);
    swap(route->team, packed, route->outgoing.at, received, route->incoming.at, item_bytes);
    return PL_OK;
}

pl_status pl_route_back(pl_route *route, const void *answers, size_t item_bytes, void *items,
                        pl_status status)
{
    PL_TRY(get_ready(route, item_bytes, status));
    char *packed = route->packed.data;
    swap(route->team, answers, route->incoming.at, packed, route->outgoing.at, item_bytes);
    for (size_t k = 0; k < (size_t)route->sent_count; k++)
        memcpy((char *)items + (size_t)route->order.at[k] * item_bytes, packed + k * item_bytes,
               item_bytes);
    return PL_OK;
}

void pl_route_free(pl_route *route)
{
    pl_buffer_free(&route->order.raw);
    pl_buffer_free(&route->outgoing.raw);
    pl_buffer_free(&route->incoming.raw);
    pl_buffer_free(&route->packed);
}
