/* What the cache holds: listing it, clearing it and keeping it within its limit. */
#ifndef PL_GEN_JIT_INVENTORY_H
#define PL_GEN_JIT_INVENTORY_H

#include "gen/jit/cache.h"

/* To be called once the file `added` has been added. Evicts the entries that have gone unused the
 * longest, if the cache is over its limit. A failure only leaves the cache larger. */
void pl_inventory_trim(const pl_cache *cache, const char *added);

#endif
