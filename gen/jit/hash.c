/* Hashes for cache keys and checksums. */
#include "gen/jit/hash.h"

#include <inttypes.h>
#include <stdio.h>

/* The analyser follows inlined code, and reports on paths in xxHash that cannot be taken. */
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

pl_hash pl_hash_text(const pl_text *text)
{
    const XXH128_hash_t value = XXH3_128bits(text->data, text->length);
    pl_hash hash;
    snprintf(hash.text, sizeof hash.text, "%016" PRIx64 "%016" PRIx64, value.high64, value.low64);
    return hash;
}
