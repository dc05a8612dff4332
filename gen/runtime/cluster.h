/* Moving values between vectors and clusters, for every vectorised pair loop. */

/* One value for each quad of lanes, joined lane by lane. */
#if PL_LANES == 2
#define pl_join_quads(join, x) pl_part(x, 0)
#elif PL_LANES == 4
#define pl_join_quads(join, x) (x)
#elif PL_LANES == 8
#define pl_join_quads(join, x) join(pl_low(x), pl_high(x))
#else
#define pl_join_quads(join, x)                                                                     \
    ({                                                                                             \
        const __auto_type halves = join(pl_shuffle(x, x, PL_EIGHT_AT(0, PL_NUMBER, 0)),            \
                                        pl_shuffle(x, x, PL_EIGHT_AT(8, PL_NUMBER, 0)));           \
        join(pl_low(halves), pl_high(halves));                                                     \
    })
#endif

/* Lane k of the result joins the lanes of quads[k]: all four, or the two that a vector has. */
#if PL_LANES == 2
#define PL_LANE_OF(k, quads, lane) (quads)[k][lane]
#define pl_join_across(join, quads)                                                                \
    join(((__typeof__(quads[0])){pl_quad(PL_LANE_OF, quads, 0)}),                                  \
         ((__typeof__(quads[0])){pl_quad(PL_LANE_OF, quads, 1)}))
#else
#define pl_join_across(join, quads)                                                                \
    ({                                                                                             \
        const __auto_type front = join(pl_shuffle(quads[0], quads[1], 0, 4, 2, 6),                 \
                                       pl_shuffle(quads[0], quads[1], 1, 5, 3, 7));                \
        const __auto_type back = join(pl_shuffle(quads[2], quads[3], 0, 4, 2, 6),                  \
                                      pl_shuffle(quads[2], quads[3], 1, 5, 3, 7));                 \
        join(pl_shuffle(front, back, 0, 1, 4, 5), pl_shuffle(front, back, 2, 3, 6, 7));            \
    })
#endif

#define pl_gather_column(type, base, particles, stride)                                            \
    ((type){pl_quad(PL_INDEXED, base, particles, stride)})

#define PL_REAL_FAR ((real)(PL_FLOAT ? 1e30 : PL_FAR))

#if PL_FLOAT && defined(__AVX__)
#define pl_nearest(x) __builtin_ia32_roundpd256(x, 8)
#define pl_at_most(x, limit) __builtin_ia32_minps(x, limit)
#else
#define pl_nearest(x) ((qf64){pl_quad(PL_CALL_UNARY, __builtin_rint, x)})
#define pl_at_most(x, limit) pl_min(limit, x)
#endif

/* One axis of a cluster, in the block's frame. On a full list each order of a pair is computed
 * in its own block, so float positions are snapped to a common grid: their differences are then
 * exact, and the two orders agree on which side of the cutoff they are. */
PL_INLINE qreal pl_place(const pl_cluster *cluster, int axis, double shift, double origin,
                         double quantum)
{
    const qf64 x = *(const qf64 *)cluster->axis[axis];
#if PL_FLOAT && PL_HALF
    const qf64 local = x + shift - origin;
#elif PL_FLOAT
    const double steps = 1 / quantum;
    const qf64 local = (pl_nearest(x * steps) + __builtin_rint(shift * steps)) * quantum - origin;
#endif
#if PL_FLOAT
    return pl_at_most(pl_convert(qf32, local), ((qf32){pl_quad(PL_SAME, PL_REAL_FAR)}));
#else
    return x + shift;
#endif
}

PL_INLINE int pl_is_beyond_float(double x)
{
    const double size = __builtin_fabs(x);
    return size != 0 && size < __builtin_inf() && (size < __FLT_MIN__ || size > __FLT_MAX__);
}

/* The squared cutoff, or for an unused i slot a bound that nothing is below. */
PL_INLINE vreal pl_limit(vreal x, real cutoff2)
{
    return pl_select(x < PL_REAL_FAR, pl_splat(vreal, cutoff2), (vreal){0});
}
