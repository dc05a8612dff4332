/* <math.h> on vectors. The generator instantiates only the functions that a body calls. */

#define PL_CALL_UNARY(lane, f, x) f((x)[lane])
#define PL_CALL_BINARY(lane, f, x, y) f((x)[lane], (y)[lane])

#define PL_LANEWISE_UNARY(type, name)                                                              \
    PL_INLINE v##type pl_##name(v##type x)                                                         \
    {                                                                                              \
        return (v##type){pl_lanes(PL_CALL_UNARY, __builtin_##name, x)};                            \
    }
#define PL_LANEWISE_BINARY(type, name)                                                             \
    PL_INLINE v##type pl_##name(v##type x, v##type y)                                              \
    {                                                                                              \
        return (v##type){pl_lanes(PL_CALL_BINARY, __builtin_##name, x, y)};                        \
    }

/* glibc's libmvec, for vectors that fill one AVX2 register. */
#define PL_LIBMVEC_UNARY(type, name, lanes)                                                        \
    v##type pl_##name(v##type) __asm__("_ZGVdN" #lanes "v_" #name) __attribute__((const));
#define PL_LIBMVEC_BINARY(type, name, lanes)                                                       \
    v##type pl_##name(v##type, v##type) __asm__("_ZGVdN" #lanes "vv_" #name) __attribute__((const));

#define PL_DEFINE_BITWISE(type, suffix, integer)                                                   \
    PL_INLINE v##type pl_copysign##suffix(v##type x, v##type y)                                    \
    {                                                                                              \
        const v##integer sign = (v##integer)pl_splat(v##type, -0.0f);                              \
        return (v##type)(((v##integer)x & ~sign) | ((v##integer)y & sign));                        \
    }                                                                                              \
    PL_INLINE v##type pl_fabs##suffix(v##type x)                                                   \
    {                                                                                              \
        return pl_copysign##suffix(x, (v##type){0});                                               \
    }                                                                                              \
    PL_INLINE v##type pl_fmin##suffix(v##type x, v##type y)                                        \
    {                                                                                              \
        return pl_select((x < y) | (y != y), x, y);                                                \
    }                                                                                              \
    PL_INLINE v##type pl_fmax##suffix(v##type x, v##type y)                                        \
    {                                                                                              \
        return pl_select((x > y) | (y != y), x, y);                                                \
    }                                                                                              \
    PL_INLINE v##type pl_round##suffix(v##type x)                                                  \
    {                                                                                              \
        const v##type whole = pl_trunc##suffix(x);                                                 \
        const v##type further = whole + pl_copysign##suffix(pl_splat(v##type, 1), x);              \
        return pl_select(pl_fabs##suffix(x - whole) >= 0.5f, further, whole);                      \
    }

#define PL_DEFINE_LANEWISE(type, suffix)                                                           \
    PL_LANEWISE_UNARY(type, sqrt##suffix)                                                          \
    PL_LANEWISE_UNARY(type, rint##suffix)                                                          \
    PL_LANEWISE_UNARY(type, floor##suffix)                                                         \
    PL_LANEWISE_UNARY(type, ceil##suffix)                                                          \
    PL_LANEWISE_UNARY(type, trunc##suffix)

#if defined(__AVX__) && PL_LANES == 4
#define pl_sqrt(x) __builtin_ia32_sqrtpd256(x)
#define pl_rint(x) __builtin_ia32_roundpd256(x, 8)
#define pl_floor(x) __builtin_ia32_roundpd256(x, 9)
#define pl_ceil(x) __builtin_ia32_roundpd256(x, 10)
#define pl_trunc(x) __builtin_ia32_roundpd256(x, 11)
#else
PL_DEFINE_LANEWISE(f64, )
#endif

#if defined(__AVX__) && PL_LANES == 8
#define pl_sqrtf(x) __builtin_ia32_sqrtps256(x)
#define pl_rintf(x) __builtin_ia32_roundps256(x, 8)
#define pl_floorf(x) __builtin_ia32_roundps256(x, 9)
#define pl_ceilf(x) __builtin_ia32_roundps256(x, 10)
#define pl_truncf(x) __builtin_ia32_roundps256(x, 11)
#else
PL_DEFINE_LANEWISE(f32, f)
#endif

PL_DEFINE_BITWISE(f64, , i64)
PL_DEFINE_BITWISE(f32, f, i32)
