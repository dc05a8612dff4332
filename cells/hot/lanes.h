/* The few vector operations that the hot loops need and C's operators lack. */
#ifndef PL_CELLS_HOT_LANES_H
#define PL_CELLS_HOT_LANES_H

#include "cells/hot_loops.h"

#include <string.h>

/* Loads and stores through these need no alignment, and may alias anything. */
#define LANES(bytes) __attribute__((vector_size(bytes), aligned(4), may_alias))
typedef double double4 LANES(32);
typedef int64_t long4 LANES(32);
typedef float float4 LANES(16);
typedef int int4 LANES(16);
typedef float float8 LANES(32);
typedef int int8 LANES(32);

#define SELECT(mask, a, b)                                                                         \
    ((__typeof__(a))(((mask) & (__typeof__(mask))(a)) | (~(mask) & (__typeof__(mask))(b))))

#ifdef __AVX2__

#include <immintrin.h>

#define min_double4 _mm256_min_pd
#define max_double4 _mm256_max_pd
#define min_float4 _mm_min_ps
#define max_float4 _mm_max_ps
#define min_float8 _mm256_min_ps
#define max_float8 _mm256_max_ps
#define nearest_double4(x) _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define bits_of_long4(mask) ((unsigned)_mm256_movemask_pd((__m256d)(mask)))
#define bits_of_int8(mask) ((unsigned)_mm256_movemask_ps((__m256)(mask)))
#define permute_int8(x, order) ((int8)_mm256_permutevar8x32_epi32((__m256i)(x), (__m256i)(order)))
#define twice_float4(pointer) _mm256_broadcast_ps((const __m128 *)(pointer))

#else

#define min_double4(a, b) SELECT((a) < (b), a, b)
#define max_double4(a, b) SELECT((a) > (b), a, b)
#define min_float4 min_double4
#define max_float4 max_double4
#define min_float8 min_double4
#define max_float8 max_double4

static inline double4 nearest_double4(double4 x)
{
    return (double4){rint(x[0]), rint(x[1]), rint(x[2]), rint(x[3])};
}

static inline unsigned bits_of_long4(long4 mask)
{
    return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}

static inline unsigned bits_of_int8(int8 mask)
{
    unsigned bits = 0;
    for (int lane = 0; lane < 8; lane++)
        bits |= (unsigned)mask[lane] & 1U << lane;
    return bits;
}

static inline int8 permute_int8(int8 x, int8 order)
{
    int8 result;
    for (int lane = 0; lane < 8; lane++)
        result[lane] = x[order[lane] & 7];
    return result;
}

static inline float8 twice_float4(const float *x)
{
    return (float8){x[0], x[1], x[2], x[3], x[0], x[1], x[2], x[3]};
}

#endif

#endif
