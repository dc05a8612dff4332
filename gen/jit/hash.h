/* Hashes for cache keys and checksums. */
#ifndef PL_GEN_JIT_HASH_H
#define PL_GEN_JIT_HASH_H

#include "src/base/text.h"

enum { PL_HASH_DIGITS = 32 };

typedef struct {
    char text[PL_HASH_DIGITS + 1];
} pl_hash;

/* XXH3-128 in hexadecimal. */
pl_hash pl_hash_text(const pl_text *text);

#endif
