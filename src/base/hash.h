/* Hashes: long ones for cache keys and checksums, and fingerprints by which ranks tell whether they
 * were given the same thing. */
#ifndef PL_BASE_HASH_H
#define PL_BASE_HASH_H

#include "src/base/text.h"

enum { PL_HASH_DIGITS = 32 };

typedef struct {
    char text[PL_HASH_DIGITS + 1];
} pl_hash;

/* XXH3-128 in hexadecimal. */
pl_hash pl_hash_text(const pl_text *text);

/* Each adds to the fingerprint so far, which starts as any constant. */
uint64_t pl_fingerprint(uint64_t so_far, const void *data, size_t bytes);
uint64_t pl_fingerprint_text(uint64_t so_far, const char *text);

#define PL_FINGERPRINT_NUMBERS(so_far, ...)                                                        \
    pl_fingerprint(so_far, (double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__})

#endif
