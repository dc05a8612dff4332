/* Where the cache is, and whether it is safe to run code from it. */
#ifndef PL_GEN_JIT_CACHE_H
#define PL_GEN_JIT_CACHE_H

#include "gen/jit/file.h"

/* Finds or makes the cache folder, checks it, and gives its absolute path. */
pl_status pl_cache_open(pl_path *cache);

/* Refuses a folder that is not the user's alone to write, or from which code cannot be loaded. */
pl_status pl_cache_check_folder(const char *folder);

/* Says that `action` on `path` failed for the reason in errno. */
void pl_cache_set_error(const char *action, const char *path);

#define PL_CACHE_FAIL(action, path) (pl_cache_set_error(action, path), PL_ERROR_CACHE)

#endif
