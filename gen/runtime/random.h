/* Philox on vectors, four lanes at a time, with each 32-bit word in the low half of a 64-bit lane.
 * The high halves hold garbage between rounds. */

#ifdef __AVX2__
typedef int pl_halves __attribute__((vector_size(32)));
#define pl_widening_product(a, b) ((qu64)__builtin_ia32_pmuludq256((pl_halves)(a), (pl_halves)(b)))
#else
#define pl_widening_product(a, b) (((a)&0xffffffff) * (b))
#endif

/* Words 0 and 1, or with `half` set 2 and 3, as the top and bottom of 64 bits. */
PL_INLINE qu64 pl_random_quad(const unsigned *key, int for_pair, int half, qi64 own, qi64 other,
                              qu64 n)
{
    const qi64 swap = (own ^ other) & (other < own);
    const qu64 zero = {0}, low = (qu64)(own ^ swap), high = for_pair ? (qu64)(other ^ swap) : zero;
    qu64 w0 = low, w1 = low >> 32, w2 = high, w3 = high >> 32;
    unsigned key0 = key[2 * for_pair], key1 = key[2 * for_pair + 1];
#pragma GCC unroll 10
    for (int round = 0; round < PL_PHILOX_ROUNDS; round++) {
        const qu64 a = pl_widening_product(w0, zero + PL_PHILOX_MULTIPLIER_0);
        const qu64 b = pl_widening_product(w2, zero + PL_PHILOX_MULTIPLIER_1);
        w0 = (b >> 32) ^ (w1 ^ key0);
        w1 = b;
        w2 = (a >> 32) ^ (w3 ^ (n + key1));
        w3 = a;
        key0 += PL_PHILOX_KEY_STEP_0;
        key1 += PL_PHILOX_KEY_STEP_1;
    }
    return half ? w2 << 32 | (w3 & 0xffffffff) : w0 << 32 | (w1 & 0xffffffff);
}

/* The middle of one of 2^52, or 2^23, equal parts of (0, 1). */
#define pl_unit_qf64(bits) ((qf64)((bits) >> 12 | 0x3ff0000000000000) - (1 - 0x1p-53))
#define pl_unit_qf32(bits) ((qf32)(pl_convert(qu32, (bits) >> 41) | 0x3f800000) - (1 - 0x1p-24f))

#define PL_RANDOM_PART(k, type, key, for_pair, half, own, other, n)                                \
    pl_unit_q##type(pl_random_quad(key, for_pair, half, pl_part(own, k), pl_part(other, k),        \
                                   pl_quad_of(qu64, n, k)))

#define pl_random(...) pl_from_quads(PL_RANDOM_PART, __VA_ARGS__)
