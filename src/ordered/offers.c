/* Reductions with the user's own join, in an ordered loop. Nothing is known of the join, so it is
 * always applied in one order: to a particle's offers, a chunk's particles, and then the chunks. */
#include "src/ordered/id_order.h"
#include "src/ordered/reductions.h"

pl_status pl_clear_offers(pl_loop *loop, int s)
{
    pl_buffer *buffer = &loop->bindings[s].derived;
    PL_TRY(pl_buffer_grow(buffer, (size_t)loop->system->count * sizeof(pl_offers), 0));
    for (int row = 0; row < loop->system->count; row++)
        ((pl_offers *)buffer->data)[row].has_any = 0;
    return PL_OK;
}

static pl_status join_in_order(pl_id_order *order, pl_loop *loop, int s, pl_status status)
{
    void (*const users_join)(int, void *, const void *) = loop->plan.program->entry->join;
    PL_TRY(pl_id_order_start(order, loop->system, loop->bindings[s].derived.data, sizeof(pl_offers),
                             sizeof(pl_offers), status));
    for (int place = 0; place < order->route.received_count; place++) {
        const pl_offers *offers = pl_id_order_row(order, place);
        pl_offers *chunk = pl_id_order_own_total(order, place);
        if (offers->has_any && chunk->has_any)
            users_join(s, chunk->total, offers->total);
        else if (offers->has_any)
            *chunk = *offers;
    }
    const pl_offers *chunks = order->totals.data;
    for (int k = 0, count = pl_id_order_share_totals(order); k < count; k++)
        if (chunks[k].has_any)
            users_join(s, loop->bindings[s].array->values, chunks[k].total);
    return PL_OK;
}

pl_status pl_join_offers_in_order(pl_loop *loop, int s, pl_status status)
{
    pl_id_order order = {0};
    status = join_in_order(&order, loop, s, status);
    pl_id_order_free(&order);
    return status;
}
