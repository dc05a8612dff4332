/* Memory for many small objects that are freed together. */
#ifndef PL_BASE_ARENA_H
#define PL_BASE_ARENA_H

#include <stddef.h>

/* Starts as {0}. */
typedef struct {
    struct pl_arena_chunk *newest;
} pl_arena;

/* Zeroed memory, or NULL. */
void *pl_arena_allocate(pl_arena *arena, size_t bytes);
void pl_arena_free(pl_arena *arena);

#endif
