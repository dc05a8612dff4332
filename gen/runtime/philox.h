/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11), and how a stream's numbers come from it. The
 * library and generated code compile this same text.
 *
 * A run's key is the first two words for the counter {step, step >> 32, stream, 0 for particles or
 * 1 for pairs} under the key {seed, seed >> 32}. Number n then has n added to that key's second
 * word, and the counter {id, id >> 32, 0, 0}, or that of the lower and the higher id of a pair. */
#ifndef PL_PHILOX_H
#define PL_PHILOX_H

#define PL_PHILOX_ROUNDS 10
#define PL_PHILOX_MULTIPLIER_0 0xD2511F53U
#define PL_PHILOX_MULTIPLIER_1 0xCD9E8D57U
#define PL_PHILOX_KEY_STEP_0 0x9E3779B9U
#define PL_PHILOX_KEY_STEP_1 0xBB67AE85U

/* Turns the counter in `words` into four random words. */
static inline void pl_philox(unsigned words[4], unsigned key0, unsigned key1)
{
    for (int round = 0; round < PL_PHILOX_ROUNDS; round++) {
        const unsigned long long a = (unsigned long long)PL_PHILOX_MULTIPLIER_0 * words[0];
        const unsigned long long b = (unsigned long long)PL_PHILOX_MULTIPLIER_1 * words[2];
        words[0] = (unsigned)(b >> 32) ^ words[1] ^ key0;
        words[1] = (unsigned)b;
        words[2] = (unsigned)(a >> 32) ^ words[3] ^ key1;
        words[3] = (unsigned)a;
        key0 += PL_PHILOX_KEY_STEP_0;
        key1 += PL_PHILOX_KEY_STEP_1;
    }
}

#endif
