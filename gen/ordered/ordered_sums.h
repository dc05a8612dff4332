/* Global results of ordered vector code. An array of reals is summed in pl_wide_sum, and each
 * particle keeps its own total of what it offers to a join. */

#define PL_DEFINE_ADD(type, term_type)                                                             \
    PL_INLINE void pl_add_##type(type *place, term_type term)                                      \
    {                                                                                              \
        *place += term;                                                                            \
    }
PL_DEFINE_ADD(i32, i32)
PL_DEFINE_ADD(i64, i64)
PL_DEFINE_ADD(f32, f64)
PL_DEFINE_ADD(f64, f64)

static __attribute__((noinline, unused)) void pl_add_wide(pl_wide_sum *place, f64 term)
{
    pl_wide_add(place, term);
}

/* clang-format off */
#undef pl_sum_into
#define pl_sum_into(place, x)                                                                      \
    _Generic(place, i32: pl_add_i32, i64: pl_add_i64, f32: pl_add_f32, f64: pl_add_f64,            \
             pl_wide_sum: pl_add_wide)(&(place), x)
/* clang-format on */

/* One copy of the user's join serves every lane, so that all round alike. */
static __attribute__((noinline, unused)) void pl_offer_of_row(i64 row, pl_frame *frame, int symbol,
                                                              const void *value, unsigned bytes)
{
    pl_offers **offers = (pl_offers **)frame->data + symbol;
    *offers += row;
    pl_offer(frame, symbol, value, bytes);
    *offers -= row;
}
#define pl_offer(...) pl_offer_of_row(PL_ROW_OF(lane), __VA_ARGS__)
