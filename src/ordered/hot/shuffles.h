/* Moves values between lanes, for the hot loops of ordered runs. */
#ifndef PL_ORDERED_HOT_SHUFFLES_H
#define PL_ORDERED_HOT_SHUFFLES_H

#include "cells/hot/lanes.h"

typedef unsigned unsigned4 LANES(16);
typedef unsigned unsigned8 LANES(32);
typedef uint64_t words4 LANES(32);

#define SHUFFLE __builtin_shufflevector

/* join_quads loads 16 bytes from each of two places. */
#ifdef __AVX2__
#define join_quads(low, high) _mm256_loadu2_m128((const float *)(high), (const float *)(low))
#define widen_int4(x) ((long4)_mm256_cvtepi32_epi64((__m128i)(x)))
#else
#define join_quads(low, high)                                                                      \
    SHUFFLE(*(const float4 *)(low), *(const float4 *)(high), 0, 1, 2, 3, 4, 5, 6, 7)
#define widen_int4(x) __builtin_convertvector(x, long4)
#endif

/* Transposes the low halves of four vectors, and the high halves. */
static inline void transpose_quads(float8 v[4])
{
    const float8 a = SHUFFLE(v[0], v[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const float8 b = SHUFFLE(v[2], v[3], 0, 8, 1, 9, 4, 12, 5, 13);
    const float8 c = SHUFFLE(v[0], v[1], 2, 10, 3, 11, 6, 14, 7, 15);
    const float8 d = SHUFFLE(v[2], v[3], 2, 10, 3, 11, 6, 14, 7, 15);
    v[0] = SHUFFLE(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
    v[1] = SHUFFLE(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
    v[2] = SHUFFLE(c, d, 0, 1, 8, 9, 4, 5, 12, 13);
    v[3] = SHUFFLE(c, d, 2, 3, 10, 11, 6, 7, 14, 15);
}

#endif
