/* Reductions with the user's own join. */

static void pl_join(int symbol, void *total, const void *value);

/* The first offer starts the total, so a join needs no identity. */
static inline void pl_offer(pl_frame *frame, int symbol, const void *value, unsigned bytes)
{
    pl_offers *offers = frame->data[symbol];
    if (offers->has_any)
        pl_join(symbol, offers->total, value);
    else
        __builtin_memcpy(offers->total, value, bytes);
    offers->has_any = 1;
}
