/* Vector types and operations for generated code, given PL_LANES (4, 8 or 16) and PL_FLOAT (0, 1).
 * A `v` type has PL_LANES lanes; a `q` type has four, one for each particle of a cluster. */

#define PL_INLINE static inline __attribute__((always_inline, unused))

#define PL_DEFINE_TYPES(name, type)                                                                \
    typedef type name;                                                                             \
    typedef type q##name __attribute__((vector_size(4 * sizeof(type))));                           \
    typedef type v##name __attribute__((vector_size(PL_LANES * sizeof(type))))

PL_DEFINE_TYPES(i32, int);
PL_DEFINE_TYPES(u32, unsigned);
PL_DEFINE_TYPES(i64, long long);
PL_DEFINE_TYPES(u64, unsigned long long);
PL_DEFINE_TYPES(f32, float);
PL_DEFINE_TYPES(f64, double);
#if PL_FLOAT
PL_DEFINE_TYPES(real, float);
PL_DEFINE_TYPES(mask, int);
#else
PL_DEFINE_TYPES(real, double);
PL_DEFINE_TYPES(mask, long long);
#endif

/* pl_lanes(f, ...) is f(0, ...), f(1, ...) and so on for each lane, and pl_quads for each quad. */
#define pl_quad(f, ...) f(0, __VA_ARGS__), f(1, __VA_ARGS__), f(2, __VA_ARGS__), f(3, __VA_ARGS__)
#define PL_QUAD_AT(k, f, ...)                                                                      \
    f(k, __VA_ARGS__), f(k + 1, __VA_ARGS__), f(k + 2, __VA_ARGS__), f(k + 3, __VA_ARGS__)
#define PL_EIGHT_AT(k, ...) PL_QUAD_AT(k, __VA_ARGS__), PL_QUAD_AT(k + 4, __VA_ARGS__)
#if PL_LANES == 4
#define pl_lanes pl_quad
#define pl_quads(f, ...) f(0, __VA_ARGS__)
#elif PL_LANES == 8
#define pl_lanes(...) PL_EIGHT_AT(0, __VA_ARGS__)
#define pl_quads(f, ...) f(0, __VA_ARGS__), f(1, __VA_ARGS__)
#else
#define pl_lanes(...) PL_EIGHT_AT(0, __VA_ARGS__), PL_EIGHT_AT(8, __VA_ARGS__)
#define pl_quads pl_quad
#endif
#define PL_EACH_LANE _Pragma("GCC unroll 16") for (int lane = 0; lane < PL_LANES; lane++)

#define PL_SAME(lane, x) (x)
#define PL_NUMBER(lane, unused) (lane)
#define PL_STRIDED(lane, base, stride) (base)[(lane) * (stride)]
#define PL_INDEXED(lane, base, index, stride) (base)[(i64)(index)[lane] * (stride)]

#define pl_splat(type, x) ((type){pl_lanes(PL_SAME, x)})
#define pl_lane_numbers ((vmask){pl_lanes(PL_NUMBER, 0)})
#define pl_convert(type, x) __builtin_convertvector(x, type)
#define pl_mask(comparison) pl_convert(vmask, comparison)
#define pl_element(type, base, index) ((type){pl_lanes(PL_INDEXED, base, index, 1)})
#define pl_load_column(type, base, stride) ((type){pl_lanes(PL_STRIDED, base, stride)})
#define pl_store_column(base, stride, x)                                                           \
    PL_EACH_LANE                                                                                   \
    PL_STRIDED(lane, base, stride) = (x)[lane]

#define pl_shuffle __builtin_shufflevector
#define pl_low(x) pl_shuffle(x, x, 0, 1, 2, 3)
#define pl_high(x) pl_shuffle(x, x, 4, 5, 6, 7)
#define pl_part(x, k) pl_shuffle(x, x, PL_QUAD_AT(4 * (k), PL_NUMBER, 0))
/* Quad k, lane by lane. GCC 12 can crash on pl_part of integers that have changed their sign. */
#define PL_FROM(lane, x, first) (x)[(first) + (lane)]
#define pl_quad_of(type, x, k) ((type){pl_quad(PL_FROM, x, 4 * (k))})
#define pl_concatenate(a, b) pl_shuffle(a, b, 0, 1, 2, 3, 4, 5, 6, 7)

/* The vector whose quad k is f(k, ...). */
#if PL_LANES == 4
#define pl_from_quads(f, ...) f(0, __VA_ARGS__)
#elif PL_LANES == 8
#define pl_from_quads(f, ...) pl_concatenate(f(0, __VA_ARGS__), f(1, __VA_ARGS__))
#else
#define pl_from_quads(f, ...)                                                                      \
    pl_shuffle(pl_concatenate(f(0, __VA_ARGS__), f(1, __VA_ARGS__)),                               \
               pl_concatenate(f(2, __VA_ARGS__), f(3, __VA_ARGS__)), pl_lanes(PL_NUMBER, 0))
#endif

#define pl_select(mask, if_set, if_clear)                                                          \
    ({                                                                                             \
        const __auto_type set = (if_set);                                                          \
        typedef __typeof__(set == set) bits;                                                       \
        const bits chosen = pl_convert(bits, mask);                                                \
        (__typeof__(set))((chosen & (bits)set) | (~chosen & (bits)(if_clear)));                    \
    })

/* The joins of reductions. `total` is never NaN, and a NaN `x` leaves it alone. */
#define PL_CHOOSE(total, x, beats)                                                                 \
    ({                                                                                             \
        const __auto_type held = (total);                                                          \
        const __auto_type offered = (x);                                                           \
        pl_select(offered beats held, offered, held);                                              \
    })
#define pl_sum(total, x) ((total) + (x))
#define pl_or(total, x) ((total) | (x))
#define pl_min(total, x) PL_CHOOSE(total, x, <)
#define pl_max(total, x) PL_CHOOSE(total, x, >)

/* The same into a scalar in memory, which may be NaN. */
#define pl_sum_into(place, x) ((place) += (x))
#define pl_min_into(place, x) ((place) = (x) < (place) || (place) != (place) ? (x) : (place))
#define pl_max_into(place, x) ((place) = (x) > (place) || (place) != (place) ? (x) : (place))
#define pl_store_into(place, x) ((place) = (x))

PL_INLINE int pl_any(vmask lanes)
{
#if defined(__AVX__) && PL_FLOAT && PL_LANES == 8
    return __builtin_ia32_movmskps256((vf32)lanes);
#elif defined(__AVX__) && !PL_FLOAT && PL_LANES == 4
    return __builtin_ia32_movmskpd256((vf64)lanes);
#else
    mask any = 0;
    PL_EACH_LANE
        any |= lanes[lane];
    return any != 0;
#endif
}
