/* Hashes, from xxHash. */
#include "src/base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t pl_fingerprint(uint64_t so_far, const void *data, size_t bytes)
{
    return XXH64(data, bytes, so_far);
}

uint64_t pl_fingerprint_text(uint64_t so_far, const char *text)
{
    return pl_fingerprint(so_far, text, strlen(text));
}

pl_hash pl_hash_text(const pl_text *text)
{
    const XXH128_hash_t value = XXH3_128bits(text->data, text->length);
    pl_hash hash;
    snprintf(hash.text, sizeof hash.text, "%016" PRIx64 "%016" PRIx64, value.high64, value.low64);
    return hash;
}
